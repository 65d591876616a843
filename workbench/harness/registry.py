"""The learners by name. A new family is one estimator and one entry here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from workbench import models
from workbench.core.target import BINARY, CLASS_KINDS, KINDS, MANY_CLASSES, NUMERIC, Kind
from workbench.harness.learner import Learner

# From this complexity on, nobody can read a model, so its documentation has extracted rules.
BLACK_BOX = 5.5


@dataclass(frozen=True)
class Entry:
    about: str
    complexity: float
    """Lower is simpler to explain."""
    kinds: tuple[Kind, ...]
    classifier: Callable[[], Any] | None = None
    regressor: Callable[[], Any] | None = None
    search: Callable[[Any], Mapping[str, Sequence[Any]]] = lambda estimator: {}
    """What to tune, given the estimator with the user's settings."""
    default_for: tuple[Kind, ...] = ()
    """The kinds of task whose default comparison includes it."""

    inner_kind: Kind | None = None
    """The kind of task that its parameter `estimator` is given, if not its own."""
    members: Callable[[Kind], Mapping[str, Any]] | None = None
    """Its usual `estimators`: learners' names, or estimators."""

    @property
    def serves(self) -> tuple[Kind, ...]:
        """A learner for two classes serves many too, one versus all."""
        return tuple(kind for kind in KINDS if kind in self.kinds or self._wraps(kind))

    def _wraps(self, kind: Kind) -> bool:
        return kind in MANY_CLASSES and "binary" in self.kinds and not {*MANY_CLASSES} & {*self.kinds}

    def kind_for(self, parameter: str, kind: Kind) -> Kind:
        return (
            self.inner_kind if parameter == "estimator" and self.inner_kind else "binary" if self._wraps(kind) else kind
        )

    def learner(self, name: str, kind: Kind, settings: Mapping[str, Any]) -> Learner:
        if self._wraps(kind):
            binary = self.learner(name, "binary", settings)
            search = {f"estimator__{key}": values for key, values in binary.outer_search.items()}
            return replace(binary, estimator=models.OneVersusAll(binary.prepared(), None), search=search)
        build = self.regressor if kind == "regression" else self.classifier
        assert build is not None
        inner = {key: value for key, value in settings.items() if holds_estimators(key)}
        rest = {key: value for key, value in settings.items() if key not in inner}
        estimator = build()
        if "random_state" in estimator.get_params():
            estimator.set_params(random_state=None)  # The run's seed takes its place.
        learner = Learner(name, estimator, complexity=self.complexity).with_settings(inner).with_settings(rest)
        usual = {key: values for key, values in self.search(learner.estimator).items() if key not in settings}
        return replace(learner, search={**usual, **learner.search})


def holds_estimators(parameter: str) -> bool:
    return parameter.endswith("estimator") or parameter == "estimators"


def _stacked(kind: Kind) -> dict[str, Any]:
    """Models that err in different ways. Larger trees find interactions that the usual boosting passes over."""
    boosting = models.GradientBoostingRegressor if kind == "regression" else models.GradientBoostingClassifier
    readable = {"binary": "scorecard", "regression": "mars"}.get(kind, "multinomial_logit")
    deep = boosting(subsample=1.0, max_leaf_nodes=31, min_samples_leaf=20, random_state=None)
    return {name: name for name in (readable, "random_forest", "gradient_boosting", "mlp")} | {"deep_boosting": deep}


def _kernel_search(estimator: Any) -> dict[str, Sequence[Any]]:
    shares = [percent / 100 for percent in range(30, 100, 5)]
    if estimator.kernel == "rbf":  # Its distances add up over all inputs, so it needs a smaller gamma.
        return {"gamma": [0.003, 0.01, 0.03, 0.1], "variance": shares}
    return {"gamma": [0.1, 3], "degree": [2, 3], "variance": shares}


def _trees(algorithm: str) -> tuple[Callable[[], Any], Callable[[], Any]]:
    return partial(models.TreeClassifier, algorithm), partial(models.TreeRegressor, algorithm)


# A comparison decomposes five kernels per fold, so it approximates sooner than a single fit would.
_KERNEL: dict[str, Any] = {"max_exact_rows": 1000, "landmarks": 300, "max_rows": 100_000}
# On scaled inputs the rest of the book's grid seldom wins.
_SVM: dict[str, Any] = {"sigma": (2, 5, 10, 25), "C": (0.1, 0.5, 1, 5, 10), **_KERNEL, "max_exact_rows": 2000}

LEARNERS: dict[str, Entry] = {
    "baseline": Entry(
        "The class shares or the mean, for every row",
        0,
        KINDS,
        models.BaselineClassifier,
        models.BaselineRegressor,
        default_for=KINDS,
    ),
    "best_variable": Entry(
        "The one most informative variable, in bins",
        1,
        KINDS,
        models.BestVariableClassifier,
        models.BestVariableRegressor,
        default_for=KINDS,
    ),
    "burgess": Entry("One point per risk factor, and a logit on the total", 1.5, BINARY, models.Burgess),
    "scorecard": Entry(
        "Supervised bins, a logit on their WOE, and points", 2, BINARY, models.Scorecard, default_for=BINARY
    ),
    "stepwise_logit": Entry("A logit on the variables that AIC selects", 2.5, BINARY, models.StepwiseLogit),
    "lasso": Entry(
        "A regression that shrinks some slopes to 0",
        2.8,
        KINDS,
        models.LassoClassifier,
        models.LassoRegressor,
        default_for=NUMERIC,
    ),
    "linear": Entry("Least squares", 3, NUMERIC, regressor=models.Linear, default_for=NUMERIC),
    "logit": Entry("Logistic regression", 3, BINARY, models.Logit, default_for=BINARY),
    "probit": Entry("Binary regression with a normal link", 3.1, BINARY, partial(models.Logit, "probit")),
    "cloglog": Entry(
        "Binary regression with a complementary log-log link", 3.2, BINARY, partial(models.Logit, "cloglog")
    ),
    "ordinal_logit": Entry(
        "One set of slopes, and a threshold per grade",
        3.3,
        ("ordinal", "binary"),
        models.OrdinalLogit,
        default_for=("ordinal",),
    ),
    "ridge": Entry("A regression that shrinks every slope", 3.5, KINDS, models.RidgeClassifier, models.RidgeRegressor),
    "multinomial_logit": Entry(
        "A logit per class against the last", 4, CLASS_KINDS, models.MultinomialLogit, default_for=MANY_CLASSES
    ),
    "mars": Entry(
        "A regression on hinges chosen from the data",
        4.5,
        KINDS,
        models.MarsClassifier,
        models.MarsRegressor,
        default_for=NUMERIC,
    ),
    "cart": Entry(
        "A tree of two-way splits, pruned by cost-complexity", 4.6, KINDS, *_trees("cart"), default_for=KINDS
    ),
    "chaid": Entry("A tree of many-way splits that pass a test", 4.7, KINDS, *_trees("chaid")),
    "c45": Entry("A tree by gain ratio, with a branch per level", 4.8, KINDS, *_trees("c45")),
    "segmented": Entry(
        "A model per segment: of a column, a tree or clusters",
        5,
        KINDS,
        models.SegmentedClassifier,
        models.SegmentedRegressor,
    ),
    "lp": Entry("A linear programme, with constraints on its weights", 4.2, BINARY, models.LPClassifier),
    "one_vs_all": Entry(
        "A binary learner for each class against the rest", 5.2, MANY_CLASSES, models.OneVersusAll, inner_kind="binary"
    ),
    "one_vs_one": Entry(
        "A binary learner for each pair of classes", 5.4, MANY_CLASSES, models.OneVersusOne, inner_kind="binary"
    ),
    "two_stage": Entry(
        "A regression, and a network or an SVM on its errors",
        5.6,
        ("binary", "regression"),
        models.TwoStageClassifier,
        models.TwoStageRegressor,
        inner_kind="regression",
    ),
    "adaboost": Entry(
        "A vote of small trees, each fitted to the errors so far",
        6,
        KINDS,
        models.AdaBoostClassifier,
        models.AdaBoostRegressor,
        default_for=KINDS,
    ),
    "bagging": Entry(
        "The average of any learner over bootstrap samples",
        6.5,
        KINDS,
        models.BaggingClassifier,
        models.BaggingRegressor,
    ),
    "gradient_boosting": Entry(
        "A sum of small trees, each a step down the loss",
        7,
        KINDS,
        models.GradientBoostingClassifier,
        models.GradientBoostingRegressor,
        default_for=KINDS,
    ),
    "random_forest": Entry(
        "Bagged trees that try a few inputs at each node",
        7.2,
        KINDS,
        models.RandomForestClassifier,
        models.RandomForestRegressor,
        default_for=KINDS,
    ),
    "rotation_forest": Entry(
        "Bagged trees on principal components of groups of inputs",
        7.5,
        KINDS,
        models.RotationForestClassifier,
        models.RotationForestRegressor,
    ),
    "kpclr": Entry(
        "A logit on the principal components of a kernel",
        8,
        BINARY,
        partial(models.KPCLR, **_KERNEL),
        search=_kernel_search,
        default_for=BINARY,
    ),
    "kpcr": Entry(
        "Least squares on the principal components of a kernel",
        8,
        NUMERIC,
        regressor=partial(models.KPCR, **_KERNEL),
        search=_kernel_search,
        default_for=NUMERIC,
    ),
    "svm": Entry(
        "A support vector machine",
        8.5,
        KINDS,
        partial(models.SVMClassifier, balanced=True, **_SVM),
        partial(models.SVMRegressor, epsilon=(0.1, 0.5), **_SVM),
        default_for=KINDS,
    ),
    "mlp": Entry(
        "A neural network with 1 to 10 hidden units",
        9,
        KINDS,
        models.MLPClassifier,
        models.MLPRegressor,
        search=lambda estimator: {"hidden": range(1, 11)},
        default_for=KINDS,
    ),
    "stack": Entry(
        "A blend of other learners, weighted on held-out rows",
        10,
        KINDS,
        models.StackClassifier,
        models.StackRegressor,
        members=_stacked,
    ),
}


def default_learners(*kinds: Kind) -> list[str]:
    """Those that every one of these kinds of task compares by default."""
    return [name for name, entry in LEARNERS.items() if set(kinds) <= set(entry.default_for)]
