"""The folder that a run writes, and applying what it learned to new text."""
