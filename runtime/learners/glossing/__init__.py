"""Interlinear glossing: the CCG sampler cuts the glossed words, and its lexicon reads new ones."""
