"""Scores of a segmentation against gold."""
