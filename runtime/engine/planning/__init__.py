"""From tables to a program: what the chart computes, and in which order. Plain Python."""
