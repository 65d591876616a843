"""Bundled tables, and generators of simulated ones."""

from workbench.datasets.accounts import simulate_accounts, simulate_recoveries
from workbench.datasets.bundled import DATASETS, load, task
from workbench.datasets.fta import simulate_fta

__all__ = ["DATASETS", "load", "simulate_accounts", "simulate_fta", "simulate_recoveries", "task"]
