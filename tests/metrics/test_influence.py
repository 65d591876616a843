from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special

from workbench import Costs
from workbench.metrics import METRICS, Scored
from workbench.metrics.bootstrap import bootstrap_metric
from workbench.metrics.sampling import SamplingDesign
from workbench.metrics.variance import compute_variance

METRIC_KINDS = [(name, kind) for name, metric in METRICS.items() for kind in metric.kinds if kind != "multiclass"]


def simulate_scored(kind, row_count, seed, decimals=12):
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=row_count)
    latent = signal + rng.logistic(size=row_count)
    if kind == "regression":
        return Scored(latent, signal)
    if kind == "binary":
        return Scored(latent > 0.5, special.expit(signal.round(decimals) - 0.5), cutoff=0.4, costs=Costs(3, 1))
    logits = np.outer(signal.round(decimals), [-1, -0.3, 0.3, 1]) + np.array([0, 0.3, 0.3, 0])
    return Scored(np.digitize(latent, [-1, 0, 1.5]), special.softmax(logits, axis=1))


@pytest.mark.parametrize(("name", "kind"), [pair for pair in METRIC_KINDS if pair[0] != "lift"])
@settings(max_examples=5, derandomize=True, deadline=None)
@given(seed=st.integers(0, 1000), decimals=st.sampled_from([0, 1, 12]))
def test_influence_is_the_derivative_by_each_rows_weight(name, kind, seed, decimals):
    metric = METRICS[name]
    weight = np.random.default_rng(seed).uniform(1000, 3000, 80)
    scored = simulate_scored(kind, 80, seed, decimals).reweighted(weight)
    steps = np.eye(80)[:20]
    expected = [
        (metric(scored.reweighted(weight + step)) - metric(scored.reweighted(weight - step))) / 2 for step in steps
    ]
    assert_allclose(metric.influence(scored)[:20], expected, atol=1e-3 * np.abs(expected).max() + 1e-14)


@pytest.mark.parametrize("decimals", [0, 12])
def test_lift_variance_matches_its_variance_over_samples(decimals):
    samples = [simulate_scored("binary", 2000, seed, decimals) for seed in range(400)]
    lift = METRICS["lift"]
    variances = [compute_variance([sample], lift, SamplingDesign.from_scored(sample)).value for sample in samples]
    assert np.mean(variances) == pytest.approx(np.var([lift(sample) for sample in samples]), rel=0.2)


@pytest.mark.parametrize(("name", "kind"), METRIC_KINDS)
def test_counts_equal_repeated_rows_and_copies_in_a_group_add_nothing(name, kind):
    def get_variance(scored):
        return compute_variance([scored], METRICS[name], SamplingDesign.from_scored(scored)).value

    scored = simulate_scored(kind, 300, 0)
    counts = np.arange(300) % 3 + 1
    repeated = scored.take(np.repeat(np.arange(300), counts))
    assert get_variance(scored.reweighted(counts.astype(float))) == pytest.approx(get_variance(repeated))
    groups = np.tile(np.arange(300), 4)
    assert get_variance(replace(scored.take(groups), groups=groups)) == pytest.approx(get_variance(scored), rel=0.03)


@pytest.mark.parametrize("name", ["auc", "brier", "sensitivity", "average_precision"])
def test_variance_under_sampling_weights_matches_the_bootstrap(name):
    weight = np.random.default_rng(1).uniform(0.2, 3, 1000)
    scored = replace(simulate_scored("binary", 1000, 0), weight=weight, counts=np.ones(1000))
    variance = compute_variance([scored], METRICS[name], SamplingDesign.from_scored(scored))
    assert variance.value == pytest.approx(bootstrap_metric([scored], METRICS[name], 4000, 0).var(), rel=0.15)
