"""The messages about suspected leaks that need no fitted model."""

from collections.abc import Collection, Iterable, Mapping

from workbench.core.errors import MAX_LISTED, listing
from workbench.core.redaction import QUOTED_TEXT

LEAK_REMEDY = (
    "Leave a suspect out with --exclude if it is not known when the forecast is made, or else clear it with "
    "--confirm-predictor."
)
SUSPECT_PREFIX = "Suspected leak"
SUSPECT_REASON = "It is a suspected leak: exclude it or confirm it."


def describe_suspects(names: Collection[str]) -> str:
    """Return the sentence that names the suspected columns."""
    subject = SUSPECT_PREFIX if len(names) == 1 else f"{SUSPECT_PREFIX}s"
    return f"{subject}: {listing(names)} may have been recorded after the outcome."


def describe_unresolved_leaks(names: Collection[str]) -> list[str]:
    """Return one sentence pair with the suspects and the remedy, or an empty list if `names` is empty."""
    return [f"{describe_suspects(names)} {LEAK_REMEDY}"] if names else []


def format_model_leak_warnings(notes: Iterable[str], used_names: Collection[str]) -> list[str]:
    """Return a warning for the `used_names` that a model's `notes` list as suspected leaks."""
    warnings = []
    for note in notes:
        if not note.endswith(LEAK_REMEDY):
            continue
        quoted_names = QUOTED_TEXT.findall(note)
        suspect_names = sorted(name for name in used_names if repr(name) in quoted_names)
        if suspect_names:
            warnings.append(
                f"{describe_suspects(suspect_names)} The model uses {'it' if len(suspect_names) == 1 else 'them'}, "
                "and later rows with the same leak would pass these checks."
            )
        elif len(quoted_names) == MAX_LISTED:  # The note may be truncated before a used column.
            warnings.append(note)
    return warnings


def format_leak_warnings(leaks: Mapping[str, str]) -> list[str]:
    """Return a warning with the evidence for each suspected column."""
    return [f"Column {name!r} may leak the target: {evidence}." for name, evidence in leaks.items()]


def format_leak_suffix(names: Collection[str]) -> str:
    """Return the end of a result's title, which is empty if `names` is."""
    return f"; suspected of leaking the target: {listing(names)}" if names else ""
