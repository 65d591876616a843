"""Comparing fixed predictions on one set of rows."""

from functools import cached_property

from workbench.core.errors import UndefinedMeasureError
from workbench.harness.comparison import Comparison
from workbench.metrics import Estimate, Metric, Scored
from workbench.metrics.sampling import SamplingDesign
from workbench.metrics.variance import estimate_difference, estimate_metric


class OneSample(Comparison):
    method = (
        "Intervals and paired tests use the influence values of the rows (DeLong's method, for AUC), with "
        "Wilson's interval for proportions. They take the fitted models as given."
    )

    @cached_property
    def _design(self) -> SamplingDesign:
        return self._create_design(self.predictions.pooled(self.names[0]))

    def _get_scored(self, name: str, metric: Metric) -> Scored:
        if metric.across_rows and len(self.predictions.parts) > 1:
            # Pooled, even a constant model would seem to rank: leaving out an event lowers its estimate.
            raise UndefinedMeasureError("Under leave-one-out no two rows share a model, so they cannot be ranked.")
        return self.predictions.pooled(name)

    def _estimate(self, name: str, metric: Metric) -> Estimate:
        return estimate_metric(self._get_scored(name, metric), metric, self._design)

    def _difference(self, name: str, other: str, metric: Metric) -> Estimate:
        first = self._get_scored(name, metric)
        second = self._get_scored(other, metric)
        return estimate_difference(first, second, metric, self._design)
