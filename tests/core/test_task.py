import numpy as np
import pandas as pd
import pytest

import workbench as wb


def task_for(y, **options):
    return wb.Task({"x": np.linspace(0, 1, len(y)), "y": y}, "y", **options)


@pytest.mark.parametrize(
    ("labels", "event"),
    [([0, 1], 1), ([1.0, 0.0], 1), ([True, False], True), (["yes", "no"], "yes"), (["FALSE", "TRUE"], "TRUE")],
)
def test_obvious_events_need_no_option_and_are_stated(labels, event):
    task = task_for(labels * 3)
    assert task.outcome.event == event
    assert task.development.outcomes.y.tolist() == [label == event for label in labels] * 3
    assert f"The event is '{event}'" in task.notes[0]


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["bad", "good", "good"], {}, r"--event .* 'bad' \(1 row\) and 'good' \(2 rows\)"),
        ([1, 2, 2], {}, "--event"),
        (["bad", "good"], {"event": "awful"}, "'awful' is not a label"),
        (["good", "good"], {}, "only one class"),
        ([None, None], {}, "no values"),
        (["bad", "good", "goood"], {"event": "bad"}, "more than two labels"),
        (["low", "high", "mid"], {"kind": "ordinal"}, "--order"),
        (["low", "high", "mid"], {"order": ["low", "high"]}, "each class"),
        ([0.5, 1.5, 2.5], {"costs": wb.Costs(2, 1)}, "only a binary task"),
        (["a", "b", "reject"], {"ignore_label": "rejected"}, "did you mean 'reject'"),
        ([0, 1], {"exclude": "z"}, "no column 'z'"),
        ([0, 1], {"protected": "x", "keep": "x"}, "protected"),
        ([0, 1], {"cutoff": 560}, "560points"),
        ([0, 1], {"population_rate": 3}, "between 0 and 1"),
        ([0, 1], {"test_from": 3}, "needs --time"),
    ],
)
def test_errors_name_the_cause(y, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        task_for(y, **options)


def test_kinds_are_inferred_and_order_never_comes_from_the_alphabet():
    grades = ["low", "medium", "high"]
    assert task_for(grades).outcome.kind == "multiclass"
    assert task_for([0.5, 1, 2]).outcome.kind == "regression"
    for task in (task_for(grades, order=grades), task_for(pd.Categorical(grades, grades, ordered=True))):
        assert (task.outcome.kind, task.outcome.classes) == ("ordinal", tuple(grades))


def test_rows_without_an_outcome_are_left_out_and_counted():
    task = task_for(["1", "0", "reject", None, "NA", "1"], ignore_label="reject")
    assert task.development.outcomes.rows.tolist() == [0, 1, 5]
    assert "Left out: 3 rows" in " ".join(task.notes)


def test_zero_is_a_label_and_no_missing_marker():
    assert task_for(["0", "30", "90+"], kind="binary", event="90+").development.outcomes.y.tolist() == [0, 0, 1]
    assert task_for(pd.Categorical([0, 1, 2])).outcome.classes == (0, 1, 2)


def test_one_label_can_stand_against_the_rest():
    task = task_for(["bad", "good", "fair"], event="bad", kind="binary")
    assert (task.outcome.classes, task.development.outcomes.y.tolist()) == (("not bad", "bad"), [1, 0, 0])


def test_spellings_merge_unless_their_outcomes_clearly_differ():
    y = ["Bad", "bad ", "BAD", "bad", "good", "good", "good", "Good"] * 10
    task = wb.Task(
        {"home": ["own", "rent", "Own", "own"] * 20, "code": list("aaaaAAAA") * 10, "y": y}, "y", event="bad"
    )
    assert task.outcome.classes == ("good", "bad")
    assert [column.levels for column in task.development.features.schema] == [("own", "rent"), ("A", "a")]
    assert sum("merged" in note for note in task.notes) == 2


def test_identifiers_are_left_out_and_amounts_stay():
    random, rows = np.random.default_rng(0), 300
    y = np.repeat([0, 1], rows // 2)
    gaps = np.cumsum(random.integers(1, 400, rows))
    table = {
        "running": np.arange(rows),
        "with_gaps": gaps,
        "sorted_by_class": np.concatenate([gaps[::2], gaps[1::2]]),
        "shuffled": random.permutation(rows) + 1000,
        "customer_id": random.choice(10**9, rows, replace=False),
        "text": [f"case {n}" for n in random.permutation(rows)],
        "amount": random.choice(10**6, rows, replace=False),
        "sorted_amount": np.sort(random.lognormal(12, 1, rows).astype(int)),
        "ratio": np.sort(random.random(rows)),
        "y": y,
    }
    task = wb.Task(table, "y")
    assert task.inputs == ["amount", "sorted_amount", "ratio"]
    assert sum("identifier" in note for note in task.notes) == 6
    assert "running" in wb.Task(table, "y", keep="running").inputs


@pytest.mark.parametrize(("weight", "message"), [(-1, "negative"), (np.nan, "no value")])
def test_a_bad_weight_is_an_error_with_its_row(weight, message):
    with pytest.raises(wb.WorkbenchError, match=f"{message} in data row 2"):
        wb.Task({"x": [1, 2, 3], "w": [1, weight, 1], "y": [0, 1, 1]}, "y", weight="w")


def test_the_test_sample_teaches_the_task_nothing():
    days = pd.to_datetime(["2023-01-05", "2023-06-01", "2023-12-31", "2024-01-01", "2024-02-01"])
    task = wb.Task({"day": days, "home": list("abacc"), "y": [0, 1, 0, 1, 0]}, "y", time="day", test_from="2024-01-01")
    assert task.inputs == ["home"]
    assert task.held_out.outcomes.rows.tolist() == [3, 4]
    assert task.development.features.schema.columns[0].levels == ("a", "b")


def test_a_test_file_drops_groups_that_development_has():
    test = {"x": [1.0, 2, 3], "who": ["ANN", "cy", "di"], "y": [1, 0, 1]}
    task = wb.Task({"x": [1.0, 2], "who": ["ann", "bo"], "y": [0, 1]}, "y", group="who", test=test)
    assert task.held_out.outcomes.rows.tolist() == [1, 2]


def test_an_index_never_matters(simulate):
    table = simulate()
    assert wb.Task(table.set_axis([7] * len(table)), "y").fingerprint == wb.Task(table, "y").fingerprint
    assert wb.Task(table.assign(income=-table["income"]), "y").fingerprint != wb.Task(table, "y").fingerprint


@pytest.mark.parametrize("cost", [0, -1, np.nan, np.inf, "5"])
def test_costs_must_be_positive_numbers(cost):
    with pytest.raises(wb.WorkbenchError, match="false negative"):
        wb.Costs(false_negative=cost)


def test_a_column_may_be_named_in_other_letter_case():
    task = wb.Task({"AGE": [1, 2], "Sex": ["f", "m"], "STATUS": [0, 1]}, "status", protected="sex")
    assert (task.target, task.inputs) == ("STATUS", ["AGE"])


@pytest.mark.parametrize("event", [None, "Y"])
def test_one_label_beside_blanks_offers_blank_label(event):
    table = {"x": np.arange(300) % 7, "y": ["Y"] * 80 + ["y"] * 10 + [""] * 200 + ["NA"] * 10}
    with pytest.raises(wb.WorkbenchError, match=r"'Y' \(90 rows\).*210 rows.*--blank-label"):
        wb.Task(table, "y", event=event)
    task = wb.Task(table, "y", event=event, blank_label="N", test={"x": [1, 2], "y": [None, "y"]})
    assert task.outcome.classes == ("N", "Y")
    assert np.bincount(task.development.outcomes.y).tolist() == [210, 90]
    assert task.held_out.outcomes.y.tolist() == [0, 1]


@pytest.mark.parametrize("cells", [[1, None], [1.0, np.nan], ["1", ""], [True, None]])
def test_blank_label_fills_a_numeric_or_boolean_target(cells):
    blank_label = False if cells[0] is True else 0
    task = wb.Task({"x": [1, 2, 3, 4], "y": cells * 2}, "y", blank_label=blank_label)
    assert task.development.outcomes.y.tolist() == [1, 0, 1, 0]


def test_case_sensitive_codes_stay_apart_with_three_classes():
    table = {"code": ["A"] * 100 + ["a"] * 100, "y": ["high", "medium"] * 50 + ["low"] * 100}
    (column,) = wb.Task(table, "y").development.features.schema
    assert column.levels == ("A", "a")


@pytest.mark.parametrize(
    "periods", [("Dec-23", "Jan-24"), ("Q4 2023", "Q1 2024"), ("2023Q4", "2024Q1"), ("20 12 2023", "25 01 2024")]
)
def test_month_and_quarter_dates_are_times_and_no_inputs(periods):
    table = {"x": np.arange(40) % 7, "issued": np.repeat(periods, 20), "y": [0, 1] * 20}
    assert wb.Task(table, "y").inputs == ["x"]
    assert len(wb.Task(table, "y", time="issued", test_from=periods[1]).held_out) == 20
    assert len(wb.Task(table, "y", time="issued", test_from=2024).held_out) == 20


def test_bare_estimator_merges_letter_case_as_a_task_does():
    table = pd.DataFrame({"home": ["own", "own", "OWN", "rent"] * 20, "code": ["a", "A"] * 40, "y": [0, 1] * 40})
    table["home"] = np.random.default_rng(0).permutation(table["home"])
    schema = wb.models.TreeClassifier().fit(table[["home", "code"]], table["y"]).schema_
    assert schema == wb.Task(table, "y").development.features.schema
    assert [column.levels for column in schema] == [("own", "rent"), ("A", "a")]
