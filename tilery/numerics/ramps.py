"""Integer tiles that rise evenly along their axes, kept as a formula instead of element by element."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tilery.numerics.formats import Array
from tilery.numerics.rounding import compact


@dataclass(frozen=True, slots=True)
class Ramp:
    """The tile `base + sum(steps[axis] * index[axis])`, wrapping around in `base`'s dtype.

    `base` has batch axes, and then tile axes that broadcast to `shape`.
    """

    base: Array
    steps: tuple[int, ...]
    shape: tuple[int, ...]

    @staticmethod
    def of(tile: Array | Ramp, shape: tuple[int, ...]) -> Ramp:
        return tile if isinstance(tile, Ramp) else Ramp(compact(tile), (0,) * len(shape), shape)

    @property
    def factor(self) -> int | None:
        """The one value that it has in every block and element, if that is plain to see."""
        return self.base.item() if self.base.size == 1 and not any(self.steps) else None

    def simplified(self) -> Array | Ramp:
        """An array if there is no formula left to keep."""
        half = 1 << (8 * self.base.itemsize - 1)
        steps = tuple([(step + half) % (2 * half) - half for step in self.steps])
        ramp = self if steps == self.steps else replace(self, steps=steps)
        return ramp if any(steps) else ramp.materialize()

    def elements(self) -> Array:
        """The values, with size 1 along the axes on which they do not vary."""
        rise = None
        for axis, (step, size) in enumerate(zip(self.steps, self.shape)):
            if step:
                along = (np.arange(size) * step).reshape((size,) + (1,) * (len(self.shape) - axis - 1))
                rise = along if rise is None else rise + along
        return self.base if rise is None else self.base + rise.astype(self.base.dtype)

    def materialize(self) -> Array:
        return expand(self.elements(), self.shape)

    def exact_bounds(self, signed: bool) -> tuple[int, int] | None:
        """Bounds on the values, unless one may have wrapped around or has a sign bit that is a digit."""
        reaches = [step * (size - 1) for step, size in zip(self.steps, self.shape)]
        low, high = (self.base.item(),) * 2 if self.base.size == 1 else (self.base.min(), self.base.max())
        low, high = int(low) + sum(min(r, 0) for r in reaches), int(high) + sum(max(r, 0) for r in reaches)
        half = 1 << (8 * self.base.itemsize - 1)
        return (low, high) if (-half if signed else 0) <= low and high < half else None

    def map_blocks(self, change: Callable[..., Array]) -> Ramp:
        return replace(self, base=change(self.base, rank=len(self.shape)))


def materialize(tile: Array | Ramp) -> Array:
    return tile.materialize() if isinstance(tile, Ramp) else tile


def on_elements(function: Callable[..., Array], *ramps: Ramp) -> Array:
    """Run an elementwise function on just the elements that differ."""
    return expand(function(*[ramp.elements() for ramp in ramps]), ramps[0].shape)


def expand(tile: Array, shape: tuple[int, ...]) -> Array:
    """Broadcast the last axes to `shape`."""
    axes = tile.ndim - len(shape)
    if tile.shape[axes:] == shape:
        return tile
    if not tile.flags.c_contiguous or tile.dtype.kind not in "ibf":
        return np.broadcast_to(tile, tile.shape[:axes] + shape)
    # The same as above, in a fifth of the time.
    strides = [stride if size > 1 else 0 for size, stride in zip(tile.shape, tile.strides)]
    return np.ndarray(tile.shape[:axes] + shape, tile.dtype, tile, 0, strides)
