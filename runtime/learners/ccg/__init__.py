"""CCG word grammars: learning a lexicon from words paired with their meanings."""
