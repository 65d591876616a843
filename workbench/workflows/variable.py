"""One screened variable, and the analyst's edits to its bins."""

from __future__ import annotations

import html
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from workbench.core.errors import OptionError, listing
from workbench.core.escaping import escape_control_characters
from workbench.core.labels import label_text
from workbench.preprocessing.bin_choices import BinChoice
from workbench.preprocessing.binning import NO_CHOICE
from workbench.preprocessing.bins import Bins

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from workbench.workflows.screening import Screening


@dataclass(frozen=True, eq=False, repr=False)
class Variable:
    """From `screening[name]`. Each edit changes the screening and returns the variable, which a notebook shows.

    >>> import workbench as wb
    >>> age = wb.screen(wb.datasets.task("german"))["age"]
    >>> age.set(edges=[25, 35]).split(50).merge(1, 2, reason="Alike").table()[["bin", "rows"]]
         bin   rows
    0   ≤ 25  190.0
    1  26–50  697.0
    2    51+  113.0
    """

    screening: Screening
    name: str

    @property
    def bins(self) -> Bins:
        return self.screening.bins_of(self.name)

    @property
    def iv(self) -> float:
        if self.screening.task.outcome.kind != "binary":
            raise OptionError("Only a binary target has an information value; see screening.summary().")
        return self.bins.iv

    def table(self) -> pd.DataFrame:
        """A row per bin, numbered from 0. A test sample adds its sizes and, on request, its outcomes."""
        classes = self.screening.task.outcome.classes
        table, later = self.bins.table(classes), self.screening.on_test(self.name)
        if later is None:
            return table
        test = later.table(classes)
        if "woe" in test:
            test["woe"] = test["woe"].where(test["rows"] > 0)
        shown = ["rows", "share"]
        if self.screening.show_test_outcomes:
            shown += [name for name in ("mean", "event_rate", "woe") if name in test]
        table = table.reindex(test.index).fillna({"bin": test["bin"], "rows": 0, "share": 0})
        return table.join(test[shown].add_prefix("test_"))

    def plot(self, ax: Axes | None = None) -> Axes:
        from workbench.plots import bin_chart, style

        ax = bin_chart(self.table(), ax)
        ax.set_title(style.plain(self.name) + self._strength, loc="left", fontsize=style.FONT_SIZE + 2)
        return ax

    def set(self, **choices: Any) -> Self:
        """Change any of `BinChoice`'s settings. `edges=None` or `groups=None` has those found from the data."""
        now = {**self.bins.choice.stated(), **choices}
        if "missing" in choices or "missing_with" in choices:
            now = {key: value for key, value in now.items() if key in choices or not key.startswith("missing")}
        self.screening.choose(self.name, BinChoice.of(self.name, now))
        return self

    def reset(self) -> Self:
        """Undo every manual choice."""
        self.screening.choose(self.name, NO_CHOICE)
        return self

    def split(self, at: float, *, reason: str | None = None) -> Self:
        """Add an edge."""
        return self._fix(reason, edges=sorted({*self._edges(), _edge(at)}))

    def move(self, edge: float, to: float, *, reason: str | None = None) -> Self:
        edges = self._edges()
        if edge not in edges:
            raise OptionError(f"{self.name!r} has no edge at {edge}; its edges are {listing(map(label_text, edges))}.")
        return self._fix(reason, edges=sorted({*edges} - {edge} | {_edge(to)}))

    def regroup(self, *groups: Sequence[Any], reason: str | None = None) -> Self:
        """Make a bin of each list of levels. Other levels stay where they are."""
        column, new = self.bins.column, BinChoice(groups=groups).groups or ()
        if not column.is_category:
            raise OptionError(f"{self.name!r} is a number, so use merge, split or move.")
        codes = {level: column.encode_value(level) for group in new for level in group}
        if strange := [level for level, code in codes.items() if code is None]:
            raise OptionError(f"{self.name!r} has no level {strange[0]!r}; it has {listing(column.levels)}.")
        moved = {column.levels[int(code)] for code in codes.values() if code is not None}
        rest = [[level for level in group if level not in moved] for group in self.bins.as_choice().groups or ()]
        return self._fix(reason, groups=[*rest, *new])

    def merge(self, *numbers: int, reason: str | None = None) -> Self:
        """Join bins by their numbers in the table: neighbouring intervals, groups of levels, or missing values."""
        bins = self.bins
        if len(set(numbers)) < 2 or not all(number in range(bins.count) for number in numbers):
            raise OptionError(f"Name two or more bins of {self.name!r} by their numbers, from 0 to {bins.count - 1}.")
        slots = bins.ordinary_slots[np.isin(bins.bin_of_slot[bins.ordinary_slots], numbers)]
        others = set(numbers) - {*bins.bin_of_slot[slots].tolist()}
        if others - {bins.look_up(np.arange(bins.count + 1), np.array([np.nan]))[0]}:
            raise OptionError("A special code keeps its own bin; take it out with set(special=[...]) first.")
        changes: dict[str, Any]
        if bins.column.is_category:
            joined = [bins.column.levels[slot] for slot in slots]
            changes = {"groups": [*(g for g in bins.as_choice().groups or () if g[0] not in joined), joined]}
            member: Any = joined[0]
        elif np.ptp(slots) >= len(slots):
            raise OptionError(f"Only neighbouring intervals of {self.name!r} can merge; name those between too.")
        else:
            changes = {"edges": np.delete(bins.edges, slots[:-1]).tolist()}
            member = float(np.append(bins.edges, np.floor(bins.edges.max(initial=0)) + 1)[slots[0]])
        return self._fix(reason, **changes, **({"missing_with": member} if others else {}))

    def _edges(self) -> list[float]:
        if self.bins.column.is_category:
            raise OptionError(f"{self.name!r} is a category, so use merge or regroup.")
        return self.bins.edges.tolist()

    def _fix(self, reason: str | None, **changes: Any) -> Self:
        """Apply an edit under the variable's trend, or raise OptionError if the trend would undo it."""
        trend = self.screening.choices.get(self.name, NO_CHOICE).trend
        if "edges" in changes:
            edges = changes["edges"]
            trial = self.screening.fit_choice(self.name, replace(self.bins.choice, edges=edges, trend=trend))
            if len(trial.edges) < len(edges):
                raise OptionError(
                    f"The edges {listing(map(label_text, edges), quote=False)} break the trend {trend!r} of "
                    f'{self.name!r}, so the edit was not made; choose other edges, or first set(trend="none").'
                )
        return self.set(**changes, trend=trend, reason=self.bins.choice.reason if reason is None else reason)

    def _format_warnings(self) -> list[str]:
        return [f"Warning: {warning}" for warning in self.screening.list_bin_warnings(self.name)]

    @property
    def _strength(self) -> str:
        return f", IV {self.iv:.3f}" if self.screening.task.outcome.kind == "binary" else ""

    def __repr__(self) -> str:
        lines = [self.name + self._strength, self.table().round(4).to_string(), *self._format_warnings()]
        return escape_control_characters("\n".join(lines))

    def _repr_html_(self) -> str:
        from workbench.plots import bin_chart
        from workbench.report.pictures import picture, size_for_rows

        table = self.table()
        drawn = picture("", "", partial(bin_chart, table), size_for_rows(len(table)))
        image = f'<img src="data:image/svg+xml;base64,{drawn.svg_base64}" alt="The bins">'
        warnings = "".join(f"<p>{html.escape(warning)}</p>" for warning in self._format_warnings())
        return f"<b>{html.escape(self.name + self._strength)}</b>{warnings}{table.round(4).to_html()}{image}"


def _edge(value: float) -> float:
    """Checked before it is sorted among the others."""
    return (BinChoice(edges=[value]).edges or ())[0]
