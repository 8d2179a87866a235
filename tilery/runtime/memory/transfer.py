"""Moving tiles between values and the cells of a footprint."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tilery.ir import I1, ElementType, PointerType
from tilery.plugin import Array, Change
from tilery.plugin.allocations import cell_dtype
from tilery.plugin.footprint import Cells, Footprint
from tilery.runtime.host import atomicity
from tilery.runtime.memory.space import Memory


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


def write(memory: Memory, footprint: Footprint, element: ElementType, tile: Array) -> None:
    dtype = cell_dtype(element)
    tile = memory.addresses_of(tile) if isinstance(element, PointerType) else tile.view(dtype)
    for piece in footprint.pieces:
        piece.write(piece.allocation.cells(dtype)[0], tile[piece.target])


def update(
    footprint: Footprint, element: ElementType, change: Change, operands: Sequence[Array]
) -> list[Array]:
    """Returns what each piece found, flat, unless `change` does not say."""
    found = []
    for piece in footprint.pieces:
        assert isinstance(piece, Cells)
        cells = piece.allocation.cells(element.dtype)[0]
        flat = [operand[piece.target].reshape(-1) for operand in operands]
        with atomicity.lock:
            found.append(change(cells, piece.indices.ravel(), flat))
    return [values for values in found if values is not None]


def _from_cells(memory: Memory, cells: Array, element: ElementType) -> Array:
    if isinstance(element, PointerType):
        return memory.pointers_to(cells)
    return cells != 0 if element is I1 else cells.view(element.dtype) if element.bits < 8 else cells
