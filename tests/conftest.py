import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from python_calamine import CalamineWorkbook
from scipy.special import expit

import workbench as wb

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

DIALECTS = ["sqlite", "duckdb", *(["postgres"] if "WORKBENCH_TEST_POSTGRES" in os.environ else [])]
SQL_TYPES = {"f": "DOUBLE PRECISION", "i": "INTEGER", "b": "BOOLEAN", "M": "TIMESTAMP"}


@pytest.fixture(scope="session")
def german():
    return wb.datasets.load("german")


@pytest.fixture(scope="session")
def cells():
    """From (value, goods, bads) to a table of `x` and `y`."""

    def make(*given):
        x = [value for value, goods, bads in given for _ in range(goods + bads)]
        return pd.DataFrame({"x": x, "y": np.concatenate([np.repeat([0, 1], counts) for _, *counts in given])})

    return make


@pytest.fixture(scope="session")
def simulate():
    """Simulated loans with numbers, categories and gaps, and a target `y` of any kind."""

    def make(kind="binary", rows=400, seed=0):
        random = np.random.default_rng(seed)
        income, debt = random.normal(size=(2, rows))
        home = random.choice(["own", "rent", "other"], rows)
        risk = debt - 1.2 * income + (home == "rent")
        noisy = risk + random.logistic(size=rows)
        grades = pd.cut(noisy, [-np.inf, -1, 1, np.inf], labels=["low", "medium", "high"])
        y = {
            "binary": 1 * (random.random(rows) < expit(risk - 1)),
            "multiclass": np.asarray(grades, dtype=str),
            "ordinal": grades,
            "regression": noisy,
        }[kind]
        table = pd.DataFrame({"income": income, "debt": debt, "home": home, "y": y})
        table.loc[random.random(rows) < 0.1, "debt"] = np.nan
        table.loc[random.random(rows) < 0.1, "home"] = None
        return table

    return make


@pytest.fixture(scope="session")
def awkward(simulate):
    """Simulated tables to fit on and to score, with every value that a translation could get wrong."""

    def make(kind="binary"):
        def dressed(table):
            random = np.random.default_rng(len(table))
            labels = {"own": 'it\'s "mine"', "rent": "=Miete É*", "other": "50% off"}
            code = np.where(table["income"] > 0.3, random.choice(["007", "12"], len(table)), "3.5")
            table = table.assign(home=table["home"].map(labels), code=pd.Categorical(code), debt=table["debt"].round(1))
            return table.rename(columns={"income": "net 'in\"come"})

        train, new = dressed(simulate(kind, 600)), dressed(simulate(kind, 160, seed=1)).drop(columns="y")
        if kind == "binary":
            train["y"] = train["y"].map({0: "no", 1: "isn't"})
        new = new.astype({"home": object, "code": object})
        new.loc[:59, "debt"] = np.arange(-30, 30) / 10 + 0.05 * (np.arange(60) % 2)  # Edges lie among these.
        new.loc[:59, "debt"] = new["debt"].round(2)
        new.loc[60:69, "home"] = [
            'IT\'S "MINE"',
            " 50% OFF ",
            "=miete É*",
            "=Miete é*",
            "tent",
            "",
            "50",
            "=Miete Éx",
            None,
            "?",
        ]
        new.loc[70:77, "code"] = ["7", "7.0", "12.0", "3.50", "120", None, "x", "0"]
        new.iloc[80:84, 0] = [np.nan, 1e6, -1e6, 0]
        new.loc[85] = None
        options = {"event": "isn't", "costs": wb.Costs(false_negative=2)} if kind == "binary" else {}
        return wb.Task(train, "y", **options), new

    return make


@pytest.fixture(scope="session")
def dialects():
    """The databases that can be run. PostgreSQL needs a server; see .ci/run."""
    return DIALECTS


@pytest.fixture(params=DIALECTS)
def dialect(request):
    return request.param


def connect_database(dialect):
    if dialect == "postgres":
        return pytest.importorskip("psycopg").connect()
    return sqlite3.connect(":memory:") if dialect == "sqlite" else duckdb.connect()


def to_parameter(value):
    if pd.isna(value):
        return None
    return str(value) if isinstance(value, pd.Timestamp) else value


@pytest.fixture(scope="session")
def execute_query():
    """Load a table as "new cases" with a `key` column, run the `setup` statements and a query, and return its rows."""

    def execute(query, table, dialect, sql_types=None, setup=()):
        table = table.assign(key=np.arange(len(table)))
        definitions = []
        for name, column in table.items():
            sql_type = (sql_types or {}).get(name, SQL_TYPES.get(column.dtype.kind, "TEXT"))
            quoted_name = name.replace('"', '""')
            definitions.append(f'"{quoted_name}" {sql_type}')
        placeholders = "(" + ",".join(["%s" if dialect == "postgres" else "?"] * len(definitions)) + ")"
        parameters = [to_parameter(value) for value in table.astype(object).to_numpy().ravel()]
        with closing(connect_database(dialect)) as connection:
            cursor = connection.cursor()
            cursor.execute(f'CREATE TEMPORARY TABLE "new cases" ({", ".join(definitions)})')
            cursor.execute(f'INSERT INTO "new cases" VALUES {",".join([placeholders] * len(table))}', parameters)
            for statement in setup:
                cursor.execute(statement)
            cursor.execute(query)
            rows = pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])
        return rows.sort_values("key").drop(columns="key").reset_index(drop=True)

    return execute


@pytest.fixture
def run_sql(execute_query, tmp_path):
    """Export a model as SQL, and return its scores of a table."""

    def run(model, table, dialect, **options):
        path = wb.export(model, tmp_path / "model.sql", dialect=dialect, table="new cases", carry="key", **options)
        return execute_query(path.read_text("utf-8"), table, dialect)

    return run


def read_score_sheet(path):
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_name("Score", load_merged_cells=False).to_python()
    return pd.DataFrame(rows, columns=header).infer_objects()


@pytest.fixture(scope="session")
def recalculate_workbooks(tmp_path_factory):
    """Return each workbook's Score sheet, recalculated in LibreOffice. An empty cell is ""."""
    profile_option = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def recalculate(paths):
        if not shutil.which("soffice"):
            pytest.skip("It needs LibreOffice.")
        output_directory = tmp_path_factory.mktemp("recalculated")
        options = [profile_option, "--headless", "--convert-to", "xlsx", "--outdir", output_directory]
        subprocess.run(["soffice", *options, *paths], check=True, capture_output=True)
        return [read_score_sheet(output_directory / path.name) for path in paths]

    return recalculate


@pytest.fixture(scope="session")
def coded():
    """Simulated tables to fit on and to score. In `months`, code -9 is risky, -8 is safe, and -7 is only scored."""

    def make_tables(row_count=1200):
        rng = np.random.default_rng(0)
        months = rng.integers(0, 41, row_count).astype(float)
        income = rng.normal(50, 8, row_count).round(1) + 0.01
        log_odds = 0.1 * (months - 20) - 0.06 * (income - 50)
        kinds = rng.choice(4, row_count, p=[0.6, 0.15, 0.15, 0.1])
        months = np.choose(kinds, [months, -9, -8, np.nan])
        log_odds = np.choose(kinds, [log_odds, 2.0, -2.5, 0.0])
        y = (rng.logistic(size=row_count) < log_odds).astype(int)
        new_rows = pd.MultiIndex.from_product(
            [[-9, -8, -7, -5, np.nan, 0, 3, 19, 40, 90], [-9, np.nan, 35.0, 62.0]], names=["months", "income"]
        )
        return pd.DataFrame({"months": months, "income": income, "y": y}), new_rows.to_frame(index=False)

    return make_tables
