import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.preprocessing.protected import protected_groups
from workbench.workflows.task_file import task_from


@pytest.fixture
def table():
    return pd.DataFrame({"x": np.arange(200) % 7, "Age": np.arange(200) % 50 + 18, "y": [0, 1] * 100})


def test_protected_numbers_form_the_same_groups_from_a_file_and_a_frame(table, tmp_path):
    table.to_csv(path := tmp_path / "loans.csv", index=False)
    task = task_from(path, {"target": "y", "protected": ["age"]}, {})
    expected = protected_groups(wb.Task(table, "y", protected="age"))["Age"].labels
    assert protected_groups(task)["Age"].labels == expected
    assert len(expected) == 4


def test_stray_word_in_a_protected_column_is_no_error(table, tmp_path):
    table.to_csv(clean_path := tmp_path / "clean.csv", index=False)
    table = table.astype({"Age": object})
    table.loc[3, "Age"] = "refused"
    table.to_csv(path := tmp_path / "loans.csv", index=False)
    for development_path in (clean_path, path):
        task = task_from(development_path, {"target": "y", "protected": ["age"], "test": path}, {})
        assert task.inputs == ["x"]
    assert len(protected_groups(wb.Task(table, "y", protected="age"))["Age"].codes) == 200


def test_test_file_follows_the_development_formats(tmp_path):
    (tmp_path / "loans.csv").write_text("x;y\n0,5;0\n1.250,5;1\n7;0\n9;1\n")
    (tmp_path / "test.csv").write_text("X;Y\n5.500;0\n980;1\n")
    task = task_from(tmp_path / "loans.csv", {"target": "y", "test": tmp_path / "test.csv"}, {})
    assert task.held_out.features.column("x").tolist() == [5500, 980]
