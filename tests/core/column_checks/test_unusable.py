import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb


def create_task(name, values, *, y=None):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=len(values)) if y is None else y
    return wb.Task({name: values, "x": rng.normal(size=len(values)), "bad": y}, "bad")


@pytest.mark.parametrize("name", ["LoanNr_ChkDgt", "LoanNumber", "LOANNO", "loan #", "applicationId", "spid"])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_loan_number_is_left_out_in_any_naming_style(name, is_sorted):
    numbers = np.random.default_rng(1).lognormal(16, 1, 1000).astype(int)
    task = create_task(name, np.sort(numbers) if is_sorted else numbers)
    assert task.inputs == ["x"]
    assert "identifier" in task.left_out[name]
    assert any(name in note and "--keep" in note for note in task.notes)


def test_long_fixed_width_number_is_left_out_without_a_name():
    numbers = 10**9 + np.random.default_rng(1).choice(8 * 10**9, 500, replace=False)
    assert create_task("v1", numbers).inputs == ["x"]
    assert "total_assets" in create_task("total_assets", numbers).inputs


@given(
    st.sampled_from(["income", "wealth_index", "v1", "Einkommen"]),
    st.sampled_from([50, 300, 1000]),
    st.sampled_from([10**5, 10**7]),
    st.sampled_from([1, -1]),
    st.integers(0, 1000),
)
def test_sorted_amount_is_kept(name, row_count, maximum, direction, seed):
    amounts = np.sort(np.random.default_rng(seed).integers(20_000, maximum, row_count))[::direction]
    assert name in create_task(name, amounts).inputs


def test_sampled_running_number_is_left_out_of_a_file_sorted_by_class():
    numbers = np.sort(np.random.default_rng(1).choice(10**6, 300, replace=False))
    assert create_task("v1", numbers, y=np.repeat([0, 1], 150)).inputs == ["x"]
