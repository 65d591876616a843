"""Growing one tree. The largest child's histogram is its parent's less the others'."""

from typing import Any, NamedTuple

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.instructions import add_four
from workbench.stats.jit import compiled_in_place, compiled_part
from workbench.stats.trees.histograms import clear, fill, list_present
from workbench.stats.trees.layout import (
    BRANCHES,
    CASES,
    CODES,
    CUT,
    FIRST_CLASS,
    GAIN,
    MISSING_BRANCH,
    NO_LIMIT,
    NODE,
    SQUARES,
    TOTAL,
    WEIGHT,
    CodedTable,
    Rules,
    Workspace,
)
from workbench.stats.trees.splitting import TIE, choose, search
from workbench.stats.trees.tree import Tree, branch_by, branch_of

# A smaller node fills its children's histograms sooner than it subtracts them.
MIN_ROWS_TO_SUBTRACT = 200
HISTOGRAM_BYTES = 32 << 20

# What is known about each node while the tree grows.
START, STOP, DEPTH, HISTOGRAM, CHILDREN, OPENED = range(6)


class _Growth(NamedTuple):
    nodes: Array
    sums: Array
    routes: Array
    state: Array
    gains: Array
    waiting: Array
    free: Array
    """The histograms that no node holds."""
    spare_rows: Array
    used: Array
    """How much of `nodes`, `routes`, `waiting` and `free` is in use."""
    random: Array


class Grower:
    """Keeps its memory from one tree to the next, so each thread needs its own."""

    def __init__(self, table: CodedTable, rules: Rules) -> None:
        rows, sums, widest = len(table.by_row), FIRST_CLASS + rules.classes, int(np.diff(table.starts).max(initial=0))
        self.table, self.rules = table, rules._replace(banned=rules.banned.copy())
        branches = widest if rules.multiway else 2
        splits = min(rows, rules.max_leaves * branches, branches ** min(rules.max_depth, 30))
        size = min(2 * rows, splits * branches) + 1
        kept = 0 if rules.tried < len(table.is_category) else min(splits, rows // MIN_ROWS_TO_SUBTRACT, 64)
        self.work = Workspace.of(table, rules, 2 + min(kept, HISTOGRAM_BYTES // (8 * sums * int(table.starts[-1]) + 1)))
        widest_route = int(np.diff(table.starts)[table.is_category | (table.special_counts > 0)].max(initial=0))
        self._growth = _Growth(
            np.empty(size, NODE),
            np.empty((size, sums)),
            np.empty(splits * widest_route, np.uint8),
            np.empty((size, 6), np.int64),
            np.empty(size),
            np.empty(size, np.int64),
            np.arange(len(self.work.histograms)),
            np.empty(rows, np.int32),
            np.zeros(4, np.int64),
            np.zeros(1, np.uint64),
        )

    def __call__(self, rows: Array, amounts: Array, labels: Array, seed: int = 0, **tighter: Any) -> Tree:
        """A tree on these rows, each at most once. `amounts` has all rows' sums; `tighter` narrows the rules."""
        rules, growth = self.rules._replace(**tighter), self._growth
        growth.random[0] = seed
        work = self.work._replace(columns=np.flatnonzero(rules.banned == 0))
        _grow(self.table, rules, work, growth, rows.astype(np.int32), amounts, labels)
        nodes, routes = growth.used[:2]
        tree = Tree(growth.nodes[:nodes], growth.routes[:routes].copy(), growth.sums[:nodes])
        return tree.collapsed(growth.state[:nodes, OPENED] == 0)

    def histogram(self, rows: Array, amounts: Array, labels: Array, column: int | None = None) -> Array:
        """A row of sums per column and code, filled for one column or for all."""
        columns = np.arange(len(self.work.columns)) if column is None else np.array([column])
        histogram, sums = np.zeros_like(self.work.histograms[0]), FIRST_CLASS + self.rules.classes
        fill(histogram, self.table, columns, rows.astype(np.int32), amounts, labels, self.rules.classes)
        return histogram[: self.table.starts[-1] * sums].reshape(-1, sums)


@compiled_part
def _add_node(growth: _Growth, parent: int) -> int:
    node = growth.used[0]
    growth.used[0] += 1
    record, state = growth.nodes[node], growth.state[node]
    record.child, record.route, record.parent, record.column, record.cut, record.missing = (
        node,
        -1,
        parent,
        0,
        CODES - 1,
        0,
    )
    state[DEPTH], state[HISTOGRAM], state[OPENED] = growth.state[parent, DEPTH] + 1 if node else 0, -1, 0
    for k in range(growth.sums.shape[1]):
        growth.sums[node, k] = 0.0
    return node


@compiled_part
def _may_split(growth: _Growth, node: int, rules: Rules) -> bool:
    sums = growth.sums[node]
    if growth.state[node, DEPTH] >= rules.max_depth or sums[CASES] < 2 * rules.min_cases - 1e-9:
        return False
    for k in range(FIRST_CLASS, len(sums)):
        if sums[k] >= sums[WEIGHT] * (1 - TIE):
            return False
    spread = sums[SQUARES] - sums[TOTAL] ** 2 / sums[WEIGHT]
    return rules.classes > 0 or rules.min_gain > 0 or spread > TIE * sums[SQUARES] + 1e-14 * growth.sums[0, SQUARES]


@compiled_part
def _take_histogram(growth: _Growth) -> int:
    growth.used[3] -= 1
    return growth.free[growth.used[3]]


@compiled_part
def _give_back(growth: _Growth, held: int) -> None:
    growth.free[growth.used[3]] = held
    growth.used[3] += 1


@compiled_part
def _wipe(growth: _Growth, work: Workspace, held: int) -> None:
    histogram = work.histograms[held]
    for at in range(len(histogram)):
        histogram[at] = 0.0
    _give_back(growth, held)


@compiled_part
def _record_split(
    table: CodedTable, work: Workspace, growth: _Growth, node: int, column: int, histogram: Array, present: int
) -> None:
    """Add the children with their sums. They count only once the node is opened."""
    record, found, sums = growth.nodes[node], work.found[column], growth.sums.shape[1]
    start, width = table.starts[column], table.starts[column + 1] - table.starts[column]
    record.column, record.child, growth.state[node, CHILDREN] = column, growth.used[0], found[BRANCHES]
    growth.gains[node] = found[GAIN]
    for _ in range(growth.state[node, CHILDREN]):
        _add_node(growth, node)
    if table.is_category[column] or table.special_counts[column]:
        record.route = growth.used[1]
        growth.used[1] += width
        for code in range(width):
            growth.routes[record.route + code] = work.found_routes[column, code]
    if not table.is_category[column]:
        record.cut, record.missing = found[CUT], max(found[MISSING_BRANCH], 0)
    for code in work.order[:present]:
        own = growth.sums[record.child + branch_of(record, growth.routes, code)]
        for k in range(sums):
            own[k] += histogram[(start + code) * sums + k]
    if not table.is_category[column] and found[MISSING_BRANCH] < 0:  # With none here, they follow the larger branch.
        record.missing = growth.sums[record.child + 1, WEIGHT] > growth.sums[record.child, WEIGHT] * (1 + TIE)


@compiled_part
def _examine(
    table: CodedTable,
    rules: Rules,
    work: Workspace,
    growth: _Growth,
    node: int,
    all_rows: Array,
    amounts: Array,
    labels: Array,
    held: int,
) -> None:
    """Find the node's best split, and let it wait. `held` is its filled histogram, or −1."""
    rows, sums, count = (
        all_rows[growth.state[node, START] : growth.state[node, STOP]],
        growth.sums[node],
        len(work.columns),
    )
    was_filled, held = held >= 0, held if held >= 0 else _take_histogram(growth)
    histogram, tie = work.histograms[held], TIE * (sums[WEIGHT] if rules.classes or rules.entropy else sums[SQUARES])
    above = node
    while rules.read_once and above:
        above = growth.nodes[above].parent
        rules.banned[growth.nodes[above].column] += 1
    tried, column = 0, -1
    while column < 0 and tried < count:  # Where the columns drawn allow no split, more are drawn.
        columns = work.columns[tried : tried + rules.tried]
        for i in range(tried, tried + len(columns) if rules.tried < count else 0):
            growth.random[0] = growth.random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = i + np.int64((growth.random[0] >> np.uint64(32)) * np.uint64(count - i) >> np.uint64(32))
            work.columns[i], work.columns[other] = work.columns[other], work.columns[i]
        if not was_filled:
            fill(histogram, table, columns, rows, amounts, labels, rules.classes)
        search(histogram, table, columns, rows, sums, rules, work)
        column, tried = choose(columns, work.found, rules.gain_ratio, rules.min_gain - tie, tie), tried + len(columns)
    above = node
    while rules.read_once and above:
        above = growth.nodes[above].parent
        rules.banned[growth.nodes[above].column] -= 1
    if column >= 0:
        present = list_present(histogram[table.starts[column] * len(sums) :], table, column, rows, len(sums), work)
        _record_split(table, work, growth, node, column, histogram, present)
        growth.waiting[growth.used[2]] = node
        growth.used[2] += 1
    if column >= 0 and rules.tried >= count and len(rows) >= MIN_ROWS_TO_SUBTRACT and growth.used[3] >= 1:
        growth.state[node, HISTOGRAM] = held
    elif was_filled:
        _wipe(growth, work, held)
    else:
        clear(histogram, table, work.columns[:tried], rows, len(sums))
        _give_back(growth, held)


@compiled_part
def _deal_rows(table: CodedTable, growth: _Growth, node: int, rows: Array) -> None:
    """Put each child's rows together, in their old order."""
    record, spare = growth.nodes[node], growth.spare_rows
    codes, start, stop = table.by_column[record.column], growth.state[node, START], growth.state[node, STOP]
    last, route, cut, missing = growth.state[node, CHILDREN] - 1, record.route, record.cut, record.missing
    for branch in range(last):
        own, rest = np.uint64(start), np.uint64(0)
        for row in rows[start:stop]:
            later = np.uint64(branch_by(growth.routes, route, cut, missing, codes[np.uint64(row)]) != branch)
            rows[own] = spare[rest] = row
            own, rest = own + (np.uint64(1) - later), rest + later
        for i in range(rest):
            rows[own + i] = spare[i]
        growth.state[record.child + branch, START], growth.state[record.child + branch, STOP] = start, own
        start = np.int64(own)
    growth.state[record.child + last, START], growth.state[record.child + last, STOP] = start, stop


@compiled_in_place
def _grow(
    table: CodedTable, rules: Rules, work: Workspace, growth: _Growth, rows: Array, amounts: Array, labels: Array
) -> None:
    used, state, waiting = growth.used, growth.state, growth.waiting
    used[0], used[1], used[2], used[3] = 0, 0, 0, len(growth.free)
    none: Any = np.int64(-1)  # With a bare −1, each function that takes it would compile twice.
    root, leaves = _add_node(growth, none + 1), 1
    state[root, START], state[root, STOP] = 0, len(rows)
    for row in rows:
        add_four(growth.sums, 0, amounts, 4 * row)
        if rules.classes:
            growth.sums[root, FIRST_CLASS + labels[row]] += amounts[row, WEIGHT]
    if _may_split(growth, root, rules):
        _examine(table, rules, work, growth, root, rows, amounts, labels, none)
    while used[2]:
        used[2] -= 1
        for i in range(used[2] if rules.max_leaves < NO_LIMIT else 0):  # The best goes first.
            if growth.gains[waiting[i]] > growth.gains[waiting[used[2]]] * (1 + TIE):
                waiting[i], waiting[used[2]] = waiting[used[2]], waiting[i]
        node = waiting[used[2]]
        first, children, held = growth.nodes[node].child + 0, state[node, CHILDREN], state[node, HISTOGRAM]
        goes_on = False
        if leaves + children - 1 <= rules.max_leaves:
            state[node, OPENED], leaves = 1, leaves + children - 1
            for child in range(first, first + children):
                goes_on |= leaves < rules.max_leaves and _may_split(growth, child, rules)
        if goes_on:
            _deal_rows(table, growth, node, rows)
            largest = first
            for child in range(first, first + children):
                if state[child, STOP] - state[child, START] > state[largest, STOP] - state[largest, START]:
                    largest = child
            for turn in range(1, children + 1):
                child, own = first + (largest - first + turn) % children, none
                if held >= 0 and child == largest:
                    own, held = held, none
                elif held >= 0:
                    own, part = _take_histogram(growth), rows[state[child, START] : state[child, STOP]]
                    whole, histogram = work.histograms[held], work.histograms[own]
                    fill(histogram, table, work.columns, part, amounts, labels, rules.classes)
                    for at in range(len(whole)):
                        whole[at] -= histogram[at]
                if _may_split(growth, child, rules):
                    _examine(table, rules, work, growth, child, rows, amounts, labels, own)
                elif own >= 0:
                    _wipe(growth, work, own)
        if held >= 0:
            _wipe(growth, work, held)
