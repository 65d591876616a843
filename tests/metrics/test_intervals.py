import numpy as np
import pytest
from scipy import stats

from workbench import metrics
from workbench.stats.threads import using_jobs


def binormal(rows, seed=0):
    random = np.random.default_rng(seed)
    y = 1 * (random.random(rows) < 0.4)
    return y, y + random.normal(size=rows), y / 2 + random.normal(size=rows)


def test_delong_equals_r(german):
    """pROC under R 4.2.2."""
    y = german["status"] == "bad"
    found = metrics.delong(y, german["duration"], german["amount"])
    assert (found.auc, found.variance, found.other_auc) == pytest.approx(
        (0.62859285714, 0.00035754369271, 0.55485714286)
    )
    assert (found.low, found.high, found.z, found.p_value) == pytest.approx(
        (0.59153223961, 0.66565347468, 4.2029439264, 2.6346587138e-05)
    )
    assert metrics.ks(y, german["duration"]) == pytest.approx(0.1919047619)


def test_large_counts_do_not_overflow():
    goods = np.arange(50_000)
    found = metrics.delong(np.repeat([0, 1], 50_000), np.append(goods, goods + 0.5))
    assert found.auc == pytest.approx(0.50001, abs=1e-12)
    assert found.variance == pytest.approx(2 / 12 / 50_000, rel=1e-3)


def test_one_event_gives_no_interval_and_the_reason():
    found = metrics.delong([0, 0, 0, 1], [1, 2, 4, 3])
    assert found.auc == pytest.approx(2 / 3)
    assert np.isnan(found.low)
    assert "two events" in found.reason
    assert "too few" in metrics.bootstrap_interval([0, 0, 0, 1], [1, 2, 4, 3]).reason


def test_counts_are_repeated_rows_and_sampling_weights_have_no_unit():
    y, score, other = binormal(200)
    count = np.arange(200) % 3 + 1
    repeated = metrics.delong(*(np.repeat(values, count) for values in (y, score, other)))
    counted = metrics.delong(y, score, other, sample_weight=count)
    assert (counted.variance, counted.z) == pytest.approx((repeated.variance, repeated.z))
    assert metrics.delong(y, score, sample_weight=np.full(200, 0.01)).variance == pytest.approx(
        metrics.delong(y, score).variance
    )
    assert metrics.bootstrap_interval(y, score, sample_weight=count).std_error == pytest.approx(
        repeated.variance**0.5, rel=0.1
    )


def test_copies_of_a_row_in_one_group_add_no_certainty():
    y, score, _ = binormal(200)
    copies = np.tile(y, 9), np.tile(score, 9)
    error, groups = metrics.delong(y, score).variance ** 0.5, np.tile(np.arange(200), 9)
    assert metrics.bootstrap_interval(*copies, groups=groups).std_error == pytest.approx(error, rel=0.1)
    assert metrics.delong(*copies, groups=groups).variance ** 0.5 == pytest.approx(error, rel=0.02)


def test_a_paired_bootstrap_agrees_with_delong():
    y, score, other = binormal(500)
    paired, exact = metrics.bootstrap_interval(y, score, other=other), metrics.delong(y, score, other)
    assert paired.estimate / paired.std_error == pytest.approx(exact.z, rel=0.1)
    assert metrics.bootstrap_interval(y, score, "ks", other=score, replicates=50).p_value == 1


@pytest.mark.parametrize("metric", ["auc", "ks", "rmse"])
def test_the_same_seed_gives_the_same_interval_on_any_number_of_threads(metric):
    y, score, _ = binormal(12_000)
    found = []
    for jobs, seed in ((1, 0), (2, 0), (2, 1)):
        with using_jobs(jobs):
            found.append(metrics.bootstrap_interval(y, score, metric, 40, seed).low)
    assert found[0] == found[1] != found[2]


def test_bootstrap_intervals_cover_the_truth():
    truth = stats.norm.cdf(1 / np.sqrt(2))
    intervals = [metrics.bootstrap_interval(*binormal(300, seed)[:2], seed=seed) for seed in range(400)]
    assert 0.92 <= np.mean([found.low <= truth <= found.high for found in intervals]) <= 0.98


def test_mcnemar_is_the_binomial_test_of_the_disagreements():
    found = metrics.mcnemar([1, 1, 1, 0], [0.9, 0.1, 0.9, 0.9], [0.1, 0.9, 0.9, 0.9], sample_weight=[12, 3, 50, 7])
    assert (found.only_first_right, found.only_other_right) == (12, 3)
    assert found.p_value == pytest.approx(stats.binomtest(3, 15).pvalue)
