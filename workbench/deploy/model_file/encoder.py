"""Serialization of a model to JSON values and arrays, by the format table."""

import math
import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import OptionError, listing
from workbench.deploy.model_file.table import STORED_CLASSES, TAG_BY_CLASS
from workbench.models.outside import OutsideEstimator


class ModelEncoder:
    """Collects the objects and arrays of a model. An object with several references is stored once.

    Parameters
    ----------
    substitute : callable, optional
        Takes each object of a stored class, and returns the object to store for it.

    Attributes
    ----------
    objects : list of dict
        The `tag` and the encoded `fields` of each object.
    arrays : list of ndarray
    """

    def __init__(self, substitute: Callable[[Any], Any] = lambda instance: instance) -> None:
        self.objects: list[dict[str, Any]] = []
        self.arrays: list[Array] = []
        self._substitute = substitute
        self._index_by_id: dict[int, int] = {}
        self._instances: list[Any] = []  # Keeps each id in use.

    def add_object(self, instance: Any) -> int:
        """Encode `instance` and everything that it refers to, and return its index in `objects`."""
        if id(instance) not in self._index_by_id:
            tag = _get_tag(instance)
            fields = self._encode_fields(tag, self._substitute(instance))
            self._index_by_id[id(instance)] = len(self.objects)
            self._instances.append(instance)
            self.objects.append({"tag": tag, "fields": fields})
        return self._index_by_id[id(instance)]

    def _encode_fields(self, tag: str, instance: Any) -> dict[str, Any]:
        stored_class = STORED_CLASSES[tag]
        key_by_attribute = stored_class.key_by_attribute
        python_class = type(instance)
        undeclared = [
            name
            for name in vars(instance).keys() - {*key_by_attribute, *stored_class.transient}
            if not isinstance(getattr(python_class, name, None), cached_property)
        ]
        if undeclared:
            raise OptionError(
                f"The model format does not declare the attribute {listing(sorted(undeclared))} of "
                f"{python_class.__name__}; delete it before saving."
            )
        return {
            key_by_attribute[name]: self._encode_value(value)
            for name, value in vars(instance).items()
            if name in key_by_attribute
        }

    def _encode_value(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | str):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else {"float": repr(value)}
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, list):
            return [self._encode_value(item) for item in value]
        if isinstance(value, tuple | range):
            return {"tuple": [self._encode_value(item) for item in value]}
        if isinstance(value, pd.DataFrame):
            columns = {name: column.to_numpy() for name, column in value.items()}
            return {"frame": self._encode_value([columns, value.index.to_numpy(), value.index.name])}
        if isinstance(value, Mapping):
            return {"dict": [[self._encode_value(key), self._encode_value(item)] for key, item in value.items()]}
        if isinstance(value, np.ndarray):
            if value.dtype == object:
                return {"labels": self._encode_value(value.tolist())}
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        return {"object": self.add_object(value)}


def _get_tag(instance: Any) -> str:
    if type(instance) in TAG_BY_CLASS:
        return TAG_BY_CLASS[type(instance)]
    if isinstance(instance, OutsideEstimator):
        instance = instance.estimator
    raise OptionError(
        f"{type(instance).__name__} is not built in, and a model file holds no code. Save the model with "
        "joblib.dump, and load it only from people you trust and with the same versions of the libraries."
    )
