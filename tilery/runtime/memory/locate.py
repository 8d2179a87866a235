"""From a place to its footprint. This is where every access is checked against the arrays' bounds."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tilery.errors import FaultKind
from tilery.numerics.ramps import Ramp
from tilery.plugin import Array, Box, Lanes, Place, numerics
from tilery.plugin.allocations import Allocation, Element, cell_dtype
from tilery.plugin.footprint import Cells, Footprint, Nibbles
from tilery.runtime.memory.boxes import as_box
from tilery.runtime.memory.space import WINDOW_BITS, Memory
from tilery.runtime.memory.strided import locate_box


@dataclass
class BadAccess(Exception):
    """`lanes` marks the elements at fault, and `problem` describes the first of them."""

    kind: FaultKind
    problem: str
    lanes: Array
    at: Element | None = None


def locate(memory: Memory, place: Place) -> Footprint:
    box: Box | None
    if isinstance(place, Box):
        box = place
    elif isinstance(place.pointers, Ramp):
        box = as_box(place, place.pointers)
    else:
        return _locate_one(memory, place) or locate_lanes(memory, place)
    return (box and locate_box(memory, box)) or locate_lanes(memory, place.lanes())


def spread(place: Place, batch: tuple[int, ...]) -> Place:
    """The same place with an entry for each block of `batch`."""
    if batch == (1, 1, 1):
        return place
    if isinstance(place, Box):
        return replace(place, base=np.broadcast_to(place.base, batch))
    return replace(place, pointers=np.broadcast_to(place.lanes().pointers, batch + place.shape))


def _locate_one(memory: Memory, place: Lanes) -> Footprint | None:
    """The quick way for one scalar that is in bounds, such as a lock."""
    if place.shape or place.pointers.size > 1 or place.offsets is not None or place.element.bits < 8:
        return None
    pointer, mask = place.pointers.item(), place.mask
    allocation = memory.allocations.get(pointer >> WINDOW_BITS)
    if allocation is None or allocation.slots or not (mask is None or (mask.size == 1 and mask.item())):
        return None
    cells, origin = allocation.cells(cell_dtype(place.element))
    index, misaligned = divmod(pointer - origin, cells.itemsize)
    if misaligned or not 0 <= index < len(cells):
        return None
    return Footprint((1,), [Cells(allocation, ..., np.array([index]))])


def locate_lanes(memory: Memory, place: Lanes, may_stray: bool = True) -> Footprint:
    """The general way: an index for each element."""
    parts = [part.shape for part in (place.pointers, place.mask, place.offsets) if part is not None]
    shape = (1, *place.shape)
    if any(part != shape for part in parts):
        shape = np.broadcast_shapes(shape, *parts)
    pointers, bits = numerics.compact(place.pointers), place.element.bits
    mask = None if place.mask is None or numerics.compact(place.mask).all() else _expand(place.mask, shape)
    footprint = Footprint(shape, [])
    for window, target in _by_window(pointers, mask, shape):
        allocation = memory.allocations.get(window)
        if allocation is None:
            lanes = footprint.lanes_of(target)
            address = int(_expand(pointers, shape)[lanes][0]) % 2**64
            raise BadAccess("out-of-bounds", f"address {address:#x}, which is in no argument", lanes)
        cells, origin = allocation.cells(cell_dtype(place.element))
        distance = pointers - origin
        indices = distance << 1 if bits == 4 else distance >> (bits.bit_length() - 4)
        if place.offsets is not None:
            indices = indices + place.offsets if indices.size > 1 or indices.item() else place.offsets
        indices = _expand(indices, shape)[target]
        if not indices.size:
            continue
        if bits > 8 and np.bitwise_or.reduce(distance, axis=None) % (bits // 8):
            _check_alignment(allocation, footprint.lanes_of(target) & (distance % (bits // 8) != 0), place)
        count = len(cells) * (2 if bits == 4 else 1)
        if numerics.bits_of(indices).max() >= count or allocation.slots:
            outside = _outside(allocation, indices, count, bits)
            if outside.any():
                lanes = footprint.lanes_of(target, outside)
                if may_stray and bits >= 8 and (moved := _among_relatives(memory, place, allocation, lanes)):
                    return moved
                cell = int(indices[outside][0])
                at = allocation.element_of(place.element, cell)
                raise BadAccess("out-of-bounds", _describe(allocation, cell, count, bits), lanes, at)
        footprint.pieces.append((Nibbles if bits == 4 else Cells)(allocation, target, indices))
    return footprint


def _by_window(pointers: Array, mask: Array | None, shape: tuple[int, ...]) -> Iterator[tuple[int, Any]]:
    """Each window that active lanes point into, with the index of those lanes."""
    low, high = (pointers.item(),) * 2 if pointers.size == 1 else (int(pointers.min()), int(pointers.max()))
    if (window := low >> WINDOW_BITS) == high >> WINDOW_BITS:
        if mask is None or mask.any():
            yield window, ... if mask is None else mask
        return
    lanes = np.arange(math.prod(shape)) if mask is None else np.flatnonzero(mask)
    windows = _expand(pointers >> WINDOW_BITS, shape).ravel()[lanes]
    order = np.argsort(windows, kind="stable")
    distinct, starts = np.unique(windows[order], return_index=True)
    for window, group in zip(distinct.tolist(), np.split(lanes[order], starts[1:])):
        yield window, np.unravel_index(group, shape)


def _outside(allocation: Allocation, indices: Array, count: int, bits: int) -> Array:
    outside = numerics.bits_of(indices) >= count
    if allocation.slots:
        pitch, size = allocation.slots
        outside |= indices * bits % (8 * pitch) + bits > 8 * size
    return outside


def _among_relatives(memory: Memory, place: Lanes, home: Allocation, strays: Array) -> Footprint | None:
    """The footprint, if the strays are all in other arguments that are cut from the same buffer."""
    if (relatives := memory.relatives(home)) is None:
        return None
    pointers = place.pointers
    if place.offsets is not None:
        pointers = pointers + place.offsets * (place.element.bits // 8)
    pointers = np.where(strays, relatives.pointers_to(pointers - home.pointer + home.address), pointers)
    try:
        footprint = locate_lanes(memory, replace(place, pointers=pointers, offsets=None), False)
    except BadAccess:
        return None
    footprint.misplaced = strays
    return footprint


def _check_alignment(allocation: Allocation, misaligned: Array, place: Lanes) -> None:
    if misaligned.any():
        problem = f"an address in {allocation.name} that is not aligned for {place.element}"
        raise BadAccess("undefined-behavior", problem, misaligned, Element(allocation))


def _describe(allocation: Allocation, index: int, count: int, bits: int) -> str:
    if allocation.slots:
        return f"an element outside the {allocation.slots[1] * 8 // bits} of {allocation.name}"
    return f"element {index} of {allocation.name}, which spans {count} element{'s' * (count != 1)}"


def _expand(array: Array, shape: tuple[int, ...]) -> Array:
    return array if array.shape == shape else np.broadcast_to(array, shape)
