"""Moving tiles between values and the cells of a footprint."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tilery.ir import I1, ElementType, PointerType
from tilery.plugin import Array, Change
from tilery.plugin.allocations import cell_dtype
from tilery.plugin.footprint import Footprint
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
    footprint: Footprint,
    element: ElementType,
    change: Change,
    operands: Sequence[Array],
    sequence: Array | None,
) -> list[Array]:
    """Returns what each piece found, flat, unless `change` does not say.

    The lanes take effect in row-major order, or in that of their positions in `sequence`.
    """
    found, turns = [], None if sequence is None or footprint.is_whole else _inverse(sequence)
    for piece in footprint.pieces:
        order = sequence if turns is None else turns.reshape(footprint.shape)[piece.target].argsort(axis=None)
        lanes = [piece.cell_indices().ravel(), *(operand[piece.target].reshape(-1) for operand in operands)]
        indices, *flat = lanes if order is None else [each[order] for each in lanes]
        with atomicity.lock:
            old = change(piece.allocation.cells(element.dtype)[0], indices, flat)
        if old is not None:
            found.append(old if order is None else old[_inverse(order)])
    return found


def _inverse(permutation: Array) -> Array:
    inverse = np.empty_like(permutation)
    inverse[permutation] = np.arange(len(permutation))
    return inverse


def _from_cells(memory: Memory, cells: Array, element: ElementType) -> Array:
    if isinstance(element, PointerType):
        return memory.pointers_to(cells)
    return cells != 0 if element is I1 else cells.view(element.dtype) if element.bits < 8 else cells
