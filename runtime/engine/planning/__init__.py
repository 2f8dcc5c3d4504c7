"""From rules to a hypergraph: what the chart computes, and in which order. Plain Python."""
