"""What the compiled parts of the grower share."""

from typing import Any, NamedTuple

import numpy as np

from workbench.core.arrays import Array

# A cell's code: missing, a level that training never saw, the column's bins in order, then its special codes.
MISSING, UNSEEN, FIRST_BIN, CODES = 0, 1, 2, 256

# The sums of a node or a bin. With more than two classes, the weight of each follows these.
CASES, WEIGHT, TOTAL, SQUARES, FIRST_CLASS = 0, 1, 2, 3, 4

# A node's children are neighbours, and come after it. A leaf is its own child. Where `route` is −1, codes above
# `cut` take the second branch and missing values take branch `missing`. Otherwise routes[route + code] is the branch.
NODE = np.dtype(
    [("child", "i4"), ("route", "i4"), ("parent", "i4"), ("column", "u2"), ("cut", "u1"), ("missing", "u1")]
)

# One column's best split, in a row of `Workspace.found`.
GAIN, SPLIT_INFORMATION, CUT, MISSING_BRANCH, BRANCHES = range(5)
NO_LIMIT = 2**40


def class_weights(sums: Array) -> Array:
    if sums.shape[1] > FIRST_CLASS:
        return np.maximum(sums[:, FIRST_CLASS:], 0)
    return np.maximum(np.column_stack([sums[:, WEIGHT] - sums[:, TOTAL], sums[:, TOTAL]]), 0)


class CodedTable(NamedTuple):
    by_row: Array
    by_column: Array
    starts: Array
    """Where each column's codes start in a histogram, and last their total."""
    is_category: Array
    lowest: Array
    highest: Array
    """The least and the greatest value of each [column, code]."""
    special_counts: Array
    """Per column, how many of its last codes stand for special codes. Like missing values, they have no order."""


class Rules(NamedTuple):
    signs: Array
    """Per column, the direction in which the value must move with it, or 0."""
    banned: Array
    classes: int = 0
    """0 where `TOTAL` says it all: for numbers, gradients and two classes."""
    entropy: bool = False
    gain_ratio: bool = False
    multiway: bool = False
    read_once: bool = False
    tried: int = NO_LIMIT
    max_depth: int = NO_LIMIT
    max_leaves: int = NO_LIMIT
    min_cases: float = 1.0
    min_gain: float = 0.0
    """At 0, a node that is not pure splits even for no gain, since the next split may need it."""
    ridge: float = 0.0
    level_ridge: float = 0.0
    """Added to each level's weight when levels are sorted, which keeps rare ones from the ends."""

    @classmethod
    def of(cls, columns: int, **given: Any) -> Rules:
        """None means the default. Each number takes its default's type, so that the grower compiles once."""
        plain = cls(np.zeros(columns, np.int64), np.zeros(columns, np.int64))
        typed = {k: v if k == "signs" else type(getattr(plain, k))(v) for k, v in given.items() if v is not None}
        return plain._replace(**typed)


class Workspace(NamedTuple):
    histograms: Array
    order: Array
    keys: Array
    bits: Array
    sides: Array
    found: Array
    found_routes: Array
    columns: Array
    unordered: Array
    arranged: Array

    @classmethod
    def of(cls, table: CodedTable, rules: Rules, histograms: int) -> Workspace:
        columns, sums = len(table.is_category), FIRST_CLASS + rules.classes
        size = int(table.starts[-1]) * sums + 3 & ~3
        cells = np.zeros(histograms * size + 4)
        aligned = cells[-cells.ctypes.data // 8 % 4 :][: histograms * size]  # No sum then straddles two cache lines.
        return cls(
            aligned.reshape(histograms, size),
            np.empty(CODES + 1, np.int64),
            np.empty(CODES),
            np.zeros(4, np.uint64),
            np.empty((2, sums)),
            np.empty((columns, 5)),
            np.empty((columns, CODES), np.uint8),
            np.arange(columns),
            np.empty(CODES, np.int64),
            np.empty((2, CODES), np.int64),
        )
