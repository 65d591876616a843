"""Rules that mimic a black box."""
