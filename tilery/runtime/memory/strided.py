"""The quick way to a box's footprint: one strided piece for each kind of edge.

Whatever is unusual or out of bounds is left to the general way, by returning None.
"""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import numpy as np

from tilery.plugin import Array, Box
from tilery.plugin.allocations import cell_dtype
from tilery.plugin.footprint import Footprint, Piece, Strided
from tilery.runtime.memory.space import WINDOW_BITS, Memory

Numbers: TypeAlias = Any
"""A number for each block: an array, or a plain int where they agree, which is far quicker."""

_ELEMENTS_THAT_PAY_FOR_A_PIECE = 512


def locate_box(memory: Memory, box: Box) -> Footprint | None:
    try:
        return _locate(memory, box) if box.element.bits >= 8 else None
    except OverflowError:  # absurd indices
        return None


def _locate(memory: Memory, box: Box) -> Footprint | None:
    base, offset, batch = _numbers(box.base), 0, box.base.shape
    sizes: list[Numbers] = []
    strides: list[int] = []
    alike = type(base) is int or base.min() >> WINDOW_BITS == base.max() >> WINDOW_BITS
    for size, starts, extents, step in zip(box.shape, box.starts, box.extents, box.strides):
        start, stride = _numbers(starts), _numbers(step)
        extent, last = _numbers(extents), _greatest_unsigned(start)
        if type(stride) is not int or stride < 0 or last >> 62:
            return None
        if type(start) is int and type(extent) is int:
            sizes.append(min(max(extent - start, 0), size))
        else:
            batch = _joint(_joint(batch, starts.shape), extents.shape)
            whole = last + size <= (extent if type(extent) is int else extent.min())
            sizes.append(size if whole else np.minimum(np.maximum(extent - start, 0), size))
            alike = alike and whole
        strides.append(stride)
        offset = _sum(offset, start if stride == 1 else start * stride)
    groups: Any = [(..., base, offset, tuple(sizes))] if alike else _grouped(batch, box, base, offset, sizes)
    if groups is None:
        return None
    pieces: list[Piece] = []
    for blocks, pointers, offsets, shape in groups:
        if 0 not in shape:
            target = blocks if shape == box.shape else (blocks, *map(slice, shape))
            if (piece := _piece(memory, box, target, pointers, offsets, shape, strides)) is None:
                return None
            if isinstance(piece.first, int):
                batch = (1,) * len(batch)
            elif blocks is ... and piece.first.shape != batch:
                piece.first = np.broadcast_to(piece.first, batch)
            pieces.append(piece)
    return Footprint(batch + box.shape, pieces)


def _piece(
    memory: Memory,
    box: Box,
    target: Any,
    base: Numbers,
    offset: Numbers,
    shape: tuple[int, ...],
    strides: list[int],
) -> Strided | None:
    allocation = memory.allocations.get((base if type(base) is int else base.item(0)) >> WINDOW_BITS)
    if allocation is None or allocation.slots:
        return None
    cells, origin = allocation.cells(cell_dtype(box.element))
    first, misaligned = divmod(base - origin, cells.itemsize)
    first = _sum(first, offset)
    steps, span = [], 0
    for size, stride in zip(shape, strides):
        steps.append(stride if size > 1 else 0)
        span += (size - 1) * stride
    if type(first) is int:
        fits = not misaligned and 0 <= first < len(cells) - span
    else:
        fits = (
            not (misaligned if type(misaligned) is int else misaligned.any())
            and _greatest_unsigned(first) < len(cells) - span
        )
    return Strided(allocation, target, first, shape, tuple(steps), span) if fits else None


def _grouped(
    batch: tuple[int, ...], box: Box, base: Numbers, offset: Numbers, sizes: list[Numbers]
) -> list[tuple[Array, Array, Array, tuple[int, ...]]] | None:
    """The blocks by their array and the shape of their box, unless the groups are too small to pay."""
    kinds = np.zeros(batch, np.int64)
    if type(base) is not int:
        kinds += np.unique(base >> WINDOW_BITS, return_inverse=True)[1].reshape(base.shape)
    for size, most in zip(sizes, box.shape):
        if type(size) is not int:
            kinds = kinds * (most + 1) + size
    distinct, examples = np.unique(kinds, return_index=True)
    if len(distinct) > 4 + kinds.size * math.prod(box.shape) // _ELEMENTS_THAT_PAY_FOR_A_PIECE:
        return None
    base, offset, *sizes = (np.full(batch, numbers, np.int64) for numbers in (base, offset, *sizes))
    groups = []
    for kind, example in zip(distinct, examples):
        blocks = kinds == kind
        groups.append((blocks, base[blocks], offset[blocks], tuple([size.item(example) for size in sizes])))
    return groups


def _numbers(array: Array) -> Numbers:
    return array.item() if array.size == 1 else array


def _greatest_unsigned(numbers: Numbers) -> int:
    """One pass that also finds a negative number, as a huge one."""
    return numbers % 2**64 if type(numbers) is int else int(np.maximum.reduce(numbers.view(np.uint64), None))


def _sum(a: Numbers, b: Numbers) -> Numbers:
    return b if type(a) is int and not a else a if type(b) is int and not b else a + b


def _joint(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    return a if b == (1,) else b if a == (1,) else np.broadcast_shapes(a, b)
