"""The grammar language: from `.ag` text to a compiled grammar."""
