"""Which binned variables enter a scorecard or a Burgess scale."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from workbench.core.errors import OptionError
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.level_shrinkage import MAX_UNSHRUNK_LEVELS
from workbench.preprocessing.strength import compute_q_values, describe_single_bin, p_by_chance
from workbench.preprocessing.training import Training
from workbench.stats.homogeneity import homogeneity

# More lenient than the screen's: a weak real variable gains a card more than a noise variable costs it.
FALSE_DISCOVERY_RATE = 0.25
# The search for bins all but never reaches this p-value on noise, so the slower test that ignores them is skipped.
CONCLUSIVE_P_VALUE = 1e-6
NO_EVIDENCE = "No variable passes the tests for entry, so the model may hold only noise."


def find_weak_variables(
    candidates: list[Bins], training: Training, min_iv: float, false_discovery_rate: float | None
) -> dict[str, str]:
    """Return the reason for each candidate that is below `min_iv`, or that chance could explain."""
    if false_discovery_rate is not None and not 0 < false_discovery_rate <= 1:
        raise OptionError(f"false_discovery_rate must be above 0 and at most 1, not {false_discovery_rate}.")
    reasons = {}
    for bins in candidates:
        if bins.iv < 1e-12:
            reasons[bins.name] = describe_single_bin(bins)
        elif bins.iv < min_iv:
            reasons[bins.name] = f"its information value, {_format_below(bins.iv, min_iv)}, is below {min_iv:g}"
    if false_discovery_rate is None:
        return reasons
    p_values = [1.0 if bins.name in reasons else _compute_p_value(bins, training) for bins in candidates]
    q_values = compute_q_values(np.array(p_values))
    # A second stage: the candidates that fail the first one estimate the fraction that is noise.
    q_values = q_values * np.mean(q_values > false_discovery_rate)
    for bins, q_value in zip(candidates, q_values, strict=True):
        if q_value > false_discovery_rate and bins.name not in reasons:
            reasons[bins.name] = f"its information value, {bins.iv:.3f}, could be chance (q = {q_value:.2f})"
    return reasons


def _format_below(value: float, threshold: float) -> str:
    """Format `value` with three decimals, or as many more as keep it below `threshold`."""
    decimal_count = next((count for count in range(3, 17) if round(value, count) < threshold), 17)
    return f"{value:.{decimal_count}f}"


def find_screened_out_variables(candidates: list[Bins], training: Training, keep: Sequence[str]) -> dict[str, str]:
    """Return the reason for each candidate that the default filters of the screen drop."""
    from workbench.preprocessing.selection import VariableSelector  # Its base class is slow to import.

    table = VariableSelector(keep=keep).fit_bins(candidates, training).table_
    sentences = table.loc[~table["selected"], "reason"]
    return {name: f"it fails the screen: {text[0].lower()}{text[1:-1]}" for name, text in sentences.items()}


def _compute_p_value(bins: Bins, training: Training) -> float:
    if training.groups is None and len(bins.column.levels) <= MAX_UNSHRUNK_LEVELS:
        p_value = float(homogeneity(bins.tally, cautious=True)[1])
        if p_value < CONCLUSIVE_P_VALUE:
            return p_value
    return p_by_chance(bins, training.features.column(bins.name), training.test_response)


def admit_variables(
    candidates: list[Bins], keep: Collection[str], weak_reasons: Mapping[str, str]
) -> tuple[list[Bins], dict[str, str], list[str]]:
    """Split the candidates into those that enter and the rest.

    Parameters
    ----------
    candidates : list of Bins
    keep : collection of str
        The variables that enter in any case. After these, a candidate's manual `selected` decides.
    weak_reasons : mapping
        The variables to reject otherwise, with the reasons.

    Returns
    -------
    admitted : list of Bins
        Kept variables first, then by information value. If all are rejected, the strongest still enters.
    reasons : dict
        Why each other variable was rejected.
    notes : list of str
        One note that starts with `NO_EVIDENCE` if all were rejected, and otherwise none.
    """
    ranked = sorted(candidates, key=lambda bins: (bins.name not in keep, -round(bins.iv, 10)))
    reasons = {}
    for bins in ranked:
        if bins.name in keep or bins.choice.selected:
            continue
        if bins.choice.selected is False:
            reasons[bins.name] = "its bins set selected = false"
        elif bins.name in weak_reasons:
            reasons[bins.name] = weak_reasons[bins.name]
    notes = []
    if len(reasons) == len(ranked):
        fallbacks = [bins for bins in ranked if bins.choice.selected is None]
        if not fallbacks:
            raise OptionError("The bins set selected = false for every variable; select at least one.")
        name = fallbacks[0].name
        notes.append(f"{NO_EVIDENCE} {name!r} enters only because a model is never empty: {reasons.pop(name)}.")
    return [bins for bins in ranked if bins.name not in reasons], reasons, notes
