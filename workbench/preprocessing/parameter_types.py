"""Check an estimator's parameters against their annotations, so that a wrong type is never a traceback."""

import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin

import numpy as np

from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError

# By annotation: the types that it accepts, and its name in an error. Each estimator checks its own ranges.
_ACCEPTED_TYPES: dict[Any, tuple[Any, str]] = {
    int: (Real, "a number"),
    float: (Real, "a number"),
    bool: (int | np.integer | np.bool_, "true or false"),
    str: (str, "text"),
    Literal: (str, "text"),
    Mapping: (Mapping, "a dict"),
    os.PathLike: (os.PathLike, "a path"),
    type(None): (type(None), "None"),
}


def validate_parameter_types(estimator: Any) -> None:
    """Raise OptionError if a parameter of a built-in estimator has a type that its annotation excludes."""
    is_built_in = type(estimator).__module__.startswith("workbench.")  # A user's subclass may annotate loosely.
    if not (is_built_in and dataclasses.is_dataclass(estimator)):
        return
    for field in dataclasses.fields(estimator):
        value = getattr(estimator, field.name)
        if value is field.default:
            continue
        if field.name.endswith("estimator") and value is not None and not hasattr(value, "get_params"):
            raise OptionError(f"{field.name} must be a scikit-learn estimator, not {value!r}.")
        if not _matches_annotation(value, field.type):
            expected = " or ".join(dict.fromkeys(map(_describe_annotation, _list_alternatives(field.type))))
            raise OptionError(f"{field.name} must be {expected}, not {value!r}.")


def _list_alternatives(annotation: Any) -> list[Any]:
    if isinstance(annotation, TypeAliasType):
        return _list_alternatives(annotation.__value__)
    if get_origin(annotation) is Union:
        return [alternative for member in get_args(annotation) for alternative in _list_alternatives(member)]
    return [annotation]


def _matches_annotation(value: Any, annotation: Any) -> bool:
    return any(_matches_alternative(value, alternative) for alternative in _list_alternatives(annotation))


def _matches_alternative(value: Any, annotation: Any) -> bool:
    origin = get_origin(annotation) or annotation
    if origin is Mapping and isinstance(value, Mapping):
        return all(_matches_annotation(item, get_args(annotation)[1]) for item in value.values())
    if dataclasses.is_dataclass(origin) and isinstance(origin, type):
        return isinstance(value, origin)
    if origin is not Sequence:
        return origin not in _ACCEPTED_TYPES or isinstance(value, _ACCEPTED_TYPES[origin][0])
    (item_annotation,) = get_args(annotation)
    if isinstance(value, Mapping | Iterator):
        return False
    if value is None:
        return item_annotation not in (int, float)
    return all(_matches_annotation(item, item_annotation) for item in as_tuple(value))


def _describe_annotation(annotation: Any) -> str:
    origin = get_origin(annotation) or annotation
    if origin is Sequence:
        return "a list of numbers" if get_args(annotation)[0] in (int, float) else "a list"
    return _ACCEPTED_TYPES[origin][1]
