"""Memory that nothing wrote, element by element, from launch to launch and through views and copies.

An unwritten element holds the number of the allocation that it comes from. The host's side takes a NumPy view
of the elements in question, which needs only the right address, shape, strides and item size.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tilery.ir import ElementType, Location
from tilery.plugin import Array, Mirror, Piece, piece_of
from tilery.tools.strict.buffers import Buffer, buffers
from tilery.tools.strict.host import program_line, report_on_host

NUMBER = np.dtype(np.int16)
HINT = "write every element first (is the grid large enough?), or allocate it with zeros"

_numbers: dict[Location | None, int] = {None: 1}
_lines: list[Location | None] = [None, None]


def allocated(keeper: Any, start: int, size: int) -> Buffer:
    """The program has just allocated this memory, and nothing has written it."""
    buffer, line = buffers.add(keeper, start, size), program_line()
    with buffers.lock:
        if line not in _numbers and len(_lines) <= np.iinfo(NUMBER).max:
            _numbers[line] = len(_lines)
            _lines.append(line)
        buffer.unwritten = _numbers.get(line, 1)
    return buffer


def line_of(number: int) -> Location | None:
    return _lines[number]


def has_unwritten(buffer: Buffer) -> bool:
    """The quick test, which is false for nearly every buffer."""
    if buffer.may_be_complete and isinstance(mirror := buffer.unwritten, Mirror):
        buffer.may_be_complete = False
        if not mirror.layers[NUMBER].any():
            buffer.unwritten = 0
    return bool(buffer.unwritten)


def numbers_in(buffer: Buffer, view: Array) -> Array | None:
    """Shaped like the view, or None if all its elements are written."""
    if not (view.size and has_unwritten(buffer)):
        return None
    piece, forwards = piece_of(view)
    numbers = read(buffer, piece).reshape(piece.shape)
    return np.broadcast_to(numbers, view.shape)[forwards] if numbers.any() else None


def set_numbers(buffer: Buffer, view: Array, numbers: Array | int = 0) -> None:
    """The host has written the view: with 0 for good, and otherwise with a copy of unwritten elements."""
    if not view.size or not (buffer.unwritten or np.any(numbers)):
        return
    if np.ndim(numbers) == 0 and view.flags.forc and view.nbytes == buffer.end - buffer.start:
        buffer.unwritten = int(numbers)
        return
    piece, forwards = piece_of(view)
    once: Any = (..., *map(slice, piece.shape))
    write(buffer, piece, np.broadcast_to(numbers, view.shape)[forwards][once])


def require_written(buffer: Buffer, view: Array, use: str, chosen: Array | None = None) -> None:
    """`use` completes "an element that nothing wrote ...", as "is used by `sum`" does. `chosen` is a mask."""
    numbers = numbers_in(buffer, view)
    if numbers is not None and chosen is not None:
        numbers = numbers * chosen
    while numbers is not None and numbers.any():  # one report for each allocation
        index = [int(at) for at in np.unravel_index((numbers != 0).argmax(), view.shape)]
        count = np.count_nonzero(numbers)
        message = f"an element that nothing wrote {use}: index {index} of shape {view.shape}, {count} in all"
        notes = [("its memory is allocated here", line_of(numbers[tuple(index)]))]
        report_on_host("undefined-value", message, program_line(), notes, HINT)
        numbers = numbers * (numbers != numbers[tuple(index)])


def read(buffer: Buffer, piece: Piece, element: ElementType | None = None) -> Array:
    with buffers.lock:
        entries, layer = _entries(buffer, piece, element)
        found = entries.read(layer)
    return found[..., 0] if found.shape[-1] == 1 else found.max(axis=-1)


def write(buffer: Buffer, piece: Piece, numbers: Array, element: ElementType | None = None) -> None:
    with buffers.lock:
        entries, layer = _entries(buffer, piece, element)
        entries.write(layer, numbers[..., np.newaxis])
        buffer.may_be_complete = True


def _entries(buffer: Buffer, piece: Piece, element: ElementType | None) -> tuple[Piece, Array]:
    before = buffer.unwritten
    mirror = buffer.unwritten = before if isinstance(before, Mirror) else Mirror(buffer.start, buffer.end)
    entries, layer = mirror.entries(piece, element), mirror.layer(NUMBER, NUMBER)
    if before and isinstance(before, int):
        layer.fill(before)
    return entries, layer
