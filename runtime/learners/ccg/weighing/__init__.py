"""The chart, run on the weights of a lexicon instead of the counts of a sampler."""
