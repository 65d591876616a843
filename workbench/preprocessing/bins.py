"""One variable's bins: which values go where, and what the training rows showed in each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import counted
from workbench.core.labels import label_text
from workbench.core.schema import Column, Schema
from workbench.core.special_codes import format_special_code
from workbench.core.state import require, require_edges, require_indices, require_shape
from workbench.preprocessing.bin_choices import BinChoice
from workbench.preprocessing.integer_bins import format_integer_ranges
from workbench.stats.bin_counts import Response, Tally, interval_labels, locate
from workbench.stats.woe import weight_of_evidence


def number_slots(values: Array, edges: Array, special: tuple[float, ...]) -> tuple[Array, Array]:
    """A slot per interval, then one for missing, then one per special code. Also each interval's least value."""
    marks = [values == code for code in special]
    slots, least = locate(np.where(np.any(marks, axis=0), np.nan, values) if marks else values, edges)
    for offset, mark in enumerate(marks):
        slots[mark] = len(edges) + 2 + offset
    return slots, least


@dataclass(frozen=True, eq=False)
class Bins:
    """A number's slots are as in `number_slots`; a category's are its levels, missing, and unseen.

    The last bin holds no training rows. It is neutral, and takes what training never saw.
    """

    column: Column
    edges: Array
    special: tuple[float, ...]
    """Encoded as the column's values are."""
    bin_of_slot: Array
    tally: Tally
    choice: BinChoice
    centre: float = 0.0
    """What was taken off a numeric target before it was tallied."""
    is_integer: bool = False
    """Whether the training values were whole numbers, which the labels then show as ranges such as 1–2."""
    shrunk_tally: Tally | None = None
    """For a category with many levels: the sums that its shrunk levels imply. WOE and IV come from them."""

    @classmethod
    def of(
        cls,
        column: Column,
        edges: Array,
        special: tuple[float, ...],
        bin_of_slot: Array,
        slots: Tally,
        choice: BinChoice,
        always_shown: int = 0,
        shrunk_slots: Tally | None = None,
    ) -> Bins:
        """Number the first bins and those that have training rows, and send every other slot to the neutral bin."""
        filled = np.bincount(bin_of_slot, slots.size) > 0
        filled[:always_shown] = True
        renumbered = np.where(filled, np.cumsum(filled) - 1, filled.sum())[bin_of_slot]
        tally = slots.merged(renumbered, int(filled.sum()) + 1)
        shrunk_tally = None if shrunk_slots is None else shrunk_slots.merged(renumbered, len(tally))
        return cls(column, edges, special, renumbered, tally, choice, shrunk_tally=shrunk_tally)

    def with_slot_moved(self, slot: int, host: int) -> Bins:
        """The slot must be alone in its bin, or be in the neutral one."""
        own, into = self.bin_of_slot[slot], np.arange(self.count + 1)
        if own < self.count:
            into[own] = host
            into -= into > own
        bin_of_slot = into[self.bin_of_slot]
        bin_of_slot[slot] = into[host]
        tally = self.tally.merged(into, into[-1] + 1)
        shrunk_tally = None if self.shrunk_tally is None else self.shrunk_tally.merged(into, len(tally))
        return replace(self, bin_of_slot=bin_of_slot, tally=tally, shrunk_tally=shrunk_tally)

    def on(self, values: Array, response: Response) -> Bins:
        """The same bins, with the outcomes of other rows."""
        tally = response.tally(self.look_up(np.arange(self.count + 1), values), self.count + 1)
        return replace(self, tally=tally, centre=response.centre, shrunk_tally=None)

    @property
    def estimated_tally(self) -> Tally:
        """The shrunk sums if there are any, and otherwise the observed ones."""
        return self.tally if self.shrunk_tally is None else self.shrunk_tally

    @property
    def ordinary_slots(self) -> Array:
        """The intervals, or the levels that are not special."""
        if not self.column.is_category:
            return np.arange(len(self.edges) + 1)
        return np.setdiff1d(np.arange(len(self.column.levels)), np.array(self.special, dtype=np.intp))

    def same_as(self, other: Bins) -> bool:
        """Whether both put the same values together, whatever the order of the bins."""
        numbered = (pd.factorize(bins.bin_of_slot)[0] for bins in (self, other))
        return np.array_equal(self.edges, other.edges) and np.array_equal(*numbered)

    def as_choice(self) -> BinChoice:
        """The choice that fixes these very bins."""
        special = self.list_special_codes()
        if not self.column.is_category:
            return replace(self.choice, edges=self.edges.tolist(), special=special, preferred_edges=())
        groups: list[list[str]] = [[] for _ in range(self.count + 1)]
        for slot in self.ordinary_slots.tolist():
            groups[self.bin_of_slot[slot]].append(self.column.levels[slot])
        return replace(self.choice, groups=groups[:-1], special=special)

    def list_special_codes(self) -> list[float | str]:
        """Return every declared code as a user writes it, whether or not the training rows had it."""
        decoded = self.column.decode(np.array(self.special))
        given_codes = self.column.encode_special_codes(self.choice.special)
        other_codes = [
            str(value) if self.column.type != "number" else code
            for code, value in zip(self.special, decoded, strict=True)
            if code not in given_codes
        ]
        return [*self.choice.special, *other_codes]

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def count(self) -> int:
        """The number of bins, the neutral one aside."""
        return len(self.tally) - 1

    def slots(self, values: Array) -> Array:
        if self.column.is_category:
            return self.column.slots(values)
        return number_slots(values, self.edges, self.special)[0]

    def look_up(self, per_bin: Array, values: Array) -> Array:
        """The entry of `per_bin` for each value's bin."""
        return per_bin[self.bin_of_slot].take(self.slots(values), axis=0)

    @cached_property
    def _evidence(self) -> tuple[Array, Array]:
        return weight_of_evidence(self.estimated_tally, self.estimated_tally.total())

    @property
    def woe(self) -> Array:
        return self._evidence[0]

    @property
    def iv(self) -> float:
        return float(self._evidence[1].sum())

    def labels(self) -> list[str]:
        if self.column.is_category:
            slots = [*self.column.levels, "missing", "unseen"]
        else:
            edges = self.edges.tolist()
            ranges = format_integer_ranges(edges) if self.is_integer else None
            ranges = ranges or interval_labels([label_text(edge) for edge in edges])
            slots = [*ranges, "missing", *map(format_special_code, self.special)]
        members: list[list[str]] = [[] for _ in range(self.count + 1)]
        for label, position in zip(slots, self.bin_of_slot, strict=True):
            members[position].append(label)
        members[-1] = [*map(format_special_code, self.list_unseen_codes()), "anything else"]
        return [", ".join(labels) for labels in members]

    def list_unseen_codes(self) -> list[float]:
        """Return the special codes of a number that had no training rows, and so lie in the neutral bin."""
        if self.column.is_category:
            return []
        bin_indices = self.bin_of_slot[len(self.edges) + 2 :]
        return [code for code, index in zip(self.special, bin_indices, strict=True) if index == self.count]

    def get_redacted_labels(self) -> list[str]:
        """Return, for each bin of a category, its number of levels in the place of their labels."""
        level_counts = np.bincount(self.bin_of_slot[:-2], minlength=self.count + 1).tolist()
        members = [[counted(count, "level")] if count else [] for count in level_counts]
        members[self.bin_of_slot[-2]].append("missing")
        return [", ".join(parts) for parts in members[:-1]] + ["anything else"]

    def table(self, classes: Sequence[object] = ()) -> pd.DataFrame:
        """A row per bin, with its size and its outcomes. `classes` names the codes of many classes."""
        tally = self.tally
        mean = np.where(tally.size > 0, tally.mean + self.centre, np.nan)
        columns = {"bin": self.labels(), "rows": tally.size, "share": tally.weight / tally.weight.sum()}
        if tally.is_numeric:
            columns["mean"] = mean
        elif tally.sums.shape[1] == 2:
            columns |= {"non_events": tally.sums[:, 0], "events": tally.sums[:, 1], "event_rate": mean}
            columns |= {"woe": self.woe, "iv": self._evidence[1]}
        else:
            names = classes if len(classes) else range(tally.sums.shape[1])
            columns |= {f"class_{name}": weight for name, weight in zip(names, tally.sums.T, strict=True)}
        return pd.DataFrame(columns).iloc[: self.count + bool(tally.size[-1])]

    def validate_state(self, schema: Schema, class_count: int) -> None:
        """Raise StateError unless every value of the column in `schema` has a bin."""
        schema.validate_column(self.column)
        require_edges("bin edges", self.edges)
        if self.column.is_category:
            slot_count = len(self.column.levels) + 2
            require(set(self.special) <= set(range(len(self.column.levels))), "a special code names no level")
        else:
            slot_count = len(self.edges) + 2 + len(self.special)
        require_shape("the bins of the slots", self.bin_of_slot, slot_count)
        require_indices("the bins of the slots", self.bin_of_slot, len(self.tally))
        self.tally.validate_state(len(self.tally), class_count)
        self.estimated_tally.validate_state(len(self.tally), class_count)
        require(self.tally.size[-1] == 0, "the neutral bin must have no training rows")


def stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Several variables' bin tables as one, with a column `variable`."""
    return pd.concat(tables, names=["variable"]).reset_index("variable").reset_index(drop=True)
