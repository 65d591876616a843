"""Training several networks side by side, each until its validation loss stops falling."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.stats.network import Loss, Network

# On many rows a step is only part of a pass, so it waits longer.
PATIENCE, LONG_PATIENCE, MANY_ROWS = 8, 24, 50_000
# A smaller fall in the validation loss is no reason to go on.
LEAST_FALL = 2e-4
MAX_CURVE_ROWS = 2000


def free_weights(network: Network, hidden: int) -> Array:
    """Marks the weights of a network with only so many units in each hidden layer."""
    free = np.ones((1, len(network)))
    layers = network.layers(free)
    for (slopes, biases), (above, _) in pairwise(layers):
        slopes[:, hidden:], biases[:, hidden:], above[:, :, hidden:] = 0, 0, 0
    return free[0]


def is_slope(network: Network) -> Array:
    marks = np.ones((1, len(network)))
    for _, biases in network.layers(marks):
        biases[:] = 0
    return marks[0]


def random_weights(loss: Loss, random: np.random.Generator) -> Array:
    """Small slopes, and output biases that give the base rate."""
    network, weights = loss.network, random.normal(size=loss.free.shape) * loss.free
    for (slopes, biases), (free, _) in zip(network.layers(weights), network.layers(loss.free), strict=True):
        slopes *= 0.5 / np.sqrt(np.maximum(free.sum(axis=2, keepdims=True), 1))
        biases *= 0.3
    base = loss.share @ loss.targets
    if network.output != "linear":
        base = np.log(base + 1e-6) - (network.output == "logistic") * np.log(1 + 1e-6 - np.minimum(base, 1))
    biases[:] = base[:, None]
    return weights.astype(loss.inputs.dtype)


class Watcher:
    """Keeps each network's learning curves and its best weights."""

    def __init__(self, training: Loss, validation: Loss | None, start: Array) -> None:
        some = slice(None, None, -(-len(training.share) // MAX_CURVE_ROWS))
        share = training.share[some] / training.share[some].sum()
        self.training = replace(
            training, inputs=training.inputs[some].copy(), targets=training.targets[some], share=share
        )
        self.validation, self.history = validation, [[weights] for weights in start]
        self.wait = LONG_PATIENCE if len(training.share) > MANY_ROWS else PATIENCE
        self.losses = [[loss] for loss in (validation or self.training).fit(start)]

    def __call__(self, numbers: Array, weights: Array) -> Array:
        for number, own, loss in zip(numbers, weights, (self.validation or self.training).fit(weights), strict=True):
            self.history[number].append(own.copy())
            self.losses[number].append(loss)
        return np.array([self.validation is None or self._improving(self.losses[number]) for number in numbers])

    def _improving(self, losses: list[float]) -> bool:
        return len(losses) <= self.wait or min(losses[-self.wait :]) < min(losses[: -self.wait]) - LEAST_FALL

    def best_step(self, number: int) -> int:
        losses = self.losses[number]
        return len(losses) - 1 if self.validation is None or len(losses) == 1 else 1 + int(np.argmin(losses[1:]))

    def curve(self, number: int) -> pd.DataFrame:
        steps = np.array(self.history[number])
        columns = {
            "training": np.concatenate(
                [self.training.fit(part) for part in np.array_split(steps, -(-len(steps) // 20))]
            )
        }
        columns |= {} if self.validation is None else {"validation": np.array(self.losses[number])}
        return pd.DataFrame(columns).rename_axis("steps").assign(chosen=np.arange(len(steps)) == self.best_step(number))
