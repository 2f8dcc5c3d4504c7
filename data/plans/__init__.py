"""The plans that `gramlet experiment` knows by name."""
