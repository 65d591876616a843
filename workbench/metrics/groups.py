"""Selection, errors and calibration in each protected group."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.core.arrays import Array, or_ones
from workbench.metrics.estimates import Estimate, with_wilson_interval
from workbench.metrics.scored import Scored


def share_of(scored: Scored, marks: Array, among: Array) -> Estimate:
    """The weighted share of marked rows among some, with Wilson's interval on the effective number of cases."""
    weight, marks = or_ones(scored.weight, len(scored))[among], marks[among]
    if not (total := weight.sum()):
        return Estimate(reason="There are no such cases.")
    share = min(float(weight @ marks / total), 1.0)
    trials = total**2 / (weight**2 / or_ones(scored.cases, len(scored))[among]).sum()
    if scored.groups is not None:
        person = np.unique(scored.groups[among], return_inverse=True)[1]
        variance = (np.bincount(person, weight * (marks - share)) ** 2).sum() / total**2
        trials = min(trials, share * (1 - share) / variance if variance > 1e-20 else person.max() + 1)
    return with_wilson_interval(Estimate(share, std_error=math.sqrt(share * (1 - share) / trials)), trials)


def by_group(scored: Scored, codes: Array, labels: Sequence[str]) -> pd.DataFrame:
    """A row per group. `calibration` is events seen over events forecast, and is ideally 1."""
    rows = {}
    for code, label in enumerate(labels):
        if not (own := codes == code).any():
            continue
        event, found = scored.y, {"event_rate": share_of(scored, scored.y, own)}
        if scored.cutoff is not None:
            flagged = scored.forecast
            found["flagged"] = share_of(scored, flagged, own)
            found["false_positive_rate"] = share_of(scored, flagged, own & ~event)
            found["false_negative_rate"] = share_of(scored, ~flagged, own & event)
            found["false_omission_rate"] = share_of(scored, event, own & ~flagged)
        row = {"cases": float(or_ones(scored.cases, len(scored))[own].sum())}
        if scored.is_probability:
            row["probability"] = expected = scored.mean(scored.prediction * own) / scored.mean(own)
            seen, scale = found["event_rate"], 1 / expected if expected else np.nan
            found["calibration"] = Estimate(seen.estimate * scale, seen.low * scale, seen.high * scale)
        for name, estimate in found.items():
            row |= {name: estimate.estimate, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
        rows[label] = row
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("group")
