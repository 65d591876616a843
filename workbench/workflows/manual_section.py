"""The parts of a report that say where bins depart from the observed counts: manual choices and shrinkage."""

from collections.abc import Iterable, Mapping

from workbench.core.errors import listing
from workbench.preprocessing.bin_choices import BinChoice
from workbench.preprocessing.bins import Bins
from workbench.report.page import Block, Table

FLATTERING = "Bins chosen on the same rows flatter the estimate."
SELECTION_BIAS = "Variables selected on the same rows flatter the estimate."


def describe_manual_choices(choices: Mapping[str, BinChoice]) -> list[str]:
    """Return the sentences that name the variables with manual bins, and those with a manual selection."""
    sentences = []
    if binned_names := [name for name, choice in choices.items() if choice.has_manual_bins]:
        sentences.append(f"The bins of {listing(binned_names)} were set by hand.")
    if selected_names := [name for name, choice in choices.items() if choice.selected is not None]:
        sentences.append(f"The selection of {listing(selected_names)} was set by hand.")
    return [*sentences, _describe_bias(choices)] if sentences else []


def _describe_bias(choices: Mapping[str, BinChoice]) -> str:
    return FLATTERING if any(choice.has_manual_bins for choice in choices.values()) else SELECTION_BIAS


def describe_shrinkage(variables: Iterable[Bins]) -> list[str]:
    """Return a sentence that names the categories whose estimates are shrunk, if there are any."""
    names = [bins.name for bins in variables if bins.shrunk_tally is not None]
    if not names:
        return []
    return [
        f"The many levels of {listing(names)} are shrunk, so their estimates are milder than their observed outcomes."
    ]


def manual_blocks(choices: Mapping[str, BinChoice]) -> list[Block]:
    """List the choices. The special codes and trend that several variables share take one row."""
    names_by_choice: dict[tuple[str, str, str], list[str]] = {}
    for name, choice in choices.items():
        if choice.describe() or choice.reason:
            reason = choice.reason or ("none given" if choice.is_manual else "")
            key = name if choice.is_manual else "", choice.describe() or "none", reason
            names_by_choice.setdefault(key, []).append(name)
    rows = [[", ".join(names), description, reason] for (_, description, reason), names in names_by_choice.items()]
    remedy = "Only rows that played no part in these choices can test them: see --test-from and --test."
    about = f"{_describe_bias(choices)} {remedy}"
    blocks: list[Block] = [about] if any(choice.is_manual for choice in choices.values()) else []
    return [*blocks, Table(["Variable", "Choice", "Reason"], rows, text_columns=(0, 1, 2))] if rows else []
