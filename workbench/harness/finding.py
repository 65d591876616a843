"""The verdict of a comparison."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from workbench.harness.comparison import Comparison
from workbench.metrics import Estimate, Metric
from workbench.metrics.estimates import LEVEL


@dataclass(frozen=True)
class Finding:
    metric: Metric
    ranking: list[str]
    estimates: dict[str, Estimate]
    against_leader: dict[str, tuple[Estimate, float]]
    """Each other model's difference from the leader, and its p-value after Holm's correction."""
    recommended: str
    """The simplest model within one corrected standard error of the leader."""

    @classmethod
    def of(cls, comparison: Comparison, metric: Metric, complexity: Mapping[str, float]) -> Finding:
        ranking = comparison.ranking(metric)
        found = cls(metric, ranking, {}, {}, ranking[0]).measured_on(comparison)
        close = [name for name, (gap, _) in found.against_leader.items() if abs(gap.estimate) <= gap.std_error + 1e-12]
        return replace(found, recommended=min([found.leader, *close], key=lambda name: complexity.get(name, math.inf)))

    def measured_on(self, comparison: Comparison) -> Finding:
        """The same order and recommendation, with the estimates and tests of other rows."""
        others = self.ranking[1:]
        tests = comparison.tests([(name, self.leader) for name in others], self.metric)
        estimates = {name: comparison.estimate(name, self.metric) for name in self.ranking}
        return replace(self, estimates=estimates, against_leader=dict(zip(others, tests, strict=True)))

    @property
    def leader(self) -> str:
        return self.ranking[0]

    @property
    def tied(self) -> list[str]:
        """The models that cannot be told from the leader."""
        return [name for name, (_, p_value) in self.against_leader.items() if p_value >= 1 - LEVEL]

    @property
    def worse(self) -> list[str]:
        return [name for name, (_, p_value) in self.against_leader.items() if p_value < 1 - LEVEL]

    def verdict(self, name: str) -> str:
        if math.isnan(self.estimates[name].estimate):
            return "not ranked"
        if name == self.leader:
            return "leads"
        if name in self.worse:  # On other rows than those that chose it, the leader can be beaten.
            return "worse" if self.metric.loss(self.against_leader[name][0].estimate) > 0 else "better"
        return "no clear difference" if name in self.tied else "not tested"
