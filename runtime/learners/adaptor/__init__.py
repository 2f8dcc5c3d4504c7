"""Adaptor grammars: learning with one, and putting new text to what was learned."""
