"""From many candidate rules to a short list that forecasts as the black box does."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import chain

import numpy as np

from workbench.core.arrays import Array
from workbench.models.extraction.examples import Examples, forecasts
from workbench.models.trees.conditions import Condition
from workbench.models.trees.outcomes import group_outcomes
from workbench.models.trees.rules import Rule, RuleSet, first_match
from workbench.preprocessing.coding import Coder
from workbench.preprocessing.training import Training

# What a rule, and each of its conditions, must add to the fidelity.
RULE_PRICE, CONDITION_PRICE = 0.0007, 0.0002
# No later rule can mend an earlier one's errors, so they count for more than the rows that it leaves out.
STRICTNESS = 2.0
# So many of the best candidates try dropping conditions, and fewer try moving them among a column's edges.
SHORTENED, MOVED, EDGES = 20, 3, 100


class Coverage:
    """The examples that meet a rule, as the bits of one integer."""

    def __init__(self, examples: Examples) -> None:
        self.features, self.all = examples.rows.features, (1 << len(examples.rows)) - 1
        self._known: dict[tuple[object, ...], int] = {}

    def _side(self, condition: Condition, low: float, high: float) -> int:
        name = condition.column.name
        if (key := (name, low, high, condition.levels, condition.missing, condition.matched_codes)) not in self._known:
            self._known[key] = bits(replace(condition, low=low, high=high).holds(self.features.column(name)))
        return self._known[key]

    def _of(self, condition: Condition) -> int:
        return self._side(condition, condition.low, np.inf) & self._side(condition, -np.inf, condition.high)

    def __call__(self, rule: Rule) -> int:
        return reduce(int.__and__, map(self._of, rule), self.all)


def bits(marks: Array) -> int:
    return int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")


def _variants(condition: Condition, coder: Coder) -> Iterator[Condition]:
    """With one edge moved, or one level more or less."""
    keys = coder.keys[coder.schema.positions[condition.column.name]]
    if condition.column.is_category:
        return (
            replace(condition, levels=tuple(sorted({*condition.levels} ^ {k}))) for k in range(min(len(keys), EDGES))
        )
    lows = [-np.inf, *keys.tolist()] if condition.low > -np.inf else []
    highs = [*keys.tolist(), np.inf] if condition.high < np.inf else []
    return chain((replace(condition, low=low) for low in lows), (replace(condition, high=high) for high in highs))


def short_list(candidates: list[Rule], examples: Examples, most: int) -> list[Rule]:
    """Rules in order, then an empty one for all other rows. Each class is tried as the one for those."""
    covered, y = Coverage(examples), examples.rows.y
    classes = {int(code): bits(y == code) for code in np.unique(y)}
    coder = Coder.learn(examples.rows, EDGES)[0]
    commonest = sorted(classes, key=lambda code: -classes[code].bit_count())[:2]

    def cover(default: int) -> tuple[float, list[Rule]]:
        open_rows, chosen, worth = covered.all, list[Rule](), float(classes[default].bit_count())

        def merit(rows: int, length: int, strictness: float = STRICTNESS) -> float:
            right, lost = max((rows & own).bit_count() for own in others), (rows & classes[default]).bit_count()
            return right - lost * strictness - len(y) * (RULE_PRICE + CONDITION_PRICE * length)

        def gain(rule: Rule) -> float:
            return merit(covered(rule) & open_rows, len(rule))

        def shortened(rule: Rule) -> Rule:
            best = max((rule[:i] + rule[i + 1 :] for i in range(len(rule))), key=gain, default=())
            return shortened(best) if best and gain(best) >= gain(rule) else rule

        def moved(rule: Rule) -> Rule:
            for i in [*range(len(rule))] * 2:
                rest = covered(rule[:i] + rule[i + 1 :]) & open_rows
                gains = [(merit(rest & covered((one,)), 0), one) for one in (rule[i], *_variants(rule[i], coder))]
                rule = (*rule[:i], max(gains, key=lambda pair: pair[0])[1], *rule[i + 1 :])
            return shortened(rule)

        others = [own for code, own in classes.items() if code != default]
        while len(chosen) < most - 1 and candidates:
            promising = sorted(map(shortened, sorted(candidates, key=gain)[-SHORTENED:]), key=gain)[-MOVED:]
            if gain(best := max(map(moved, promising), key=gain)) <= 0:
                break
            worth += merit(covered(best) & open_rows, len(best), 1)
            chosen, open_rows = [*chosen, best], open_rows & ~covered(best)
        return worth, [*chosen, ()]

    return max(map(cover, commonest), key=lambda found: found[0])[1]


def rule_set(rules: list[Rule], examples: Examples, training: Training) -> RuleSet:
    """A rule's value is the black box's mean over its examples, or over those of its class where that would differ."""
    matched, y, values = first_match(rules, examples.rows.features), examples.rows.y, []
    for number in range(len(rules)):
        own = matched == number if np.any(matched == number) else matched >= 0
        if training.classes:
            usual = np.bincount(y[own]).argmax()
            if (
                forecasts(examples.values[own].mean(axis=0, keepdims=True), training.classes, examples.cutoff)[0]
                != usual
            ):
                own &= y == usual
        values.append(np.atleast_1d(examples.values[own].mean(axis=0)))
    facts = group_outcomes(first_match(rules, training.features), len(rules), training)
    facts = facts.assign(probability=np.ravel(values)) if training.classes == 2 else facts
    return RuleSet(training.features.schema, rules, np.array(values), facts, training.labels, examples.cutoff)
