import numpy as np
import pytest

import workbench as wb


@pytest.mark.parametrize(
    ("name", "rows", "inputs", "events"),
    [
        ("german", 1000, 20, 300),
        ("credit_data", 4454, 13, 1254),
        ("lending_club", 9857, 22, 517),
        ("mlc_churn", 5000, 19, 707),
    ],
)
def test_bundled_tables_have_their_published_sizes(name, rows, inputs, events):
    task = wb.datasets.task(name)
    assert (len(task.development), len(task.inputs), task.development.outcomes.y.sum()) == (rows, inputs, events)


def test_the_lending_grade_is_ordinal_and_the_rate_cannot_give_it_away():
    task = wb.datasets.task("lending_club", target="sub_grade")
    assert (task.outcome.kind, task.outcome.classes[0], task.outcome.classes[-1]) == ("ordinal", "A1", "G5")
    assert not {"int_rate", "Class"} & set(task.inputs)


def test_simulated_cases_are_seeded_and_shaped_like_the_papers():
    cases = wb.datasets.simulate_fta(5000)
    assert cases.equals(wb.datasets.simulate_fta(5000))
    assert not cases.equals(wb.datasets.simulate_fta(5000, seed=1))
    assert len(wb.Task(cases, "fta").inputs) == np.linalg.matrix_rank(cases.drop(columns="fta")) == 41
    assert cases["fta"].mean() == pytest.approx(0.4, abs=0.03)
    assert cases.skew().median() > 2


def test_the_dial_takes_the_signal_away_from_a_logit():
    tasks = [wb.Task(wb.datasets.simulate_fta(8000, nonlinearity=dial), "fta") for dial in (0, 0.5, 1)]
    aucs = [wb.benchmark(task, "logit").summary("auc")["auc"].item() for task in tasks]
    assert aucs[0] > aucs[1] + 0.02 > aucs[2] + 0.04
