"""Rules that mimic a fitted model, and how well they do on held-out rows."""

from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sklearn.base import clone

from workbench.core.errors import DataError, OptionError
from workbench.core.sample import Sample
from workbench.core.seeds import check_seed
from workbench.core.task import Task
from workbench.harness.learner import Learner
from workbench.harness.model import Model, checked_model
from workbench.metrics import Scored
from workbench.metrics.registry import get_metric
from workbench.models import RuleSet, TreeClassifier, TreeRegressor
from workbench.models.checks import check_choice, check_range
from workbench.models.extraction.examples import Examples, forecasts
from workbench.models.extraction.methods import decompositional, pedagogical
from workbench.models.extraction.selection import rule_set
from workbench.models.fitted import Average
from workbench.models.predict_function import Predicts
from workbench.preprocessing.training import Training
from workbench.resampling import Split
from workbench.stats.threads import thread_map, using_jobs
from workbench.workflows.checks import checked_task
from workbench.workflows.recording import record_of

METHODS = ("pedagogical", "decompositional")
MAX_RULES = 100


@dataclass(frozen=True, eq=False)
class Extraction:
    rules: RuleSet
    direct: RuleSet
    """Those of a tree of at most that size, grown on the true outcomes."""
    tested_on: str
    _figures: pd.DataFrame
    _model: Model

    def summary(self) -> pd.DataFrame:
        """Held-out accuracy, and fidelity: the share of forecasts that match the model's. For numbers, both are R²."""
        return self._figures.copy()

    def model(self) -> Model:
        """The rules as a model, to score with, save or export."""
        return self._model

    def __repr__(self) -> str:
        return f"{self.rules}\n\nOn {self.tested_on}:\n{self._figures.round(3).to_string()}"


def extract_rules(
    task: Task,
    model: Model,
    method: str = "pedagogical",
    *,
    max_rules: int = 10,
    seed: int = 0,
    jobs: int | None = None,
) -> Extraction:
    """Rules that forecast as `model` does, at its cut-off. `task` is the one that it was fitted to.

    "pedagogical" serves any model, and "decompositional" a network or an RBF SVM. The figures come from the task's
    test sample. With none, the model is refitted in each fold, and its rules are extracted again.
    """
    checked_task(task)
    check_seed(seed)
    check_choice(SimpleNamespace(method=method), "method", METHODS)
    check_range(SimpleNamespace(max_rules=max_rules), "max_rules", low=2, high=MAX_RULES, whole=True)
    _check_model(task, model, method)
    training, cutoff = Training.of(task.development, costs=task.costs), 0.5 if model.cutoff is None else model.cutoff

    def both(black_box: Model, rows: Training) -> tuple[RuleSet, RuleSet]:
        examples = Examples.of(black_box.predicts, rows, cutoff, seed)
        if method == "pedagogical":
            rules = pedagogical(examples, int(max_rules))
        else:
            rules = decompositional(examples, int(max_rules), black_box.estimator.hidden_units)
        tree = (TreeClassifier if rows.classes else TreeRegressor)(max_leaf_nodes=max_rules, random_state=seed)
        return rule_set(rules, examples, rows), replace(tree.fit_rows(rows).rules(), cutoff=cutoff)

    def fold(split: Split) -> pd.DataFrame:
        train, test = (
            task.development.select(task.development.outcomes.rows[rows], cases)
            for rows, cases in map(split.part, ("train", "test"))
        )
        first = model.predicts.members[0] if isinstance(model.predicts, Average) else model.predicts
        refitted = Learner(model.name, clone(first.inner)).fit(task, train, seed)  # type: ignore[attr-defined]
        return _figures(refitted, *both(refitted, Training.of(train, costs=task.costs)), train, test, cutoff)

    with using_jobs(jobs):
        rules, direct = both(model, training)
        if task.held_out is not None:
            where, tables = (
                "the test sample",
                [_figures(model, rules, direct, task.development, task.held_out, cutoff)],
            )
        elif splits := training.splits(seed, several=True):
            where, tables = (
                f"{len(splits)} folds" if len(splits) > 1 else "30% of the rows, set aside",
                thread_map(fold, splits),
            )
        else:
            raise DataError("The rows are too few to test any rules on.")
    as_model = Model(f"{model.name}_rules", rules, task, task.development, {}, [])
    as_model.training_paths = (*task.input_paths, *model.input_paths)
    as_model.remember(task.development)
    as_model.record = record_of(as_model, task, None)
    if model.cutoff is not None:
        as_model.cutoff = cutoff
    return Extraction(rules, direct, where, pd.concat(tables).groupby(level=0, sort=False).mean(), as_model)


def _check_model(task: Task, model: Model, method: str) -> None:
    checked_model(model)
    schema = task.development.features.schema
    unused_names = model.get_unused_columns()  # A loaded model has no levels for these.
    has_same_columns = model.schema.names == schema.names and all(
        column == other or column.name in unused_names for column, other in zip(model.schema, schema, strict=True)
    )
    if not has_same_columns or model.target.classes != task.outcome.classes:
        raise OptionError("The task's columns or classes differ from the model's; give the task that it was fitted to.")
    has_units = hasattr(model.estimator, "hidden_units") and getattr(model.estimator, "kernel", "rbf") == "rbf"
    if method == "decompositional" and not (has_units and task.outcome.classes):
        raise OptionError("Decompositional rules need a network or an RBF SVM that predicts classes; use pedagogical.")


def _figures(model: Model, rules: RuleSet, direct: RuleSet, train: Sample, test: Sample, cutoff: float) -> pd.DataFrame:
    known, classes = test.outcomes, len(model.target.classes)

    def agreement(truth: np.ndarray, found: np.ndarray) -> float:
        if classes:
            return float(np.average(truth == found, weights=known.weight))
        return get_metric("r2")(Scored(truth, found, known.weight)) if np.ptp(truth) else np.nan

    def forecast(predicts: Predicts, sample: Sample = test) -> np.ndarray:
        return forecasts(predicts(sample.features), classes, cutoff)

    own, before = forecast(model.predicts), forecast(model.predicts, train)
    usual = (
        np.bincount(before, train.outcomes.weight).argmax()
        if classes
        else np.average(before, weights=train.outcomes.weight)
    )
    rows = {
        "extracted rules": (forecast(rules), len(rules), rules.conditions_per_rule),
        "tree grown directly": (forecast(direct), len(direct), direct.conditions_per_rule),
        model.name: (own, np.nan, np.nan),
        "always its usual forecast": (np.full(len(own), usual), 1, 0),
    }
    table = {name: (agreement(known.y, found), agreement(own, found), *size) for name, (found, *size) in rows.items()}
    return pd.DataFrame.from_dict(
        table, "index", columns=["accuracy", "fidelity", "rules", "conditions_per_rule"]
    ).rename_axis("model")
