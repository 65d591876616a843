"""Whole jobs, from a task to a result."""
