"""The notes of a fitted model that are warnings. They are saved with it, so every later use can show them."""

from workbench.core.errors import MAX_LISTED
from workbench.core.redaction import QUOTED_TEXT
from workbench.harness.model import Model
from workbench.models.linear.admission import NO_EVIDENCE
from workbench.workflows.leak_messages import SUSPECT_PREFIX


def list_evidence_warnings(model: Model) -> list[str]:
    """Return the note that no variable of `model` passed the tests for entry, if it has one."""
    return [note for note in model.notes if note.startswith(NO_EVIDENCE)]


def list_model_warnings(model: Model) -> list[str]:
    """Return the notes on suspected leaks that `model` uses, and those of `list_evidence_warnings`."""
    used_names = set(map(repr, model.predicts.get_used_columns()))

    def is_used_leak(note: str) -> bool:
        suspects = QUOTED_TEXT.findall(note)
        may_be_truncated = len(suspects) >= MAX_LISTED
        return note.startswith(SUSPECT_PREFIX) and (may_be_truncated or not used_names.isdisjoint(suspects))

    return [*filter(is_used_leak, model.notes), *list_evidence_warnings(model)]
