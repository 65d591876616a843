import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from workbench.stats.draws import draw, redrawn_aucs, replicate_seeds
from workbench.stats.ranking import Ranking
from workbench.stats.score_sorting import score_table
from workbench.stats.threads import using_jobs

SHAPES = {
    "distinct": lambda random, rows: random.normal(size=rows),
    "tied": lambda random, rows: random.integers(-3, 4, rows) * random.choice([-1.0, 1.0], rows),
    "constant": lambda random, rows: np.zeros(rows),
    "last bits apart": lambda random, rows: (
        random.choice([-1, 1], rows) * (1 + random.integers(999, size=rows) * 2e-16)
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("rows", "jobs"), [(1, 1), (700, 1), (6000, 2), (450_000, 3)])
def test_both_routes_equal_counting(shape, rows, jobs):
    random = np.random.default_rng(0)
    score, is_event = SHAPES[shape](random, rows), random.random(rows) < 0.3
    distinct, places = np.unique(score, return_inverse=True)
    with using_jobs(jobs):
        tables = score_table(is_event, score), Ranking.of(score).table(is_event, np.ones(rows))
    for table in tables:
        assert_array_equal(table.scores, distinct)
        assert_array_equal(table.events, np.bincount(places, is_event))
        assert_array_equal(table.non_events, np.bincount(places, ~is_event))


def test_aucs_drawn_at_once_are_those_of_the_same_draws():
    random = np.random.default_rng(1)
    score, is_event, seeds = random.normal(size=301).round(2), random.random(301) < 0.4, replicate_seeds(0, 20)
    ranking = Ranking.of(score)
    one_by_one = [ranking.table(is_event, draw(301, seed)).auc for seed in seeds]
    assert_allclose(redrawn_aucs(score_table(is_event, score), ranking.places, is_event, seeds), one_by_one)


def test_draws_are_even_and_independent():
    times = np.array([draw(101, seed) for seed in replicate_seeds(0, 4000)])
    assert np.all(times.sum(axis=1) == 101)
    assert_allclose(times.mean(axis=0), 1, atol=0.07)
    assert np.mean(times == 0) == pytest.approx((1 - 1 / 101) ** 101, abs=0.003)
    assert abs(np.corrcoef(times[:-1].ravel(), times[1:].ravel())[0, 1]) < 0.01
