"""Learners, fitted models, and the running and comparing of folds."""

from workbench.harness.learner import Learner
from workbench.harness.model import Model
from workbench.harness.registry import LEARNERS, Entry

__all__ = ["LEARNERS", "Entry", "Learner", "Model"]
