import zipfile

import pandas as pd
from pandas.testing import assert_frame_equal

import workbench as wb
from workbench.io.context import ReadContext, SourceOptions
from workbench.io.workbook import read_workbook


def test_recalculated_workbooks_give_what_python_does(awkward, coded, tmp_path, recalculate_workbooks):
    (task, new), fitted = awkward(), {}
    fitted["card"] = wb.fit(task, "scorecard", settings={"special": [0], "min_iv": 0})
    fitted["strict"] = wb.fit(task, "scorecard", settings={"unseen": "riskiest"})
    fitted["strict"].cutoff = "85%"
    fitted["rules"] = wb.extract_rules(task, wb.fit(task, "logit")).model()
    for kind in ("binary", "multiclass", "regression"):
        fitted[kind] = wb.fit(awkward(kind)[0], "chaid")
    data = dict.fromkeys(fitted, new)
    for name in ("cart", "scorecard"):
        table, data[name] = coded()
        fitted[name] = wb.fit(wb.Task(table, "y", special=[-9, -8, -7]), name)
    files = [
        wb.export(model, tmp_path / f"{name}.xlsx", data=data[name], grades=name == "card")
        for name, model in fitted.items()
    ]
    files.append(wb.export(fitted["card"], tmp_path / "empty.xlsx"))
    sheets = dict(zip([*fitted, "empty"], recalculate_workbooks(files), strict=True))
    for name, model in fitted.items():
        expected = model.predict(data[name], grades=name == "card").drop(columns="flags").astype(object)
        assert data[name] is not new or pd.isna(expected["predicted"][85])
        expected = expected.fillna("")
        assert_frame_equal(
            sheets[name][expected.columns], expected.infer_objects(), check_dtype=False, atol=1e-9, rtol=0, obj=name
        )
    assert (sheets["empty"] == "").all(axis=None)


def test_labels_are_never_formulas(awkward, tmp_path):
    task, new = awkward()
    with zipfile.ZipFile(wb.export(wb.fit(task, "scorecard"), tmp_path / "card.xlsx", data=new)) as file:
        assert [name for name in file.namelist() if b"Miete" in file.read(name)] == ["xl/sharedStrings.xml"]


def test_rules_as_text_place_every_value(awkward, tmp_path):
    model = wb.fit(awkward()[0], "cart", settings={"max_depth": 1})
    first, second = wb.export(model, tmp_path / "rules.txt").read_text("utf-8").splitlines()
    assert first.startswith("1. IF net 'in\"come ≤ ")
    assert ("or missing" in first) != ("or missing" in second)


def test_a_key_is_carried_into_the_workbook(awkward, tmp_path):
    task, new = awkward()
    new["id"] = [f"{n:03}" for n in range(len(new))]
    path = wb.export(wb.fit(task, "scorecard"), tmp_path / "card.xlsx", data=new, carry="id")
    assert read_workbook(path.read_bytes(), ReadContext(SourceOptions("Score")))[0].cells.iloc[:3, 0].tolist() == [
        "id",
        "000",
        "001",
    ]
