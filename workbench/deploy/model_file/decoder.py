"""Deserialization of a model. It sets the attributes in the format table, and calls nothing that a file names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import listing
from workbench.core.state import StateError, require
from workbench.deploy.model_file.migration import Document
from workbench.deploy.model_file.table import STORED_CLASSES
from workbench.harness.model import Model

MAX_OBJECT_DEPTH = 60
# An object counts once for each path of references to it, since prediction visits it that often.
MAX_VISITS_PER_OBJECT = 4


def decode_model(document: Document, arrays: Sequence[Array]) -> Model:
    """Build and validate the model in a document of the current format.

    Raises
    ------
    StateError
        If a tag or a key is unknown, a key is missing, a value has the wrong type, or the state is inconsistent.
    """
    expected_keys = {"format", "workbench", "root", "objects"}
    require(document.keys() == expected_keys, f"model.json must have the keys {listing(sorted(expected_keys))}")
    model = _ModelDecoder(document["objects"], arrays).decode_object(document["root"])
    require(isinstance(model, Model), "the root object must be a model")
    model.validate_state()
    return model


@dataclass
class _Node:
    """An object, with the size of the reference graph below it."""

    instance: Any = None
    visit_count: int = 1
    depth: int = 1


class _ModelDecoder:
    def __init__(self, entries: list[dict[str, Any]], arrays: Sequence[Array]) -> None:
        self._entries = entries
        self._unread_arrays = dict(enumerate(arrays))
        self._nodes: dict[int, _Node] = {}
        self._stack = [_Node()]

    def decode_object(self, index: int) -> Any:
        if index not in self._nodes:
            self._nodes[index] = self._build_node(index)
        node = self._nodes[index]
        parent = self._stack[-1]
        parent.visit_count += node.visit_count
        parent.depth = max(parent.depth, node.depth + 1)
        return node.instance

    def _build_node(self, index: int) -> _Node:
        require(index in range(len(self._entries)), "a reference names no object")
        require(len(self._stack) <= MAX_OBJECT_DEPTH, "its objects are nested too deeply")
        entry = self._entries[index]
        require(entry.keys() == {"tag", "fields"}, "an object must have the keys 'tag' and 'fields'")
        tag = entry["tag"]
        if tag not in STORED_CLASSES:
            raise StateError(f"the tag {tag!r} is unknown")
        stored_class = STORED_CLASSES[tag]

        node = _Node(object.__new__(stored_class.python_class))
        self._stack.append(node)
        vars(node.instance).update(self._decode_fields(tag, entry["fields"]))
        self._stack.pop()
        require(node.depth <= MAX_OBJECT_DEPTH, "its objects are nested too deeply")
        require(node.visit_count <= MAX_VISITS_PER_OBJECT * len(self._entries), "its objects are shared too often")
        if stored_class.is_shared:
            node.visit_count = 0
        return node

    def _decode_fields(self, tag: str, fields: dict[str, Any]) -> dict[str, Any]:
        stored_class = STORED_CLASSES[tag]
        if unknown_keys := fields.keys() - stored_class.fields.keys():
            raise StateError(f"{tag} has the unknown key {listing(sorted(unknown_keys))}")
        if missing_keys := stored_class.find_missing_keys(set(fields)):
            raise StateError(f"{tag} lacks the key {listing(sorted(missing_keys))}")
        attributes = {}
        for key, encoded_value in fields.items():
            field = stored_class.fields[key]
            value = self._decode_value(encoded_value)
            if not field.accepts(value):
                raise StateError(f"{tag}.{key} has the wrong type")
            attributes[field.attribute or key] = value
        return attributes

    def _decode_value(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._decode_value(item) for item in value]
        if not isinstance(value, dict):
            return value
        ((value_tag, content),) = value.items()
        match value_tag:
            case "array":
                require(content in self._unread_arrays, "an array is missing, or has two references")
                return self._unread_arrays.pop(content)
            case "object":
                return self.decode_object(content)
            case "tuple":
                return tuple(map(self._decode_value, content))
            case "dict":
                return {self._decode_value(key): self._decode_value(item) for key, item in content}
            case "float":
                return float(content)
            case "labels":
                return np.array(self._decode_value(content), dtype=object)
            case "frame":
                columns, index, index_name = self._decode_value(content)
                is_tabular = all(isinstance(array, np.ndarray) for array in (index, *columns.values()))
                require(is_tabular, "the columns of a data frame must be arrays")
                return pd.DataFrame(columns, pd.Index(index, name=index_name))
        raise StateError(f"the value tag {value_tag!r} is unknown")
