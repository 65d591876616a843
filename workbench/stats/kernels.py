"""Kernel matrices."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import OptionError, unknown
from workbench.stats.jit import compiled
from workbench.stats.threads import map_blocks

KERNELS = ("anova", "rbf")
MAX_DEGREE = 20
BLOCK_CELLS = 60_000


@dataclass(frozen=True)
class Kernel:
    """RBF is exp(−γ‖x−x′‖²). ANOVA is (Σⱼ exp(−γ(xⱼ−x′ⱼ)²)) to the power `degree`.

    >>> rows = np.array([[1, 2, 3, 2, 0], [2, 6, 1, 1, 1]])
    >>> Kernel("anova", gamma=0.01, degree=2)(rows, rows).round(4)
    array([[25.    , 22.8779],
           [22.8779, 25.    ]])
    """

    name: str
    gamma: float
    degree: int = 1

    def __post_init__(self) -> None:
        if self.name not in KERNELS:
            raise unknown("kernel", self.name, KERNELS)
        if isinstance(self.gamma, str) or not 0 < self.gamma < np.inf:
            raise OptionError(f"gamma must be above 0, not {self.gamma!r}.")
        if self.name == "anova" and self.degree not in range(1, MAX_DEGREE + 1):
            raise OptionError(f"degree must be a whole number from 1 to {MAX_DEGREE}, not {self.degree!r}.")

    def __call__(self, rows: Array, others: Array) -> Array:
        return self.raised(self.base(rows, others))

    def base(self, rows: Array, others: Array) -> Array:
        """The kernel before its power, which all degrees share."""
        root = np.sqrt(self.gamma)
        columns = np.ascontiguousarray(others.T * root)
        lengths = np.einsum("ij,ij->j", columns, columns)
        matrix = np.empty((len(rows), len(others)))

        def fill(block: slice) -> None:
            scaled, out = np.ascontiguousarray(rows[block].T * root), matrix[block]
            if self.name == "anova":
                _sum_bells(scaled, scaled.argsort(axis=1), columns, out)
                return
            np.matmul(scaled.T, columns, out=out)
            _bells_of_products(out, np.einsum("ij,ij->j", scaled, scaled), lengths)

        map_blocks(fill, len(rows), max(BLOCK_CELLS // len(others), 64))
        return matrix

    def raised(self, base: Array) -> Array:
        matrix = base
        for _ in range(int(self.degree) - 1 if self.name == "anova" else 0):
            matrix = matrix * base
        return matrix


@compiled
def _bell(square: float) -> float:
    """exp(−square). Unlike a call to the C library, this vectorises. Its relative error is below 1e-14."""
    x = -square if square < 100.0 else -100.0
    power = np.floor(x * 1.4426950408889634 + 0.5)
    r = x - power * 0.6931471805599453
    series = 1 / 362880 + r * (1 / 3628800 + r * (1 / 39916800))
    series = 1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * series)))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * series))))
    # Adding 2**52 + 1023 leaves the biased exponent in the low bits.
    exponent = np.float64(power + 4503599627371519.0).view(np.int64) << 52
    return series * np.int64(exponent).view(np.float64)


@compiled
def _bells_of_products(products: Array, own_lengths: Array, other_lengths: Array) -> None:
    for i in range(len(products)):
        row = products[i]
        for k in range(len(row)):
            square = own_lengths[i] + other_lengths[k] - 2 * row[k]
            row[k] = _bell(square if square > 0.0 else 0.0)


@compiled
def _sum_bells(columns: Array, orders: Array, others: Array, out: Array) -> None:
    """out[i, k] = Σⱼ exp(−(columns[j, i] − others[j, k])²), with one exp per distinct value."""

    bells = np.empty(out.shape[1])
    for i in range(out.shape[0]):
        for k in range(out.shape[1]):
            out[i, k] = 0.0
    for j in range(len(columns)):
        other, last = others[j], np.nan
        for i in orders[j]:
            if columns[j, i] != last:
                last = columns[j, i]
                for k in range(len(bells)):
                    bells[k] = _bell((last - other[k]) * (last - other[k]))
            row = out[i]
            for k in range(len(bells)):
                row[k] += bells[k]
