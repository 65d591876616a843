"""The best split of one column. A gain is the fall in weight times impurity."""

import math

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.jit import compiled_part
from workbench.stats.trees.histograms import list_present
from workbench.stats.trees.layout import (
    BRANCHES,
    CASES,
    CODES,
    CUT,
    FIRST_BIN,
    FIRST_CLASS,
    GAIN,
    MISSING,
    MISSING_BRANCH,
    SPLIT_INFORMATION,
    TOTAL,
    WEIGHT,
    CodedTable,
    Rules,
    Workspace,
)

# With many classes, every grouping of up to this many levels is tried. More are sorted by each class in turn.
MAX_EXHAUSTIVE_LEVELS = 8
# Gains this close are tied, and the first wins, so that rounding cannot choose.
TIE = 1e-11


@compiled_part
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


@compiled_part
def merit(sums: Array, classes: int, entropy: bool, ridge: float) -> float:
    """Minus weight times impurity, up to terms that no split changes."""
    weight, found = sums[WEIGHT], 0.0
    if weight <= 0:
        return 0.0
    if not classes:
        if entropy:
            return _x_log_x(sums[TOTAL]) + _x_log_x(weight - sums[TOTAL]) - _x_log_x(weight)
        return sums[TOTAL] ** 2 / (weight + ridge)
    for k in range(FIRST_CLASS, FIRST_CLASS + classes):
        found += _x_log_x(sums[k]) if entropy else sums[k] ** 2
    return found - _x_log_x(weight) if entropy else found / weight


@compiled_part
def _scan(
    cells: Array, order: Array, node: Array, rules: Rules, least: float, sign: int, sides: Array
) -> tuple[float, int]:
    """The highest merit of sending a leading part of `order` left, and that part's length; 0 if none is allowed."""
    best, length, sums = -np.inf, 0, len(node)
    most = node[CASES] - least
    if not (rules.classes or rules.entropy):
        cases = weight = total = 0.0
        best, all_weight, all_total, ridge = -1.0, node[WEIGHT], node[TOTAL], rules.ridge
        floor = ridge + 1e-13 * all_weight
        for i in range(len(order) - 1):
            at = np.uint64(4 * order[i])
            cases += cells[at]
            weight += cells[at + np.uint64(WEIGHT)]
            total += cells[at + np.uint64(TOTAL)]
            left, right, rest = weight + ridge, all_weight - weight + ridge, all_total - total
            scaled = total * total * right + rest * rest * left
            if scaled > best * left * right and least <= cases <= most and min(left, right) > floor:  # noqa: SIM102
                if sign * (rest * left - total * right) >= 0:
                    best, length = scaled / (left * right) * (1 + TIE), i + 1
        return best / (1 + TIE), length
    below, above = sides[0], sides[1]
    for k in range(sums):
        below[k], above[k] = 0.0, node[k]
    for i in range(len(order) - 1):
        for k in range(sums):
            below[k] += cells[order[i] * sums + k]
            above[k] -= cells[order[i] * sums + k]
        if least <= below[CASES] <= most:
            found = merit(below, rules.classes, rules.entropy, 0.0) + merit(above, rules.classes, rules.entropy, 0.0)
            if found > best + TIE * node[WEIGHT]:
                best, length = found, i + 1
    return best, length


@compiled_part
def _added(cells: Array, codes: Array, sums: int, which: int) -> float:
    total = 0.0
    for code in codes:
        total += cells[code * sums + which]
    return total


@compiled_part
def _insert_sorted(keys: Array, codes: Array, count: int, key: float, code: int) -> None:
    """Insert `key` among the first `count` sorted `keys`, and `code` at the same index of `codes`."""
    index = count
    while index and keys[index - 1] > key + TIE * abs(key):
        keys[index], codes[index] = keys[index - 1], codes[index - 1]
        index -= 1
    keys[index], codes[index] = key, code


@compiled_part
def _find_cut(table: CodedTable, column: int, last_left: int, first_right: int) -> int:
    """Return the last bin of the left branch. Bins that this node lacks go to the nearer side."""
    cut = last_left
    middle = table.highest[column, cut] / 2 + table.lowest[column, first_right] / 2
    while cut + 1 < first_right and table.lowest[column, cut + 1] <= middle:
        cut += 1
    return cut


@compiled_part
def _arrange_codes(
    cells: Array, first_special: int, count: int, node: Array, rules: Rules, least: float, sign: int, work: Workspace
) -> tuple[float, int]:
    """As `_scan`, over the ways to put missing values and special codes on either side of a number's bins.

    They are sorted by their means, and each cut of that order is tried in both directions. The best order of all
    codes is left in `work.arranged[1]`.
    """
    unordered_count = 0
    for code in work.order[:count]:
        if code == MISSING or code >= first_special:
            mean = cells[code * len(node) + TOTAL] / (cells[code * len(node) + WEIGHT] + 1e-300)
            _insert_sorted(work.keys, work.unordered, unordered_count, mean, code)
            unordered_count += 1
    first_bin = np.int64(work.order[0] == MISSING)
    bin_count = count - unordered_count
    order = work.arranged[0]
    best, best_length = -np.inf, 0
    for direction in range(2 if unordered_count > 1 else 1):
        for left_count in range(unordered_count + 1):
            for i in range(unordered_count):
                code = work.unordered[unordered_count - 1 - i if direction else i]
                order[i if i < left_count else i + bin_count] = code
            for i in range(bin_count):
                order[left_count + i] = work.order[first_bin + i]
            score, length = _scan(cells, order[:count], node, rules, least, sign, work.sides)
            if length and (not best_length or score > best + TIE * abs(best)):
                best, best_length = score, length
                for i in range(count):
                    work.arranged[1, i] = order[i]
    return best, best_length


@compiled_part
def _route_codes(
    cells: Array, table: CodedTable, column: int, order: Array, length: int, node: Array, work: Workspace
) -> None:
    """Send the first `length` codes of `order` left. Unordered codes that this node lacks take the larger branch."""
    width = table.starts[column + 1] - table.starts[column]
    first_special = width - table.special_counts[column]
    last_left, first_right = MISSING, CODES
    for i in range(len(order)):
        if MISSING < order[i] < first_special:
            if i < length:
                last_left = order[i]
            else:
                first_right = min(first_right, order[i])
    cut = last_left
    if first_right == CODES:
        cut = CODES - 1
    elif last_left != MISSING:
        cut = _find_cut(table, column, last_left, first_right)
    is_right_larger = 2 * _added(cells, order[:length], len(node), WEIGHT) < node[WEIGHT] * (1 - TIE)
    route = work.found_routes[column]
    for code in range(width):
        route[code] = code > cut if FIRST_BIN <= code < first_special else is_right_larger
    for i in range(len(order)):
        route[order[i]] = i >= length
    work.found[column, CUT] = cut
    work.found[column, MISSING_BRANCH] = route[MISSING]


@compiled_part
def _cut_number(
    cells: Array, table: CodedTable, column: int, count: int, node: Array, rules: Rules, work: Workspace
) -> float:
    least, found, sign = rules.min_cases, work.found[column], rules.signs[column]
    if rules.gain_ratio:  # Quinlan's least size for a side of a number.
        least = max(least, min(0.1 * node[CASES] / max(rules.classes, 2), 25))
    order = work.order[:count]
    has_missing, missing = order[0] == MISSING, 0
    if table.special_counts[column]:
        first_special = table.starts[column + 1] - table.starts[column] - table.special_counts[column]
        best, length = _arrange_codes(cells, first_special, count, node, rules, least - 1e-9, sign, work)
        order = work.arranged[1, :count]
    else:
        best, length = _scan(cells, order, node, rules, least - 1e-9, sign, work.sides)
        if has_missing:
            work.order[count] = MISSING
            other, other_length = _scan(cells, work.order[1 : count + 1], node, rules, least - 1e-9, sign, work.sides)
            if other_length and (not length or other > best + TIE * abs(best) or length == 1):
                best, length, order, missing = other, other_length, work.order[1 : count + 1], 1
    if not length:
        return -np.inf
    found[BRANCHES] = 2
    if table.special_counts[column]:
        _route_codes(cells, table, column, order, length, node, work)
    else:
        cut, following = order[length - 1], order[length]
        if following == MISSING:
            cut = CODES - 1
        elif cut != MISSING:
            cut = _find_cut(table, column, cut, following)
        found[CUT], found[MISSING_BRANCH] = cut, missing if has_missing else -1
    if rules.gain_ratio:
        left = _added(cells, order[:length], len(node), WEIGHT)
        found[SPLIT_INFORMATION] = _x_log_x(node[WEIGHT]) - _x_log_x(left) - _x_log_x(node[WEIGHT] - left)
        # The price of having searched for the cut (Quinlan, 1996).
        best -= math.log(count - 1) * node[WEIGHT] / node[CASES]
    return best


@compiled_part
def _group_levels(
    cells: Array, column: int, width: int, count: int, node: Array, rules: Rules, work: Workspace
) -> float:
    """For two classes or a number, the best grouping is a cut of the levels in order of their means (Breiman)."""
    order, keys, sums, route = work.order[:count], work.keys, len(node), work.found_routes[column]
    exhaustive = rules.classes > 0 and 2 < count <= MAX_EXHAUSTIVE_LEVELS
    best, identity = -np.inf, work.order[count : 2 * count] if exhaustive else order
    for i in range(count):
        identity[i] = order[i]
    for attempt in range(2 ** (count - 1) - 1 if exhaustive else max(rules.classes * (count > 2), 1)):
        for i in range(count):
            code = identity[i]
            share = cells[code * sums + (FIRST_CLASS + attempt if rules.classes and not exhaustive else TOTAL)]
            key = (
                (attempt + 1) >> i & 1
                if exhaustive
                else share / (cells[code * sums + WEIGHT] + rules.level_ridge + 1e-300)
            )
            _insert_sorted(keys, order, i, key, code)
        found, length = _scan(cells, order, node, rules, rules.min_cases - 1e-9, rules.signs[column], work.sides)
        if length and found > best + TIE * node[WEIGHT] * bool(attempt):
            best, left = found, _added(cells, order[:length], sums, WEIGHT)
            for code in range(width):
                route[code] = 2 * left < node[WEIGHT] * (1 - TIE)
            for i in range(count):
                route[order[i]] = i >= length
            work.found[column, BRANCHES] = 2
            if rules.gain_ratio:
                information = _x_log_x(node[WEIGHT]) - _x_log_x(left) - _x_log_x(node[WEIGHT] - left)
                work.found[column, SPLIT_INFORMATION] = information
    return best


@compiled_part
def _branch_levels(
    cells: Array, column: int, width: int, count: int, node: Array, rules: Rules, work: Workspace
) -> float:
    """A branch per level. At least two must be large enough."""
    sums, total, information, large, largest = len(node), 0.0, _x_log_x(node[WEIGHT]), 0, 0
    for i in range(count):
        own = cells[work.order[i] * sums :][:sums]
        total += merit(own, rules.classes, rules.entropy, rules.ridge)
        information -= _x_log_x(own[WEIGHT])
        large += own[CASES] >= rules.min_cases - 1e-9
        if own[WEIGHT] > cells[work.order[largest] * sums + WEIGHT] * (1 + TIE):
            largest = i
    for code in range(width):
        work.found_routes[column, code] = largest
    for i in range(count):
        work.found_routes[column, work.order[i]] = i
    work.found[column, BRANCHES], work.found[column, SPLIT_INFORMATION] = count, information
    return total if large >= 2 else -np.inf


@compiled_part
def search(
    histogram: Array, table: CodedTable, columns: Array, rows: Array, node: Array, rules: Rules, work: Workspace
) -> None:
    """Write each column's best split into `work.found`. The gain is −∞ where there is none."""
    before = merit(node, rules.classes, rules.entropy, rules.ridge)
    for column in columns:
        cells, width = histogram[table.starts[column] * len(node) :], table.starts[column + 1] - table.starts[column]
        count = 0 if rules.banned[column] else list_present(cells, table, column, rows, len(node), work)
        if count < 2:
            after = -np.inf
        elif not table.is_category[column]:
            after = _cut_number(cells, table, column, count, node, rules, work)
        elif rules.multiway:
            after = _branch_levels(cells, column, width, count, node, rules, work)
        else:
            after = _group_levels(cells, column, width, count, node, rules, work)
        work.found[column, GAIN] = after - before


@compiled_part
def choose(columns: Array, found: Array, gain_ratio: bool, least_gain: float, tie: float) -> int:
    """The column with the highest gain or, of those with at least average gain, gain ratio. −1 if none will do."""
    if gain_ratio:
        total, count = 0.0, 0
        for column in columns:
            if found[column, GAIN] > tie:
                total, count = total + found[column, GAIN], count + 1
        least_gain, tie = max(total / max(count, 1) - tie, tie), TIE
    best, chosen = -np.inf, -1
    for column in columns:
        if found[column, GAIN] >= least_gain:
            value = found[column, GAIN] / (found[column, SPLIT_INFORMATION] if gain_ratio else 1.0)
            if value > best + tie:
                best, chosen = value, column
    return chosen
