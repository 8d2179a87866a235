"""The two ways to say which memory an access touches. All arrays lead with batch axes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from tilery.ir import ElementType
from tilery.numerics import materialize
from tilery.plugin.fields import Array


@dataclass(slots=True)
class Lanes:
    """A tile of `shape` whose elements are each at their own place: `pointers` plus `offsets` elements.

    The arrays need only broadcast to `shape`. Elements where `mask` is false are not accessed.
    """

    element: ElementType
    shape: tuple[int, ...]
    pointers: Array
    mask: Array | None = None
    offsets: Array | None = None

    def lanes(self) -> Lanes:
        pointers = materialize(self.pointers)  # an op that is `affine` may have given a ramp
        return self if pointers is self.pointers else replace(self, pointers=pointers)


@dataclass(slots=True)
class Box:
    """A tile of `shape` that is a strided box in a tensor at `base`.

    `starts`, `extents` and `strides` have one int64 per block for each axis, in elements. Indices outside
    `0 <= start + i < extent` are not accessed.
    """

    element: ElementType
    shape: tuple[int, ...]
    base: Array
    starts: tuple[Array, ...]
    extents: tuple[Array, ...]
    strides: tuple[Array, ...]

    def lanes(self) -> Lanes:
        indices = [
            per_block(start, len(self.shape)) + axis_range(self.shape, axis)
            for axis, start in enumerate(self.starts)
        ]
        return indexed_lanes(self.element, self.shape, self.base, indices, self.extents, self.strides)


Place: TypeAlias = Lanes | Box


def per_block(scalars: Array, rank: int) -> Array:
    """One number per block, shaped to broadcast against tiles of `rank` axes."""
    return scalars.reshape(scalars.shape + (1,) * rank)


def first_lane(lanes: Array, rank: int) -> tuple[tuple[int, ...], Array]:
    """The index of the first true lane, and the blocks that have one, for `Context.fault`."""
    lane = tuple(map(int, np.unravel_index(lanes.argmax(), lanes.shape)))
    return lane, np.asarray(lanes.any(axis=tuple(range(-rank, 0))))


def in_tile(lane: tuple[int, ...], rank: int) -> str:
    """The end of a message, which says where in its tile a lane is."""
    return f" (at {list(lane[-rank:])} in the tile)" if rank else ""


def axis_range(shape: tuple[int, ...], axis: int) -> Array:
    """0, 1, 2 ... along one axis of a tile."""
    return per_block(np.arange(shape[axis], dtype=np.int64), len(shape) - axis - 1)


def indexed_lanes(
    element: ElementType,
    shape: tuple[int, ...],
    base: Array,
    indices: list[Array],
    extents: tuple[Array, ...],
    strides: tuple[Array, ...],
) -> Lanes:
    """The elements of a tensor at one index array per axis, masked to its extents."""
    rank = len(shape)
    mask = offsets = None
    for index, extent, stride in zip(indices, extents, strides):
        inside = (index >= 0) & (index < per_block(extent, rank))
        if not inside.all():
            mask = inside if mask is None else mask & inside
        step = index * per_block(stride, rank)
        offsets = step if offsets is None else offsets + step
    return Lanes(element, shape, per_block(base, rank), mask, offsets)
