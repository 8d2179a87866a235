"""CuPy's indexing. It is NumPy's, apart from what only strict mode may change."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ._array import STRICT, elements_of, ndarray, wrap
from ._calls import call


def get_item(array: ndarray, key: Any) -> Any:
    __tracebackhide__ = True
    if not STRICT:
        found = np.ndarray.__getitem__(array, key)
        return wrap(np.asarray(found)) if isinstance(found, np.generic) else found
    view = _view(array, key := _with_plain_slices(key))
    return call(_wrapping(np.ndarray.__getitem__), (array, key), {}, "__getitem__") if view is None else view


def set_item(array: ndarray, key: Any, value: Any) -> None:
    __tracebackhide__ = True
    view = _view(array, key := _with_plain_slices(key))
    if view is None:
        call(_wrapping(np.ndarray.__setitem__), (array, key, value), {}, "__setitem__")
    elif hasattr(value, "__cuda_array_interface__"):
        call(np.ndarray.__setitem__, (view, ..., value), {})
    else:
        view.fill(value)


def _with_plain_slices(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_with_plain_slices, key))
    if isinstance(key, slice):
        return slice(*(int(x) if isinstance(x, ndarray) else x for x in (key.start, key.stop, key.step)))
    return key


def _view(array: ndarray, key: Any) -> ndarray | None:
    """None if the key holds arrays. In CuPy even a single element is a view."""
    indices = key if isinstance(key, tuple) else (key,)
    if isinstance(key, str):
        return wrap(elements_of(array)[key], base=array)
    if all(x is None or x is ... or type(x) in (int, slice) or isinstance(x, np.integer) for x in indices):
        return wrap(elements_of(array)[indices if ... in indices else (*indices, ...)], base=array)
    return None


def _wrapping(access: Callable[..., Any]) -> Callable[..., Any]:
    """An array's indices that are out of range wrap around."""

    def wrapping(elements: Any, key: Any, *value: Any) -> Any:
        try:
            return access(elements, key, *value)
        except IndexError:
            return access(elements, _wrapped_around(key, elements.shape), *value)

    return wrapping


def _wrapped_around(key: Any, shape: tuple[int, ...]) -> tuple[Any, ...]:
    indices = [
        np.asarray(x) if isinstance(x, (list, tuple)) else x for x in (key if type(key) is tuple else [key])
    ]
    widths = [
        0 if x is None or x is ... else np.ndim(x) if np.asarray(x).dtype == bool else 1 for x in indices
    ]
    axis = 0
    for at, (index, width) in enumerate(zip(indices, widths)):
        if isinstance(index, np.ndarray) and index.dtype.kind in "iu" and axis < len(shape) and shape[axis]:
            indices[at] = index.astype(np.intp) % shape[axis]
        axis += len(shape) - sum(widths) if index is ... else width
    return tuple(indices)
