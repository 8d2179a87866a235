"""Recognising a tile of pointers as a strided box."""

from __future__ import annotations

import math

import numpy as np

from tilery.numerics.ramps import Ramp
from tilery.plugin import Array, Box, Lanes, axis_range, numerics, per_block

_ZERO = np.zeros(1, np.int64)
_SMALLEST_BOX = 8


def as_box(place: Lanes, pointers: Ramp) -> Box | None:
    """The box of the last axes, along which the pointers rise evenly. Other axes join the batch.

    The mask must keep a leading part of each axis, as a bounds check does.
    """
    size, base = place.element.bits // 8, pointers.base
    rank = 0
    while rank < len(place.shape) and base.shape[-1 - rank] == 1:
        rank += 1
    split = len(place.shape) - rank
    shape, steps = place.shape[split:], pointers.steps[split:]
    if not size or math.prod(shape) < _SMALLEST_BOX or any(step % size for step in steps):
        return None
    extents = _extents(place.mask, shape)
    if extents is None:
        return None
    rows = Ramp(base.reshape(base.shape[:-rank]), pointers.steps[:split], place.shape[:split]).materialize()
    strides = tuple([np.array([step // size]) for step in steps])
    return Box(place.element, shape, rows, (_ZERO,) * rank, extents, strides)


def _extents(mask: Array | None, shape: tuple[int, ...]) -> tuple[Array, ...] | None:
    if mask is None or (mask := numerics.compact(mask)).all():
        return tuple([np.array([size]) for size in shape])
    rank = len(shape)
    extents, rebuilt = [], np.ones(1, bool)
    for axis, size in enumerate(shape):
        edge = mask[(..., *[slice(None) if other == axis else 0 for other in range(rank)])]
        extent = np.where(edge[..., -1], size, edge.argmin(axis=-1))
        inside = axis_range(mask.shape[-rank:], axis).astype(np.int32) < per_block(extent, rank).astype(
            np.int32
        )
        rebuilt = rebuilt & inside
        extents.append(extent)
    return tuple(extents) if np.array_equal(rebuilt, mask) else None
