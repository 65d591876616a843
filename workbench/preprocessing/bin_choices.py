"""What an analyst decides about one variable's bins."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from numbers import Real
from typing import Any

from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError, listing, unknown
from workbench.core.labels import label_text
from workbench.stats.bin_search import TRENDS, Trend

MISSING_PLACES = ("apart", "riskiest", "safest")
MAX_EDGES = 200


@dataclass(frozen=True)
class BinChoice:
    """Whatever is left unsaid is found from the training rows.

    Parameters
    ----------
    edges : a number's rising cut points. A bin ends at its edge.
    groups : a category's bins, each a list of levels. Levels in no group share one more bin.
    special : codes that get a bin of their own, outside the trend.
    trend : the shape of the risk. Beside `edges`, it merges neighbours as far as that shape needs.
    missing : missing values stay "apart", or join the "riskiest" or the "safest" bin.
    missing_with : instead, a value or level whose bin they join.
    selected : whether the variable enters a scorecard. By default the evidence decides.
    preferred_edges : where a found cut lies in the same gap between values as one of these, that is its edge.
    """

    edges: Sequence[float] | None = None
    groups: Sequence[Sequence[Any]] | None = None
    special: Sequence[Any] = ()
    trend: Trend | None = None
    missing: str = "apart"
    missing_with: Any = None
    reason: str = ""
    selected: bool | None = None
    preferred_edges: Sequence[float] = ()

    def __post_init__(self) -> None:
        if self.edges is not None and self.groups is not None:
            raise OptionError("Give edges for a number or groups for a category, not both.")
        if self.trend is not None and self.trend not in TRENDS:
            raise unknown("trend", self.trend, TRENDS)
        if self.missing not in MISSING_PLACES:
            raise OptionError(
                f"missing is one of {listing(MISSING_PLACES)}, not {self.missing!r}; "
                "to join the bin of a value, write missing_with instead."
            )
        if self.missing_with is not None and self.missing != "apart":
            raise OptionError("Give missing or missing_with, not both.")
        if not isinstance(self.selected, bool | None):
            raise OptionError(f"selected must be true or false, with no quotes, not {self.selected!r}.")
        for code in (*as_tuple(self.special), *([] if self.missing_with is None else [self.missing_with])):
            if not isinstance(code, str | Real) or code != code:
                raise OptionError(f"special and missing_with take numbers or levels, not {code!r}.")
        plain = {
            "edges": None if self.edges is None else _checked_edges(as_tuple(self.edges)),
            "groups": None if self.groups is None else _checked_groups(as_tuple(self.groups)),
            "special": tuple(dict.fromkeys(as_tuple(self.special))),
            "preferred_edges": _checked_edges(as_tuple(self.preferred_edges)),
            "reason": str(self.reason).strip(),
        }
        vars(self).update(plain)

    @classmethod
    def of(cls, name: str, given: BinChoice | Mapping[str, Any]) -> BinChoice:
        if isinstance(given, BinChoice):
            return given
        try:
            if not isinstance(given, Mapping):
                raise OptionError(f"Expected settings such as edges = [25, 40], not {given!r}.")
            known = [field.name for field in fields(cls)]
            if strange := [key for key in given if key not in known]:
                raise unknown("setting", strange[0], known)
            return cls(**given)
        except OptionError as error:
            raise OptionError(f"In the bins of {name!r}: {error}") from None

    @property
    def is_fixed(self) -> bool:
        return self.edges is not None or self.groups is not None

    @property
    def has_manual_bins(self) -> bool:
        """Whether it sets the edges, the groups or the bin of the missing values."""
        return self.is_fixed or self.missing_with is not None

    @property
    def is_manual(self) -> bool:
        """Whether it sets what would be learned from the outcomes, as special codes and a trend do not."""
        return self.has_manual_bins or self.selected is not None

    def stated(self) -> dict[str, Any]:
        """The settings that differ from the defaults."""
        return {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}

    def describe(self) -> str:
        """
        >>> BinChoice(edges=[25, 40], missing="riskiest").describe()
        'edges at 25, 40; missing values join the riskiest bin'
        """
        parts = []
        if self.edges is not None:
            parts.append(f"edges at {', '.join(map(label_text, self.edges))}" if self.edges else "no edges")
        if self.groups is not None:
            parts.append("groups " + " | ".join(", ".join(group) for group in self.groups))
        if self.special:
            parts.append(f"special codes {', '.join(map(label_text, self.special))}")
        if self.trend:
            parts.append(f"trend {self.trend}")
        if self.missing != "apart":
            parts.append(f"missing values join the {self.missing} bin")
        if self.missing_with is not None:
            parts.append(f"missing values join the bin of {label_text(self.missing_with)}")
        if self.selected is not None:
            parts.append("selected" if self.selected else "not selected")
        return "; ".join(parts)


def _checked_edges(edges: tuple[Any, ...]) -> tuple[float, ...]:
    for edge in edges:
        if isinstance(edge, bool) or not isinstance(edge, Real) or not math.isfinite(edge):
            raise OptionError(f"An edge is a finite number with no quotes, not {edge!r}.")
    if len(edges) > MAX_EDGES:
        raise OptionError(f"There are {len(edges):,} edges, past the limit of {MAX_EDGES}.")
    for low, high in pairwise(edges):
        if not low < high:
            raise OptionError(
                f"Edges must rise, but {label_text(high)} follows {label_text(low)}; "
                "write a decimal point, and no thousands separator."
            )
    return tuple(map(float, edges))


def _checked_groups(groups: tuple[Any, ...]) -> tuple[tuple[str, ...], ...]:
    if not all(isinstance(group, list | tuple | set) for group in groups):
        raise OptionError('groups is a list of lists, such as [["own"], ["rent", "other"]].')
    texts = tuple(tuple(dict.fromkeys(map(label_text, group))) for group in groups if group)
    if twice := [level for level, times in Counter(level for group in texts for level in group).items() if times > 1]:
        raise OptionError(f"More than one group holds {listing(twice)}; keep each level in one.")
    return texts
