import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import workbench as wb
from workbench.preprocessing import targets


def history(column, **accounts):
    """Months 0, 1, 2…, where None leaves a month's row out."""
    rows = [
        (name, month, value)
        for name, values in accounts.items()
        for month, value in enumerate(values)
        if value is not None
    ]
    return pd.DataFrame(rows, columns=["account", "month", column]).sample(frac=1, random_state=0)


def test_an_open_window_is_unknown_not_good():
    table = history(
        "days_in_arrears",
        good=[0, 60, 0, 90],
        bad=[60, 90],
        before=[90, 0, 0],
        gap=[0, None, 0],
        repaid=[0, 0],
        new=[None, 0, 90],
    )
    table["closed"] = (table["account"] == "repaid") & (table["month"] == 1)
    flags = targets.default_flags(table, 0, window=2, closed="closed")
    expected = {"good": "good", "bad": "default", "before": "already in default", "gap": "unknown", "repaid": "good"}
    assert flags["status"].to_dict() == expected
    assert flags["default"].dropna().to_dict() == {"good": 0, "bad": 1, "repaid": 0}
    assert targets.default_flags(table, 0, window=4)["default"].isna().all()


def test_roll_rates_are_row_shares_of_the_worst_states():
    table = history("days_in_arrears", a=[0, 0, 0, 0], b=[0, 0, 30, 0], c=[0, 0, 0, 0], d=[95, 0, 0, 120])
    rates = targets.roll_rates(table, 1, window=2, states=(30, 90))
    assert (rates.index.tolist(), rates.columns.tolist()) == (["0–29", "90+"], ["0–29", "30–89", "90+", "accounts"])
    np.testing.assert_allclose(rates, [[2 / 3, 1 / 3, 0, 3], [0, 0, 1, 1]])
    ax = wb.plots.roll_rate_chart(rates, Figure().add_subplot())
    assert sum(bar.get_width() for bar in ax.patches) == pytest.approx(2)


def test_each_kind_of_churn():
    table = history(
        "usage", retained=[9, 9, 8, 7], passive=[9, 9, 4, 4], active=[9, 9], forced=[9, 9, 0], idle=[0, 0, 5, 5]
    )
    table["stopped"] = (table["account"] == "forced") & (table["month"] == 2)
    flags = targets.churn_flags(table, 1, window=2, forced="stopped")
    assert all(name in status for name, status in flags["status"].items())
    assert flags["churn"].dropna().to_dict() == {"retained": 0, "passive": 1, "active": 1}


def test_net_response_has_newcombes_interval():
    rates = targets.response_rates(np.repeat([1, 0, 1, 0], [56, 14, 48, 32]), np.repeat([1, 0], [70, 80]))
    assert rates.tolist() == pytest.approx([0.8, 0.6, 0.2, 0.0524, 0.3339], abs=1e-4)


def test_the_books_lifetime_value_with_every_month_discounted():
    revenue, cost = (
        [150, 100, 120, 100, 130, 140, 80, 100, 120, 90, 100, 130],
        [5, 10, 5, 0, 10, 5, 15, 10, 10, 20, 0, 10],
    )
    survival = [0.94, 0.92, 0.88, 0.84, 0.82, 0.74, 0.70, 0.68, 0.66, 0.60, 0.55, 0.50]
    assert targets.lifetime_value(revenue, cost, survival, 0.1) == pytest.approx(898.53, abs=0.005)


def test_loss_given_default_discounts_within_the_horizon():
    flows = {
        "account": ["a", "a", "a", "b"],
        "months_since_default": [12, 24, 37, 0],
        "exposure": [1000, 1000, 1000, 50],
    }
    flows |= {"recovery": [550, 242, 500, None], "cost": [110, None, 0, 5]}
    assert targets.loss_given_default(flows, 0.1).to_dict() == pytest.approx({"a": 0.4, "b": 1.1})
    with pytest.raises(wb.WorkbenchError, match="row 2"):
        targets.loss_given_default(flows | {"exposure": [1000, 900, 1000, 50]}, 0.1)


def test_a_repeated_month_is_refused():
    with pytest.raises(wb.WorkbenchError, match="row 2 repeats"):
        targets.default_flags(
            {"account": [1, 1], "month": ["2024-01-01", "2024-01-31"], "days_in_arrears": [0, 0]}, "2024-01"
        )


def test_simulated_histories_give_a_learnable_default_in_any_month_format():
    table = wb.datasets.simulate_accounts()
    flags = targets.default_flags(table, "2021-12", closed="cancelled")
    as_numbers = table.assign(month=table["month"].dt.year * 100 + table["month"].dt.month)
    assert flags.equals(targets.default_flags(as_numbers, 202112, closed="cancelled"))
    assert "unknown" not in set(flags["status"])
    known = flags.dropna().join(table.groupby("account")["bureau_score"].first())
    assert wb.metrics.auc(known["default"], -known["bureau_score"]) > 0.65
    assert targets.loss_given_default(wb.datasets.simulate_recoveries(), 0.1).between(0, 1.5).all()
