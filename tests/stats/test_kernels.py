import numpy as np
import pytest
from numpy.testing import assert_allclose

from workbench.stats.kernels import Kernel

ROWS = np.array([[1, 2, 3, 2, 0], [2, 6, 1, 1, 1], [0, 6, 0, 1, 2]], dtype=float)


def test_the_papers_example():
    pairs = np.triu_indices(3, 1)
    assert_allclose(Kernel("rbf", 0.01)(ROWS, ROWS)[pairs], [0.7945, 0.7334, 0.9418], atol=5e-5)
    assert_allclose(Kernel("anova", 0.01, 2)(ROWS, ROWS)[pairs], [22.8779, 22.1555, 24.4124], atol=5e-5)


@pytest.mark.parametrize("gamma", [0.01, 3, 500])
def test_kernels_equal_their_formulas(gamma):
    random = np.random.default_rng(0)
    rows, others = random.standard_t(2, (900, 4)).round(1), random.normal(size=(300, 4))
    squares = (rows[:, None] - others) ** 2
    assert_allclose(Kernel("anova", gamma, 3)(rows, others), np.exp(-gamma * squares).sum(2) ** 3, 1e-10, 1e-40)
    assert_allclose(Kernel("rbf", gamma)(rows, others), np.exp(-gamma * squares.sum(2)), 1e-9, 1e-40)
