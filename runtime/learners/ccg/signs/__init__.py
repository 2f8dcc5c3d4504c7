"""From logical forms to signs, and from signs to the tables of the chart and the sampler."""
