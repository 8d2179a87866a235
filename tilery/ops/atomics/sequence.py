"""Applying many atomics, some to the same cell, with the result of doing one after the other."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from tilery.plugin import Array

# With fewer contended cells than this, a running total for each beats a vector step for each turn.
_FEW_CELLS = 16


def in_sequence(
    cells: Array,
    indices: Array,
    operands: Sequence[Array],
    combine: Callable[..., Array],
    running: Callable[[Array], Array] | None = None,
) -> Array:
    """Set each cell to `combine(cell, *operands)` in turn, and return what each turn found.

    `running` gives all partial results of folding `combine` over an array, if there is a quick way.
    """
    if len(indices) == 1 or (indices[1:] > indices[:-1]).all():
        found = cells[indices]
        cells[indices] = combine(found, *operands)
        return found
    found = np.empty(len(indices), cells.dtype)

    def take_turns(lanes: Array) -> None:
        found[lanes] = old = cells[indices[lanes]]
        cells[indices[lanes]] = combine(old, *(operand[lanes] for operand in operands))

    queue = np.argsort(indices, kind="stable")
    heads = np.flatnonzero(np.diff(indices[queue], prepend=-1))
    ends = np.append(heads[1:], len(queue))
    while len(heads) > (_FEW_CELLS if running else 0):
        take_turns(queue[heads])
        waiting = heads + 1 < ends
        heads, ends = heads[waiting] + 1, ends[waiting]
    for head, end in zip(heads, ends):
        assert running is not None
        lanes = queue[head:end]
        cell = indices[lanes[:1]]
        history = running(np.concatenate([cells[cell], operands[0][lanes]]))
        found[lanes], cells[cell] = history[:-1], history[-1]
    return found
