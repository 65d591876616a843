"""A tree's parameters, and what each algorithm makes of those that are left open."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from workbench.core.errors import OptionError
from workbench.models.checks import check_choice, check_range
from workbench.models.trees.hand_split import HandSplit, Path
from workbench.preprocessing.coding import MOST_BINS

CLASS_CRITERIA, NUMBER_CRITERIA = ("gini", "entropy", "gain_ratio", "chi_square"), ("squared_error", "f_test")
PRUNING = ("cost_complexity", "validation", "pessimistic", "none")
# The smallest default leaf is this share of the cases, within these bounds.
LEAF_SHARE, LEAF_CASES = 0.01, (5, 100)
CHAID_BINS, MAX_SMOOTHING = 10, 50


class Algorithm(NamedTuple):
    class_criterion: str
    number_criterion: str
    branching: str
    pruning: str


ALGORITHMS = {
    "cart": Algorithm("gini", "squared_error", "binary", "cost_complexity"),
    "c45": Algorithm("gain_ratio", "squared_error", "multiway", "pessimistic"),
    "chaid": Algorithm("chi_square", "f_test", "multiway", "none"),
}


class Method(NamedTuple):
    criterion: str
    multiway: bool
    pruning: str
    bins: int

    @property
    def tests(self) -> bool:
        return self.criterion in ("chi_square", "f_test")

    @property
    def entropy(self) -> bool:
        return self.criterion in ("entropy", "gain_ratio")


@dataclass(eq=False, repr=False)
class TreeSettings:
    """
    Parameters
    ----------
    algorithm : "cart", "c45" or "chaid". It sets the next three, unless they are given.
    criterion : "gini", "entropy", "gain_ratio" or "chi_square"; for numbers "squared_error" or "f_test".
    branching : "binary" or "multiway".
    pruning : "cost_complexity" chooses the price of a leaf by cross-validation, unless `ccp_alpha` gives it.
        "validation" grows on 70% of the rows and stops on the rest. "pessimistic" is C4.5's, at `confidence`.
    stop_by : the measure that chooses the size, such as "error" or "cost"; by default AUC, log loss or RMSE.
    tolerance : the smallest tree wins whose loss is within this share of the best.
    min_samples_leaf : cases, or below 1 their share. By default 1% of them, from 5 to 100; for C4.5, 2.
    max_features : the number or share of the inputs tried at each node, "sqrt", or "log2" for ⌊log₂ N + 1⌋.
    read_once : whether a variable appears at most once on a path.
    significance : the level of the χ² or F test, for merging and for splitting.
    smoothing : a node's value is pulled towards its parent's, as if by so many more cases. By default
        `min_samples_leaf` up to 50, and for numbers 0. C4.5's is 50, but never changes a node's class.
    max_bins : a number with more distinct values is cut at quantiles. By default 254, and for a test 10.
    splits, finish : the splits that a `TreeBuilder` fixed, and whether the algorithm goes on below them.
    """

    algorithm: str = "cart"
    criterion: str | None = None
    branching: str | None = None
    pruning: str | None = None
    stop_by: str | None = None
    tolerance: float = 0.0
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_leaf: float | None = None
    max_features: float | str | None = None
    read_once: bool = False
    ccp_alpha: float | None = None
    confidence: float = 0.25
    significance: float = 0.05
    smoothing: float | None = None
    max_bins: int | None = None
    splits: Mapping[Path, HandSplit | None] | None = None
    finish: bool = True
    random_state: int | None = 0

    def method(self, classes: int) -> Method:
        self._check(classes)
        usual = ALGORITHMS[self.algorithm]
        criterion = self.criterion or (usual.class_criterion if classes else usual.number_criterion)
        pruning = usual.pruning if classes or usual.pruning == "none" else "cost_complexity"
        pruning = "cost_complexity" if self.ccp_alpha is not None else "validation" if self.stop_by else pruning
        method = Method(criterion, (self.branching or usual.branching) == "multiway", self.pruning or pruning, 0)
        if method.pruning == "pessimistic" and not classes:
            raise OptionError("Pessimistic pruning counts wrong classes, so it does not serve a numeric target.")
        return method._replace(bins=self.max_bins or (CHAID_BINS if method.tests else MOST_BINS))

    def _check(self, classes: int) -> None:
        check_choice(self, "algorithm", ALGORITHMS)
        check_choice(self, "criterion", CLASS_CRITERIA if classes else NUMBER_CRITERIA)
        check_choice(self, "branching", ("binary", "multiway"))
        check_choice(self, "pruning", PRUNING)
        check_range(self, "max_depth", "max_leaf_nodes", low=1, whole=True)
        check_range(self, "max_bins", low=2, high=MOST_BINS, whole=True)
        check_range(self, "tolerance", "ccp_alpha", "smoothing")
        check_range(self, "min_samples_leaf", above=True)
        check_range(self, "confidence", "significance", high=1, above=True)
        if isinstance(self.max_features, str):
            check_choice(self, "max_features", ("sqrt", "log2"))
        else:
            check_range(self, "max_features", above=True)

    def least_cases(self, cases: float) -> float:
        if (given := self.min_samples_leaf) is not None:
            return given * cases if given < 1 else given
        return 2 if self.algorithm == "c45" else min(max(LEAF_SHARE * cases, LEAF_CASES[0]), LEAF_CASES[1])

    def tried(self, columns: int) -> int | None:
        given = self.max_features
        if isinstance(given, str):
            return columns.bit_length() if given == "log2" else math.isqrt(columns)
        return (
            None
            if given is None
            else max(int(given * columns if given <= 1 and isinstance(given, float) else given), 1)
        )

    def pull(self, classes: int, least_cases: float) -> float:
        usual = MAX_SMOOTHING if self.algorithm == "c45" else min(least_cases, MAX_SMOOTHING)
        return float(usual * bool(classes) if self.smoothing is None else self.smoothing)
