"""Launches on one stream take turns, whichever threads make them. Those on different streams may overlap."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar
from weakref import WeakValueDictionary

# CUDA's handles for the default stream, which 0 also names, and for each thread's own stream.
LEGACY, PER_THREAD = 1, 2
_HANDLE_ATTRIBUTES = ("cuda_stream", "ptr", "handle", "__cuda_stream__")

_Result = TypeVar("_Result")
_inside_launch = ContextVar("inside_launch", default=False)


class _Locks:
    """A lock for each stream that is in use."""

    def __init__(self) -> None:
        self.renew()

    def renew(self) -> None:
        self._default, self._adding = threading.RLock(), threading.RLock()
        self._others: WeakValueDictionary[int, threading.RLock] = WeakValueDictionary()

    def of(self, handle: int) -> threading.RLock:
        if handle == LEGACY:
            return self._default
        if handle == PER_THREAD:
            return threading.RLock()
        with self._adding:
            return self._others.setdefault(handle, threading.RLock())


_locks = _Locks()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_locks.renew)  # the threads that held them do not exist there


def is_stream(value: object) -> bool:
    return value is None or isinstance(value, int) or bool(_handle_attribute(value))


def run_in_turn(stream: object, launch: Callable[[], _Result]) -> _Result:
    """Call `launch` once no other is running on `stream`."""
    if _inside_launch.get():  # A callback's launch is part of the outer one, and cannot wait for its end.
        return launch()
    with _locks.of(handle_of(stream) or LEGACY):
        token = _inside_launch.set(True)
        try:
            return launch()
        finally:
            _inside_launch.reset(token)


def handle_of(stream: Any) -> int | None:
    if stream is None or isinstance(stream, int):
        return stream
    name = _handle_attribute(stream)
    handle = getattr(stream, name)
    if name == "__cuda_stream__":  # a version and a handle, from a property in the protocol's first form
        _, handle = handle() if callable(handle) else handle
    handle = getattr(handle, "value", handle) or 0  # Numba's is a ctypes pointer
    return int(handle) if hasattr(handle, "__int__") else id(stream)


def _handle_attribute(stream: object) -> str:
    for name in _HANDLE_ATTRIBUTES:
        if hasattr(stream, name):
            return name
    return ""
