"""From a place to its footprint. This is where every access is checked against the arrays' bounds."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from tilery.errors import FaultKind
from tilery.ir import I1, ElementType
from tilery.numerics.ramps import Ramp
from tilery.plugin import Array, Box, Lanes, Place, numerics
from tilery.runtime.boxes import as_box
from tilery.runtime.footprint import Cells, Footprint, Nibbles, Piece, Window
from tilery.runtime.memory import WINDOW_BITS, Memory, Segment

Numbers: TypeAlias = Any
"""A number for each block: an array, or a plain int where they agree, which is far quicker."""

_BYTE = np.dtype(np.uint8)
_ELEMENTS_THAT_PAY_FOR_A_WINDOW = 512


@dataclass
class BadAccess(Exception):
    """`lanes` marks the elements at fault, and `problem` describes the first of them."""

    kind: FaultKind
    problem: str
    lanes: Array


def cell_dtype(element: ElementType) -> np.dtype[Any]:
    return _BYTE if element is I1 or element.bits < 8 else element.dtype


def locate(memory: Memory, place: Place) -> Footprint:
    box = place if isinstance(place, Box) else None
    if isinstance(place, Lanes) and isinstance(place.pointers, Ramp):
        box = as_box(place, place.pointers)
    if box is not None:
        try:
            if (footprint := _locate_box(memory, box)) is not None:
                return footprint
        except OverflowError:  # absurd indices, which the general path masks or reports
            pass
    return locate_lanes(memory, place.lanes())


def spread(place: Place, batch: tuple[int, ...]) -> Place:
    """The same place with an entry for each block of `batch`."""
    if isinstance(place, Box):
        return replace(place, base=np.broadcast_to(place.base, batch))
    return replace(place, pointers=np.broadcast_to(place.lanes().pointers, batch + place.shape))


def _locate_box(memory: Memory, box: Box) -> Footprint | None:
    """The quick way: one strided window for each kind of edge. None leaves it to the general way."""
    if box.element.bits < 8 or any(stride.size > 1 for stride in box.strides):
        return None
    strides = tuple([stride.item() for stride in box.strides])
    base, offset = _numbers(box.base), 0
    sizes: list[Numbers] = []
    for size, start, extent, stride in zip(box.shape, map(_numbers, box.starts), box.extents, strides):
        room = _numbers(extent) - start
        if stride < 0 or _least(start) < 0:
            return None
        sizes.append(size if _least(room) >= size else _numbers(np.clip(room, 0, size)))
        offset = offset + start * stride
    varying = [numbers.shape for numbers in (base, offset, *sizes) if not isinstance(numbers, int)]
    batch = (1,) * box.base.ndim if not varying else np.broadcast_shapes(box.base.shape, *varying)
    groups = _alike(batch, math.prod(box.shape), base, offset, sizes)
    if groups is None:
        return None
    dtype = cell_dtype(box.element)
    pieces: list[Piece] = []
    for blocks, window, pointers, offsets, shape in groups:
        if 0 in shape:
            continue
        segment = memory.segments.get(window)
        if segment is None or segment.slots:
            return None
        cells, origin = segment.cells(dtype)
        first, misaligned = divmod(pointers - origin, dtype.itemsize)
        first = first + offsets
        steps = tuple([stride * (size > 1) for size, stride in zip(shape, strides)])
        span = sum([(size - 1) * step for size, step in zip(shape, steps)])
        if _greatest(misaligned) or _least(first) < 0 or _greatest(first) + span >= len(cells):
            return None
        target = blocks if shape == box.shape else (blocks, *map(slice, shape))
        pieces.append(Window(segment, target, first, shape, steps, span))
    return Footprint(batch + box.shape, pieces)


def _alike(
    batch: tuple[int, ...], tile_size: int, base: Numbers, offset: Numbers, sizes: list[Numbers]
) -> list[tuple[Any, int, Numbers, Numbers, tuple[int, ...]]] | None:
    """The blocks grouped by their array and the shape of their box, unless the groups are too small."""
    window = base >> WINDOW_BITS
    traits = [window if _least(window) != _greatest(window) else _least(window), *sizes]
    if all(isinstance(trait, int) for trait in traits):
        return [(..., traits[0], base, offset, tuple(sizes))]
    kinds = np.zeros(batch, np.int64)
    for trait in traits:
        if not isinstance(trait, int):
            kinds = kinds * (_greatest(trait) - _least(trait) + 1) + (trait - _least(trait))
    distinct, examples = np.unique(kinds, return_index=True)
    if len(distinct) > 4 + kinds.size * tile_size // _ELEMENTS_THAT_PAY_FOR_A_WINDOW:
        return None
    base, offset, *traits = (np.broadcast_to(numbers, batch) for numbers in (base, offset, *traits))
    groups = []
    for kind, example in zip(distinct, examples):
        blocks = kinds == kind
        window, *shape = (trait.item(example) for trait in traits)
        groups.append((blocks, window, base[blocks], offset[blocks], tuple(shape)))
    return groups


def locate_lanes(memory: Memory, place: Lanes, may_rehome: bool = True) -> Footprint:
    """The general way: an index for each element."""
    parts = [part.shape for part in (place.pointers, place.mask, place.offsets) if part is not None]
    shape = (1, *place.shape)
    if any(part != shape for part in parts):
        shape = np.broadcast_shapes(shape, *parts)
    pointers, bits = numerics.compact(place.pointers), place.element.bits
    mask = None if place.mask is None or numerics.compact(place.mask).all() else _expand(place.mask, shape)
    pieces: list[Piece] = []
    for window, active in _by_window(pointers, mask, shape):
        target = ... if active is None else active
        segment = memory.segments.get(window)
        if segment is None:
            lanes = _marked(shape, target, True)
            address = int(_expand(pointers, shape)[lanes][0]) % 2**64
            raise BadAccess("out-of-bounds", f"address {address:#x}, which is in no argument", lanes)
        cells, origin = segment.cells(cell_dtype(place.element))
        distance = pointers - origin
        indices = distance << 1 if bits == 4 else distance >> (bits.bit_length() - 4)
        if place.offsets is not None:
            indices = indices + place.offsets if indices.size > 1 or indices.item() else place.offsets
        indices = _expand(indices, shape)[target]
        if not indices.size:
            continue
        if bits > 8 and np.bitwise_or.reduce(distance, axis=None) % (bits // 8):
            _check_alignment(segment, _marked(shape, target, True) & (distance % (bits // 8) != 0), place)
        count = len(cells) * (2 if bits == 4 else 1)
        if numerics.bits_of(indices).max() >= count or segment.slots:
            outside = _outside(segment, indices, count, bits)
            if outside.any():
                lanes = _marked(shape, target, outside)
                if may_rehome and bits >= 8 and (moved := _rehomed(memory, place, segment, lanes)):
                    return moved
                raise BadAccess(
                    "out-of-bounds", _describe(segment, int(indices[outside][0]), count, bits), lanes
                )
        pieces.append((Nibbles if bits == 4 else Cells)(segment, target, indices))
    return Footprint(shape, pieces)


def _by_window(
    pointers: Array, mask: Array | None, shape: tuple[int, ...]
) -> Iterator[tuple[int, Array | None]]:
    window = _least(_numbers(pointers)) >> WINDOW_BITS
    if window == _greatest(_numbers(pointers)) >> WINDOW_BITS:
        if mask is None or mask.any():
            yield window, mask
        return
    windows = _expand(pointers >> WINDOW_BITS, shape)
    for window in np.unique(windows if mask is None else windows[mask]).tolist():
        yield window, windows == window if mask is None else (windows == window) & mask


def _outside(segment: Segment, indices: Array, count: int, bits: int) -> Array:
    outside = numerics.bits_of(indices) >= count
    if segment.slots:
        pitch, size = segment.slots
        outside |= indices * bits % (8 * pitch) + bits > 8 * size
    return outside


def _rehomed(memory: Memory, place: Lanes, segment: Segment, strays: Array) -> Footprint | None:
    """The footprint, if the strays are all in other arguments that are cut from the same buffer."""
    if not (relatives := memory.relatives(segment)):
        return None
    pointers = (
        place.pointers
        if place.offsets is None
        else place.pointers + place.offsets * (place.element.bits // 8)
    )
    moved = memory.pointers_to(pointers - segment.pointer + segment.address, relatives)
    try:
        return locate_lanes(
            memory, replace(place, pointers=np.where(strays, moved, pointers), offsets=None), False
        )
    except BadAccess:
        return None


def _check_alignment(segment: Segment, misaligned: Array, place: Lanes) -> None:
    if misaligned.any():
        problem = f"an address in {segment.name} that is not aligned for {place.element}"
        raise BadAccess("undefined-behavior", problem, misaligned)


def _describe(segment: Segment, index: int, count: int, bits: int) -> str:
    if segment.slots:
        return f"an element outside the {segment.slots[1] * 8 // bits} of {segment.name}"
    return f"element {index} of {segment.name}, which spans {count} element{'s' * (count != 1)}"


def _marked(shape: tuple[int, ...], target: Any, marks: Array | bool) -> Array:
    lanes = np.zeros(shape, bool)
    lanes[target] = marks
    return lanes


def _expand(array: Array, shape: tuple[int, ...]) -> Array:
    return array if array.shape == shape else np.broadcast_to(array, shape)


def _numbers(array: Array) -> Numbers:
    return array.item() if array.size == 1 else array


def _least(numbers: Numbers) -> int:
    return numbers if isinstance(numbers, int) else int(numbers.min())


def _greatest(numbers: Numbers) -> int:
    return numbers if isinstance(numbers, int) else int(numbers.max())
