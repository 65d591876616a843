"""`validate` recognises the rows that a model was fitted or tested on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import workbench as wb
from workbench.core.schema import Column, Features, Schema
from workbench.harness.row_sketch import RowHashes, RowSketch, estimate_overlap


@pytest.fixture(scope="module")
def development(simulate):
    return simulate(rows=1500).assign(noise=np.random.default_rng(0).integers(2, size=1500))


@pytest.fixture(scope="module")
def test_sample(simulate):
    return simulate(rows=600, seed=1).assign(noise=0)


@pytest.fixture(scope="module")
def model(development, test_sample, tmp_path_factory):
    fitted = wb.fit(wb.Task(development, "y", test=test_sample), "scorecard")
    return wb.load(wb.save(fitted, tmp_path_factory.mktemp("overlap") / "card.wbm"))


def assert_no_light(result, samples):
    assert result.notes[0].startswith(f"These are the {samples} rows")
    for table in (result.summary(), result.stability(), result.grades()):
        assert set(table.get("light", ())) <= {"untested"}


def test_development_rows_get_no_light(model, development, tmp_path):
    development.to_csv(tmp_path / "loans.csv", index=False)
    result = wb.validate(model, wb.read_table(tmp_path / "loans.csv"))
    assert_no_light(result, "development")
    page = result.report(tmp_path / "check").read_text("utf-8")
    assert "These are the development rows" in page
    assert "No alarm" not in page
    assert "in no grade" not in page


def test_recognition_needs_no_order_outcomes_or_unused_columns(model, development):
    assert model.get_unused_columns() == {"noise"}
    shuffled = development.sample(frac=1, random_state=0).drop(columns="noise")
    assert_no_light(wb.validate(model, shuffled), "development")
    assert_no_light(wb.validate(model, shuffled.drop(columns="y")), "development")
    assert_no_light(wb.validate(model, shuffled[:100]), "development")


def test_test_sample_is_named_and_labels_the_recorded_auc(model, development, test_sample):
    result = wb.validate(model, test_sample)
    assert_no_light(result, "test")
    auc = result.performance()["auc"]
    assert auc.index.tolist() == ["test sample", "all"]
    assert auc["test sample"] == pytest.approx(auc["all"])
    both = pd.concat([development, test_sample]).sample(frac=1, random_state=0)
    assert_no_light(wb.validate(model, both), "development and test")


def test_development_rows_are_left_out_of_a_cumulative_file(model, development, simulate):
    new_rows = simulate(seed=2).assign(month=np.arange(400) % 2 + 1)
    result = wb.validate(model, pd.concat([development.assign(month=0), new_rows]), time="month")
    expected = wb.validate(model, new_rows, time="month")
    assert "Left out: 1,500 rows that are the model's development rows." in result.notes
    assert_frame_equal(result.summary(), expected.summary())
    assert_frame_equal(result.stability_by_period(), expected.stability_by_period())


def test_test_from_selects_rows_by_the_time_column_of_the_model(simulate):
    table = simulate(rows=1200).assign(month=np.tile([f"2024-0{month}-01" for month in range(1, 7)], 200))
    table["weight"] = np.linspace(1, 3, 1200)
    is_later = table["month"] >= "2024-05"
    model = wb.fit(wb.Task(table[~is_later], "y", time="month", weight="weight"), "logit")
    expected = wb.validate(model, table[is_later], population_rate=0.3)
    result = wb.validate(model, table, test_from="2024-05-01", population_rate=0.3)
    assert "Left out: 800 rows before --test-from 2024-05-01." in result.notes
    assert not any("count of 0" in note for note in result.notes)
    assert_frame_equal(result.summary(), expected.summary())
    assert_frame_equal(result.stability_by_period(), expected.stability_by_period())
    assert wb.validate(model, table[is_later], test_from="2024-05-01").notes == expected.notes


def test_test_from_needs_a_time_column_and_later_rows(model, simulate):
    table = simulate(seed=2).assign(year=np.arange(400) % 2 + 2023)
    assert len(wb.validate(model, table, time="year", test_from=2024).subject.later.table) == 200
    with pytest.raises(wb.WorkbenchError, match="--test-from needs --time"):
        wb.validate(model, table, test_from=2024)
    with pytest.raises(wb.WorkbenchError, match="--test-from 2025 leaves no rows; 'year' ends at 2024"):
        wb.validate(model, table, time="year", test_from=2025)


def test_partial_overlap_withholds_green_and_keeps_alarms(model, development, simulate):
    new_rows = simulate(rows=1000, seed=2)
    mixed = pd.concat([development[:1000], new_rows.assign(income=new_rows["income"] - 3)]).sample(
        frac=1, random_state=0
    )
    result = wb.validate(model, mixed)
    assert result.subject.overlap.fraction == pytest.approx(0.5, abs=0.05)
    assert result.summary()["light"]["Stability of the variables"] == "red"
    assert "--test-from" in result.notes[0]
    assert "green" not in result.summary()["light"].tolist()


def test_changed_outcomes_of_the_development_rows_can_alarm(model, development):
    result = wb.validate(model, development.assign(y=development["y"].mask(development.index < 400, 1)))
    assert result.summary()["light"]["Calibration in the large"] == "red"


@settings(max_examples=20)
@given(row_count=st.sampled_from([1, 5, 40, 600, 1500, 3000]), seed=st.integers(2, 10_000))
def test_new_rows_are_never_taken_for_known_rows(model, simulate, row_count, seed):
    result = wb.validate(model, simulate(rows=row_count, seed=seed))
    assert not result.subject.overlap.samples
    assert len(result.subject.later.table) == row_count


def test_new_rows_with_the_same_few_patterns_get_lights():
    def simulate_flags(row_count, seed):
        rng = np.random.default_rng(seed)
        flags = rng.integers(2, size=(row_count, 3))
        return pd.DataFrame(flags, columns=list("abc")).assign(y=1 * (rng.random(row_count) < 0.1 + flags.sum(1) / 5))

    model = wb.fit(wb.Task(simulate_flags(500, 0), "y"), "logit")
    assert_no_light(wb.validate(model, simulate_flags(500, 0)), "development")
    for row_count in (500, 50_000):
        result = wb.validate(model, simulate_flags(row_count, 1))
        assert len(result.subject.later.table) == row_count
        assert result.summary()["light"]["Stability of the variables"] == "green"
        assert result.warnings[0].startswith("Cannot tell whether these are development rows")


def simulate_discrete(row_count, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.integers(18, 60, row_count), "priors": rng.geometric(0.25, row_count)})
    table["felonies"] = rng.poisson(0.2, row_count)
    probability = 0.7 - table["age"] / 100 + table["priors"] / 40 + table["felonies"] / 10
    return table.assign(y=1 * (rng.random(row_count) < probability))


@pytest.fixture(scope="module")
def discrete_model():
    return wb.fit(wb.Task(simulate_discrete(4000, 0), "y"), "logit")


def test_subset_is_recognised_where_most_rows_are_duplicates(discrete_model):
    assert discrete_model.record.row_sketches["development"].duplicate_fraction > 0.8
    assert_no_light(wb.validate(discrete_model, simulate_discrete(4000, 0)[:1500]), "development")


def test_undetermined_subset_gets_a_warning(discrete_model, tmp_path):
    result = wb.validate(discrete_model, simulate_discrete(4000, 0)[:150])
    assert '<p class="alert">Cannot tell whether these are development rows' in result.report(tmp_path).read_text(
        "utf-8"
    )


def test_new_discrete_rows_get_lights_and_a_note_on_partial_overlap(discrete_model):
    result = wb.validate(discrete_model, simulate_discrete(1500, 1))
    assert result.summary()["light"]["Stability of the variables"] == "green"
    assert result.notes[0].startswith("A partial overlap with the development rows may go undetected")
    assert not result.warnings


def test_drift_towards_frequent_values_is_an_alarm(discrete_model):
    segment = simulate_discrete(5000, 1).query("priors <= 2 and felonies == 0")
    assert wb.validate(discrete_model, segment).summary()["light"]["Stability of the variables"] == "red"


@settings(max_examples=300)
@given(
    row_counts=st.tuples(*[st.sampled_from([5, 50, 500, 5000])] * 2),
    value_count=st.sampled_from([3, 30, 300, 3000, 30_000]),
    exponent=st.sampled_from([0, 0.5, 1, 2]),
    seed=st.integers(0, 10_000),
)
def test_independent_samples_have_no_overlap_at_any_duplicate_fraction(row_counts, value_count, exponent, seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(2**64, size=value_count, dtype=np.uint64)
    frequencies = 1 / np.arange(1, value_count + 1) ** exponent
    old_hashes, new_hashes = (rng.choice(values, count, p=frequencies / frequencies.sum()) for count in row_counts)
    assert not estimate_overlap(RowSketch.from_hashes(RowHashes(old_hashes, old_hashes)), new_hashes)


def test_model_without_sketches_recognises_its_development_rows(development, simulate):
    model = wb.fit(wb.Task(development, "y"), "scorecard")
    model.record = replace(model.record, row_sketches={})
    assert_no_light(wb.validate(model, development), "development")
    result = wb.validate(model, simulate(rows=1500, seed=2))
    assert not result.subject.overlap.samples
    assert result.notes[0].startswith("A format 1 model cannot detect a subset")


def test_reference_rows_get_no_light(development):
    shuffled = development.sample(frac=1, random_state=0)
    assert_no_light(wb.validate(None, shuffled, score="income", target="y", reference=development), "reference")


def test_sketch_has_a_bounded_size_and_accepts_half_of_unknown_rows():
    hashes = np.random.default_rng(0).integers(2**64, size=200_000, dtype=np.uint64)
    sketch = RowSketch.from_hashes(RowHashes(hashes, hashes))
    assert len(sketch.filter_bits) < 24_000
    assert sketch.filter_bits.mean() == pytest.approx(0.5, abs=0.02)


def test_row_hash_is_stable_because_model_files_store_it():
    features = Features(np.array([[1.5], [np.nan], [-0.0]]), Schema((Column("x"),)))
    sketch = RowSketch.from_hashes(RowHashes.from_features(features, {"x"}, np.ones(3), np.array([0, 1, 1], np.int8)))
    assert (sketch.predictor_checksum, sketch.labelled_checksum) == ("d269ad4a461bbe80", "a6adfeaba6e9728b")
