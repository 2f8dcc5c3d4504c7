"""The markup, style and script of the pages."""
