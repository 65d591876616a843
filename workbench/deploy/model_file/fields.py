"""The building blocks of the format table: stored classes, their fields, and the fields' types."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Union, get_args, get_origin

import numpy as np

from workbench.stats.trees.layout import NODE

type TypeCheck = Callable[[Any], bool]

# An array type is annotated with its dtype and its number of dimensions.
BoolVector = Annotated[np.ndarray, np.dtype(np.bool_), 1]
ByteVector = Annotated[np.ndarray, np.dtype(np.uint8), 1]
IntVector = Annotated[np.ndarray, np.dtype(np.int64), 1]
FloatScalar = Annotated[np.ndarray, np.dtype(np.float64), 0]
FloatVector = Annotated[np.ndarray, np.dtype(np.float64), 1]
FloatMatrix = Annotated[np.ndarray, np.dtype(np.float64), 2]
NodeVector = Annotated[np.ndarray, NODE, 1]


@dataclass(frozen=True)
class Field:
    """One stored attribute.

    Attributes
    ----------
    key : str
        The name in the file. It is part of the format, and never changes.
    annotation : type
        The type that loading requires: a class, an array type, a union, `list[X]`, `tuple[X, ...]`, `tuple[X, Y]` or
        `dict[K, V]`. `float` also accepts an `int`, and the default accepts any value.
    attribute : str, optional
        The Python name, if it differs from `key`.
    is_optional : bool
        Whether only some fits set the attribute.
    """

    key: str
    annotation: Any = object
    attribute: str | None = None
    is_optional: bool = False

    @cached_property
    def accepts(self) -> TypeCheck:
        """The predicate that tests a decoded value against `annotation`."""
        return _compile_type_check(self.annotation)


class StoredClass:
    """A class that a model file can hold.

    Parameters
    ----------
    python_class : type
    *fields : Field
        The attributes of every instance. For an estimator, these are its hyperparameters.
    fitted : tuple of Field
        The attributes that `fit` adds. An estimator that is the hyperparameter of another has none of them.
    transient : tuple of str
        The attributes that are never stored, besides cached properties. The class gives their defaults.
    is_shared : bool
        Whether any number of objects may refer to one instance. Such a class must not be able to contain itself.
    """

    def __init__(
        self,
        python_class: type,
        *fields: Field,
        fitted: tuple[Field, ...] = (),
        transient: tuple[str, ...] = (),
        is_shared: bool = False,
    ) -> None:
        self.python_class = python_class
        self.transient = transient
        self.is_shared = is_shared
        self.fields = {field.key: field for field in (*fields, *fitted)}
        self.key_by_attribute = {field.attribute or key: key for key, field in self.fields.items()}
        self._unfitted_keys = {field.key for field in fields}
        self._required_keys = {key for key, field in self.fields.items() if not field.is_optional}

    def find_missing_keys(self, keys: set[str]) -> set[str]:
        """Return the required keys that are not in `keys`."""
        if keys == self._unfitted_keys:
            return set()
        return self._required_keys - keys


def _compile_type_check(annotation: Any) -> TypeCheck:
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Annotated:
        _, dtype, dimension_count = arguments
        return lambda value: isinstance(value, np.ndarray) and value.dtype == dtype and value.ndim == dimension_count
    if origin is None:
        classes = (int, float) if annotation is float else annotation
        return lambda value: isinstance(value, classes)

    checks = [_compile_type_check(argument) for argument in arguments if argument is not Ellipsis]
    if origin is Union:
        return lambda value: any(check(value) for check in checks)
    if origin is dict:
        check_key, check_item = checks
        return lambda value: (
            isinstance(value, dict) and all(map(check_key, value)) and all(map(check_item, value.values()))
        )
    if origin is list or Ellipsis in arguments:
        return lambda value: isinstance(value, origin) and all(map(checks[0], value))
    return lambda value: (
        isinstance(value, tuple)
        and len(value) == len(checks)
        and all(check(item) for check, item in zip(checks, value, strict=True))
    )
