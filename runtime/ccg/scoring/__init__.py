"""Lexicons against gold, against each other, and on words held out."""
