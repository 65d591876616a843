"""A comparison as data frames."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench.core import roles
from workbench.core.errors import OptionError
from workbench.core.task import Task
from workbench.harness.comparison import Comparison
from workbench.harness.finding import Finding
from workbench.harness.predictions import Predictions
from workbench.metrics import Metric, Scored

RIVAL_SHARES = np.array([0.05, 0.1, 0.2, 0.3, 0.5])
MAX_RIVAL_LEVELS = 10


def summary(
    development: Comparison,
    test: Comparison | None,
    metrics: Sequence[Metric],
    finding: Finding,
    failures: Mapping[str, str],
    recommended: str | None,
) -> pd.DataFrame:
    samples = {"": development} | ({"test_": test} if test else {})
    rows: dict[str, dict[str, Any]] = {}
    for name in finding.ranking:
        row, reasons = dict[str, Any](), defaultdict(list)
        for prefix, comparison in samples.items():
            for metric in metrics:
                found, column = comparison.estimate(name, metric), prefix + metric.name
                row |= {column: found.estimate, f"{column}_low": found.low, f"{column}_high": found.high}
                if found.reason:
                    reasons[found.reason].append(column)
        row["p_value"] = finding.against_leader[name][1] if name != finding.leader else np.nan
        note = " ".join(f"{', '.join(columns)}: {reason}" for reason, columns in reasons.items())
        rows[name] = row | {"verdict": finding.verdict(name), "recommended": name == recommended, "note": note}
    rows |= {name: {"verdict": "failed", "recommended": False, "note": why} for name, why in failures.items()}
    return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="model"))


def pair_tests(comparison: Comparison, pairs: Sequence[tuple[str, str]], metric: Metric) -> pd.DataFrame:
    rows = [
        (name, other, metric.name, gap.estimate, gap.low, gap.high, gap.std_error, gap.p_value, adjusted, gap.reason)
        for (name, other), (gap, adjusted) in zip(pairs, comparison.tests(pairs, metric), strict=True)
    ]
    columns = [
        "model",
        "against",
        "metric",
        "difference",
        "low",
        "high",
        "std_error",
        "p_unadjusted",
        "p_value",
        "note",
    ]
    return pd.DataFrame(rows, columns=columns).set_index("model")


def all_predictions(development: Comparison, test: Comparison | None) -> Iterator[pd.DataFrame]:
    """One table in parts, since the whole can be several times the size of the data."""
    if test is None:
        yield from development.predictions.frames()
        return
    for sample, comparison in {"development": development, "test": test}.items():
        for frame in comparison.predictions.frames():
            places = {"repeat": None, "fold": None} if comparison is test else {}
            yield frame.assign(**places, sample=sample).astype({"repeat": "Int64", "fold": "Int64"})


def over_scores(
    predictions: Predictions, name: str, table_of: Callable[[Scored], pd.DataFrame], column: str
) -> pd.DataFrame:
    """A table whose `column` holds scores, with a rival's put back in its own units."""
    table = table_of(predictions.pooled(name))
    for rival in predictions.task.rivals:
        if rival.name == name:
            table[column] = rival.turned(table[column])
    return table


def at_rival_share(predictions: Predictions, names: Sequence[str]) -> pd.DataFrame:
    """At the rival's cut-off or, if it has none, at each of its few levels or at a few shares."""
    if not predictions.task.rivals:
        raise OptionError("There is no rival to match; name its column with --score.")
    rows = []
    for rival in predictions.task.rivals:
        parts, table = predictions.scored(rival.name), predictions.pooled(rival.name).table
        usable = [i for i, part in enumerate(parts) if part.varies]
        if parts[0].cutoff is not None:
            cutoffs = np.array([parts[0].cutoff])
        elif len(table.scores) <= MAX_RIVAL_LEVELS:
            cutoffs = table.scores[-2::-1]
        else:
            cutoffs = np.unique(table.cutoffs_for(RIVAL_SHARES))[::-1]
        cases, events = sum(parts[i].total for i in usable), sum(parts[i].table.event_total for i in usable)
        for cutoff in cutoffs if usable else ():
            # Within each split, so that every model flags exactly as many of the same rows.
            flagged = {i: parts[i].mean(parts[i].prediction > cutoff) for i in usable}
            size = sum(share * parts[i].total for i, share in flagged.items())
            for name in names:
                caught = sum(
                    predictions.scored(name)[i].table.events_in_riskiest(share) for i, share in flagged.items()
                )
                rates = size / cases, caught / events, caught / size if size else np.nan
                rows.append((rival.name, float(rival.turned(cutoff)), name, *rates))
    return pd.DataFrame(rows, columns=["rival", "cutoff", "model", "flagged", "sensitivity", "precision"])


def by_period(task: Task, most: int = 24) -> pd.DataFrame:
    """The rows and the mean outcome per period, in the development rows and in the test sample."""
    frames = []
    for name, sample in {"development": task.development, "test": task.held_out}.items():
        if sample is not None and (known := sample.outcomes).time is not None:
            weight = 1.0 if known.weight is None else known.weight
            frames.append(
                pd.DataFrame({"time": known.time, "sample": name, "weight": weight, "total": weight * known.y})
            )
    rows = pd.concat(frames, ignore_index=True)
    period = roles.periods(rows["time"], task.table[task.time].dtype, most)
    grouped = rows.groupby([period.rename("period"), "sample"], observed=True)
    return pd.DataFrame(
        {"rows": grouped.size(), "mean": grouped["total"].sum() / grouped["weight"].sum()}
    ).reset_index()
