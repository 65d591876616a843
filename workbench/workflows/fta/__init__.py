"""Berk and colleagues' protocol for forecasting failure to appear, repeated over many splits."""
