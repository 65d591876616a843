"""How far to prune a grown tree."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.metrics.registry import RANKED_BY
from workbench.models.losses import TOO_FEW_TO_TUNE, CaseLoss, size_curve, smallest_good, tuning_measure
from workbench.models.trees.growth import Grown, Growth
from workbench.models.trees.settings import TreeSettings
from workbench.stats.threads import thread_map
from workbench.stats.trees.pruning import pessimistic, weakest_links
from workbench.stats.trees.tree import Tree

# Up to 12 leaves every size is tried, and after that each is a fifth larger.
SIZES = np.unique(np.append(np.arange(12), 12 * 1.2 ** np.arange(70)).astype(int))


@dataclass(frozen=True, eq=False)
class Sized:
    tree: Tree
    cases: Array
    """Those that it was grown on."""
    curve: pd.DataFrame | None = None
    note: str = ""


def with_values(tree: Tree, growth: Growth) -> Tree:
    smoothed = tree.with_means(growth.settings.pull(growth.coded.training.classes, growth.rules.min_cases))
    if growth.settings.algorithm == "c45" and growth.coded.training.classes:
        smoothed = replace(smoothed, values=_same_classes(tree.with_means().values, smoothed.values))
    return replace(smoothed, values=smoothed.values + growth.coded.centre) if growth.coded.centre else smoothed


def _same_classes(own: Array, smoothed: Array) -> Array:
    """Smoothing stops a tenth short of where another class would draw level."""
    first, second = (np.hstack([1 - shares, shares]) if own.shape[1] == 1 else shares for shares in (own, smoothed))
    lead, later = (
        np.take_along_axis(shares, first.round(12).argmax(axis=1)[:, None], 1) - shares for shares in (first, second)
    )
    level_at = np.where((lead > 1e-9) & (lead > later), lead / np.maximum(lead - later, 1e-300), np.inf).min(
        axis=1, keepdims=True
    )
    return own + np.minimum(0.9 * level_at, 1) * (smoothed - own)


def needs_tuning(settings: TreeSettings, classes: int) -> bool:
    pruning = settings.method(classes).pruning
    return settings.finish and (
        pruning == "validation" or (pruning == "cost_complexity" and settings.ccp_alpha is None)
    )


def pruned_by_rule(grown: Grown, growth: Growth) -> Tree:
    """For the ways to prune that need no other rows."""
    tree, alpha = grown.tree, growth.settings.ccp_alpha
    if growth.method.pruning == "pessimistic":
        tree = tree.collapsed(pessimistic(tree, growth.settings.confidence) & ~grown.by_hand)
    elif growth.method.pruning == "cost_complexity" and alpha:
        tree = tree.collapsed(_alphas(grown, growth) <= alpha)
    return with_values(tree, growth)


def _alphas(grown: Grown, growth: Growth) -> Array:
    gains = grown.tree.gains(growth.method.entropy) * growth.gain_scale
    return weakest_links(grown.tree, np.where(grown.by_hand, np.inf, gains))


def sized_tree(growth: Growth, seed: int) -> Sized:
    coded, settings, refits = growth.coded, growth.settings, growth.method.pruning != "validation"
    tunes = needs_tuning(settings, coded.training.classes)
    splits = coded.training.splits(seed, several=refits) if tunes else []
    splits = [split for split in splits if coded.training.sample.outcomes.varies_in(split.test)]
    if not splits:
        tree = pruned_by_rule(growth(coded.amounts(coded.cases), seed), growth)
        return Sized(tree, coded.cases, note=TOO_FEW_TO_TUNE * tunes)
    metric = settings.stop_by or RANKED_BY[coded.training.sample.outcomes.target.kind]
    trials = [coded.training.case_parts(split) for split in splits]

    def grow(cases: Array) -> tuple[Tree, Array]:
        grown = Growth(coded, settings)(coded.amounts(cases), seed)
        return with_values(grown.tree, growth), _alphas(grown, growth)

    samples = [coded.cases] * refits + [train for train, _ in trials]
    trees = thread_map(grow, samples, rows=len(coded.cases))
    tree, alphas = trees[0]
    prices = _prices(alphas)

    def losses(job: tuple[tuple[Tree, Array], Array]) -> list[float]:
        (trial, closes_at), loss = job[0], CaseLoss.of(coded.training, job[1], metric)
        leaves = trial.leaves(coded.table.by_row.take(loss.rows, axis=0))
        return [loss(trial.values[trial.homes(closes_at <= price)].take(leaves, axis=0)) for price in prices]

    jobs = [(trees[0], samples[0]), *zip(trees[refits:], (test for _, test in trials), strict=True)]
    training, *tested = np.array(thread_map(losses, jobs, rows=len(coded.cases)))
    leaves = [1 + int((tree.branches - 1)[alphas > price].sum()) for price in prices]
    measure = tuning_measure(coded.training, metric)
    losses_by_part = {"training": training, "validation": np.mean(tested, axis=0)}
    best = smallest_good(losses_by_part["validation"], settings.tolerance)
    curve = size_curve("leaves", leaves, measure, best, **losses_by_part)
    return Sized(tree.collapsed(alphas <= prices[best]), samples[0], curve)


def _prices(alphas: Array) -> Array:
    """From the smallest tree to the largest, the geometric middle of the prices at which each is best."""
    steps = np.unique(np.append(alphas[alphas < np.inf], 0.0))[::-1]
    steps = steps[np.append(True, steps[1:] < steps[:-1] * (1 - 1e-9))]
    middles = np.append(np.finfo(float).max, np.sqrt(steps[:-1]) * np.sqrt(steps[1:]))
    return middles[np.unique(np.minimum(SIZES, len(middles) - 1))]
