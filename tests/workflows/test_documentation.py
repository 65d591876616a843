import numpy as np

import workbench as wb


def test_the_documentation_is_of_the_last_model_alone(simulate, tmp_path):
    task = wb.Task(simulate().assign(noise=np.arange(400) % 7), "y")
    wb.fit(task, "scorecard", report=tmp_path)
    assert (tmp_path / "card.html").exists()
    wb.fit(task, "cart", settings={"max_depth": 1}, report=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.csv", "report.html", "summary.csv"]
    assert (tmp_path / "report.html").read_text("utf-8").count("makes no use of it") == 3
