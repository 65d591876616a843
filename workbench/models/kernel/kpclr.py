"""Kernel principal components logistic regression (Berk, Bleich, Kapelner and colleagues)."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.costs import Costs
from workbench.core.errors import OptionError, unknown
from workbench.metrics import METRICS
from workbench.models.base import BinaryClassifier
from workbench.models.kernel.components import KernelRegression
from workbench.models.kernel.two_cuts import RATIO_TOLERANCE, two_cuts
from workbench.models.losses import scored_rows
from workbench.preprocessing.training import Training
from workbench.stats.glm import Glm
from workbench.stats.links import LOGIT

SELECTIONS = ("loss", "cuts")


@dataclass(eq=False, repr=False)
class KPCLR(KernelRegression, BinaryClassifier):
    """A logit on the leading principal components of a kernel matrix of the z-scored inputs.

    Parameters
    ----------
    class_weight : cost weights by label, for the logistic step alone, or "costs" for those of the task.
        `predict_proba` undoes them, so it is always the population's probability; `predict` gives the cheaper forecast.
    selection : among candidates, the lowest log "loss", or the paper's two "cuts", which imply cost weights.

    `KernelRegression` lists the other parameters.
    """

    link, loss = LOGIT, "log_loss"

    class_weight: Mapping[Any, float] | str | None = None
    selection: str = "loss"

    @property
    def uses_task_costs(self) -> bool:
        """Whether the task's costs weight the fit."""
        return self.class_weight == "costs" or (not self.class_weight and self.selection == "cuts")

    def fit_each_cost(self, rows: Training, all_costs: Sequence[Costs]) -> list[Self]:
        """Fit and select a copy of this model for each of `all_costs`, from one decomposition per kernel.

        Parameters
        ----------
        rows : Training
        all_costs : sequence of Costs
            Each takes the place of `class_weight`.

        Returns
        -------
        list of KPCLR
        """
        training = self._checked(rows)
        variants = [copy.copy(self) for _ in all_costs]
        for variant, costs in zip(variants, all_costs, strict=True):
            variant.costs_ = costs
            variant.notes_ = list(self.notes_)
        self._fit_variants(variants, training)
        return variants

    def _fit(self, training: Training) -> None:
        if self.selection not in SELECTIONS:
            raise unknown("selection", self.selection, SELECTIONS)
        given = self.class_weight or {}
        if self.uses_task_costs:
            self.costs_ = training.costs or Costs()
        elif isinstance(given, Mapping) and all(label in self.classes_ and w > 0 for label, w in given.items()):
            self.costs_ = Costs(*(given.get(label, 1.0) for label in self._get_classes_by_code()[::-1]))
        else:
            raise OptionError(f"class_weight must map the labels {self.classes_.tolist()} to weights above 0.")
        super()._fit(training)

    def _glm(self, design: Array, training: Training) -> Glm:
        weight = training.weight * np.where(training.y, 1, self.costs_.ratio)
        return replace(super()._glm(design, training), weight=weight * (training.weight.sum() / weight.sum()))

    def _shift(self) -> float:
        return -float(np.log(self.costs_.ratio))

    @property
    def _needs_whole_path(self) -> bool:
        return self.selection == "cuts" or not self.refit

    def _measures(self, validation: Training, values: Array) -> dict[str, float]:
        scored = scored_rows(validation, values, self.costs_)
        (_, fp), (fn, _) = scored.confusion
        errors = {"fn": fn, "fp": fp, "fn_fp_ratio": fn / fp if fp else np.nan}
        return errors | {name: METRICS[name](scored) for name in ("cost", "log_loss")}

    def _judged(self, candidates: pd.DataFrame) -> pd.DataFrame:
        if self.selection == "loss":
            return super()._judged(candidates)
        candidates = two_cuts(candidates, self.costs_)
        if not candidates["passes_ratio"].any():
            self.notes_.append(
                f"No candidate's FN/FP came within {RATIO_TOLERANCE:.0%} of {self.costs_.ratio:.3g}, "
                "so the nearest was taken."
            )
        return candidates

    def predict(self, X: Any) -> Array:
        is_event = self._predicted(X) > self.costs_.cutoff
        return self._get_classes_by_code()[is_event.astype(np.intp)]
