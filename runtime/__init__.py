"""From tables and data to results."""
