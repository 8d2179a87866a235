"""In strict mode, the host's copy of a device array that has unwritten elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tilery.tools.strict import unwritten
from tilery.tools.strict.buffers import Buffer

# As a float this is a NaN that no program makes.
_FLOAT_POISON, _OTHER_POISON = 0xFF, 0xAB


class _Record:
    """NumPy can write unseen. So the elements hold poison, and once any has lost it, all count as written."""

    def __init__(self, copy: Any, numbers: Any) -> None:
        self.buffer = Buffer(copy, copy.ctypes.data, copy.nbytes)
        self._cells, self._is_unwritten = copy.view(f"V{copy.itemsize}"), numbers != 0
        byte = _OTHER_POISON if copy.dtype.kind in "iu" else _FLOAT_POISON
        self._poison = np.void(bytes([byte]) * copy.itemsize)
        self._cells[self._is_unwritten] = self._poison
        unwritten.set_numbers(self.buffer, copy, numbers)

    def has_unwritten(self, view: Any) -> bool:
        if not self.buffer.start <= view.ctypes.data < self.buffer.end:
            return False
        if unwritten.numbers_in(self.buffer, np.asarray(view)) is None:
            return False
        if (self._cells[self._is_unwritten] != self._poison).any():
            self.buffer.unwritten = 0
        return bool(self.buffer.unwritten)


def _using(method: Callable[..., Any], use: str) -> Callable[..., Any]:
    def checked(self: HostCopy, *args: Any) -> Any:
        __tracebackhide__ = True
        return method(self.checked(use), *args)

    return checked


class HostCopy(np.ndarray[Any, Any]):
    _record: _Record | None

    @classmethod
    def of(cls, copy: Any, numbers: Any) -> Any:
        if copy.dtype == bool:  # it has no value to spare
            return copy
        marked = copy.view(cls)
        marked._record = _Record(copy, numbers)
        return marked

    def __array_finalize__(self, source: Any) -> None:
        self._record = getattr(source, "_record", None)

    def marks(self) -> Buffer | None:
        return self._record.buffer if self._record and self._record.has_unwritten(self) else None

    def checked(self, use: str) -> Any:
        __tracebackhide__ = True
        if buffer := self.marks():
            unwritten.require_written(buffer, np.asarray(self), use)
        return np.asarray(self)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        uses_all = method not in ("at", "reduceat") and kwargs.get("where", True) is True
        for each in inputs if uses_all else ():
            if isinstance(each, HostCopy):
                each.checked(f"is used by NumPy's `{ufunc.__name__}`")
        options = {key: _plain(value) for key, value in kwargs.items()}
        return getattr(ufunc, method)(*_plain(inputs), **options)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.asarray(self).__reduce_ex__(protocol)

    __repr__ = _using(repr, "is printed")
    __str__ = _using(str, "is printed")
    tolist = _using(np.ndarray.tolist, "is turned into a Python value")


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return np.asarray(value) if isinstance(value, HostCopy) else value
