"""Lexicons, and their use: the readings of a word and the forms of a meaning."""
