"""The printed forms of a scorecard agree with its scores. The data is simulated."""

import re

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import workbench as wb


def read_html_rows(path, variable):
    table = re.search(rf"<h3>{variable}</h3>.*?</table>", path.read_text("utf-8"), re.DOTALL)[0]
    rows = [re.findall(r"<td[^>]*>(.*?)</td>", row, re.DOTALL) for row in table.split("<tr")]
    return [(cells[0].strip(), int(cells[-1].replace("\N{MINUS SIGN}", "-"))) for cells in rows if cells]


@pytest.mark.parametrize("unseen", ["neutral", "riskiest"])
def test_every_card_lists_the_points_of_every_declared_code(coded, unseen, tmp_path):
    codes = [-9, -8, -7]
    task = wb.Task(coded(600)[0], "y", special=codes)
    model = wb.fit(task, "scorecard", settings={"unseen": unseen}, report=tmp_path / "report")
    expected = model.estimator.points_by_variable(pd.DataFrame({"months": codes, "income": codes}))
    workbook = CalamineWorkbook.from_path(wb.export(model, tmp_path / "card.xlsx"))
    sheet_rows = workbook.get_sheet_by_name("Card", load_merged_cells=False).to_python()
    for variable in ("months", "income"):
        for rows in (
            read_html_rows(tmp_path / "report" / "card.html", variable),
            read_html_rows(tmp_path / "report" / "report.html", variable),
            [(label, points) for name, label, points, _ in sheet_rows if name == variable],
        ):
            points_by_label = {part: points for label, points in rows for part in label.split(", ")}
            assert [points_by_label[f"code {code}"] for code in codes] == expected[variable].tolist()
