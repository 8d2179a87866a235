"""Tells strict mode which elements a kernel touches in Triton's interpreter. It follows no values there."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from triton.runtime import interpreter

from tilery import host_arrays
from tilery.plugin import Array, piece_of
from tilery.plugin.footprint import Cells
from tilery.tools.strict import unwritten
from tilery.tools.strict.buffers import buffers
from tilery.tools.strict.streams import Touch, current_work

_WRITTEN = np.zeros((), unwritten.NUMBER)


def watch(launch: Callable[[], None]) -> None:
    """The interpreter copies whole storages onto themselves, which a GPU does not."""
    has_torch = "torch" in sys.modules
    with import_module("tilery.standin.torch.accesses").unwatched() if has_torch else nullcontext():
        launch()


def _touch(touch: Touch, pointers: Array, mask: Any, size: int) -> None:
    addresses = pointers[np.broadcast_to(mask, pointers.shape).astype(bool)].astype(np.int64)
    while addresses.size and (buffer := buffers.at(int(addresses[0]))):
        inside = (buffer.start <= addresses) & (addresses < buffer.end)
        start = buffer.start + (int(addresses[0]) - buffer.start) % size
        count = (buffer.end - start) // size
        cells, addresses = (addresses[inside] - start) // size, addresses[~inside]
        if not (cells := cells[cells < count]).size:
            continue
        whole = host_arrays.at_address(None, start, (count,), np.dtype(f"u{size}"), None)
        piece = Cells(piece_of(whole)[0].allocation, ..., cells)
        if work := current_work.get():
            work.add_piece(buffer, touch, piece)
        if buffer.unwritten and touch != "reads":
            unwritten.write(buffer, piece, _WRITTEN)


def _load(load: Any, pointers: Array, mask: Array, other: Array, *rest: Any) -> Any:
    _touch("reads", pointers, mask, other.itemsize)
    return load(pointers, mask, other, *rest)


def _store(store: Any, pointers: Array, values: Array, mask: Array, *rest: Any) -> Any:
    _touch("writes", pointers, mask, values.itemsize)
    return store(pointers, values, mask, *rest)


def _update(update: Any, kind: Any, pointers: Array, values: Array, mask: Array, *rest: Any) -> Any:
    _touch("updates", pointers, mask, values.itemsize)
    return update(kind, pointers, values, mask, *rest)


def _exchange(exchange: Any, pointers: Array, expected: Array, *rest: Any) -> Any:
    _touch("updates", pointers, True, expected.itemsize)
    return exchange(pointers, expected, *rest)


def install() -> None:
    """All of the interpreter's accesses end in these four functions."""
    native = interpreter._interpreter
    hooks: dict[str, Any] = {"load": _load, "store": _store, "atomic_rmw": _update, "atomic_cas": _exchange}
    for name, hook in hooks.items():
        setattr(native, name, partial(hook, getattr(native, name)))
