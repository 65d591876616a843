"""Two ways to rules: from a black box's forecasts alone, and from its hidden units."""

from collections.abc import Callable

import numpy as np
from scipy import special

from workbench.core.arrays import Array
from workbench.core.schema import Column, Features, Schema
from workbench.models.extraction.examples import Examples
from workbench.models.extraction.selection import Coverage, short_list
from workbench.models.trees.conditions import Condition
from workbench.models.trees.reading import merged
from workbench.models.trees.rules import Rule
from workbench.stats.clusters import cluster_centres, nearest

LEAVES_PER_RULE = 8
MAX_UNITS, MAX_PRUNING_ROWS, EXPLAINED = 8, 2000, 0.995
CLUSTERS, CLUSTER_LEAVES, UNIT_LEAVES = 11, 10, 24
# Substitution multiplies the rules, so only those that cover most go on.
MAX_PRODUCTS = 40


def pedagogical(examples: Examples, most: int) -> list[Rule]:
    """The paths of a tree on the forecasts."""
    if not examples.rows.varies:
        return [()]
    if not examples.rows.classes:
        return examples.tree(most).rules().rules
    return short_list(
        [merged(path) for _, path in examples.tree(LEAVES_PER_RULE * most).walk() if path], examples, most
    )


def decompositional(examples: Examples, most: int, hidden_units: Callable[[Features], Array]) -> list[Rule]:
    """Rules from clusters of activations to the output, with rules from inputs to those clusters put in their place."""
    if not examples.rows.varies:
        return [()]
    features, covered = examples.rows.features, Coverage(examples)
    parts = np.array_split(np.arange(len(features)), -(-len(features) // MAX_PRUNING_ROWS))
    kept = _pruned(hidden_units(features.take(parts[0])), examples.values[parts[0]])
    activations = np.vstack([hidden_units(features.take(rows))[:, kept] for rows in parts])
    units = Schema(tuple(Column(f"unit {unit}") for unit in kept))
    clusters = Features(np.column_stack([_clusters(column) for column in activations.T]), units)
    found: dict[tuple[str, float, float], list[Rule]] = {}

    def from_inputs(condition: Condition) -> list[Rule]:
        if (key := (condition.column.name, condition.low, condition.high)) not in found:
            rules = examples.tree(UNIT_LEAVES, condition.holds(clusters.column(key[0]))).rules()
            found[key] = [rule for rule, value in zip(rules.rules, rules.values[:, 0], strict=True) if value > 0.5]
        return found[key]

    candidates: list[Rule] = []
    for rule in examples.tree(CLUSTER_LEAVES, features=clusters).rules().rules:
        products: list[Rule] = [()]
        for condition in rule:
            products = [first + second for first in products for second in from_inputs(condition)]
            products = sorted(filter(covered, products), key=lambda one: -covered(one).bit_count())[:MAX_PRODUCTS]
        candidates += filter(None, map(merged, products))
    return short_list(candidates, examples, most)


def _pruned(activations: Array, probabilities: Array) -> list[int]:
    """The few units that give nearly all of the output, by forward selection."""
    output = special.logit(np.clip(probabilities, 1e-9, 1 - 1e-9)).reshape(len(activations), -1)
    rest, output, kept = activations - activations.mean(axis=0), output - output.mean(axis=0), list[int]()
    total, floor = (output**2).sum(), 1e-12 * (rest**2).sum(axis=0).max() + 1e-300
    while not kept or (len(kept) < min(MAX_UNITS, rest.shape[1]) and (output**2).sum() > (1 - EXPLAINED) * total):
        gains = ((rest.T @ output) ** 2).sum(axis=1) / ((rest**2).sum(axis=0) + floor)
        gains[kept] = -1
        kept.append(int(gains.argmax()))
        direction = rest[:, kept[-1:]] / (np.linalg.norm(rest[:, kept[-1]]) or 1)
        rest, output = rest - direction @ (direction.T @ rest), output - direction @ (direction.T @ output)
    return kept


def _clusters(activations: Array) -> Array:
    """Each activation's cluster, numbered from the lowest."""
    scores = ((activations - activations.mean()) / (activations.std() or 1))[:, None]
    centres = cluster_centres(
        scores[:MAX_PRUNING_ROWS], np.ones(len(scores))[:MAX_PRUNING_ROWS], CLUSTERS, as_map=False
    )
    return nearest(scores, np.sort(centres, axis=0)).astype(float)
