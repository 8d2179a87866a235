"""Moving tiles between values and the cells of a footprint."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tilery.ir import I1, ElementType, PointerType
from tilery.plugin import Array, Change
from tilery.plugin.allocations import cell_dtype
from tilery.plugin.footprint import Cells, Footprint, Piece
from tilery.runtime.host import atomicity
from tilery.runtime.memory.space import Memory


@dataclass(slots=True)
class Sighting:
    """What some cells held at one time."""

    piece: Piece
    cells: Array
    held: bytes

    def is_outdated(self) -> bool:
        return self.piece.read(self.cells).tobytes() != self.held


def sightings(footprint: Footprint, element: ElementType) -> Iterator[Sighting]:
    for piece in footprint.pieces:
        cells = piece.allocation.cells(cell_dtype(element))[0]
        yield Sighting(piece, cells, piece.read(cells).tobytes())


def read(memory: Memory, footprint: Footprint, element: ElementType, padding: Array | None) -> Array:
    """`padding` is needed unless the footprint is whole."""
    dtype = cell_dtype(element)
    if footprint.is_whole:
        [piece] = footprint.pieces
        cells = piece.allocation.cells(dtype)[0]
        found = piece.peek(cells) if piece.allocation.is_stable else piece.read(cells)
        return _from_cells(memory, found, element).reshape(footprint.shape)
    tile = np.empty(footprint.shape, element.dtype)
    tile[...] = padding
    for piece in footprint.pieces:
        tile[piece.target] = _from_cells(memory, piece.peek(piece.allocation.cells(dtype)[0]), element)
    return tile


def write(memory: Memory, footprint: Footprint, element: ElementType, tile: Array, compare: bool) -> None:
    """With `compare`, a write of what was there already does not count as a change."""
    dtype = cell_dtype(element)
    tile = memory.addresses_of(tile) if isinstance(element, PointerType) else tile.view(dtype)
    for piece in footprint.pieces:
        cells = piece.allocation.cells(dtype)[0]
        before = piece.read(cells) if compare else None
        piece.write(cells, tile[piece.target])
        if before is None or _differ(before, piece.read(cells)):
            memory.changes += 1


def update(
    memory: Memory,
    footprint: Footprint,
    element: ElementType,
    change: Change,
    operands: Sequence[Array],
    compare: bool,
) -> list[Array]:
    """Returns what each piece found, flat, unless `change` does not say."""
    found = []
    for piece in footprint.pieces:
        assert isinstance(piece, Cells)
        cells = piece.allocation.cells(element.dtype)[0]
        before = piece.read(cells) if compare else None
        flat = [operand[piece.target].reshape(-1) for operand in operands]
        with atomicity.lock:
            found.append(change(cells, piece.indices.ravel(), flat))
        if before is None or _differ(before, piece.read(cells)):
            memory.changes += 1
    return [values for values in found if values is not None]


def _from_cells(memory: Memory, cells: Array, element: ElementType) -> Array:
    if isinstance(element, PointerType):
        return memory.pointers_to(cells)
    return cells != 0 if element is I1 else cells.view(element.dtype) if element.bits < 8 else cells


def _differ(before: Array, after: Array) -> bool:
    return before.tobytes() != after.tobytes()
