"""Three ways down a network's loss. Each returns the weights after at most so many steps.

After each step they call `watch` with the numbers and the weights of some networks, and it marks those that go on.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize

from workbench.core.arrays import Array
from workbench.core.seeds import stream
from workbench.stats.network import Loss
from workbench.stats.newton import solve
from workbench.stats.threads import blocks

Watch = Callable[[Array, Array], Array]

# A step of backpropagation is a pass through the rows, or through this many batches of them.
BATCHES, BATCH_ROWS = (4, 48), 512


def backpropagation(loss: Loss, weights: Array, steps: int, watch: Watch, rate: float, seed: int) -> Array:
    """Gradient descent on batches, with Adam's step sizes. What it reports is a running mean, which has less noise."""
    rows, random, result, going = len(loss.share), stream(seed, "batches"), weights.copy(), np.arange(len(weights))
    weights, mean, speed, size, count = weights.copy(), weights.copy(), 0 * weights, 0 * weights, 0
    parts, waiting = blocks(rows, -(-rows // max(rows // BATCH_ROWS, BATCHES[0]))), list[Array]()
    memory = 1 - 2 / min(len(parts), BATCHES[1])
    for _ in range(steps):
        for _ in range(min(len(parts), BATCHES[1])):
            if not waiting:
                order = random.permutation(rows)
                waiting = [order[part] for part in parts]
            gradient, count = loss.gradient(weights, waiting.pop()), count + 1
            speed += 0.1 * (gradient - speed)
            size += 0.01 * (gradient * gradient - size)
            weights -= rate * (1 - 0.99**count) ** 0.5 / (1 - 0.9**count) * speed / (np.sqrt(size) + 1e-8)
            mean += (1 - max(memory, 0)) * (weights - mean)
        result[going] = mean
        if not (on := watch(going, mean)).all():
            going, loss, weights, mean, speed, size = (
                going[on],
                loss.only(on),
                weights[on],
                mean[on],
                speed[on],
                size[on],
            )
        if not len(going):
            break
    return result


def conjugate_gradient(loss: Loss, weights: Array, steps: int, watch: Watch, rate: float, seed: int) -> Array:
    def descend(number: int) -> Array:
        own = loss.only([number])

        def after_step(intermediate_result: Any) -> None:
            if not watch(np.array([number]), intermediate_result.x[None])[0]:
                raise StopIteration

        options = {"method": "CG", "callback": after_step, "options": {"maxiter": steps, "gtol": 1e-8}}
        return optimize.minimize(
            lambda w: own(w[None])[0], weights[number], jac=lambda w: own.gradient(w[None])[0], **options
        ).x

    return np.array([descend(number) for number in range(len(weights))])


def levenberg_marquardt(loss: Loss, weights: Array, steps: int, watch: Watch, rate: float, seed: int) -> Array:
    """scipy's takes only sums of squares, and no callback."""

    def descend(number: int) -> Array:
        own, here, damping = loss.only([number]), weights[[number]], 0.1
        value = own(here)[0]
        for _ in range(steps):
            curvature, gradient = own.curvature(here), own.gradient(here)[0]
            while damping < 1e8:
                trial = here - solve(curvature + damping * np.eye(len(gradient)), gradient)
                if (found := own(trial)[0]) < value:
                    break
                damping *= 4
            else:
                break
            here, fall, value, damping = trial, value - found, found, max(damping / 3, 1e-10)
            if not watch(np.array([number]), here)[0] or fall < 1e-13:
                break
        return here[0]

    return np.array([descend(number) for number in range(len(weights))])


OPTIMISERS = {method.__name__: method for method in (backpropagation, conjugate_gradient, levenberg_marquardt)}
