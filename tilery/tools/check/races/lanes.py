"""Races within a store: lanes that write different values to one element. Any of them may win on a GPU."""

from __future__ import annotations

import math

import numpy as np

from tilery.plugin import Access, Context, Piece, numerics

_HINT = "mask the spare lanes, give each lane an element of its own, or combine them with an atomic"


def check_lanes(context: Context, access: Access) -> None:
    shape, size = access.footprint.shape, math.prod(access.shape)
    for piece in access.footprint.pieces if size > 1 else ():
        if not _loses_a_value(access, piece):
            continue
        lanes = np.arange(math.prod(shape)).reshape(shape)[piece.target]
        values = numerics.bits_of(access.values[0])[piece.target]
        lanes, cells, values = (
            each.ravel() for each in np.broadcast_arrays(lanes, piece.cell_indices(), values)
        )
        order = np.lexsort((cells, lanes // size))
        lanes, cells, values = lanes[order], cells[order], values[order]
        clash = (np.diff(lanes // size) == 0) & (np.diff(cells) == 0) & (values[1:] != values[:-1])
        if clash.any():
            first, second = (
                tuple(map(int, np.unravel_index(lanes[clash.argmax() + i], shape))) for i in (0, 1)
            )
            rank, element = len(access.shape), access.element_of(first)
            message = (
                f"lanes {list(first[-rank:])} and {list(second[-rank:])} of one store write different values "
                f"to {element}"
            )
            blocks = np.arange(math.prod(access.batch)).reshape(access.batch) == lanes[clash.argmax()] // size
            context.report(context.fault("data-race", message, blocks, hint=_HINT, at=element))


def _loses_a_value(access: Access, piece: Piece) -> bool:
    """The quick test, after the store: whether memory lacks what some lane wrote."""
    if not piece.may_repeat():
        return False
    cells = numerics.bits_of(piece.allocation.cells_of(access.element))
    return bool((piece.read(cells) != numerics.bits_of(access.values[0])[piece.target]).any())
