"""Every lesson and every solution runs, and has the form that a notebook and the site need."""

import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

FOLDER = Path(__file__).parent.parent / "tutorials"
LESSONS, SOLUTIONS = sorted(FOLDER.glob("*.py")), sorted(FOLDER.glob("solutions/*.py"))


def name_of(path):
    return path.relative_to(FOLDER).as_posix()


@pytest.mark.parametrize("path", LESSONS + SOLUTIONS, ids=name_of)
def test_it_runs_draws_and_leaves_no_files(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    try:
        runpy.run_path(str(path))
        assert plt.get_fignums() or path in SOLUTIONS
        for number in plt.get_fignums():
            plt.figure(number).draw_without_rendering()
    finally:
        plt.close("all")
    assert capsys.readouterr().out
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", LESSONS + SOLUTIONS, ids=name_of)
def test_it_opens_as_a_notebook_with_a_title_and_sound_links(path):
    text = path.read_text(encoding="utf-8")
    assert text.startswith("# %% [markdown]\n# # ")
    assert not re.search(r"__file__|\.show\(", text)
    assert {FOLDER / link for link in re.findall(r"\]\((\w+\.\w+)\)", text)} <= {*LESSONS}


@pytest.mark.parametrize("lesson", LESSONS, ids=name_of)
def test_each_lesson_is_listed_and_each_exercise_is_solved(lesson):
    assert f"({lesson.name})" in (FOLDER / "README.md").read_text(encoding="utf-8")
    exercises = re.findall(r"^# (\d)\. ", lesson.read_text(encoding="utf-8").split("# ## Exercises")[1], re.MULTILINE)
    solution = (FOLDER / "solutions" / lesson.name).read_text(encoding="utf-8")
    assert exercises
    assert re.findall(r"^# ## (\d)\. ", solution, re.MULTILINE) == exercises
