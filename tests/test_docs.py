"""Every Python example in the README and the manual runs."""

import re
from contextlib import nullcontext
from functools import reduce
from importlib.util import find_spec
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import workbench as wb

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(autouse=True)
def _readers_folder(tmp_path, monkeypatch, german):
    monkeypatch.chdir(tmp_path)
    german.to_csv("loans.csv", index=False)
    registries = [(registry, set(registry)) for registry in (wb.metrics.METRICS, wb.harness.LEARNERS)]
    yield
    plt.close("all")
    for registry, before in registries:
        for name in set(registry) - before:
            del registry[name]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page):
    text, names = page.read_text(encoding="utf-8"), {"wb": wb}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        if all(map(find_spec, re.findall(r"^from (lightgbm|xgboost) ", example, re.MULTILINE))):
            exec(example, names)
    assert [link for link in re.findall(r"\]\(([^)#:]+)[)#]", text) if not (page.parent / link).exists()] == []


def read(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_study_file_runs():
    Path("study.toml").write_text(re.search(r"```toml\n(.*?)```", read("studies.md"), re.DOTALL)[1], encoding="utf-8")
    assert wb.study("study.toml", ["scorecard", "logit"], repeats=1).table().columns.tolist() == ["german", "loans"]


def test_the_map_of_topics_names_only_what_exists():
    names = set(re.findall(r"`([\w.]+)`", read("topics.md").split("## Errata")[0]))
    assert {name for name in names if "." not in name} <= {*wb.harness.LEARNERS, *wb.metrics.METRICS}
    assert all(reduce(getattr, name.split(".")[1:], wb) for name in names if "." in name)


@pytest.mark.parametrize("name", wb.harness.LEARNERS)
def test_the_table_of_learners_says_what_exports(name):
    rows = [line.split("|") for line in read("models.md").split("\n## ")[0].splitlines() if line.startswith("| `")]
    (listed,) = [row[6] for row in rows if f"`{name}`" in row[1]]
    model = wb.load(ROOT / "tests/deploy/saved" / f"{name}.wbm")
    for word, to in {"SQL": "sql", "workbook": "xlsx", "rules": "rules"}.items():
        with nullcontext() if word in listed else pytest.raises(wb.WorkbenchError):
            assert wb.export(model, "model", to).stat().st_size
