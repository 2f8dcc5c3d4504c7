"""Learning from whole sentences: items are runs of words, and many have no word or no meaning."""
