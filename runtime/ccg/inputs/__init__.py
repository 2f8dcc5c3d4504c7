"""Words with their meanings: tables, treebanks, and the places where a word may be cut."""
