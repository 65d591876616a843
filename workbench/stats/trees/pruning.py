"""Which nodes of a grown tree to close."""

import numpy as np
from scipy import special

from workbench.core.arrays import Array
from workbench.stats.jit import compiled
from workbench.stats.trees.layout import CASES, WEIGHT, class_weights
from workbench.stats.trees.tree import Tree


def weakest_links(tree: Tree, gains: Array) -> Array:
    """The price per leaf, α, from which cost-complexity pruning closes each node (Breiman and colleagues)."""
    return _weakest_links(tree.nodes, tree.branches, gains / tree.sums[0, WEIGHT])


@compiled
def _weakest_links(nodes: Array, branches: Array, gains: Array) -> Array:
    alphas, stack = np.zeros(len(nodes)), np.empty(len(nodes), np.int64)
    for top in range(len(nodes) - 1, -1, -1):
        # The gain per leaf of what is still open below, found again until no more closes at that price.
        alpha, before = 0.0, -1.0
        while branches[top] and alpha > before:
            before, gain, leaves, size, stack[0] = alpha, 0.0, 0, 1, top
            while size:
                size -= 1
                node = stack[size]
                gain, leaves = gain + gains[node], leaves + branches[node] - 1
                for child in range(nodes[node].child, nodes[node].child + branches[node]):
                    if alphas[child] > before:
                        stack[size] = child
                        size += 1
            alpha = gain / leaves
        alphas[top] = max(alpha, before, 0.0)
    for node in range(1, len(nodes)):
        alphas[node] = min(alphas[node], alphas[nodes[node].parent])
    return alphas


def pessimistic(tree: Tree, confidence: float) -> Array:
    """C4.5 closes a node whose upper confidence bound on the errors is no more than that of its leaves."""
    cases = tree.sums[:, CASES]
    right = cases * np.minimum(class_weights(tree.sums).max(axis=1) / tree.sums[:, WEIGHT], 1)
    return _no_worse_as_leaf(tree.nodes, cases * special.betaincinv(cases - right + 1, right, 1 - confidence))


@compiled
def _no_worse_as_leaf(nodes: Array, errors: Array) -> Array:
    below, closed = np.zeros(len(nodes)), np.zeros(len(nodes), np.bool_)
    for node in range(len(nodes) - 1, -1, -1):
        closed[node] = nodes[node].child == node or errors[node] <= below[node] + 0.1  # Quinlan's own margin.
        below[nodes[node].parent] += errors[node] if closed[node] else below[node]
    return closed
