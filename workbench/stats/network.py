"""A feed-forward network's loss and its derivatives. Networks that share a shape go together, a row of weights each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import special

from workbench.core.arrays import Array
from workbench.core.state import require
from workbench.stats.threads import blocks

ACTIVATIONS = ("tanh", "logistic", "linear")
BLOCK_ROWS = 2048


@dataclass(frozen=True)
class Network:
    sizes: tuple[int, ...]
    """The inputs, the units of each hidden layer, and the outputs."""
    activation: str
    output: str
    """Linear under squared error, or under log loss softmax or a logistic for each output."""

    def __len__(self) -> int:
        return sum((below + 1) * above for below, above in pairwise(self.sizes))

    def layers(self, weights: Array) -> list[tuple[Array, Array]]:
        """Views of each layer's slopes [network, unit, input] and biases [network, unit, 1]."""
        found, start = [], 0
        for below, above in pairwise(self.sizes):
            middle, stop = start + below * above, start + (below + 1) * above
            found.append((weights[:, start:middle].reshape(len(weights), above, below), weights[:, middle:stop, None]))
            start = stop
        return found

    def forward(self, weights: Array, inputs: Array) -> list[Array]:
        """The inputs, each hidden layer's activations and the outputs' sums, all as [network, unit, row]."""
        values, layers = [inputs.T], self.layers(weights)
        for depth, (slopes, biases) in enumerate(layers, 1):
            if depth == 1:  # All networks read the same inputs, so one product serves them.
                sums = (slopes.reshape(biases.size, -1 if slopes.size else 0) @ inputs.T).reshape(
                    *slopes.shape[:2], len(inputs)
                )
            else:
                sums = slopes @ values[-1]
            sums += biases
            if depth < len(layers) and self.activation != "linear":
                sums = np.tanh(sums, out=sums) if self.activation == "tanh" else _logistic(sums)
            values.append(sums)
        return values

    def means(self, sums: Array) -> Array:
        if self.output == "softmax":
            return special.softmax(sums, axis=1)
        return _logistic(sums) if self.output == "logistic" else sums

    def losses(self, sums: Array, targets: Array) -> Array:
        """[network, row]"""
        if self.output == "linear":
            return ((sums - targets.T) ** 2).sum(axis=1) / 2
        if self.output == "logistic":
            return (np.maximum(sums, 0) + np.log1p(np.exp(-np.abs(sums))) - sums * targets.T).sum(axis=1)
        sums = sums - sums.max(axis=1, keepdims=True)
        return np.log(np.exp(sums).sum(axis=1)) - (sums * targets.T).sum(axis=1)

    def backward(self, weights: Array, values: list[Array], errors: Array) -> list[Array]:
        """From the derivatives by the outputs' sums to those by every layer's sums."""
        found = [errors]
        for (slopes, _), units in zip(self.layers(weights)[:0:-1], values[-2:0:-1], strict=True):
            above = slopes.transpose(0, 2, 1)
            errors = above * errors if errors.shape[1] == 1 else above @ errors
            if self.activation != "linear":
                errors *= 1 - units * units if self.activation == "tanh" else units * (1 - units)
            found.append(errors)
        return found[::-1]

    def validate_state(self, input_count: int, output_count: int) -> None:
        """Raise StateError unless the layers lead from `input_count` inputs to `output_count` outputs."""
        require(len(self.sizes) >= 2 and min(self.sizes[1:]) >= 1, "a network's layers must have units")
        require(
            (self.sizes[0], self.sizes[-1]) == (input_count, output_count), "a network's layers have the wrong sizes"
        )
        require(self.activation in ACTIVATIONS, "a network's activation is unknown")


def _logistic(sums: Array) -> Array:
    return np.tanh(sums * 0.5) * 0.5 + 0.5


@dataclass(frozen=True, eq=False)
class Loss:
    """The weighted mean loss, plus half of `decay` times each squared weight."""

    network: Network
    inputs: Array
    targets: Array
    share: Array
    decay: Array
    """[network, weight]"""
    free: Array
    """[network, weight]: 0 where a smaller network lacks the weight."""

    def only(self, networks: Array | list[int]) -> Loss:
        return Loss(self.network, self.inputs, self.targets, self.share, self.decay[networks], self.free[networks])

    def fit(self, weights: Array) -> Array:
        """Without the decay."""
        total = np.zeros(len(weights))
        for rows in blocks(len(self.share), BLOCK_ROWS):
            sums = self.network.forward(weights, self.inputs[rows])[-1]
            total += self.network.losses(sums, self.targets[rows]) @ self.share[rows]
        return total

    def __call__(self, weights: Array) -> Array:
        return self.fit(weights) + (self.decay * weights**2).sum(axis=1) / 2

    def gradient(self, weights: Array, batch: Array | None = None) -> Array:
        """On all rows, or estimated from a batch of them."""
        network, total = self.network, self.decay * weights
        parts, scale = (
            blocks(len(self.share), BLOCK_ROWS) if batch is None else [batch],
            1 if batch is None else len(self.share) / len(batch),
        )
        for rows in parts:
            values = network.forward(weights, inputs := self.inputs[rows])
            errors = network.backward(
                weights, values, (network.means(values[-1]) - self.targets[rows].T) * (self.share[rows] * scale)
            )
            for (slopes, biases), below, own in zip(network.layers(total), values, errors, strict=False):
                if below.ndim == 2:
                    slopes += (own.reshape(-1, len(inputs)) @ inputs).reshape(slopes.shape)
                else:
                    slopes += own @ below.transpose(0, 2, 1)
                biases += own.sum(axis=2, keepdims=True)
        return total * self.free

    def curvature(self, weights: Array) -> Array:
        """Gauss and Newton's stand-in for the Hessian, of one network."""
        network, total = self.network, np.diag(self.decay[0])
        for rows in blocks(len(self.share), BLOCK_ROWS):
            values = network.forward(weights, self.inputs[rows])
            means = network.means(values[-1])
            for output, unit in enumerate(np.eye(means.shape[1])[:, None, :, None]):
                own = means[:, output, None]
                spread = {"softmax": own, "logistic": own * (1 - own), "linear": 1 + 0 * own}[network.output]
                root = (unit - means if network.output == "softmax" else unit) * np.sqrt(spread * self.share[rows])
                parts = []
                for below, errors in zip(values, network.backward(weights, values, root), strict=False):
                    parts += [
                        (errors[0][:, None] * below.reshape(below.shape[-2:])).reshape(-1, root.shape[2]),
                        errors[0],
                    ]
                jacobian = np.vstack(parts) * self.free.T
                total += jacobian @ jacobian.T
        return total
