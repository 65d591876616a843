"""Checking a model, or scores made elsewhere, on later rows."""
