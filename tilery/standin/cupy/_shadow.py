"""Strict mode's record of CuPy's arrays: which elements are unwritten, and which work touches them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from tilery.standin import streams
from tilery.tools.strict import unwritten
from tilery.tools.strict.buffers import Buffer, buffers

from ._host_copies import HostCopy

NUMBER = unwritten.NUMBER


class Part(NamedTuple):
    view: Any
    chosen: Any = None
    """A mask, unless it is all the view's elements."""
    numbers: Any = None
    """Of a part that is written, if some of its elements are copies of unwritten ones."""


def _buffer_of(view: Any) -> Buffer | None:
    if isinstance(view, HostCopy):
        return view.marks()
    start, end = byte_bounds(view)
    found = buffers.at(start) if view.size else None
    return found if found and end <= found.end else None


def numbers_in(view: Any) -> Any:
    buffer = _buffer_of(view)
    return buffer and unwritten.numbers_in(buffer, np.asarray(view))


def require_written(part: Part, use: str) -> None:
    __tracebackhide__ = True
    if buffer := _buffer_of(part.view):
        unwritten.require_written(buffer, part.view, use, part.chosen)


def apply(
    stream: object,
    name: str,
    used: Sequence[Part] = (),
    copied: Sequence[Part] = (),
    written: Sequence[Part] = (),
    is_ordered: bool = True,
) -> None:
    """One op on a stream. Unless it `is_ordered`, it only may have written what it is said to."""
    __tracebackhide__ = True
    if is_ordered and (used or copied or written):
        streams.submit_op(stream, f"`{name}`", _touched([*used, *copied]), _touched(written))
    try:
        for part in used:
            require_written(part, f"is used by `{name}`")
    finally:
        for view, chosen, numbers in written:
            _write(view, chosen, 0 if numbers is None else numbers)


def _write(view: Any, chosen: Any, numbers: Any) -> None:
    if (buffer := _buffer_of(view)) and (buffer.unwritten or np.count_nonzero(numbers)):
        if chosen is not None:
            before = unwritten.numbers_in(buffer, view)
            numbers = np.where(chosen, numbers, 0 if before is None else before)
        unwritten.set_numbers(buffer, view, numbers)


def _touched(parts: Sequence[Part]) -> Iterator[Any]:
    for view, chosen, _ in parts:
        if buffer := _buffer_of(view):
            yield (buffer, view) if chosen is None or chosen.all() else (buffer, view, chosen)
