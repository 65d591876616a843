"""The tables that ship with the package. `datasets/README.md` gives their sources and licences."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any

import pandas as pd

from workbench.core.costs import Costs
from workbench.core.errors import OptionError, unknown
from workbench.core.task import Task
from workbench.datasets.fta import simulate_fta
from workbench.io.read import read_table


@dataclass(frozen=True)
class Dataset:
    about: str
    task: Mapping[str, Any]
    """The arguments of its usual `Task`."""


SIMULATED_FTA = "simulated_fta"
DATASETS = {
    "german": Dataset("1,000 German consumer loans", {"target": "status", "event": "bad", "costs": Costs(5, 1)}),
    "credit_data": Dataset("4,454 loans, with missing values", {"target": "Status", "event": "bad"}),
    "lending_club": Dataset("9,857 Lending Club loans, with grades and rates", {"target": "Class", "event": "bad"}),
    "mlc_churn": Dataset("5,000 simulated telephone customers", {"target": "churn", "event": "yes"}),
    SIMULATED_FTA: Dataset(
        "Simulated pretrial cases, of any number", {"target": "fta", "event": 1, "costs": Costs(1, 2)}
    ),
}


def load(name: str, **simulation: Any) -> pd.DataFrame:
    """A bundled table. For the simulated cases, the other arguments are those of `simulate_fta`."""
    if name not in DATASETS:
        raise unknown("data set", name, DATASETS)
    if name == SIMULATED_FTA:
        return simulate_fta(**simulation)
    if simulation:
        raise OptionError(f"--rows, --nonlinearity and --seed apply only to {SIMULATED_FTA!r}.")
    with resources.as_file(resources.files("workbench._data") / f"{name}.csv") as path:
        table = read_table(path)
    if name == "lending_club":
        table["sub_grade"] = table["sub_grade"].cat.as_ordered()  # A1 to G5 sort in their true order.
    return table


def task(name: str, **changes: Any) -> Task:
    """A bundled table's usual task. Naming another target drops the usual event and costs.

    >>> task("german")
    <Task: binary, 'status' = 'bad', 1,000 rows, 20 inputs>
    >>> task("lending_club", target="int_rate")
    <Task: regression, 'int_rate', 9,857 rows, 20 inputs>
    """
    table, usual = load(name), DATASETS[name].task
    target = changes.get("target", usual["target"])
    if target != usual["target"]:
        # The grade sets the rate, so each gives the other away, and the loan's fate comes after both.
        later = {"sub_grade", "int_rate", "Class"} - {target} if name == "lending_club" else set()
        usual = {"exclude": sorted(later)}
    return Task(table, **{**usual, **changes})
