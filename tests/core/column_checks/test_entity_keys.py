import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app
from workbench.resampling.choose import choose_splits, tuning_split

CUSTOMER_COUNT = 200
MONTH_COUNT = 8


def simulate_customers(name="Customer_ID", key_format="C{:03}", seed=0):
    """Simulate 8 rows per customer, with a constant salary and outcome and no signal."""
    rng = np.random.default_rng(seed)
    customers = np.repeat(np.arange(CUSTOMER_COUNT), MONTH_COUNT)
    return pd.DataFrame(
        {
            name: [key_format.format(index) for index in customers] if key_format else customers + 1,
            "salary": rng.normal(3000, 500, CUSTOMER_COUNT).round()[customers],
            "usage": rng.random(len(customers)),
            "bad": rng.integers(2, size=CUSTOMER_COUNT)[customers],
        }
    )


def simulate_panel():
    return simulate_customers().assign(month=np.tile(np.arange(MONTH_COUNT), CUSTOMER_COUNT))


def test_repeated_customers_give_an_auc_of_about_half():
    table = simulate_customers()
    task = wb.Task(table, "bad")
    assert task.inputs == ["salary", "usage"]
    assert "'Customer_ID' is the group" in task.notes[0]
    options = {"repeats": 1, "jobs": 1}
    grouped = wb.benchmark(task, "gradient_boosting", **options)
    assert grouped.summary("auc")["auc"].item() == pytest.approx(0.5, abs=0.1)
    assert not grouped.leaks
    ungrouped = wb.benchmark(wb.Task(table, "bad", infer_group=False), "gradient_boosting", **options)
    assert ungrouped.summary("auc")["auc"].item() > 0.7


@settings(max_examples=25)
@given(
    st.sampled_from(["Customer_ID", "defendant", "AcctNo", "xyz_id", "v1"]),
    st.sampled_from(["C{:03}", None]),
    st.integers(0, 1000),
)
def test_key_is_on_one_side_of_every_fold_and_tuning_split(name, key_format, seed):
    table = simulate_customers(name, key_format, seed).sample(frac=0.9, random_state=seed)
    task = wb.Task(table, "bad")
    assert task.inferred_group == name
    assert task.inputs == ["salary", "usage"]
    for split in [*choose_splits(task, None, None, seed, repeats=1), tuning_split(task.development.outcomes, seed)]:
        assert set(table[name].iloc[split.train]).isdisjoint(table[name].iloc[split.test])


@pytest.mark.parametrize("name", ["branch_id", "JudgeID", "judge_name", "postcode", "customer_zip", "ZIP_CODE"])
@pytest.mark.parametrize("key_format", ["P{}", None])
def test_context_stays_an_input_even_with_constant_columns(name, key_format):
    task = wb.Task(simulate_customers(name, key_format), "bad")
    assert task.inferred_group is None
    assert name in task.inputs


def test_amounts_counts_and_hierarchies_are_no_keys():
    rng = np.random.default_rng(0)
    score = rng.integers(300, 850, 3000)
    title = rng.integers(300, size=3000)
    table = {
        "fico": score,
        "band": score // 50,
        "pd": 1 / score,
        "LOAN": rng.integers(10, 400, 3000) * 100,
        "employee_number": rng.lognormal(4, 1.2, 3000).astype(int),
        "title": [f"T{code}" for code in title],
        "field": [f"F{code % 12}" for code in title],
        "first_name": [f"N{code}" for code in rng.integers(400, size=3000)],
        "bad": rng.integers(2, size=3000),
    }
    task = wb.Task(table, "bad")
    assert task.inferred_group is None
    assert list(task.left_out) == ["bad"]


def test_options_overrule_the_inferred_group():
    table = simulate_customers().assign(household=np.arange(1600) // 16)
    for options in ({"keep": "Customer_ID"}, {"infer_group": False}):
        task = wb.Task(table.drop(columns="household"), "bad", **options)
        assert "Customer_ID" in task.inputs
        assert task.development.outcomes.groups is None
    task = wb.Task(table, "bad", group="household")
    assert task.inferred_group is None
    assert task.inputs == ["salary", "usage"]
    assert task.development.outcomes.groups.max() == 99


@pytest.mark.parametrize("options", [{"exclude": "Customer_ID"}, {"only": "salary"}])
def test_excluded_key_is_still_the_group(options):
    assert wb.Task(simulate_customers(), "bad", **options).inferred_group == "Customer_ID"


def test_coarsest_key_is_the_group_and_nested_key_is_left_out():
    table = simulate_customers()
    table.insert(0, "account_no", np.arange(1600) // 4 + 5000)
    task = wb.Task(table, "bad")
    assert task.inferred_group == "Customer_ID"
    assert task.inputs == ["salary", "usage"]


def test_missing_keys_are_separate_groups_and_letter_case_is_ignored():
    table = simulate_customers()
    table.loc[:7, "Customer_ID"] = None
    table.loc[8, "Customer_ID"] = "c001"
    groups = wb.Task(table, "bad").development.outcomes.groups
    assert len(set(groups[:8])) == 8
    assert len(set(groups[8:16])) == 1


def test_inferred_group_removes_no_test_rows_and_overlap_is_reported():
    table = simulate_panel()
    task = wb.Task(table, "bad", time="month", test_from=6)
    assert len(task.held_out) == 400
    assert "400 of 400 test rows (100%)" in task.notes[1]
    development = table.iloc[:1204]
    task = wb.Task(development, "bad", test=table.iloc[1204:].rename(columns=str.upper))
    assert len(task.held_out) == 396
    assert "4 of 396 test rows" in task.notes[1]
    task = wb.Task(development, "bad", test=table.iloc[1204:].drop(columns="Customer_ID"))
    assert len(task.held_out) == 396
    assert "unknown" in task.notes[1]


def test_time_splits_and_given_folds_keep_their_rows_and_report_overlap():
    table = simulate_panel()
    splits = choose_splits(wb.Task(table, "bad", time="month"), None, None, 0, folds=7)
    assert [len(split.test) for split in splits] == [200] * 7
    assert "1,400 of 1,400 test rows" in splits.notes[0]
    task = wb.Task(table, "bad", exclude="month")
    for split, fold_column in ((None, "month"), (KFold(4, shuffle=True, random_state=0), None)):
        result = wb.benchmark(task, "logit", split=split, fold_column=fold_column, jobs=1)
        assert len(result.predictions) == 1600
        assert "Overlap: 1,600 of 1,600" in result.splits.notes[0]


@pytest.mark.parametrize(
    "command",
    [
        "benchmark data.csv --target bad --models logit --repeats 1 --out output",
        "screen data.csv --target bad --out output",
        "fit data.csv --target bad --model logit --out model.wbm --report output",
        "study study.toml --threads --out output",
    ],
)
def test_commands_report_the_group(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_customers().to_csv("data.csv", index=False)
    study = 'models = ["logit", "baseline"]\nrepeats = 1\n[datasets.a]\nfile = "data.csv"\ntarget = "bad"\n'
    (tmp_path / "study.toml").write_text(study, encoding="utf-8")
    result = CliRunner().invoke(load_app(), [*command.split(), "--jobs", "1"], catch_exceptions=False)
    assert "'Customer_ID' is the group" in result.output
    page = (tmp_path / "output" / "report.html").read_text(encoding="utf-8")
    assert "is the group and no input" in page


def test_no_infer_group_option(tmp_path):
    simulate_customers().to_csv(tmp_path / "data.csv", index=False)
    arguments = [
        "screen",
        str(tmp_path / "data.csv"),
        "--target",
        "bad",
        "--no-infer-group",
        "--out",
        str(tmp_path / "o"),
    ]
    result = CliRunner().invoke(load_app(), arguments, catch_exceptions=False)
    assert result.exit_code == 0
    assert "is the group" not in result.output


def test_tuning_by_time_needs_enough_new_groups():
    table = simulate_panel()
    new_customers = simulate_customers(key_format="N{}").iloc[:80:8].assign(month=7)
    task = wb.Task(pd.concat([table, new_customers]), "bad", time="month")
    assert len(tuning_split(task.development.outcomes, 0).test) > 400


def test_saved_model_is_validated_with_its_inferred_group(tmp_path):
    model = wb.load(wb.save(wb.fit(wb.Task(simulate_customers(), "bad"), "logit", jobs=1), tmp_path / "model.wbm"))
    table = simulate_customers(seed=1)
    assert "Column 'Customer_ID' is the group, as in development." in wb.validate(model, table).notes
    table.loc[0, "Customer_ID"] = None
    assert not any("is the group" in note for note in wb.validate(model, table).notes)
