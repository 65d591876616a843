"""An analyst's bins, checked against a task and handed to the learners that bin."""

import copy
import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError, counted, listing
from workbench.core.paths import resolve_path
from workbench.core.redaction import redact_notes
from workbench.core.task import Task
from workbench.harness.learner import Learner, own_parameters
from workbench.io.source import read_toml
from workbench.preprocessing.bin_choices import BinChoice
from workbench.preprocessing.bin_file import GivenBins, as_choices, get_bin_paths
from workbench.preprocessing.binner import Binning
from workbench.preprocessing.binning import NO_CHOICE, bin_column
from workbench.preprocessing.training import Training
from workbench.stats.threads import thread_map

if TYPE_CHECKING:
    from workbench.preprocessing.selection import VariableSelector


@dataclass(frozen=True)
class ManualBins:
    choices: dict[str, BinChoice] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    input_paths: tuple[Path, ...] = ()
    """The bin files that were read."""

    @classmethod
    def of(cls, task: Task, given: GivenBins) -> ManualBins:
        choices, notes = dict[str, BinChoice](), []
        for name, choice in as_choices(given).items():
            if (name := task.column_named(name, "bins")) in choices:
                raise OptionError(f"--bins has two entries for {name!r}; keep one.")
            choices[name] = choice
        if unused := [name for name in choices if name not in task.inputs]:
            notes.append(f"The bins of {listing(unused)} were not used, since the task leaves those columns out.")
        choices = {name: choice for name, choice in choices.items() if name not in unused}
        code_counts = Counter(code for choice in choices.values() for code in choice.special)
        occurring_codes = _find_occurring_codes(task, choices)
        if shared_codes := [code for code, count in code_counts.items() if count > 1 and code not in occurring_codes]:
            notes.append(f"The bins name the special codes {listing(shared_codes)}, which these rows lack.")
        known_codes = occurring_codes.union(shared_codes)
        notes += [note for name, choice in choices.items() for note in _unmet(task, name, choice, known_codes)]
        return cls(choices, notes, get_bin_paths(given))

    def beyond(self, estimator: Binning, task: Task) -> ManualBins:
        """Less the edges and groups that this estimator finds by itself on the task's rows.

        `screen` writes out every variable. Were the unedited ones fixed, each fold would get bins that saw its
        test rows. Found afresh they are honest, and a fit on all rows still arrives at the file's.
        """
        training, rules = Training.of(task.development), estimator.bin_rules()

        def release_bins(name: str) -> BinChoice:
            choice = self.choices[name]
            fit_choice = partial(bin_column, training, name, rules, special=as_tuple(estimator.special))
            given_bins = fit_choice(choice)
            if choice.reason or not choice.is_fixed:
                return choice
            automatic = replace(choice, edges=None, groups=None)
            if given_bins.same_as(fit_choice(automatic)):
                return automatic
            automatic = replace(automatic, preferred_edges=choice.edges or ())
            return automatic if choice.edges and given_bins.same_as(fit_choice(automatic)) else choice

        choices = thread_map(release_bins, self.choices, rows=len(training))
        return self._with_choices(dict(zip(self.choices, choices, strict=True)))

    def release_selection(self, selector: VariableSelector, task: Task) -> ManualBins:
        """Return these choices without each `selected` that `selector` arrives at by itself on the task's rows."""
        if all(choice.selected is None for choice in self.choices.values()):
            return self
        automatic = {name: replace(choice, selected=None) for name, choice in self.choices.items()}
        selected = clone(selector).set_params(bins=automatic).fit_rows(Training.of(task.development)).selected_
        overrides = {name: choice for name, choice in self.choices.items() if choice.selected != (name in selected)}
        return self._with_choices(automatic | overrides)

    def _with_choices(self, choices: dict[str, BinChoice]) -> ManualBins:
        return replace(self, choices={name: choice for name, choice in choices.items() if choice != NO_CHOICE})

    def _configure_estimator(self, estimator: Binning, task: Task) -> Binning:
        """Return a copy of `estimator` that repeats in each fold whatever `screen` did without an analyst's edits."""
        manual = self.beyond(estimator, task)
        estimator = clone(estimator)
        screened_count = sum(choice.selected is not None for choice in self.choices.values())
        if "use_screen" in estimator.get_params() and screened_count > len(task.inputs) / 2:
            from workbench.preprocessing.selection import VariableSelector

            params = {option.name: getattr(estimator, option.name) for option in fields(Binning)}
            keep = as_tuple(estimator.get_params()["keep"]) or task.keep
            manual = manual.release_selection(VariableSelector(**params, keep=keep), task)
            estimator.set_params(use_screen=True)
        return estimator.set_params(bins=manual.choices)

    def given_to(self, learners: Sequence[Learner], task: Task) -> tuple[list[Learner], ManualBins]:
        """The learners with these bins, and the choices that any of them had to take as given."""
        learners, learner_paths = snapshot_learners(learners)
        input_paths = (*self.input_paths, *learner_paths)
        if not self.choices:
            return learners, replace(self, input_paths=input_paths)
        if all(self.choices.get(name, NO_CHOICE).selected is False for name in task.inputs):
            unselected = self._with_choices({name: replace(c, selected=None) for name, c in self.choices.items()})
            notes = [*self.notes, "The bins select no variable, so the model selects its own."]
            return replace(unselected, notes=notes, input_paths=input_paths).given_to(learners, task)
        changed, manual = list(learners), dict[str, BinChoice]()
        keys = [own_parameters(learner.estimator, "bins") for learner in learners]
        if not any(keys):
            raise OptionError("--bins serves only models that bin, such as scorecard, and this run has none.")
        for position, learner in enumerate(learners):
            if not keys[position]:
                continue
            if isinstance(learner.estimator, Binning) and not learner.search:
                estimator = self._configure_estimator(learner.estimator, task)
                choices = as_choices(estimator.bins)
            else:
                choices = self.choices
                estimator = clone(learner.estimator).set_params(**dict.fromkeys(keys[position], choices))
            changed[position] = replace(learner, estimator=estimator)
            manual |= {name: choice for name, choice in choices.items() if choice.is_manual or name not in manual}
        notes = list(self.notes)
        if freed := sum(c.is_fixed and not manual.get(name, NO_CHOICE).is_fixed for name, c in self.choices.items()):
            notes.append(
                f"For {counted(freed, 'variable')}, the given bins equal the automatic ones, so they are not a manual "
                "choice. Validation refits them on the training rows of each split."
            )
        if conflicts := [name for name in task.keep if self.choices.get(name, NO_CHOICE).selected is False]:
            notes.append(f"--keep overrides selected = false for {listing(conflicts)}.")
        overrides = {name: _drop_declared_codes(choice, task, name) for name, choice in manual.items()}
        return changed, ManualBins(notes=notes, input_paths=input_paths)._with_choices(overrides)


def _drop_declared_codes(choice: BinChoice, task: Task, name: str) -> BinChoice:
    """Return `choice` without the special codes that `task` already declares for the column `name`."""
    schema = task.development.features.schema
    column = schema.columns[schema.positions[name]]
    return replace(
        choice, special=[code for code in choice.special if column.encode_value(code) not in column.special_codes]
    )


def snapshot_learners(learners: Sequence[Learner]) -> tuple[list[Learner], tuple[Path, ...]]:
    """Copy the learners with their parameters, and replace the path in any `bins` parameter with the file's content.

    Every later fit then sees the same values, whatever the caller edits. Also return the paths that were read.
    """
    contents: dict[Path, dict[str, Any]] = {}

    def load_bins(value: Any) -> Any:
        if not isinstance(value, str | os.PathLike):
            return value
        path = resolve_path(value)
        if path not in contents:
            contents[path] = read_toml(Path(value))
        return contents[path]

    snapshots = []
    for learner in learners:
        estimator = clone(learner.estimator)
        search = copy.deepcopy(dict(learner.search))
        for key in own_parameters(estimator, "bins"):
            estimator.set_params(**{key: load_bins(estimator.get_params()[key])})
            if key in search:
                search[key] = [load_bins(value) for value in search[key]]
        snapshots.append(replace(learner, estimator=estimator, search=search))
    return snapshots, tuple(contents)


def drop_bins(learner: Learner, names: Collection[str]) -> Learner:
    """Return a copy of `learner` without manual bins for the columns `names`."""
    parameters = learner.estimator.get_params()
    changes = {
        key: {name: choice for name, choice in parameters[key].items() if name not in names}
        for key in own_parameters(learner.estimator, "bins")
        if parameters[key]
    }
    return replace(learner, estimator=clone(learner.estimator).set_params(**changes))


def _find_occurring_codes(task: Task, choices: dict[str, BinChoice]) -> set[Any]:
    """Return the special codes of `choices` that occur in any variable that declares them."""
    features = task.development.features
    return {
        code
        for column in features.schema
        for code in choices.get(column.name, NO_CHOICE).special
        if np.isin(features.column(column.name), column.encode_special_codes([code])).any()
    }


def _unmet(task: Task, name: str, choice: BinChoice, known_codes: set[Any]) -> list[str]:
    """What a choice names and the rows lack, or the reverse. It may be a typing slip, or just other data."""
    features = task.development.features
    column = features.schema.columns[features.schema.positions[name]]
    absent = [code for code in choice.special if code not in known_codes]
    notes = []
    if choice.groups is not None and column.is_category:
        named = [level for group in choice.groups for level in group]
        codes = column.encode(pd.Series(named, dtype=object))
        absent += [level for level, code in zip(named, codes, strict=True) if not code >= 0]
        placed = {*codes.tolist(), *column.special_codes, *column.encode_special_codes(choice.special)}
        if rest := [level for code, level in enumerate(column.levels) if code not in placed]:
            notes.append(f"No group of {name!r} holds {listing(rest)}, which form one more bin.")
    if absent:
        notes.append(f"The bins of {name!r} name {listing(absent)}, which these rows lack.")
    return redact_notes(notes, task.inputs, task.identifiers)
