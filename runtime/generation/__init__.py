"""Strings from a grammar: at random, or all of them up to a length."""
