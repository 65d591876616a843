import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import workbench as wb
from workbench.models import KPCLR, KPCR
from workbench.models.kernel.two_cuts import two_cuts

NUMBERS = ["duration", "amount", "installment_rate", "residence", "age", "existing_credits", "dependents"]
# From the authors' R package kernReg: the weighted fit on German credit's first 500 rows, for the next ten.
KERNREG = [
    (
        "anova",
        0.1,
        2,
        0.8,
        7,
        [
            0.23407751276,
            0.18662417656,
            0.049443436175,
            0.17340811184,
            0.18769615492,
            0.15078083805,
            0.074003210124,
            0.14173980632,
            0.1982846415,
            0.48033912192,
        ],
    ),
    (
        "anova",
        3,
        3,
        0.6,
        38,
        [
            0.074837383317,
            0.19349016791,
            0.043039397782,
            0.26653998499,
            0.10130972608,
            0.08914620577,
            0.0089903036018,
            0.062039406022,
            0.45349032737,
            0.44084364488,
        ],
    ),
    (
        "rbf",
        0.1,
        None,
        0.7,
        12,
        [
            0.27114247706,
            0.25731610368,
            0.036844675864,
            0.16903786996,
            0.23518792535,
            0.15565605092,
            0.049292617166,
            0.18126470333,
            0.22117276291,
            0.43377330806,
        ],
    ),
]


@pytest.mark.parametrize(("kernel", "gamma", "degree", "variance", "components", "weighted"), KERNREG)
def test_it_equals_the_authors_package(german, kernel, gamma, degree, variance, components, weighted):
    x, y = german[NUMBERS], 1 * (german["status"] == "bad")
    model = KPCLR(kernel, gamma, degree, components=components, class_weight={0: 2, 1: 1}).fit(x[:500], y[:500])
    p = model.predict_proba(x[500:510])[:, 1]
    assert_allclose(p / (2 - p), weighted, atol=1e-9)
    assert model.predict(x).tolist() == (model.predict_proba(x)[:, 1] > 2 / 3).tolist()
    # kernReg ignores tiny eigenvalues, so its count can be one lower.
    assert KPCLR(kernel, gamma, degree, variance).fit(x[:500], y[:500]).n_components_ - components in (0, 1)


@pytest.mark.parametrize("max_exact_rows", [1000, 10])
def test_a_kernel_of_low_rank_drops_its_null_components(max_exact_rows):
    x = np.tile([[0.0], [1.0], [3.0]], (40, 1))
    y = np.arange(120) % 4 == 0
    model = KPCLR(variance=1, max_exact_rows=max_exact_rows, landmarks=30).fit(x, y)
    assert model.n_components_ == 2
    assert_allclose(model.predict_proba(x)[:, 1], 0.25)


def test_nystrom_is_close_to_exact_and_says_so(german):
    x, y = german[NUMBERS], german["status"] == "bad"
    exact, approximate = (KPCLR(components=12, max_exact_rows=rows, landmarks=200).fit(x, y) for rows in (1000, 999))
    assert_allclose(approximate.predict_proba(x), exact.predict_proba(x), atol=0.01)
    assert (exact.notes_, "Nyström" in approximate.notes_[0]) == ([], True)


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (
            KERNREG[0][:5],
            [
                2478.45464,
                5464.43784,
                1623.48226,
                1438.52026,
                1420.98792,
                1460.78293,
                1830.67356,
                6191.26164,
                1384.58619,
                9105.66327,
            ],
        ),
        (
            KERNREG[1][:5],
            [
                2771.06888,
                6014.20371,
                883.743521,
                2260.12416,
                592.351326,
                -326.198969,
                2412.32445,
                5638.96638,
                1411.91757,
                8484.26132,
            ],
        ),
        (
            KERNREG[2][:5],
            [
                3273.92707,
                5483.58231,
                1744.97552,
                1593.34817,
                1636.84015,
                2046.25963,
                1219.83228,
                5284.83108,
                1318.40823,
                8689.77765,
            ],
        ),
    ],
)
def test_kpcr_equals_the_authors_package(german, kernel, expected):
    model = KPCR(*kernel).fit(german[NUMBERS][:500], german["amount"][:500])
    assert_allclose(model.predict(german[NUMBERS][500:510]), expected, rtol=1e-7)


def test_the_shared_search_finds_the_losses_of_separate_fits(german):
    x, y = german[NUMBERS][:600], german["status"][:600] == "bad"
    search = KPCLR("anova", [0.1, 3], [1, 2], [0.4, 0.6], class_weight={False: 1, True: 3}, refit=False)
    found = search.fit(x, y, validation=np.arange(600) >= 300).candidates_
    assert len(found) == 8
    for row in found.itertuples():
        separate = KPCLR("anova", row.gamma, row.degree, row.variance, None, search.class_weight).fit(x[:300], y[:300])
        assert row.log_loss == pytest.approx(
            wb.metrics.log_loss(y[300:], separate.predict_proba(x[300:])[:, 1]), abs=2e-4
        )
        assert row.fn == pytest.approx(np.sum(y[300:] & ~separate.predict(x[300:])), abs=1)
    assert wb.metrics.log_loss(y[300:], search.predict_proba(x[300:])[:, 1]) == pytest.approx(found["log_loss"].min())


def test_a_candidate_that_separates_is_marked():
    x, y = np.random.default_rng(0).normal(size=(120, 5)), np.arange(120) % 2
    found = KPCLR(gamma=3, variance=[0.1, 0.99], refit=False).fit(x, y).candidates_
    assert found["converged"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("errors", "chosen"),
    [
        (
            [(150, 2, 5), (100, 40, 30), (100, 41, 20), (110, 55, 10)],
            2,
        ),  # Within 2% of the cost, with fewer components.
        ([(150, 2, 5), (100, 40, 30), (100, 39, 20)], 1),  # 2.5 is within 25% of 2, and 2.56 is not.
        ([(150, 0, 5), (150, 10, 9), (20, 100, 7)], 1),  # None passes, and 15 is the nearest.
    ],
)
def test_the_two_cuts(errors, chosen):
    table = pd.DataFrame(errors, columns=["fn", "fp", "components"]).eval("cost = fn + 2 * fp")
    assert two_cuts(table, wb.Costs(1, 2)).query("selected").index.tolist() == [chosen]


def test_tuned_it_finds_a_bent_truth_that_a_logit_misses():
    task = wb.Task(wb.datasets.simulate_fta(6000, nonlinearity=1), "fta")
    auc = wb.benchmark(task, ["logit", "kpclr"], split="holdout").summary("auc")["auc"]
    assert auc["kpclr"] > auc["logit"] + 0.05
