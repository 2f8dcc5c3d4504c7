"""The one chart parser and the one sampler."""
