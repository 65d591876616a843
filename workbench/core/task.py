"""The task: a table, and everything that the user says about it, stated once."""

import copy
import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.core import roles
from workbench.core.arrays import Array, or_ones
from workbench.core.cells import as_frame, to_numbers, type_table
from workbench.core.cells.formats import CellFormat, get_cell_format
from workbench.core.cells.frames import match_columns
from workbench.core.cells.table import get_parsers
from workbench.core.column_checks.entity_keys import KeyEvidence, describe_overlap, find_entity_keys, is_nested
from workbench.core.column_checks.identifiers import describe_identifier, is_identifier
from workbench.core.column_checks.names import ColumnName
from workbench.core.column_checks.unusable import why_unusable
from workbench.core.declaration import Declaration, as_tuple
from workbench.core.errors import DataError, counted, listing
from workbench.core.labels import describe_merges
from workbench.core.paths import get_source_paths
from workbench.core.points import PointScale
from workbench.core.redaction import redact_notes
from workbench.core.rivals import Rival
from workbench.core.sample import Outcomes, Sample
from workbench.core.schema import Features, Schema
from workbench.core.score_levels import encode_score, resolve_score_levels
from workbench.core.special_codes import declare_special_codes
from workbench.core.target import check_ignored, read_target

MAX_LEVELS = 100_000


@dataclass(eq=False, repr=False)
class Task(Declaration):
    """What to predict from which columns, and what errors cost.

    Each argument is the twin of a command-line option, and `docs/commands.md` describes them all.

    >>> from workbench import Costs
    >>> table = {"income": [20, 35, 50, 41], "status": ["bad", "good", "good", "bad"]}
    >>> Task(table, target="status", event="bad", costs=Costs(false_negative=5, false_positive=1))
    <Task: binary, 'status' = 'bad', 4 rows, 1 input>
    """

    notes: list[str] = field(init=False)
    """What was assumed, skipped or reinterpreted, in plain sentences."""
    left_out: dict[str, str] = field(init=False)
    """The reason for each column that is not an input."""
    development: Sample = field(init=False)
    held_out: Sample | None = field(init=False)
    """The test sample, which no fit, tuning or model selection uses."""
    inferred_group: str | None = field(init=False)
    """The repeated entity key that groups the rows where `group` is not given. Its note is the first."""
    role_formats: dict[str, CellFormat] = field(init=False)
    """By column name: how the time, weight and count columns were written."""

    def __post_init__(self) -> None:
        # The frame of a dict shares its arrays with the caller, and copy-on-write does not track them.
        self.table = as_frame(self.table).copy(deep=isinstance(self.table, Mapping))
        if isinstance(self.test, Mapping):
            self.test = as_frame(self.test).copy()
        self.notes = list(self.table.attrs.get("notes", ()))
        self._check_options()
        self.left_out = self._declared_non_inputs()
        typed = self._typed(self.table)
        role_names = filter(None, (self.time, self.weight, self.count))
        self.role_formats = {name: replace(get_cell_format(typed[name]), raw_spellings=()) for name in role_names}
        check_ignored(typed[self.target], as_tuple(self.ignore_label))
        is_test = self._is_later(typed)
        earlier = typed[~is_test] if is_test.any() else typed

        self.outcome, notes = read_target(
            earlier[self.target],
            self.kind,
            self.event,
            as_tuple(self.order),
            as_tuple(self.ignore_label),
            self.blank_label,
        )
        self.notes += notes
        if self.blank_label is not None:
            self.notes.append(f"An empty cell in {self.target!r} was read as {self.outcome.blank_label!r}.")
        self._check_suits(self.outcome.kind)
        score_names = list(dict.fromkeys(self.score)) if self.outcome.kind == "binary" else []
        self._score_levels = resolve_score_levels(earlier[score_names], self.score_order, self.higher_is_safer)
        outcomes = self._outcomes(earlier, "")
        if np.all(outcomes.y == outcomes.y[0]):
            raise DataError(f"The rows that remain have only one value of {self.target!r}; two are needed.")
        candidates = self._learn_candidates(typed, outcomes)
        self.inferred_group = None
        key_names = self._apply_entity_keys(candidates, outcomes) if self.infer_group else set()
        if self.inferred_group is not None:
            outcomes = replace(outcomes, groups=self._encode_key(self.inferred_group, outcomes))
        features, notes = declare_special_codes(self._choose_inputs(candidates, outcomes), self.special)
        self.notes += notes
        self.development = Sample(features, outcomes)
        self.notes = redact_notes(self.notes, self.table.columns, self.identifiers | key_names)
        self.notes += [describe_identifier(name) for name in self.inputs if name in self.identifiers]
        self.held_out = self._set_aside(typed, is_test)
        self.rivals = [self._rival(name, values) for name, values in outcomes.scores.items()]
        if self.decision.unit == "points":
            self.notes.append(
                f"A scorecard reads the cut-off on its own points, and other models as {PointScale()}: a probability "
                f"of {PointScale().probability(self.decision.value):.3g}. Scores made elsewhere take --score-cutoff."
            )
        if self.population_rate is not None:
            self._restore_population(self.population_rate)

    @property
    def inputs(self) -> list[str]:
        """The columns that models see."""
        return self.development.features.schema.names

    @cached_property
    def identifiers(self) -> frozenset[str]:
        """The inputs whose labels outputs do not list. No column in `keep` or `categorical` is among them."""
        schema = self.development.features.schema
        case_count = self.development.outcomes.cases
        names = frozenset(column.name for column in schema if is_identifier(column.name, column.levels, case_count))
        return names.difference(self.keep, self.categorical)

    @property
    def source(self) -> str:
        return self.table.attrs.get("source", "")

    @property
    def input_paths(self) -> tuple[Path, ...]:
        """The files that `table` and `test` were read from, which no output may replace."""
        return get_source_paths(self.table, self.test)

    def take_snapshot(self) -> Task:
        """Return a copy that later edits of this task or its tables do not reach. Cells are shared until written."""
        snapshot = copy.copy(self)
        snapshot.table = self.table.copy(deep=False)
        snapshot.test = None if self.test is None else as_frame(self.test)
        snapshot.notes = list(self.notes)
        snapshot.development = _detach_source(self.development)
        snapshot.held_out = self.held_out and _detach_source(self.held_out)
        return snapshot

    def drop_inputs(self, names: Collection[str]) -> Task:
        """Return a copy in which the inputs `names` are excluded, with the same rows and groups."""
        indices = [index for index, name in enumerate(self.inputs) if name not in names]
        task = self.take_snapshot()
        vars(task).pop("fingerprint", None)
        task.exclude = (*self.exclude, *names)
        task.keep = tuple(name for name in self.keep if name not in names)
        task.left_out = self.left_out | dict.fromkeys(names, "it was excluded")
        task.development = replace(task.development, features=task.development.features.only(indices))
        task.held_out = task.held_out and replace(task.held_out, features=task.held_out.features.only(indices))
        return task

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of the data as models see it, whatever file format it came in."""
        digest = hashlib.sha256(repr((self.development.features.schema, self.outcome)).encode())
        for column in self.development.features.schema:
            digest.update(np.array(column.special_codes).tobytes())
        for sample in filter(None, (self.development, self.held_out)):
            known = sample.outcomes
            arrays = [*sample.features.values.T, known.y, known.weight, known.groups, known.time]
            for values in (*arrays, *known.scores.values()):
                digest.update(b"" if values is None else values.tobytes())
        return digest.hexdigest()

    def __repr__(self) -> str:
        event = f" = {self.outcome.event!r}" if self.outcome.kind == "binary" else ""
        sizes = f"{counted(len(self.development), 'row')}, {counted(len(self.inputs), 'input')}"
        return f"<Task: {self.outcome.kind}, {self.target!r}{event}, {sizes}>"

    def _typed(self, table: pd.DataFrame) -> pd.DataFrame:
        numeric_roles = (self.weight, self.count, self.time, *self.score)
        needed = [n for n in table if n not in self.left_out or n in (self.target, self.group, *numeric_roles)]
        options = replace(self.parse_options, invalid_as_missing=set(self.invalid_as_missing) & set(needed))
        as_text = [*as_tuple(self.group), *([self.target] if as_tuple(self.ignore_label) else [])]
        typed, notes = type_table(
            table[needed], options, categorical=set(self.categorical) & set(needed), as_text=as_text
        )
        self.notes += notes
        return typed

    def _is_later(self, typed: pd.DataFrame) -> Array:
        if self.test_from is None:
            return np.zeros(len(typed), dtype=bool)
        return roles.is_later(typed[self.time], self.test_from)

    def _outcomes(self, typed: pd.DataFrame, which: str) -> Outcomes:
        """The rows that have an outcome and some weight. `typed` is indexed by row number."""
        y = self.outcome.encode(typed[self.target])
        usable = ~np.isnan(y)
        if not usable.all():
            why = "a missing or ignored target" if as_tuple(self.ignore_label) else "no target"
            self.notes.append(f"Left out: {counted((~usable).sum(), which + 'row')} with {why}.")
        for role, name in (("count", self.count), ("weight", self.weight)):
            if name is not None and (zero := roles.read_weights(typed[name][usable], role) == 0).any():
                self.notes.append(f"Left out: {counted(zero.sum(), which + 'row')} with a {role} of 0.")
                usable[usable] = ~zero
        if not usable.any():
            raise DataError(f"No {which}row has both an outcome in {self.target!r} and a weight above 0.")
        if not usable.all():
            typed, y = typed[usable], y[usable]
        outcomes = Outcomes(
            self.outcome,
            typed.index.to_numpy(),
            y if self.outcome.kind == "regression" else y.astype(np.int8),
            count=to_numbers(typed[self.count]).copy() if self.count else None,
            groups=roles.read_groups(typed[self.group]) if self.group else None,
            time=roles.read_times(typed[self.time]) if self.time in typed else None,
            scores={name: encode_score(typed[name], self._score_levels.get(name)) for name in self.score},
        )
        return outcomes.with_sampling_weight(to_numbers(typed[self.weight])) if self.weight else outcomes

    def _rival(self, name: str, values: Array) -> Rival:
        if self.outcome.kind == "regression":
            return Rival(name)
        cutoff = self.score_cutoff.get(name) if isinstance(self.score_cutoff, Mapping) else self.score_cutoff
        rival = Rival.of(name, values, name in self.higher_is_safer, cutoff, self._score_levels.get(name))
        if self.held_out is not None:
            rival.check(self.held_out.outcomes.scores[name])
        self.notes.append(rival.describe())
        return rival

    def _learn_candidates(self, typed: pd.DataFrame, outcomes: Outcomes) -> Features:
        frame = typed[[name for name in typed if name not in self.left_out]]
        if len(outcomes) < len(frame):
            frame = frame.take(outcomes.rows)
        return Features.learn(frame, outcomes.y)

    def _encode_key(self, name: str, outcomes: Outcomes) -> Array:
        return roles.encode_groups(self.table[name].take(outcomes.rows))

    def _apply_entity_keys(self, candidates: Features, outcomes: Outcomes) -> set[str]:
        """Set `inferred_group` unless `group` is given, add the repeated keys to `left_out`, and return their names."""
        if not len(candidates.schema):
            return set()
        # Excluding a key does not stop a model from recognising the entity by its other columns.
        role_names = {self.target, self.weight, self.count, self.group, self.time, *self.score, *self.protected}
        unused_columns = {
            name: self.table[name].take(outcomes.rows)
            for name in self.left_out
            if self.group is None and name not in role_names and ColumnName.parse(name).is_entity_key
        }
        keys = find_entity_keys(candidates, pd.Series(outcomes.y, name=self.target), unused_columns)
        keys = [key for key in keys if key.name not in self.keep]
        groups = outcomes.groups
        for key in keys:
            codes = self._encode_key(key.name, outcomes)
            if groups is None:
                groups = codes
                self.inferred_group = key.name
                self.left_out[key.name] = "it is the group, a repeated entity key"
                self.notes.insert(0, key.format_note(len(outcomes)))
            elif key.name in self.left_out:
                continue
            elif key.evidence == KeyEvidence.ENTITY_NAME or is_nested(codes, groups):
                self._leave_out(key.name, "it looks like an identifier, a repeated entity key")
        return {key.name for key in keys if key.name in self.left_out}

    def _leave_out(self, name: str, reason: str) -> None:
        self.left_out[name] = reason
        self.notes.append(f"Column {name!r} was left out because {reason} (--keep keeps it).")

    def _choose_inputs(self, features: Features, outcomes: Outcomes) -> Features:
        classes = None if self.outcome.kind == "regression" else outcomes.y
        kept = []
        for position, column in enumerate(features.schema):
            if column.name in self.left_out:
                continue
            reason = why_unusable(column, features.values[:, position], classes)
            if reason and column.name not in self.keep:
                self._leave_out(column.name, reason)
                continue
            if len(column.levels) > MAX_LEVELS:
                raise DataError(
                    f"Column {column.name!r} has {len(column.levels):,} different labels, past the limit of "
                    f"{MAX_LEVELS:,} categories; group them, or leave it out with --exclude."
                )
            kept.append(position)
            if column.spellings:
                self.notes.append(describe_merges(column.name, column.spellings))
        values = features.values if len(kept) == len(features.schema) else features.values.T[kept].T
        schema = Schema(tuple(features.schema.columns[position] for position in kept))
        return Features(values, schema, self.table, outcomes.rows)

    def _set_aside(self, typed: pd.DataFrame, is_test: Array) -> Sample | None:
        if self.test is None and self.test_from is None:
            return None
        table = self.table if self.test is None else as_frame(self.test)
        if self.test is not None:
            needed = (self.target, self.weight, self.count, self.group, *self.score, *self.inputs)
            matched = match_columns(table.columns, filter(None, (*needed, self.time, self.inferred_group)))
            table = table.rename(columns={own: name for name, own in matched.items() if own not in self.table})
            if absent := [name for name in needed if name is not None and name not in table]:
                raise DataError(f"The test table lacks {listing(absent)}; it needs the same columns.")
            self.notes += [f"Test table: {note}" for note in table.attrs.get("notes", ())]
        outcomes = self._outcomes(
            typed[is_test] if self.test is None else self._parse_test_roles(table, typed), "test "
        )
        if self.group is not None and self.inputs:  # With no inputs, nothing is trained on the groups.
            outcomes = self._without_known_groups(outcomes, table[self.group])
        if self.inferred_group is not None:
            outcomes = self._assign_inferred_groups(outcomes, table, self.inferred_group)
        features = self.development.features.schema.encode(typed if self.test is None else table)
        return Sample(replace(features, source=table).take(outcomes.rows), outcomes)

    def _parse_test_roles(self, table: pd.DataFrame, typed: pd.DataFrame) -> pd.DataFrame:
        """Return the test table with its weights, times and scores read as those in `typed` were."""
        names = [name for name in dict.fromkeys((self.weight, self.count, self.time, *self.score)) if name in table]
        parsed, _ = type_table(table[names], parsers=get_parsers(typed[names]))
        table = table.copy(deep=False)
        for name, column in parsed.items():
            table[name] = column
        return table

    def _mark_known_groups(self, outcomes: Outcomes, groups: pd.Series) -> Array:
        """Return a mask of the test rows whose value in the column `groups` is among the development rows."""
        known = self.table[groups.name].take(self.development.outcomes.rows)
        codes = roles.encode_groups(pd.concat([known.astype(object), groups.take(outcomes.rows).astype(object)]))
        return np.isin(codes[len(known) :], codes[: len(known)])

    def _assign_inferred_groups(self, outcomes: Outcomes, table: pd.DataFrame, name: str) -> Outcomes:
        """Return all test rows with their groups, and note how many share one with the development rows."""
        if name not in table:
            self.notes.insert(1, f"The test table lacks {name!r}, so its overlap with the development rows is unknown.")
            return outcomes
        overlap_count = int(self._mark_known_groups(outcomes, table[name]).sum())
        self.notes.insert(1, describe_overlap(name, overlap_count, len(outcomes), "the development rows"))
        return replace(outcomes, groups=roles.encode_groups(table[name].take(outcomes.rows)))

    def _without_known_groups(self, outcomes: Outcomes, groups: pd.Series) -> Outcomes:
        is_new = ~self._mark_known_groups(outcomes, groups)
        if not is_new.any():
            raise DataError(
                f"Every {self.group!r} in the test sample is among the development rows too; "
                "to test on known groups, use --exclude for that column instead of --group."
            )
        if not is_new.all():
            rows = counted(int((~is_new).sum()), "test row")
            self.notes.append(f"Left out: {rows} whose {self.group!r} is among the development rows.")
        return outcomes.select(outcomes.rows[is_new])

    def _restore_population(self, rate: float) -> None:
        # The test rows were thinned in the same way, so the same factors keep their own event rate.
        known = self.development.outcomes
        factors = roles.population_weights(rate, known.y, known.weight)

        def reweighted(sample: Sample) -> Sample:
            weight = or_ones(sample.outcomes.sampling_weight, len(sample)) * factors[sample.outcomes.y]
            return Sample(sample.features, sample.outcomes.with_sampling_weight(weight))

        self.development = reweighted(self.development)
        self.held_out = self.held_out and reweighted(self.held_out)
        self.notes.append(f"Rows were weighted so that the event rate is the population's {rate:.2%}.")


def _detach_source(sample: Sample) -> Sample:
    source = sample.features.source
    return Sample(replace(sample.features, source=None if source is None else source.copy(deep=False)), sample.outcomes)
