"""Grids of runs: plans, their results, and tables of them."""
