import numpy as np
import pandas as pd
import pytest

from workbench.core.errors import OptionError
from workbench.models import MarsClassifier, MarsRegressor
from workbench.stats.mars import forward_pass, term_values


def test_it_fits_as_well_as_rs_earth(german):
    x = german[["duration", "installment_rate", "residence", "age", "existing_credits", "dependents"]]
    model = MarsRegressor().fit(x, german["amount"])
    assert model.score(x, german["amount"]) > 0.50932 - 0.01
    assert len(model.summary()) <= 11


def test_it_finds_a_knot_in_the_columns_own_units():
    table = pd.DataFrame({"age": np.arange(600) % 60 + 18, "noise": np.arange(600) % 7})
    found = MarsRegressor().fit(table, 5 + 2 * np.maximum(table["age"] - 40, 0)).summary()["coefficient"]
    assert found.to_dict() == pytest.approx({"(Intercept)": 5, "h(age − 40)": 2})


def test_only_degree_two_finds_an_interaction():
    x = np.random.default_rng(0).normal(size=(1500, 3))
    y = x[:, 0] * x[:, 1] > 0
    one, two = (MarsClassifier(degree).fit(x[:1000], y[:1000]).score(x[1000:], y[1000:]) for degree in (1, 2))
    assert one < 0.6
    assert two > 0.9


@pytest.mark.parametrize("seed", range(5))
def test_each_forward_step_equals_brute_force(seed):
    random = np.random.default_rng(seed)
    x, ones = random.integers(6, size=(300, 3)).astype(float), np.ones(300)
    y = np.abs(x[:, 0] - 2) * x[:, 1] + np.sin(x[:, 2]) + random.normal(size=300)

    def squares(terms):
        basis = np.column_stack([ones, *(term_values(term, x) for term in terms)])
        return np.sum((y - basis @ np.linalg.lstsq(basis, y)[0]) ** 2)

    def pairs(terms):
        for parent in [(), *(term for term in terms if len(term) == 1)]:
            for column in {0, 1, 2} - {factor[0] for factor in parent}:
                yield from ([(*parent, (column, knot, side)) for side in (1, -1)] for knot in range(5))

    two, four = (forward_pass(x, np.arange(3), (y - y.mean())[None], ones, ones, 2, most) for most in (3, 5))
    assert squares(two) == pytest.approx(min(squares(pair) for pair in pairs([])))
    assert squares(four) == pytest.approx(min(squares(two + pair) for pair in pairs(two)))


@pytest.mark.parametrize(("name", "value"), [("degree", None), ("degree", (1, 2)), ("max_terms", (5, 9))])
def test_a_size_must_be_one_number(german, name, value):
    with pytest.raises(OptionError, match=f"{name} must"):
        MarsRegressor(**{name: value}).fit(german[["age"]], german["amount"])
