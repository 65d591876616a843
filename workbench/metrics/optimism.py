"""The upward bias of measures that profit from chance in a small sample: KS and average precision."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from workbench.core.arrays import or_ones
from workbench.core.errors import UndefinedMeasureError
from workbench.core.seeds import stream
from workbench.metrics.estimates import Estimate
from workbench.metrics.registry import Metric
from workbench.metrics.scored import Scored

HALVINGS = 30
MAX_HALVED_ROWS = 1_000_000
# The bias falls at least as fast as n^(−1/2), so halving the rows adds at least this share to it.
GROWTH_WHEN_HALVED = 0.41
WORTH_SAYING = 0.02


def optimism(parts: Sequence[Scored], metric: Metric) -> float:
    """How high the measure runs on parts of this size, judged from how much better random halves of them do."""
    if not metric.optimistic:
        return 0.0
    random, gains = stream(0, "halves"), []
    halvings = max(min(HALVINGS // len(parts), MAX_HALVED_ROWS // sum(map(len, parts))), 1)
    for part in parts:
        weight = or_ones(part.weight, len(part))
        for _ in range(halvings):
            if part.groups is not None:
                share = random.integers(2, size=part.groups.max() + 1)[part.groups]
            else:
                cases = np.ceil(or_ones(part.cases, len(part)))
                share = random.binomial(cases.astype(np.int64), 0.5) / cases
            with suppress(UndefinedMeasureError):
                halves = [metric(part.reweighted(weight * half)) for half in (share, 1 - share)]
                gains.append(np.mean(halves) - metric(part))
    return max(float(np.mean(gains)), 0) / GROWTH_WHEN_HALVED if gains else 0.0


def allowing_for(bias: float, estimate: Estimate, floor: float = -np.inf) -> Estimate:
    """The same estimate, with an interval and a test that also hold if it runs high by `bias`."""
    if not bias or np.isnan(estimate.low):
        return estimate
    low, high = max(estimate.low - max(bias, 0), floor), estimate.high - min(bias, 0)
    if np.isnan(estimate.p_value):
        remark = "It runs high on so few cases, and its interval allows for that." * (bias >= WORTH_SAYING)
        return replace(estimate, low=low, high=high, reason=f"{estimate.reason} {remark}".strip())
    nearest_to_zero = float(np.median([estimate.estimate, estimate.estimate - bias, 0]))
    p_value = max(
        estimate.p_value, Estimate.around(nearest_to_zero, estimate.std_error, freedom=estimate.freedom).p_value
    )
    return replace(estimate, low=low, high=high, p_value=p_value)
