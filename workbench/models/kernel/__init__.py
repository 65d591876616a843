"""Regression on the principal components of a kernel."""
