"""The library of grammars."""
