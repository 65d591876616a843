"""Removal of the values and labels of the columns that a model does not use. Their names and types stay."""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import singledispatchmethod
from typing import Any

from workbench.core.redaction import redact_notes
from workbench.core.schema import Column
from workbench.harness.flags import InputRanges
from workbench.harness.model import Model
from workbench.harness.record import Record
from workbench.models import TreeSettings
from workbench.models.base import Predictor
from workbench.models.trees.hand_split import HandSplit
from workbench.preprocessing.coding import Coder

# The hyperparameters that hold values or labels by column.
MANUAL_PARAMS = {"bins", "splits"}


class Redactor:
    """Gives the object to store for each object of `model`, which is left unchanged."""

    def __init__(self, model: Model) -> None:
        self._schema = model.schema
        self._unused_names = model.get_unused_columns()
        self._used_names = set(model.schema.names) - self._unused_names

    @singledispatchmethod
    def redact(self, instance: Any) -> Any:
        """Return `instance`, or a shallow copy without what it holds about unused columns."""
        return instance

    @redact.register
    def _redact_model(self, model: Model) -> Model:
        redacted = copy.copy(model)
        redacted.settings = self._redact_params(model.settings)
        redacted.notes = self._redact_notes(model.notes)
        return redacted

    @redact.register
    def _redact_column(self, column: Column) -> Column:
        if column.name not in self._unused_names:
            return column
        # The decimal mark, the unit and the date form stay, since an estimator still parses the column if it is given.
        cell_format = replace(column.cell_format, raw_spellings=(), max_fraction=math.inf)
        return Column(column.name, column.type, cell_format=cell_format)

    @redact.register
    def _redact_ranges(self, ranges: InputRanges) -> InputRanges:
        return ranges.redact_columns(self._schema, self._unused_names)

    @redact.register
    def _redact_coder(self, coder: Coder) -> Coder:
        return coder.redact_columns(self._unused_names) if coder.schema == self._schema else coder

    @redact.register
    def _redact_record(self, record: Record) -> Record:
        variables = [distribution for distribution in record.variables if distribution.column.name in self._used_names]
        provenance = record.provenance | {"models": self._redact_params(record.provenance.get("models", {}))}
        return replace(record, variables=variables, provenance=provenance)

    @redact.register
    def _redact_estimator(self, estimator: Predictor | TreeSettings) -> Predictor | TreeSettings:
        redacted = copy.copy(estimator)
        if isinstance(estimator, Predictor) and getattr(estimator, "schema_", None) == self._schema:
            redacted = estimator.redact_columns(self._unused_names)
            redacted.notes_ = self._redact_notes(estimator.notes_)
        for name in MANUAL_PARAMS & vars(estimator).keys():
            setattr(redacted, name, self._redact_params(getattr(estimator, name), name))
        return redacted

    def _redact_params(self, value: Any, name: str = "") -> Any:
        """Drop unused columns' manual bins and splits from hyperparameters, or from their JSON form."""
        if isinstance(value, list):
            return [self._redact_params(item, name) for item in value]
        if not isinstance(value, Mapping):
            return value
        match name.rpartition("__")[2]:
            case "bins":
                return {key: bins for key, bins in value.items() if str(key).strip() in self._used_names}
            case "splits":  # A split that the tree does not have leaves a leaf, as None does.
                return {path: None if self._is_unused_split(split) else split for path, split in value.items()}
        return {key: self._redact_params(item, str(key)) for key, item in value.items()}

    def _is_unused_split(self, split: Any) -> bool:
        if isinstance(split, HandSplit):
            return split.variable in self._unused_names
        return isinstance(split, Mapping) and split.get("variable") in self._unused_names

    def _redact_notes(self, notes: list[str]) -> list[str]:
        return redact_notes(notes, self._schema.names, self._unused_names)
