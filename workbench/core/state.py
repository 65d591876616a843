"""Checks of a fitted object's state. Compiled code trusts its indices, so a loaded model is checked before use."""

from workbench.core.arrays import Array
from workbench.core.errors import WorkbenchError


class StateError(WorkbenchError):
    """The stored state of a model is inconsistent."""


def require(condition: object, message: str) -> None:
    """Raise StateError with `message` unless `condition` is true."""
    if not condition:
        raise StateError(message)


def require_shape(name: str, array: Array, *shape: int) -> None:
    """Raise StateError unless the array called `name` has this shape."""
    if array.shape != shape:
        raise StateError(f"{name} must have the shape {shape}; got {array.shape}")


def require_indices(name: str, indices: Array, size: int) -> None:
    """Raise StateError unless `indices` are integers from 0 to `size` - 1."""
    require(indices.dtype.kind in "iu", f"{name} must be integers")
    if indices.size and not (indices.min() >= 0 and indices.max() < size):
        raise StateError(f"{name} must be from 0 to {size - 1}")


def require_edges(name: str, edges: Array) -> None:
    """Raise StateError unless `edges` are floats in ascending order, with no NaN."""
    is_ascending = (edges[:-1] <= edges[1:]).all() and (edges[:1] == edges[:1]).all()
    require(edges.dtype.kind == "f" and is_ascending, f"{name} must be floats in ascending order")
