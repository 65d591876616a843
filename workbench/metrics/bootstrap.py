"""Bootstrap replicates of a metric, paired across models."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import OptionError, UndefinedMeasureError
from workbench.metrics.registry import Metric
from workbench.metrics.scored import Scored
from workbench.stats.draws import draw, replicate_seeds
from workbench.stats.threads import thread_map

MIN_DEFINED_FRACTION = 0.9


def bootstrap_metric(models: Sequence[Scored], metric: Metric, replicates: int, seed: int) -> Array:
    """Resample the metric of one model, or its difference between two. A draw takes whole groups.

    Returns
    -------
    ndarray
        The replicates in which the metric is defined.

    Raises
    ------
    UndefinedMeasureError
        If it is undefined in so many replicates that the rest would be biased.
    """
    if replicates < 2:
        raise OptionError(f"A bootstrap needs at least 2 replicates, not {replicates}.")
    seeds = replicate_seeds(seed, replicates)
    if models[0].weight is None and models[0].groups is None and metric.redrawn:
        values = np.array([metric.redrawn(model, seeds) for model in models])
    else:
        values = _resample_weights(models, metric, seeds)
    values = values[0] if len(models) == 1 else values[0] - values[1]
    defined_values = values[~np.isnan(values)]
    if len(defined_values) < MIN_DEFINED_FRACTION * replicates:
        raise UndefinedMeasureError("There are too few cases of some kind for an interval.")
    return defined_values


def _resample_weights(models: Sequence[Scored], metric: Metric, seeds: Array) -> Array:
    """Return an array of shape (model_count, replicates), with NaN where the metric is undefined."""
    first = models[0]
    group_codes = None if first.groups is None else np.unique(first.groups, return_inverse=True)[1]
    unit_count = len(first) if group_codes is None else int(group_codes.max()) + 1
    has_counts = group_codes is None and first.cases is not None and np.any(first.cases != 1)
    counts = first.cases if has_counts else None
    weight_per_draw = first.weight if counts is None else first.weight / counts
    values = np.full((len(models), len(seeds)), np.nan)

    def run_replicates(indices: Iterable[int]) -> None:
        for replicate in indices:
            weight = draw(unit_count, seeds[replicate], counts)
            if group_codes is not None:
                weight = weight[group_codes]
            if weight_per_draw is not None:
                weight = weight * weight_per_draw
            for model_index, model in enumerate(models):
                with suppress(UndefinedMeasureError):
                    values[model_index, replicate] = metric(model.reweighted(weight))

    run_replicates([0])  # Fills the caches that the threads then share.
    thread_map(run_replicates, np.array_split(np.arange(1, len(seeds)), 8), rows=len(first))
    return values
