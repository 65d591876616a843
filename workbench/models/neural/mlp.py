"""The multilayer perceptron."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError
from workbench.core.schema import Features
from workbench.core.seeds import stream
from workbench.core.state import require_shape
from workbench.models.base import Classifier, Predictor, Regressor
from workbench.models.calibration import probabilities
from workbench.models.checks import check_choice, check_range
from workbench.models.losses import TOO_FEW_TO_TUNE
from workbench.models.neural.race import Watcher, free_weights, is_slope, random_weights
from workbench.models.predict_function import count_outputs
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.scores import Scores
from workbench.preprocessing.training import FOLDS_BELOW_CASES, MAX_TUNING_ROWS, Training
from workbench.stats.network import ACTIVATIONS, Loss, Network
from workbench.stats.optimisers import OPTIMISERS
from workbench.stats.threads import map_blocks

TRIAL_STEPS, UNTUNED_STEPS = 3, 100
MAX_UNITS, MAX_LAYERS, MAX_MARQUARDT_WEIGHTS = 1000, 10, 3000
BLOCK_ROWS = 8192

Size = tuple[int, float]
"""Hidden units and weight decay."""


@dataclass(eq=False, repr=False)
class _Perceptron(Predictor):
    """
    Parameters
    ----------
    hidden : the units in each of the hidden `layers`; 0 for none. Of several numbers, validation rows choose one.
    activation : "tanh", "logistic" or "linear".
    optimiser : "backpropagation" (on batches, at `learning_rate`), "conjugate_gradient" or "levenberg_marquardt".
    decay : the penalty on half the squared slopes, beside the total loss of the cases. It may be several too.
    starts : each random start takes a few steps, and the best goes on.
    early_stopping : stop where the loss on validation rows is lowest, and otherwise after `max_steps`. Below 10,000
        cases the fit then takes that many steps on all rows.
    tame : whether long tails go through asinh.

    `curve_` has the learning curves, and `candidates_` the search.
    """

    self_tuned = ("hidden", "decay")

    hidden: int | Sequence[int] = 10
    layers: int = 1
    activation: str = "tanh"
    optimiser: str = "backpropagation"
    decay: float | Sequence[float] = 3.0
    learning_rate: float = 0.02
    starts: int = 2
    max_steps: int = 300
    early_stopping: bool = True
    tame: bool = True
    random_state: int | None = 0

    def _output(self, classes: int) -> str:
        return "linear"

    def _fit(self, training: Training) -> None:
        sizes, training = self._sizes(), training.canonical()
        self.scores_, self.centre_, self.spread_ = Scores.of(training, tame=self.tame), 0.0, 1.0
        self.notes_ += self.scores_.design.notes
        if not training.classes:
            self.centre_, self.spread_ = training.mean_and_spread()
        seed, steps = int(stream(self.random_state, "network").integers(2**31)), int(self.max_steps)
        few = training.cases < FOLDS_BELOW_CASES
        if len(sizes) > 1 and len(training) > MAX_TUNING_ROWS and (parts := training.tuning_split(self.random_state)):
            sizes = [self._race(*parts, sizes, seed)[0]]
        wants_split = self.early_stopping or len(sizes) > 1
        if wants_split and (
            parts := training.split(self.random_state, 0.3 if few else min(0.15, 30_000 / len(training)))
        ):
            size, start, weights, best_step = self._race(*parts, sizes, seed)
            if few or not self.early_stopping:
                loss, steps = self._loss(training, [size]), best_step if self.early_stopping else steps
                weights = self._descend(loss, start[None].astype(loss.inputs.dtype), steps, seed)[0]
        else:
            self.notes_ += [TOO_FEW_TO_TUNE] * wants_split
            size, _, weights, _ = self._race(
                training, None, sizes[-1:], seed, min(steps, UNTUNED_STEPS) if wants_split else steps
            )
        self.network_, self.weights_ = self._network(size[0], training.classes), weights.astype(float)

    def _sizes(self) -> list[Size]:
        check_choice(self, "activation", ACTIVATIONS)
        check_choice(self, "optimiser", OPTIMISERS)
        check_range(self, "hidden", high=MAX_UNITS, whole=True)
        check_range(self, "layers", low=1, high=MAX_LAYERS, whole=True)
        check_range(self, "starts", "max_steps", low=1, whole=True)
        check_range(self, "decay")
        check_range(self, "learning_rate", high=1, above=True)
        hidden = sorted({int(units) for units in as_tuple(self.hidden)})
        if not hidden or not as_tuple(self.decay) or (hidden[0] == 0 and len(hidden) > 1):
            raise OptionError("hidden and decay each need a value, and a search over hidden units starts from 1.")
        return list(product(hidden, as_tuple(self.decay)))

    def _network(self, hidden: int, classes: int) -> Network:
        sizes = (len(self.scores_), *[hidden] * int(self.layers) * bool(hidden), classes if classes > 2 else 1)
        network = Network(sizes, self.activation, self._output(classes))
        if self.optimiser == "levenberg_marquardt" and len(network) > MAX_MARQUARDT_WEIGHTS:
            raise OptionError(
                f"Levenberg–Marquardt takes at most {MAX_MARQUARDT_WEIGHTS:,} weights, not {len(network):,}."
            )
        return network

    def _loss(self, rows: Training, sizes: list[Size]) -> Loss:
        network = self._network(max(sizes)[0], rows.classes)
        dtype = np.float32 if self.optimiser == "backpropagation" else np.float64
        targets = (
            rows.y[:, None] == np.arange(rows.classes)
            if rows.classes > 2
            else (rows.y[:, None] - self.centre_) / self.spread_
        )
        decay = np.outer([decay / rows.whole_cases.sum() for _, decay in sizes], is_slope(network))
        arrays = targets, rows.weight / rows.weight.sum(), decay, [free_weights(network, hidden) for hidden, _ in sizes]
        return Loss(network, self.scores_(rows.features, dtype), *(np.asarray(array, dtype) for array in arrays))

    def _descend(self, loss: Loss, start: Array, steps: int, seed: int, watch: Watcher | None = None) -> Array:
        on = watch or (lambda numbers, _: np.ones(len(numbers), bool))
        return OPTIMISERS[self.optimiser](loss, start, steps, on, self.learning_rate, seed)

    def _race(
        self, train: Training, test: Training | None, sizes: list[Size], seed: int, steps: int = 0
    ) -> tuple[Size, Array, Array, int]:
        """The best size, its starting and its best weights, and the steps between them."""
        loss, starts = self._loss(train, sizes), int(self.starts)
        every = loss.only(np.repeat(np.arange(len(sizes)), starts))
        start = random_weights(every, stream(seed, "starts"))
        if starts > 1:
            trial = every(self._descend(every, start, TRIAL_STEPS, seed)).reshape(-1, starts)
            start = start[np.arange(len(sizes)) * starts + trial.argmin(axis=1)]
        watch = Watcher(loss, None if test is None else self._loss(test, sizes), start)
        self._descend(loss, start, steps or int(self.max_steps), seed, watch)
        best_steps = [watch.best_step(number) for number in range(len(sizes))]
        losses = [own[step] for own, step in zip(watch.losses, best_steps, strict=True)]
        best = int(np.argmin(losses))
        self.curve_ = watch.curve(best).assign(measure="log_loss" if train.classes else "mse")
        if not train.classes:
            self.curve_[self.curve_.columns.drop(["chosen", "measure"])] *= 2 * self.spread_**2
            losses = [2 * self.spread_**2 * found for found in losses]
        if len(sizes) > 1:
            table = pd.DataFrame(sizes, columns=["hidden", "decay"])
            self.candidates_ = table.assign(steps=best_steps, loss=losses, selected=table.index == best)
            self.tuned_ = {
                name: value for name, value in zip(table, sizes[best], strict=True) if table[name].nunique() > 1
            }
        own = loss.free[best] > 0
        return sizes[best], start[best][own], watch.history[best][best_steps[best]][own], best_steps[best]

    def _layer(self, features: Features, depth: int) -> Array:
        def block(rows: slice) -> Array:
            inputs = self.scores_(features.part(rows))
            return self.network_.forward(self.weights_[None], inputs)[depth][0].T

        return np.vstack([np.empty((0, self.network_.sizes[depth])), *map_blocks(block, len(features), BLOCK_ROWS)])

    def hidden_units(self, X: object) -> Array:
        """The activations of the last hidden layer, a column per unit."""
        if len(self.network_.sizes) == 2:
            raise OptionError("This network has no hidden layer.")
        return self._layer(self._features(X), -2)

    def _predict(self, features: Features) -> Array:
        sums = self._layer(features, -1)
        if not self.labels_:
            return sums[:, 0] * self.spread_ + self.centre_
        return probabilities(
            special.log_expit(sums) if self.network_.output == "logistic" and sums.shape[1] > 1 else sums
        )

    def weights(self) -> list[pd.DataFrame]:
        """A table per layer, from its inputs (rows) to its units (columns). The first layer's inputs are scaled."""
        tables, names, layers = [], self.scores_.design.names, self.network_.layers(self.weights_[None])
        for depth, (slopes, biases) in enumerate(layers, 1):
            units = [f"{'h' * depth}{unit}" for unit in range(1, len(biases[0]) + 1)]
            if depth == len(layers):
                units = list(map(str, self.labels_[-len(units) :])) or ["output"]
            tables.append(
                pd.DataFrame(np.hstack([biases[0], slopes[0]]).T, pd.Index(["(bias)", *names], name="from"), units)
            )
            names = units
        return tables

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """The weights of the first layer, and under them, in rows that start with "to", those of the second."""
        first, *later = self.weights()
        return pd.concat([first, *(table.iloc[1:].T.rename("to {}".format) for table in later[:1])]).rename_axis("term")

    def validate_state(self) -> None:
        super().validate_state()
        self.scores_.validate_state(self.schema_)
        self.network_.validate_state(len(self.scores_), count_outputs(len(self.labels_)))
        require_shape("the network's weights", self.weights_, len(self.network_))


@dataclass(eq=False, repr=False)
class MLPClassifier(_Perceptron, Classifier):
    """With many classes, `output` is "softmax", or "winner_take_all" for a logistic output per class."""

    output: str = "softmax"

    def _output(self, classes: int) -> str:
        check_choice(self, "output", ("softmax", "winner_take_all"))
        return "softmax" if classes > 2 and self.output == "softmax" else "logistic"


class MLPRegressor(_Perceptron, Regressor):
    """A network with a linear output, under squared error."""
