"""Corpora: from the files that users have to arrays of units, with gold kept apart."""
