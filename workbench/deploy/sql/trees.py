"""Trees, rules, segments and ensembles in SQL."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sqlglot import exp

from workbench import models
from workbench.core.errors import OptionError
from workbench.deploy.sql.formulas import all_of, formulas, is_event, likeliest
from workbench.deploy.sql.inputs import Inputs
from workbench.deploy.sql.query import Sql, among, at_most, case, least, minus, ratio, total, whole_number
from workbench.deploy.sql.regressions import calibrated, chances
from workbench.models.calibration import LEAST_SHARE
from workbench.models.ensembles.bagging import Bagged
from workbench.models.ensembles.committee import Committee
from workbench.models.ensembles.members import Constant, Vote
from workbench.models.meta.segments import ColumnSegments, TreeSegments
from workbench.models.trees.reading import branches
from workbench.preprocessing.coding import Coder
from workbench.stats.trees.tree import Tree

# Past this a database takes minutes, or fails, to plan the query.
MAX_NODES = 50_000
MAX_MEDIAN_MEMBERS = 200


def _check_size(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise OptionError(
            f"The query would have {nodes:,} tree nodes, past the limit of {MAX_NODES:,}; fit fewer or smaller trees, "
            "or use `workbench score`."
        )


def _tree(coder: Coder, tree: Tree, inputs: Inputs, factor: float = 1.0) -> list[Sql]:
    leaves = tree.added_up(tree.is_leaf)

    def below(node: int, output: int) -> Sql:
        """The largest child carries on in the same CASE, since SQLite's parser overflows at 24 nested ones."""
        pairs = []
        while steps := branches(coder, tree, node):
            node = max(steps, key=lambda step: leaves[step[0]])[0]
            pairs += [(inputs.holds(condition), below(child, output)) for child, condition in steps if child != node]
        return case(pairs, inputs.query.number(factor * tree.values[node, output]))

    return [below(0, output) for output in range(tree.values.shape[1])]


@formulas.register(models.TreeClassifier)
@formulas.register(models.TreeRegressor)
def _one_tree(part: Any, inputs: Inputs) -> list[Sql]:
    _check_size(part.tree_.tree.values.size)
    return _tree(part.tree_.coder, part.tree_.tree, inputs)


def _by_rule(rules: models.RuleSet, result: Callable[[int], Sql], inputs: Inputs) -> Sql:
    pairs = [(all_of(list(map(inputs.holds, rule))), result(number)) for number, rule in enumerate(rules.rules[:-1])]
    return case(pairs, result(len(rules) - 1))


@formulas.register
def _rules(part: models.RuleSet, inputs: Inputs) -> list[Sql]:
    rule = inputs.query.let(_by_rule(part, whole_number, inputs), "rule")
    return [
        _chosen(rule, dict(enumerate(map(inputs.query.number, values[:-1]))), inputs.query.number(values[-1]))
        for values in part.values.T
    ]


def _chosen(number: Sql, results: dict[int, Sql], otherwise: Sql) -> Sql:
    return case([(among(number.copy(), [whole_number(key)]), result) for key, result in results.items()], otherwise)


@formulas.register(models.SegmentedClassifier)
@formulas.register(models.SegmentedRegressor)
def _segmented(part: Any, inputs: Inputs) -> list[Sql]:
    segments = part.models_.segments
    if isinstance(segments, ColumnSegments):
        segment = inputs.by_bin(segments.bins, np.arange(segments.bins.count + 1), whole_number)
    elif isinstance(segments, TreeSegments):
        segment = _by_rule(segments.rules, whole_number, inputs)
    else:
        raise OptionError("SQL holds segments by a column or by a tree, but not clusters; use `workbench score`.")
    segment, own = (
        inputs.query.let(segment, "segment"),
        {key: formulas(m, inputs) for key, m in part.models_.own.items()},
    )
    pooled = formulas(part.models_.pooled, inputs)
    return [_chosen(segment, {key: found[k] for key, found in own.items()}, pooled[k]) for k in range(len(pooled))]


@formulas.register
def _constant(part: Constant, inputs: Inputs) -> list[Sql]:
    return list(map(inputs.query.number, part.values))


@formulas.register
def _vote(part: Vote, inputs: Inputs) -> list[Sql]:
    number, found = inputs.query.number, formulas(part.member, inputs)
    if len(found) == 1:
        return [case([(is_event(found[0], 0.5, inputs), number(1))], number(0))]
    winner = inputs.query.let(
        likeliest(list(map(inputs.query.let, found)), list(map(whole_number, range(len(found)))), inputs)
    )
    return [_chosen(winner, {code: number(1)}, number(0)) for code in range(len(found))]


def _members(committee: Committee, inputs: Inputs, weights: Any) -> list[list[Sql]]:
    pairs = zip(committee.members, weights, strict=True)
    if committee.coder is None:
        return [[inputs.query.times(weight, value) for value in formulas(member, inputs)] for member, weight in pairs]
    _check_size(sum(tree.values.size for tree in committee.members))
    return [_tree(committee.coder, tree, inputs, weight) for tree, weight in pairs]


def _totals(committee: Committee, inputs: Inputs) -> list[Sql]:
    columns: list[list[Sql]] = [[] for _ in range(committee.width)]
    for number, values in enumerate(_members(committee, inputs, committee.weights)):
        for column, value in enumerate(values, number * len(values) % committee.width):
            columns[column].append(value)
    return [inputs.query.let(total(column), "total") for column in columns]


@formulas.register
def _bagged(part: Bagged, inputs: Inputs) -> list[Sql]:
    query, found = inputs.query, _totals(part.committee_, inputs)
    if (calibration := getattr(part, "calibration_", None)) is None:
        return found
    shares = [query.clipped(value, LEAST_SHARE, 1 - LEAST_SHARE) for value in found]
    odds = [ratio(shares[0].copy(), minus(query.number(1), shares[0]))] if len(shares) == 1 else shares
    return calibrated(query, calibration, [exp.Ln(this=value) for value in odds])


@formulas.register(models.GradientBoostingClassifier)
@formulas.register(models.GradientBoostingRegressor)
def _gradient_boosting(part: Any, inputs: Inputs) -> list[Sql]:
    found = list(map(inputs.query.plus, part.start_, _totals(part.committee_, inputs), strict=True))
    return chances(inputs.query, found) if part.labels_ else found


@formulas.register
def _adaboost(part: models.AdaBoostClassifier, inputs: Inputs) -> list[Sql]:
    query, found = inputs.query, _totals(part.committee_, inputs)
    margins = [query.plus(-part.committee_.weights.sum(), query.times(2, found[0]))] if len(found) == 1 else found
    return calibrated(query, part.calibration_, margins)


@formulas.register
def _weighted_median(part: models.AdaBoostRegressor, inputs: Inputs) -> list[Sql]:
    """The least value that has half of the weight at or below it."""
    query, weights = inputs.query, part.committee_.weights
    if len(weights) > MAX_MEDIAN_MEMBERS:
        raise OptionError(f"SQL holds the median of at most {MAX_MEDIAN_MEMBERS} rounds; use `workbench score`.")
    values = [query.let(value) for (value,) in _members(part.committee_, inputs, np.ones(len(weights)))]

    def if_high_enough(value: Sql) -> Sql:
        pairs = zip(values, weights, strict=True)
        below = total(
            case([(at_most(other.copy(), value.copy()), query.number(w))], query.number(0)) for other, w in pairs
        )
        return case([(at_most(query.number(weights.sum() * (0.5 - 1e-12)), below), value.copy())], query.number(1e308))

    return [least(list(map(if_high_enough, values)))]
