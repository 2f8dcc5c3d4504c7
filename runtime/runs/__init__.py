"""Driving chains: the schedule, the unit of work, and the vote."""
