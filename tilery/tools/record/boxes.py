"""Tables of boxes in an array's own indices, and joining those that touch.

A table has a column for each box. Its first rows are named here, then come the boxes' first indices on each
axis, then their ends.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tilery.plugin import Array

TURN, SITE, BLOCK, TIMES, CORNERS = range(5)
"""A new turn begins whenever another site writes the array, so that turns keep the order of the writes."""


def table(blocks: Array | int, starts: Sequence[Array], ends: Sequence[Array]) -> Array:
    """The arguments broadcast against each other."""
    rows = (0, 0, blocks, 1, *starts, *ends)
    boxes = np.empty((len(rows), *np.broadcast(*rows).shape), np.int64)
    for number, row in enumerate(rows):
        boxes[number] = row
    return boxes.reshape(len(rows), -1)


def corners(boxes: Array) -> tuple[Array, Array]:
    """Views of the first indices and of the ends."""
    middle = (CORNERS + len(boxes)) // 2
    return boxes[CORNERS:middle], boxes[middle:]


def volume(boxes: Array) -> int:
    starts, ends = corners(boxes)
    return int((ends - starts).prod(axis=0).sum())


def joined(boxes: Array) -> Array:
    """Each run of columns that repeat a box, or continue it along one axis, as one."""
    rank = len(corners(boxes)[0])
    for axis in (None, *reversed(range(rank)), rank - 1, None):
        if boxes.shape[1] < 2:
            break
        differs = boxes[:, :-1] != boxes[:, 1:]
        if axis is None:
            differs[TIMES] = False
        else:
            start, end = CORNERS + axis, CORNERS + rank + axis
            differs[start], differs[end] = boxes[end, :-1] != boxes[start, 1:], False
        if (breaks := differs.any(axis=0)).all():
            continue
        firsts, lasts = runs(breaks)
        boxes, before = boxes[:, firsts], boxes
        if axis is None:
            boxes[TIMES] = np.add.reduceat(before[TIMES], firsts)
        else:
            boxes[end] = before[end, lasts]
    return boxes


def runs(breaks: Array) -> tuple[Array, Array]:
    """The first and the last item of each run, given whether one ends between each item and the next."""
    between = np.flatnonzero(breaks)
    return np.append(0, between + 1), np.append(between, len(breaks))


def overlaps(boxes: Array, weights: Array, shape: tuple[int, ...]) -> tuple[Array, list[Array]]:
    """The sum of the boxes' weights in each cell that their edges cut an array into, and the edges."""
    starts, ends = corners(boxes)
    edges = [np.unique(np.concatenate(sides)) for sides in zip(starts, ends, ([0, n] for n in shape))]
    sums = np.zeros([len(each) - 1 for each in edges], np.int32)
    # A box is a step up at its start and a step down at its end, on every axis.
    places = np.zeros(len(weights), np.int64)
    steps, owners = weights.astype(np.int32), np.arange(len(weights))
    for axis, cells in enumerate(sums.shape):
        start, end = (np.searchsorted(edges[axis], side[axis, owners]) for side in (starts, ends))
        inside = end < cells
        places = np.append(places * cells + start, (places * cells + end)[inside])
        steps, owners = np.append(steps, -steps[inside]), np.append(owners, owners[inside])
    np.add.at(sums.reshape(-1), places, steps)
    for axis in range(sums.ndim):
        np.cumsum(sums, axis, out=sums)
    return sums, edges


def covering(chosen: Array, edges: list[Array], most: int) -> tuple[Array, int]:
    """Up to `most` boxes that cover the chosen cells from the first on, and all those cells' elements."""
    firsts, lasts = chosen.copy(), chosen.copy()
    firsts[..., 1:] &= ~chosen[..., :-1]
    lasts[..., :-1] &= ~chosen[..., 1:]
    first, last = (np.unravel_index(np.flatnonzero(each)[:most], chosen.shape) for each in (firsts, lasts))
    starts = [along[at] for along, at in zip(edges, first)]
    ends = [along[at + 1] for along, at in zip(edges, last)]
    widths = [part for axis, along in enumerate(edges) for part in (np.diff(along), [axis])]
    elements = np.einsum(chosen, range(chosen.ndim), *widths, [])
    return joined(table(0, starts, ends)[:, np.lexsort((ends[-1], starts[-1]))]), int(elements)
