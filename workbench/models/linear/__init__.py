"""Regressions and the scorecard."""
