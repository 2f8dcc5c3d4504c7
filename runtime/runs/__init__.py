"""The one pipeline: options, the driver of chains, the folder of a run, and its model."""
