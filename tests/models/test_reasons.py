import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import workbench as wb
from workbench.models.linear.reasons import compute_shortfalls

BINS = st.lists(st.tuples(st.integers(-60, 60), st.floats(1e-3, 1e4)), min_size=1, max_size=5)


@given(variables=st.lists(BINS, min_size=1, max_size=4), points_below_best=st.integers(0, 150))
def test_every_refused_total_has_a_shortfall_of_at_least_a_point(variables, points_below_best):
    points = [np.array([bin_points for bin_points, _ in bins]) for bins in variables]
    weights = [np.array([weight for _, weight in bins]) for bins in variables]
    required_total = sum(map(max, points)) - points_below_best
    shortfalls = compute_shortfalls(points, weights, required_total)
    for applicant in itertools.product(*map(zip, points, shortfalls, strict=True)):
        applicant_points, applicant_shortfalls = np.array(applicant).T
        assert not np.any((applicant_shortfalls != 0) & (applicant_shortfalls < 1))
        if applicant_points.sum() < required_total:
            assert applicant_shortfalls.max() >= 1


def test_reference_is_the_average_until_the_cutoff_passes_it():
    points = [np.array([-10, 10]), np.array([-20, 0, 20])]
    weights = [np.ones(2), np.ones(3)]
    assert [row.tolist() for row in compute_shortfalls(points, weights, -15)] == [[10, 0], [20, 0, 0]]
    first, second = compute_shortfalls(points, weights, 20)
    assert (first[0] - 10) + (second[0] - 20) == pytest.approx(20)
    assert second[1] == pytest.approx(second[0] - 20)


@pytest.mark.parametrize("cutoff", ["30%", "60%", "90%"])
def test_every_refusal_has_a_reason_after_the_cutoff_moves(cutoff, german, tmp_path):
    model = wb.fit(wb.Task(german, "status", event="bad"), "scorecard")
    model.predict(german)
    model.cutoff = cutoff
    scores = model.predict(german)

    assert (scores["reason_1"][scores["predicted"] == "bad"] != "").all()
    refitted = wb.fit(wb.Task(german, "status", event="bad", cutoff=cutoff), "scorecard")
    assert_frame_equal(scores, refitted.predict(german))
    assert_frame_equal(scores, wb.load(wb.save(model, tmp_path / "card.wbm")).predict(german))


def test_unseen_values_are_neutral_or_get_the_riskiest_points(simulate):
    task = wb.Task(simulate(rows=2000), "y")
    applicant = {"income": None, "debt": 0.0, "home": "tent"}
    neutral = wb.fit(task, "scorecard")
    riskiest = wb.fit(task, "scorecard", settings={"unseen": "riskiest"})

    assert neutral.estimator.points_by_variable(applicant).loc[0, ["income", "home"]].tolist() == [0, 0]
    lowest_points = neutral.summary().groupby("variable")["points"].min()[["income", "home"]].tolist()
    assert riskiest.estimator.points_by_variable(applicant).loc[0, ["income", "home"]].tolist() == lowest_points
    listed = riskiest.summary().query("bin == 'anything else'").set_index("variable")["points"]
    assert listed[["income", "home"]].tolist() == lowest_points
    assert_frame_equal(riskiest.predict(task.table), neutral.predict(task.table))
    with pytest.raises(wb.WorkbenchError, match="did you mean 'riskiest'"):
        wb.fit(task, "scorecard", settings={"unseen": "riskest"})


@pytest.mark.parametrize(
    ("floors", "message"),
    [
        ([0.02, 0.05, 0.2], "not probabilities.*626, 599 and 554 points"),
        ([0, 0.5, 1], "not probabilities"),
        ([2, 5, 20], "no case can be graded"),
        ([5000], "no case can be graded"),
        ([550, float("nan")], "NaN"),
    ],
)
def test_grade_floors_that_are_not_points_are_refused(floors, message, simulate):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.fit(wb.Task(simulate(), "y"), "scorecard", settings={"grade_floors": floors})


def test_grade_floors_may_lie_outside_the_observed_points_or_near_zero(simulate):
    task = wb.Task(simulate(), "y")
    assert wb.fit(task, "scorecard", settings={"grade_floors": [700, 720]}).estimator.grade_floors_ == [720, 700]
    centered = wb.fit(task, "scorecard", settings={"base_points": 0, "base_odds": 1, "grade_floors": [0]})
    assert (centered.grades()["rows"] > 0).all()
