"""What each method would do under other costs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.costs import Costs
from workbench.harness.learner import Learner
from workbench.harness.predictions import Predictions
from workbench.harness.running.cell import Cell
from workbench.harness.running.folds import split_seed, training_sample
from workbench.models import KPCLR
from workbench.models.fitted import seeded
from workbench.preprocessing.training import Training
from workbench.stats.threads import thread_map, using_jobs
from workbench.workflows.evaluation import Evaluation
from workbench.workflows.progress import show_progress

COST_RATIOS = (1 / 10, 1 / 5, 1 / 3, 1 / 2, 1, 2, 3, 5, 10)


def compute_sweep(evaluation: Evaluation, names: list[str], own_ratio: float, progress: bool | None) -> pd.DataFrame:
    """Return the errors of each method at each cost ratio, as means over the splits.

    A kernel model that is weighted by the costs is fitted and selected again. An external score with its own cut-off
    keeps that. For any other method only the cut-off moves.

    Parameters
    ----------
    evaluation : Evaluation
        The protocol on all its splits.
    names : list of str
        The methods.
    own_ratio : float
        The cost of a false positive over that of a false negative in `evaluation`.
    progress : bool or None
        Whether to show a progress bar; by default, only in a terminal.
    """
    ratios = np.union1d(COST_RATIOS, own_ratio).tolist()
    predictions = evaluation.development.predictions
    fixed_names = {rival.name for rival in evaluation.task.rivals if rival.cutoff is not None}
    learners = {learner.name: learner for learner in evaluation.learners}
    rows = []
    for name in names:
        refitted = {}
        estimator = learners[name].estimator if name in learners else None
        if isinstance(estimator, KPCLR) and estimator.uses_task_costs:
            other_ratios = [ratio for ratio in ratios if ratio != own_ratio]
            refitted = _refit_at_ratios(evaluation, learners[name], other_ratios, progress)
        for ratio in ratios:
            parts = refitted.get(ratio, predictions).scored(name)
            if name not in fixed_names:
                parts = [replace(part, cutoff=Costs(1, ratio).cutoff, _memo={}) for part in parts]
            _, fp, fn, tp = np.mean([part.confusion.ravel() / part.total for part in parts], axis=0)
            rows.append((name, ratio, fp + tp, fn, fp, fn + ratio * fp))
    return pd.DataFrame(rows, columns=["model", "cost_ratio", "flagged", "missed", "false_positives", "cost"])


def _refit_at_ratios(
    evaluation: Evaluation, learner: Learner, ratios: list[float], progress: bool | None
) -> dict[float, Predictions]:
    """Return, by cost ratio, the test predictions that a run with those costs would give."""
    task = evaluation.task
    splits = evaluation.splits
    assert splits is not None
    predictions = evaluation.development.predictions
    all_costs = [Costs(1, ratio) for ratio in ratios]

    def predict_split(index: int) -> list[Array]:
        split = splits[index]
        tuned = predictions.cells[learner.name][index].settings
        estimator = learner.prepared().set_params(**{key: tuned[key] for key in learner.outer_search if key in tuned})
        training = Training.of(training_sample(task, splits, split), split)
        models = seeded(estimator, split_seed(evaluation.seed, index)).fit_each_cost(training, all_costs)
        features = task.development.select(*split.part("test")).features
        probabilities = [np.ascontiguousarray(model.predict_proba(features)[:, 1]) for model in models]
        advance()
        return probabilities

    with using_jobs(evaluation.jobs), show_progress(len(splits), progress, "Other costs") as advance:
        by_split = thread_map(predict_split, range(len(splits)))
    refitted = {}
    for ratio, by_ratio in zip(ratios, zip(*by_split, strict=True), strict=True):
        cells = {learner.name: [Cell(probabilities) for probabilities in by_ratio]}
        refitted[ratio] = Predictions(predictions.task, predictions.parts, predictions.places, cells)
    return refitted
