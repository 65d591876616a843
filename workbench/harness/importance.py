"""Permutation importance: how much worse a model does on held-out rows when one input is shuffled."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import UndefinedMeasureError
from workbench.core.sample import Sample
from workbench.core.schema import Features
from workbench.core.seeds import stream
from workbench.core.task import Task
from workbench.harness.measuring import scored
from workbench.harness.model import Model
from workbench.metrics import Metric
from workbench.stats.threads import thread_map

MOST_FOLDS, FEW_ROWS = 10, 10_000


def folds_to_keep(task: Task, learners: int) -> int:
    """The folds whose models are wanted again. Of a larger table one will do, but not for every learner at once."""
    return MOST_FOLDS if len(task.development) <= FEW_ROWS else int(learners == 1)


def permutation_importance(
    tests: Sequence[tuple[Model, Sample]], metric: Metric, shuffles: int, max_rows: int, seed: int
) -> pd.DataFrame:
    """A row per input: the mean loss in `metric`, and its standard deviation over the tests and shuffles."""

    def losses(job: tuple[int, int]) -> Array | None:
        model, sample = tests[job[0]]
        random = stream(seed, "importance", *job)
        if len(sample) > (most := max(max_rows // len(tests), 2)):
            sample = sample.select(np.sort(random.choice(sample.outcomes.rows, most, replace=False)))
        known, features = sample.outcomes, sample.features

        def loss(inputs: Features) -> float:
            return metric.loss(metric(scored(known, model.predicts(inputs), model.cutoff, model.costs)))

        # With weights, each row borrows its value from a row drawn by weight.
        chance = None if known.weight is None else known.weight / known.weight.sum()
        order, source = (
            random.choice(len(known), len(known), replace=chance is not None, p=chance),
            features.to_frame(),
        )
        try:
            shuffled = [loss(features.shuffled(i, order, source)) for i in range(len(model.schema))]
            return np.array(shuffled) - loss(features)
        except UndefinedMeasureError:
            return None

    jobs = [(test, shuffle) for test in range(len(tests)) for shuffle in range(shuffles)]
    found = [row for row in thread_map(losses, jobs) if row is not None]
    if not found:
        raise UndefinedMeasureError(f"The held-out rows are too few to measure {metric.label}.")
    table = pd.DataFrame(found, columns=pd.Index(tests[0][0].schema.names, name="variable"))
    summary = pd.DataFrame({"importance": table.mean(), "std": table.std()})
    return summary.sort_values("importance", ascending=False, kind="stable")
