"""Synthetic samples, and the list of downloadable corpora."""
