"""Binning and ranking a task's variables."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from sklearn.base import clone

from workbench.core.column_checks.identifiers import has_personal_labels
from workbench.core.declaration import as_tuple
from workbench.core.errors import listing, unknown
from workbench.core.task import Task
from workbench.harness.leaks import find_leaks
from workbench.harness.manual_bins import ManualBins
from workbench.preprocessing.bin_choices import BinChoice
from workbench.preprocessing.bin_file import GivenBins
from workbench.preprocessing.bin_warnings import list_bin_warnings
from workbench.preprocessing.binning import NO_CHOICE, bin_column
from workbench.preprocessing.bins import Bins, stacked
from workbench.preprocessing.protected import proxies
from workbench.preprocessing.selection import VariableSelector
from workbench.preprocessing.strength import LABELS, strengths
from workbench.preprocessing.training import Training
from workbench.stats.threads import using_jobs
from workbench.workflows.checks import check_inputs, checked_task
from workbench.workflows.leak_messages import SUSPECT_REASON, format_leak_suffix
from workbench.workflows.overview import Overview
from workbench.workflows.variable import Variable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def screen(
    task: Task, *, bins: GivenBins = None, show_test_outcomes: bool = False, jobs: int | None = None, **options: Any
) -> Screening:
    """Bin every input on the development rows, rank them, and say why each is kept or dropped.

    Parameters
    ----------
    bins : manual choices: the path of a `bins.toml`, or a dict such as {"age": {"edges": [25, 40]}}.
    show_test_outcomes : whether tables and plots show the test sample's outcomes. Bins that are edited with these in
        view can no longer be tested on that sample.
    options : those of `wb.preprocessing.VariableSelector`, such as `max_bins=5` or `top=10`.

    >>> import workbench as wb
    >>> screen(wb.datasets.task("german")).summary()[["iv", "selected"]].head(2).round(2)
                iv  selected
    variable
    checking  0.67      True
    history   0.29      True
    """
    check_inputs(checked_task(task))
    selector = VariableSelector(keep=task.keep)
    if strange := [name for name in options if name not in selector.get_params()]:
        raise unknown("option", strange[0], selector.get_params())
    with using_jobs(jobs):
        manual = ManualBins.of(task, bins).beyond(selector.set_params(**options), task)
        manual = manual.release_selection(selector, task)
    notes = [*task.notes, *manual.notes]
    if overrides := [name for name, choice in manual.choices.items() if choice.selected is not None]:
        notes.append(f"The bins overrule the filters for {listing(overrides)}; delete `selected` to let them decide.")
    bin_file = next(iter(manual.input_paths), None)
    screening = Screening(task, selector, manual.choices, notes, jobs, bin_file, manual.input_paths)
    screening.show_test_outcomes = show_test_outcomes
    screening.selector  # noqa: B018  (a bad option fails here, not at the first look)
    return screening


@dataclass(eq=False, repr=False)
class Screening(Overview):
    """`screening["age"]` shows and edits one variable, and every table follows its edits."""

    task: Task
    _options: VariableSelector
    manual_choices: dict[str, BinChoice]
    notes: list[str]
    jobs: int | None = None
    bin_file: Path | None = None
    """The file that holds `choices`, until they are edited here."""
    bin_paths: tuple[Path, ...] = ()
    """The bin file that was read, also after `choices` are edited."""
    show_test_outcomes: bool = False
    _bins: dict[str, Bins] = field(default_factory=dict)

    @cached_property
    def selector(self) -> VariableSelector:
        with using_jobs(self.jobs):
            selector = clone(self._options).set_params(bins=dict(self.manual_choices)).fit_rows(self._development)
        self._bins = dict(selector.bins_)
        return selector

    @property
    def choices(self) -> dict[str, BinChoice]:
        """The manual choices so far, with the screen's `special` and `trend`. `fit` takes them as `bins`."""
        choices = {}
        for name in dict.fromkeys([*self.manual_choices, *self._bins]):
            choice = self._add_trend(self._bins[name], self._bins[name].choice)
            if as_tuple(self._options.special):
                choice = replace(choice, special=self._bins[name].list_special_codes())
            if choice != NO_CHOICE:
                choices[name] = choice
        return choices

    def export_choices(self) -> dict[str, BinChoice]:
        """Return the content of `bins.toml`: every variable's bins, and whether it is selected.

        Returns
        -------
        dict of str to BinChoice
            For the `bins` of `fit` and `benchmark`. An identifier's groups are left out.
        """
        choices = {}
        for name, bins in self.selector.bins_.items():
            choice = bins.choice if self.is_redacted(name) else bins.as_choice()
            choices[name] = replace(self._add_trend(bins, choice), selected=name in self.selected)
        return choices

    def _add_trend(self, bins: Bins, choice: BinChoice) -> BinChoice:
        """Return `choice` with the screen's trend, if `bins` were found under it."""
        is_applied = self._options.method == "optimal" and not (bins.column.is_category or bins.choice.is_fixed)
        if choice.trend or not is_applied or self._options.trend == "auto":
            return choice
        return replace(choice, trend=self._options.trend)

    def list_bin_warnings(self, name: str) -> list[str]:
        """Return the problems of the bins of the input `name`, such as a manual bin with few cases."""
        return list_bin_warnings(self._bins[name], self._development.features.column(name), self._options.bin_rules())

    @property
    def selected(self) -> list[str]:
        """The kept variables, strongest first."""
        return self.selector.selected_

    @cached_property
    def leaks(self) -> dict[str, str]:
        """The evidence for each input that is suspected of leaking the target."""
        with using_jobs(self.jobs):
            return find_leaks(self.task)

    @cached_property
    def proxies(self) -> pd.DataFrame:
        """How strongly each input goes with each protected column."""
        with using_jobs(self.jobs):
            return proxies(self.task)

    def summary(self) -> pd.DataFrame:
        """A row per column, strongest first, with the reason it was kept or dropped and any warning."""
        table, measure = self.selector.summary(), self.selector.filter_
        table.insert(len(table.columns) - 2, "bins", [self._bins[name].count for name in table.index])
        if self.show_test_outcomes and self._test is not None:
            later = {name: self.on_test(name) for name in table.index}
            table[f"test_{measure}"] = [
                strengths(bins, self._test.features.column(name), self._test.response)[measure] if bins else None
                for name, bins in later.items()
            ]
        warnings = {name: [f"It may leak the target: {evidence}."] for name, evidence in self.leaks.items()}
        for row in self.proxies[self.proxies["proxy"]].itertuples():
            warnings.setdefault(row.variable, []).append(f"It stands in for {row.protected!r} (V {row.cramers_v:.2f}).")
        for name in table.index:
            warnings.setdefault(name, []).extend(self.list_bin_warnings(name))
        table["warning"] = [" ".join(warnings.get(name, ())) for name in table.index]
        table.loc[table.index.isin(self.leaks) & table["selected"], "reason"] = SUSPECT_REASON
        others = {name: f"Left out, because {why}." for name, why in self.task.left_out.items()}
        del others[self.task.target]
        table = table.reindex(pd.Index([*table.index, *others], name="variable"))
        return table.assign(
            selected=table.index.isin(self.selected),
            reason=table["reason"].fillna(others),
            warning=table["warning"].fillna(""),
            bins=table["bins"].astype("Int64"),
        )

    def bin_table(self) -> pd.DataFrame:
        """A row per bin of every input. An identifier's bins show their numbers of levels, not the labels."""
        return stacked({name: self.get_report_table(name) for name in self.selector.bins_})

    def is_redacted(self, name: str) -> bool:
        """Return whether outputs omit the labels of the input `name`.

        An identifier with no personal labels counts as a real category if it is selected or has manual groups.
        """
        bins = self._bins[name]
        if name not in self.task.identifiers:
            return False
        return has_personal_labels(name, bins.column.levels) or not (bins.choice.is_fixed or name in self.selected)

    def get_report_table(self, name: str) -> pd.DataFrame:
        """Return the bin table of the input `name` as outputs show it."""
        table = self[name].table()
        if self.is_redacted(name):
            table["bin"] = self._bins[name].get_redacted_labels()[: len(table)]
        return table

    def plot(self, ax: Axes | None = None) -> Axes:
        """The strongest variables, with the kept ones in colour."""
        from workbench.plots import strength_chart

        table, measure = self.selector.table_, self.selector.filter_
        strength = table[measure].rename(LABELS[measure][0].upper() + LABELS[measure][1:])
        return strength_chart(strength, table["selected"], self.selector.threshold_, ax)

    def report(self, folder: str | os.PathLike[str]) -> Path:
        """Write `report.html`, `variables.csv`, `bins.csv` and an editable `bins.toml`; return the first.

        A `bins.toml` that was edited is never overwritten.
        """
        from workbench.workflows.screening_report import write_report

        return write_report(self, folder)

    def __getitem__(self, name: str) -> Variable:
        if name not in self._bins:
            raise unknown("input", name, self._bins)
        return Variable(self, name)

    def bins_of(self, name: str) -> Bins:
        return self._bins[name]

    def on_test(self, name: str) -> Bins | None:
        """The development rows' bins, with the test sample's outcomes."""
        test = self._test
        return None if test is None else self._bins[name].on(test.features.column(name), test.response)

    def fit_choice(self, name: str, choice: BinChoice) -> Bins:
        """Return the bins that `choice` would give the input `name`, and change nothing."""
        return bin_column(self._development, name, self._options.bin_rules(), choice, as_tuple(self._options.special))

    def choose(self, name: str, choice: BinChoice) -> None:
        self._bins[name] = self.fit_choice(name, choice)
        self.manual_choices[name], self.bin_file = choice, None
        if choice == NO_CHOICE:
            del self.manual_choices[name]
        vars(self).pop("selector", None)

    @cached_property
    def _development(self) -> Training:
        return Training.of(self.task.development)

    @cached_property
    def _test(self) -> Training | None:
        """None too where the test rows have one outcome, since nothing can then be measured on them."""
        test = self.task.held_out and Training.of(self.task.held_out)
        return test if isinstance(test, Training) and test.varies else None

    def _overview(self) -> pd.DataFrame:
        return self.summary()[[self.selector.filter_, "q_value", "selected", "reason", "warning"]].round(4)

    def _title(self) -> str:
        return f"Screening of {self.task!r}{format_leak_suffix(self.leaks)}"
