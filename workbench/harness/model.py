"""A fitted learner, with its column types and its cut-off: one scoring contract for every family."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.cells.formats import Parser
from workbench.core.cells.frames import as_rows
from workbench.core.costs import Costs, Cutoff
from workbench.core.errors import OptionError
from workbench.core.points import PointScale
from workbench.core.sample import Sample
from workbench.core.schema import Features, Schema
from workbench.core.state import require, require_shape
from workbench.core.target import Target
from workbench.core.task import Task
from workbench.harness.empty_rows import choose_required_columns, find_empty_rows
from workbench.harness.flags import InputRanges
from workbench.harness.measuring import scored
from workbench.harness.record import Record
from workbench.models import RuleSet, Scorecard
from workbench.models.fitted import Average
from workbench.models.linear.scorecard import DECISION_COLUMNS
from workbench.models.predict_function import Predicts

SHARE_STEPS = 10_000


class Model:
    """Made by `fit`, or read by `load`."""

    # The paths are for the output guard, and are never stored.
    training_paths: tuple[Path, ...] = ()
    """The files that the fit read."""
    file_path: Path | None = None
    """The model file that it was loaded from."""

    def __init__(
        self,
        name: str,
        predicts: Predicts,
        task: Task,
        training: Sample,
        settings: Mapping[str, Any],
        notes: Sequence[str],
    ) -> None:
        self.name, self.predicts, self.target = name, predicts, task.outcome
        self.schema, self.costs = training.features.schema, task.costs
        self.settings, self.notes = dict(settings), list(notes)
        self.role_formats = task.role_formats
        """By column name: how the time, weight and count columns were written."""
        self.training_paths = task.input_paths
        self.ranges: InputRanges | None = None
        self.required_columns: tuple[str, ...] = ()
        """A row in which all of these are missing gets no `predicted`. Empty if every row gets one."""
        self._cutoff_by_share: Array | None = None
        self._cutoff: float | None = None
        self._record: Record | Callable[[], Record] | None = None
        if self.target.kind == "binary":
            if task.decision.unit == "share":
                self.remember(training)
            self.cutoff = task.decision

    def remember(self, training: Sample) -> None:
        """Keep what flags and a cut-off by share need. Fits inside folds mostly do without."""
        ranges = InputRanges.of(training.features, self.predicts.get_special_codes())
        self.ranges = ranges.redact_columns(self.schema, self.get_unused_columns())
        used_names = self.predicts.get_used_columns()
        self.required_columns = choose_required_columns(training.features, used_names, self.inputs.names)
        if self.target.kind == "binary" and self._cutoff_by_share is None:
            table = scored(training.outcomes, self.predicts(training.features)).table
            self._cutoff_by_share = table.cutoffs_for(np.arange(SHARE_STEPS + 1) / SHARE_STEPS)

    @property
    def record(self) -> Record:
        """Its training distributions, held-out performance and provenance. The first use may cross-validate it."""
        if self._record is None:
            raise OptionError(f"The model {self.name!r} comes from inside a fold, so it has no record; use wb.fit.")
        if callable(self._record):
            self._record = self._record()
        return self._record

    @record.setter
    def record(self, given: Record | Callable[[], Record]) -> None:
        self._record = given

    def __getstate__(self) -> dict[str, Any]:
        """A record that is still to be made holds the training rows, which must not travel with the model."""
        state = {name: value for name, value in vars(self).items() if name not in ("training_paths", "file_path")}
        return state | {"_record": self._record and self.record}

    @property
    def input_paths(self) -> tuple[Path, ...]:
        """The files behind this model, which no job that uses it may replace."""
        return self.training_paths if self.file_path is None else (*self.training_paths, self.file_path)

    @property
    def estimator(self) -> Any:
        """The fitted scikit-learn estimator, which knows the classes as codes. None for an ensemble of folds."""
        return getattr(self.predicts, "inner", None)

    @cached_property
    def inputs(self) -> Schema:
        """The columns that new rows need. `schema` has every candidate, also those that the fit dropped."""
        used_names = self.predicts.get_used_columns()
        if not (self.predicts.selects_columns and used_names):  # With no column, the rows could not be counted.
            return self.schema
        return Schema(tuple(column for column in self.schema if column.name in used_names))

    def get_unused_columns(self) -> set[str]:
        """Return the names of the columns in `schema` on which no prediction depends."""
        return set(self.schema.names) - self.predicts.get_used_columns()

    @property
    def parsers(self) -> dict[str, Parser]:
        """By column name: how the training data was written. Pass it to `read_table` for a later file."""
        formats = {self.target.name: self.target.cell_format} | self.role_formats
        return {name: Parser(None, cell_format) for name, cell_format in formats.items()} | self.inputs.parsers

    def encode(self, table: Any) -> Features:
        return self.schema.encode(as_rows(table), self.inputs)

    @property
    def cutoff(self) -> Any:
        """The event is forecast strictly above this probability. Set it to 0.2, "20%" or "560 points"."""
        return self._cutoff

    @cutoff.setter
    def cutoff(self, given: Cutoff | float | str) -> None:
        if self.target.kind != "binary":
            raise OptionError(f"Only a binary model has a cut-off, and this one is {self.target.kind}.")
        cutoff = Cutoff.parse(given)
        if cutoff.unit == "share":
            assert self._cutoff_by_share is not None
            self._cutoff = float(self._cutoff_by_share[math.floor(cutoff.value * SHARE_STEPS + 1e-6)])
        elif cutoff.unit == "points":
            # Halfway between whole points, so that rounding cannot reverse a decision.
            first = self.predicts.members[0] if isinstance(self.predicts, Average) else self.predicts
            scale = getattr(getattr(first, "estimator", None), "scale_", None)
            scale = scale if isinstance(scale, PointScale) else PointScale()
            self._cutoff = float(scale.probability(math.ceil(cutoff.value) - 0.5))
        else:
            self._cutoff = cutoff.value

    def predict(self, table: Any, *, grades: bool = False) -> pd.DataFrame:
        """A row per row of `table`, in order and with its index. Columns are matched by name.

        One row may be a dict or a Series. A scorecard adds its points and reasons, and on request its rating grades.
        A row with every input missing gets no `predicted`, grade or reasons, unless the training rows had such a row.
        """
        features = self.encode(table)
        card = self.estimator.scores(features, self.lowest_approved) if isinstance(self.estimator, Scorecard) else {}
        values = self.estimator.scale_.probability(card["points"]) if card else self.predicts(features)
        empty_indices = find_empty_rows(features, self.required_columns)
        columns = prediction_columns(self.target, values, self._cutoff, empty_indices)
        if self.ranges is not None:
            columns["flags"] = self.ranges.flags(features, self.inputs)
        columns |= card
        if grades:
            columns["grade"] = self._card().grade(features)
        if len(empty_indices):
            for name in columns.keys() & DECISION_COLUMNS:
                columns[name][empty_indices] = np.nan if name == "grade" else ""
        return pd.DataFrame(columns, index=table.index if isinstance(table, pd.DataFrame) else None, copy=False)

    def summary(self) -> pd.DataFrame:
        """The coefficients, the card or the bins, for a model that has them."""
        if not hasattr(self.estimator, "summary"):
            raise OptionError(f"The model {self.name!r} has no table of coefficients or bins.")
        return self.estimator.summary()

    @property
    def has_rules(self) -> bool:
        return isinstance(self.predicts, RuleSet) or hasattr(self.estimator, "rules")

    def rules(self) -> RuleSet:
        """A tree's rules, which forecast by this model's cut-off."""
        if not self.has_rules:
            raise OptionError(f"The model {self.name!r} has no rules of its own; wb.extract_rules finds some for it.")
        rules = self.predicts if isinstance(self.predicts, RuleSet) else self.estimator.rules()
        return replace(rules, cutoff=0.5 if self._cutoff is None else self._cutoff)

    def likelihood_ratio_tests(self, task: Task) -> pd.DataFrame:
        """For a regression: what all variables, and each alone, add on the task's development rows."""
        if not hasattr(self.estimator, "likelihood_ratio_tests"):
            raise OptionError(f"The model {self.name!r} is not fitted by maximum likelihood, so it has no such tests.")
        known = task.development.outcomes
        return self.estimator.likelihood_ratio_tests(task.development.features, known.y, known.weight, known.counts)

    @property
    def lowest_approved(self) -> int:
        """A scorecard's cut-off in points: the event is forecast below them."""
        scale = self._card().scale_
        near = math.floor(scale.points(self.cutoff))
        return near + int(scale.probability(near) > self.cutoff)

    def grades(self) -> pd.DataFrame:
        """A scorecard's rating grades, best first, with their outcomes in the training rows."""
        card = self._card()
        return card.counts_.grades(card.grade_floors_)

    def cutoffs(self) -> pd.DataFrame:
        """A scorecard's approval rate, bad rate and cost in the training rows, by the lowest points approved."""
        return self._card().counts_.approvals(self.costs or Costs(), [self.lowest_approved])

    def _card(self) -> Scorecard:
        if not isinstance(self.estimator, Scorecard):
            raise OptionError(f"Only a scorecard has points and grades, and {self.name!r} is not one.")
        return self.estimator

    def __repr__(self) -> str:
        decision = f" = {self.target.event!r} above {self._cutoff:.3g}" if self._cutoff is not None else ""
        return f"<Model {self.name!r}: {self.target.name!r}{decision}>"

    def validate_state(self) -> None:
        """Check that the parts of a model agree with each other, as `load` does.

        Raises
        ------
        StateError
            If the state is inconsistent.
        """
        self.target.validate_state()
        require(len(self.schema.positions) == len(self.schema) > 0, "the schema must have distinct columns")
        for column in self.schema:
            column.validate_state()
        for cell_format in self.role_formats.values():
            cell_format.validate_state()
        self.predicts.validate_state(self.schema, len(self.target.classes))
        if self.ranges is not None:
            require_shape("the columns' minima", self.ranges.low, len(self.schema))
            require_shape("the columns' maxima", self.ranges.high, len(self.schema))
        require(set(self.required_columns) <= set(self.inputs.names), "a required column is no input")
        if self.costs is not None:
            replace(self.costs)  # The constructor checks the costs.
        self._validate_cutoff()
        self.record.validate_state(self.schema, self.target)
        if self.record.grades is not None:
            require(list(self.record.grades.column.levels) == self._card().grade_names, "the grades disagree")

    def _validate_cutoff(self) -> None:
        if self.target.kind != "binary":
            require(self._cutoff is None, "only a binary model has a cut-off")
            return
        require(self._cutoff is not None and not math.isnan(self._cutoff), "a binary model must have a cut-off")
        quantiles = self._cutoff_by_share
        require(quantiles is not None and len(quantiles) == SHARE_STEPS + 1, "the cut-offs by share are incomplete")


def checked_model(model: object) -> Model:
    if not isinstance(model, Model):
        raise OptionError(f"Give the Model that wb.fit or wb.load returns, not a {type(model).__name__}.")
    return model


def prediction_columns(
    target: Target, values: Array, cutoff: float | Array | None, undecided_indices: Array | None = None
) -> dict[str, Any]:
    """Return the probabilities and `predicted`, which is missing in the rows at `undecided_indices`."""
    if target.kind == "regression":
        columns = {}
        predicted = values.astype(float)
    elif target.kind == "binary":
        columns = {"probability": values}
        predicted = np.full(len(values), -1) if cutoff is None else np.where(np.isnan(values), -1, values > cutoff)
    else:
        columns = {f"probability_{label}": values[:, code] for code, label in enumerate(target.classes)}
        predicted = values.argmax(axis=1)
    if undecided_indices is not None:
        predicted[undecided_indices] = -1 if target.classes else np.nan
    return columns | {"predicted": target.labels(predicted) if target.classes else predicted}
