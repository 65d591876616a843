"""From a validation's tables to its checks, each with a light."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from workbench.core.arrays import Array
from workbench.core.errors import listing
from workbench.harness.comparison import holm
from workbench.metrics import Estimate
from workbench.metrics.backtests import compare_event_rate, compare_means, herfindahl, hosmer_lemeshow
from workbench.metrics.estimates import z_score
from workbench.metrics.stability import Rows
from workbench.report.text import number
from workbench.workflows.validation import lights
from workbench.workflows.validation.subject import GRADES, SCORE, Subject

VARIABLE_STABILITY = "Stability of the variables"


class Check(NamedTuple):
    check: str
    light: str
    value: float
    p_value: float
    about: str
    threshold: str


def stability(table: pd.DataFrame, by_period: pd.DataFrame) -> Iterator[Check]:
    is_output = table["variable"].isin([SCORE, GRADES])
    parts = {
        "Stability of the score": table[is_output].head(1),
        VARIABLE_STABILITY: table[~is_output],
        "Stability by period": by_period,
    }
    for check, part in parts.items():
        if len(part):
            moved = part[part["light"].isin(lights.ALARMS)]
            top = (moved if len(moved) else part).nlargest(1, "index").iloc[0]
            names = listing(moved["period" if "period" in part else "variable"].unique(), quote=False)
            where = top["variable"] + (f" in {top['period']}" if "period" in part else "")
            about = f"The largest stability index, of {where}." + f" Moved: {names}." * bool(names)
            if check == "Stability of the score":
                about = "The population stability index."
            yield Check(
                check, lights.worst(part["light"].tolist()), top["index"], top["p_value"], about, lights.BY_INDEX
            )


def concentration(subject: Subject, p_value: float | None) -> Iterator[Check]:
    """`p_value` tests that the grades have moved, where there are earlier rows."""
    if subject.grades is None:
        return
    before, values = subject.grades
    now, then = herfindahl(before.on(values, subject.later.rows).shares), herfindahl(before.shares)
    light, about = lights.UNTESTED, "Herfindahl's index, the chance that two cases share a grade."
    if p_value is None:
        p_value = math.nan
    else:
        about += f" It was {then:.3f}."
        light = lights.by_size(now / then, p_value, lights.AMBER_CONCENTRATION, lights.RED_CONCENTRATION)
    yield Check("Concentration of the grades", light, now, p_value, about, lights.BY_CONCENTRATION)


def performance(subject: Subject, now: Estimate | None) -> Iterator[Check]:
    if now is None:
        return
    metric, before, p_value = subject.metric, subject.developed, math.nan
    about = now.reason or "There is no development figure to compare it with."
    if before is not None and not now.reason:
        loss = metric.loss(now.estimate) - metric.loss(before.estimate)
        p_value = float(special.ndtr(-z_score(loss, math.hypot(now.std_error, before.std_error))))
        about = f"It was {before.estimate:.3f} on {subject.developed_on}. The test is for a change for the worse."
    yield Check(f"{metric.label} since development", lights.by_p(p_value), now.estimate, p_value, about, lights.BY_P)


def check_bias(subject: Subject) -> Iterator[Check]:
    """Test that the mean outcome equals the mean forecast: of a number, of the event, or of each of many classes."""
    indices = subject.later.known
    if subject.values is None or subject.later.y is None or not subject.is_probability or not len(indices):
        return
    y = subject.later.y[indices]
    forecast = subject.values[indices]
    rows = subject.later.rows.take(indices)
    if subject.target is not None and subject.target.kind == "regression":
        yield _check_mean_error(y, forecast, rows)
        return
    if forecast.ndim == 1:
        tests = {"The event rate": compare_event_rate(y, forecast, rows)}
        p_values = [test.p_value for test in tests.values()]
    else:
        assert subject.target is not None
        tests = {
            f"The share of class {label}": compare_event_rate(y == code, forecast[:, code], rows)
            for code, label in enumerate(subject.target.classes)
        }
        p_values = holm(np.array([test.p_value for test in tests.values()])).tolist()
    checks = []
    for (name, test), p_value in zip(tests.items(), p_values, strict=True):
        ratio = test.observed / test.expected
        about = (
            f"Observed ÷ expected on all rows, with Jeffreys' two-sided test. {name} is {test.observed:.2%}, "
            f"and {test.expected:.2%} was forecast."
        )
        light = lights.get_calibration_light(p_value, abs(ratio - 1))
        checks.append(Check("Calibration in the large", light, ratio, p_value, about, lights.BY_GAP))
    yield min(checks, key=lambda check: (check.light not in lights.ALARMS, check.p_value))


def _check_mean_error(y: Array, forecast: Array, rows: Rows) -> Check:
    test = compare_means(y, forecast, rows)
    bias = test.observed - test.expected
    outcome_std = math.sqrt(np.average((y - test.observed) ** 2, weights=rows.weight))
    scale = min(outcome_std, np.average(np.abs(forecast), weights=rows.weight))
    about = (
        f"The mean of outcome minus forecast, with a paired t-test. The mean outcome is {number(test.observed)}, "
        f"and {number(test.expected)} was forecast."
    )
    light = lights.by_p(test.p_value, abs(bias) / scale if scale else math.inf)
    return Check("Bias", light, bias, test.p_value, about, lights.BY_BIAS)


def calibration(grades: pd.DataFrame) -> Iterator[Check]:
    if "light" not in grades:
        return
    statistic, p_value = hosmer_lemeshow(grades)
    forecast = grades["share"] @ grades["probability"]
    gap = grades["share"] @ (grades["event_rate"] - grades["probability"]).abs() / forecast
    about = (
        "Hosmer and Lemeshow's statistic, with its exact p-value. "
        f"Grade by grade, the gaps add up to {gap:.1%} of the events forecast."
    )
    yield Check("Calibration", lights.get_calibration_light(p_value, gap), statistic, p_value, about, lights.BY_GAP)

    failing = grades.index[grades["light"].isin(lights.ALARMS)]
    table = grades.assign(p=holm(grades["jeffreys_p"].to_numpy()), ratio=grades["event_rate"] / grades["probability"])
    worst = (table.loc[failing] if len(failing) else table).nsmallest(1, "jeffreys_p").iloc[0]
    about = f"Events seen ÷ forecast in the most doubtful grade, {worst.name}."
    if worst["light"] != lights.UNTESTED:
        about += f" Too many events, by Jeffreys' test: {listing(failing, quote=False) or 'in no grade'}."
    yield Check("Calibration by grade", worst["light"], worst["ratio"], worst["p"], about, lights.BY_GAP)
