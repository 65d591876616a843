"""Making a model's record."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import DataError
from workbench.core.paths import resolve_path
from workbench.core.schema import Column
from workbench.core.task import Task
from workbench.harness.model import Model
from workbench.harness.record import FIGURES, TEST_SAMPLE, Record, as_score, row_weights
from workbench.harness.registry import BLACK_BOX
from workbench.harness.row_sketch import RowHashes, RowSketch
from workbench.harness.unseen_scores import unseen_scores
from workbench.metrics.registry import RANKED_BY, metrics_for
from workbench.metrics.stability import Distribution, Rows
from workbench.models import Scorecard
from workbench.stats.threads import thread_map
from workbench.workflows.provenance import provenance

if TYPE_CHECKING:
    from workbench.workflows.evaluation import Evaluation


def record_of(model: Model, task: Task, evaluation: Callable[[], Evaluation] | None) -> Record:
    """`evaluation` gives a comparison that includes the model's learner."""
    sample, rows = task.development, row_weights(task.development.outcomes)
    performance, tested_on, run = pd.DataFrame(columns=FIGURES, dtype=float), "", provenance(task, None, [], {})
    unseen = None
    try:
        result = evaluation() if evaluation else None
    except DataError:  # The rows are too few to split, or the learner failed on some of them.
        result = None
    if result is not None:
        performance, tested_on = _performance(result, model.name)
        run = result.provenance | {"models": {model.name: result.provenance["models"][model.name]}}
        if next(learner.complexity for learner in result.learners if learner.name == model.name) >= BLACK_BOX:
            unseen = _unseen(model, result)
    run["command"] = _strip_input_directories(run["command"], model.input_paths)
    values, scored_rows = unseen or (model.predicts(sample.features), rows)

    def distribution(position: int) -> Distribution:
        return Distribution.of(model.schema.columns[position], sample.features.values[:, position], rows)

    variables = thread_map(distribution, range(len(model.schema)), rows=len(sample))
    grades = None
    if isinstance(model.estimator, Scorecard):
        grades = Distribution.of(*grade_column(model.estimator, sample.features), rows)
    score = Distribution.of(*as_score(model.target, values), scored_rows)
    return Record(variables, score, grades, performance, tested_on, run, _sketch_samples(model, task))


def _sketch_samples(model: Model, task: Task) -> dict[str, RowSketch]:
    used_names = model.predicts.get_used_columns()
    sketches = {}
    for name, sample in {"development": task.development, "test": task.held_out}.items():
        if sample is not None:
            frequency_weight = row_weights(sample.outcomes).cases
            hashes = RowHashes.from_features(sample.features, used_names, frequency_weight, sample.outcomes.y)
            sketches[name] = RowSketch.from_hashes(hashes)
    return sketches


def _strip_input_directories(command: str, input_paths: Collection[Path]) -> str:
    """Reduce each input's path in `command` to its name, since a model file travels to other people."""

    def strip_directory(argument: str) -> str:
        if resolve_path(argument) in input_paths:
            return Path(argument).name
        option, separator, value = argument.partition("=")
        return option + separator + strip_directory(value) if separator else argument

    return shlex.join(map(strip_directory, shlex.split(command)))


def grade_column(card: Scorecard, features: Any) -> tuple[Column, Array]:
    grades = card.grade(features)
    return Column("grade", "category", tuple(grades.categories)), grades.codes.astype(float)


def _performance(result: Evaluation, name: str) -> tuple[pd.DataFrame, str]:
    kind, comparison = result.task.outcome.kind, result.test or result.development
    measures = [metric for metric in metrics_for(kind) if metric.headline or metric.name == RANKED_BY[kind]]
    found = {m.name: [getattr(comparison.estimate(name, m), figure) for figure in FIGURES] for m in measures}
    where = TEST_SAMPLE if result.test or result.splits is None else result.splits.description
    return pd.DataFrame.from_dict(found, "index", columns=FIGURES).rename_axis("measure"), where


def _unseen(model: Model, result: Evaluation) -> tuple[Array, Rows]:
    predictions = result.development.predictions
    if result.splits and result.splits.design == "pooled":  # Each fold's model is all but the model itself.
        values, tested = np.concatenate([cell.values for cell in predictions.cells[model.name]]), predictions.parts
    else:
        # A kernel's width and cost shape the scores, and ranks cannot move them from one shape to another.
        params = model.settings if model.predicts.stored_row_count else {}
        valid_names = model.estimator.get_params() if params else {}
        folds = result.fold_models(model.name, {name: params[name] for name in params if name in valid_names})
        values = unseen_scores(model, result.task.development, folds, result.seed)
        tested = [test.outcomes for _, test in folds]
    weights = zip(*map(row_weights, tested), strict=True)
    return values, Rows(*(None if parts[0] is None else np.concatenate(parts) for parts in weights))  # type: ignore[arg-type]
