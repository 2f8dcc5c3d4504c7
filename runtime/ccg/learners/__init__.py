"""The three ways to a lexicon: belief, gold and the sampler."""
