import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

from workbench.cli import load_app
from workbench.core.errors import WorkbenchError
from workbench.workflows.study.file import StudyFile

NAME_OPTIONS = "--column-names income,debt --column-names home,y"


@pytest.fixture
def directory(tmp_path, monkeypatch, simulate):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["old.data", "new.data"]):
        simulate(seed=seed).round(4).to_csv(name, sep=" ", header=False, index=False, na_rep="NULL")
    return tmp_path


@pytest.mark.parametrize(("options", "target"), [(NAME_OPTIONS, "y"), ("--no-header", "'column 4'")])
def test_every_command_reads_a_file_without_header(directory, options, target):
    for line in (
        f"fit old.data --target {target} --model scorecard --test new.data --out model.json",
        "score model.json new.data --out scores.csv",
        "validate model.json new.data --out validation",
        "export model.json --data new.data --out model.xlsx",
    ):
        result = CliRunner().invoke(load_app(), shlex.split(f"{line} {options}"), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    assert len(pd.read_csv("scores.csv")) == 400


@pytest.mark.parametrize(
    "keys",
    [
        'column_names = ["income", "debt", "home", "y"]\ntarget = "y"',
        'column-names = "income,debt,home,y"\ntarget = "y"',
        'header = false\ntarget = "column 4"',
    ],
)
def test_study_reads_a_file_without_header(directory, keys):
    path = directory / "study.toml"
    path.write_text(f'[datasets.loans]\nfile = "old.data"\n{keys}\n')
    assert StudyFile.read(path).tasks["loans"].table.shape == (400, 4)


def test_study_header_must_be_boolean(directory):
    path = directory / "study.toml"
    path.write_text('[datasets.loans]\nfile = "old.data"\nheader = "no"\n')
    with pytest.raises(WorkbenchError, match="header takes true or false"):
        StudyFile.read(path)
