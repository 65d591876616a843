"""A split in the user's own terms, which other rows can repeat."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import OptionError, unknown
from workbench.core.labels import label_text, match_labels
from workbench.core.schema import Column, Schema
from workbench.preprocessing.coding import Coder
from workbench.stats.trees.layout import FIRST_BIN, MISSING

type Path = tuple[int, ...]
"""The branches from the root to a node."""


@dataclass(frozen=True)
class HandSplit:
    """A branch per interval or per group of levels, then one for all that these leave over."""

    variable: str
    edges: tuple[float, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()
    missing: int | None = None
    """The branch that missing values take, if not that last one."""
    special_branches: tuple[tuple[float, int], ...] = ()
    """Pairs of a number's special code and its branch. Any other special code follows the missing values."""

    @classmethod
    def of(cls, coder: Coder, position: int, route: Array, sizes: Array) -> HandSplit:
        """From the branch of each code. `sizes` has each code's weight in the node."""
        column, keys = coder.schema.columns[position], coder.keys[position]
        if column.is_category:
            branches = np.unique(route[keys][sizes[keys] > 0])
            levels = np.array(column.levels, dtype=object)
            parts: dict[str, Any] = {
                "groups": tuple(tuple(levels[(route[keys] == own) & (sizes[keys] > 0)]) for own in branches)
            }
        else:
            bin_route, special_route = np.split(route[FIRST_BIN:], [len(keys) + 1])
            changes = bin_route[1:] != bin_route[:-1]
            branches, parts = bin_route[np.append(True, changes)], {"edges": tuple(keys[changes].tolist())}
            all_branches = list(dict.fromkeys([*branches.tolist(), int(route[MISSING]), *special_route.tolist()]))
            special_branches = map(all_branches.index, special_route.tolist())
            parts["special_branches"] = tuple(zip(coder.special_codes[position], special_branches, strict=True))
        shared = np.flatnonzero(branches == route[MISSING])
        return cls(column.name, **parts, missing=int(shared[0]) if len(shared) else None)

    def column(self, schema: Schema) -> Column:
        if self.variable not in schema.positions:
            raise unknown("input", self.variable, schema.names)
        column = schema.columns[schema.positions[self.variable]]
        if self.edges if column.is_category else self.groups:
            raise OptionError(
                f"{column.name!r} is a {column.type}; a category takes groups, and any other column cuts."
            )
        return column

    def route(self, coder: Coder) -> Array:
        """The branch of each code."""
        column, position = self.column(coder.schema), coder.schema.positions[self.variable]
        keys, last = coder.keys[position], len(self.groups) if column.is_category else len(self.edges) + 1
        route = np.full(coder.widths[position], last)
        if not column.is_category:
            route[FIRST_BIN:][: len(keys) + 1] = np.searchsorted(self.edges, np.append(keys, np.inf))
        for branch, group in enumerate(self.groups):
            for label, code in zip(
                group, match_labels([label_text(label) for label in group], column.codes), strict=True
            ):
                if code < 0:
                    raise unknown(f"level of {column.name}", label, column.levels)
                route[keys[code]] = branch
        if self.missing is not None and self.missing not in range(last + 1):
            raise OptionError(f"missing must be a branch from 0 to {last}, not {self.missing!r}.")
        route[MISSING] = last if self.missing is None else self.missing
        for byte_code, special_code in enumerate(coder.special_codes[position], FIRST_BIN + len(keys) + 1):
            route[byte_code] = dict(self.special_branches).get(special_code, route[MISSING])
        return route

    def filled_route(self, coder: Coder, sizes: Array) -> tuple[Array, Array]:
        """The branches that have rows, and each code's place among them. An empty interval joins its neighbour."""
        route = self.route(coder)
        totals = np.bincount(route, sizes)
        filled = np.flatnonzero(totals > 0)
        host = np.where(totals > 0, np.arange(len(totals)), totals.round(9).argmax())
        if self.edges and len(intervals := filled[filled <= len(self.edges)]):
            own = np.arange(len(self.edges) + 1)
            host[own] = intervals[np.maximum(np.searchsorted(intervals, own, side="right") - 1, 0)]
        return filled, np.searchsorted(filled, host)[route]
