"""Sets of blocks that run in lockstep, and moving values between a set and its subsets."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from tilery.plugin import Array, per_block

Grid: TypeAlias = tuple[int, int, int]
BATCH_AXES = 3

_ZERO = np.zeros(1, np.int64)


class Blocks:
    """Blocks laid out on three batch axes, each of which has a sorted array of keys.

    In a box the keys are z, y and x, so a value that depends on one of them alone stays small. A set that
    is no box is flat: its last axis has the blocks' numbers, counted with x fastest.
    """

    __slots__ = ("_ids", "_numbers", "count", "flat", "grid", "keys", "owners", "shape")

    def __init__(self, grid: Grid, keys: Sequence[Array], flat: bool = False, owners: Array | None = None):
        self.grid, self.keys, self.flat = grid, keys, flat
        self.owners = owners
        """Set when the "blocks" are the elements of a reduction: the real block's number for each key."""
        self.shape = (len(keys[0]), len(keys[1]), len(keys[2]))
        self.count = math.prod(self.shape)
        self._numbers: Array | None = None
        self._ids: tuple[Array, Array, Array] | None = None

    @classmethod
    def box(cls, grid: Grid, x: range, y: range, z: range) -> Blocks:
        return cls(grid, [_keys(z), _keys(y), _keys(x)])

    def numbers(self) -> Array:
        """Each block's place in the grid's order, shaped like the batch."""
        keys = self._flat_keys()
        return keys if self.owners is None else self.owners[keys]

    def ids(self) -> tuple[Array, Array, Array]:
        if self._ids is None:
            z, y, x = self._coordinates(self.numbers()) if self.flat else _open_mesh(self.keys)
            self._ids = x.astype(np.int32), y.astype(np.int32), z.astype(np.int32)
        return self._ids

    def where(self, condition: Array) -> Blocks:
        """The blocks whose scalar is true."""
        condition = with_batch_axes(condition, 0)
        varying = [axis for axis in range(BATCH_AXES) if condition.shape[axis] > 1]
        if len(varying) == 1:
            keys = list(self.keys)
            keys[varying[0]] = keys[varying[0]][condition.ravel()]
            return Blocks(self.grid, keys, self.flat, self.owners)
        return self._flat(self._flat_keys()[np.broadcast_to(condition, self.shape)])

    def numbered(self, numbers: list[int]) -> Blocks:
        """The blocks with these numbers, which ascend."""
        if len(numbers) == self.count:
            return self
        keys = np.array(numbers)
        is_row = not self.flat and self.grid[1:] == (1, 1)
        return Blocks(self.grid, [_ZERO, _ZERO, keys]) if is_row else self._flat(keys)

    def each(self) -> Iterator[Blocks]:
        """The blocks one by one, in order."""
        for keys in itertools.product(*(axis.reshape(-1, 1) for axis in self.keys)):
            yield Blocks(self.grid, keys, self.flat, self.owners)

    def union(self, parts: Sequence[Blocks]) -> Blocks:
        """The blocks of disjoint subsets of this set."""
        if sum(part.count for part in parts) == self.count:
            return self
        first = parts[0]
        if len(parts) == 1:
            return first
        differing = [
            axis
            for axis in range(BATCH_AXES)
            if not all(np.array_equal(part.keys[axis], first.keys[axis]) for part in parts)
        ]
        if len(differing) == 1 and all(part.flat == first.flat for part in parts):
            keys = list(first.keys)
            keys[differing[0]] = np.sort(np.concatenate([part.keys[differing[0]] for part in parts]))
            return Blocks(self.grid, keys, first.flat, self.owners)
        return self._flat(np.sort(np.concatenate([part._flat_keys().ravel() for part in parts])))

    def elements(self, shape: tuple[int, ...]) -> Blocks:
        """One pseudo-block for each element of each block's tile."""
        owners = self.numbers().repeat(math.prod(shape))
        return Blocks(self.grid, [_ZERO, _ZERO, np.arange(len(owners))], True, owners)

    def _flat(self, keys: Array) -> Blocks:
        return Blocks(self.grid, [_ZERO, _ZERO, keys], True, self.owners)

    def _flat_keys(self) -> Array:
        if self._numbers is None:
            z, y, x = _open_mesh(self.keys)
            is_row = z.size == y.size == 1 and not z.item() and not y.item()
            self._numbers = x.reshape(self.shape) if is_row else (z * self.grid[1] + y) * self.grid[0] + x
        return self._numbers

    def _coordinates(self, numbers: Array) -> tuple[Array, Array, Array]:
        rows, x = np.divmod(numbers, self.grid[0])
        return (*np.divmod(rows, self.grid[1]), x)


class Selection:
    """Where the blocks of `inner` are in `outer`."""

    def __init__(self, outer: Blocks, inner: Blocks) -> None:
        wanted: Sequence[Array]
        if outer.flat == inner.flat:
            wanted = _open_mesh(inner.keys)
        elif outer.flat:
            wanted = (_ZERO, _ZERO, inner._flat_keys())
        else:
            wanted = outer._coordinates(inner._flat_keys())
        self._index = [keys.searchsorted(found) for keys, found in zip(outer.keys, wanted)]
        self.cuts = [outer.flat != inner.flat or m != n for m, n in zip(outer.shape, inner.shape)]
        """For each batch axis, whether the two sets differ along it."""

    def take(self, value: Array, rank: int) -> Array:
        if value.ndim == rank + 1 and len(value) == 1:
            return value
        padded = with_batch_axes(value, rank)
        if not any(cut and size > 1 for cut, size in zip(self.cuts, padded.shape)):
            return value
        return padded[self._index_for(padded)]

    def put(self, target: Array, value: Array) -> None:
        target[self._index_for(target)] = value

    def _index_for(self, value: Array) -> tuple[Array, ...]:
        return tuple(
            index if size > 1 else _ZERO[None, None] for index, size in zip(self._index, value.shape)
        )


def join(whole: Blocks, selections: Sequence[Selection], values: Sequence[Array], rank: int) -> Array:
    """One value for `whole` from those of the parts that it is the union of."""
    first = values[0]
    if all(value is first for value in values) and math.prod(first.shape[: first.ndim - rank]) == 1:
        return first
    padded = [with_batch_axes(value, rank) for value in values]
    batch = tuple(
        size if any(s.cuts[axis] for s in selections) or any(v.shape[axis] > 1 for v in padded) else 1
        for axis, size in enumerate(whole.shape)
    )
    tile = np.broadcast_shapes(*(value.shape[BATCH_AXES:] for value in padded))
    joined = np.empty(batch + tile, np.result_type(*padded))
    for selection, value in zip(selections, padded):
        selection.put(joined, value)
    return joined


def with_batch_axes(value: Array, rank: int) -> Array:
    missing = BATCH_AXES + rank - value.ndim
    return value.reshape((1,) * missing + value.shape) if missing else value


def _keys(span: range) -> Array:
    return _ZERO if span.stop == 1 else np.arange(span.start, span.stop, dtype=np.int64)


def _open_mesh(keys: Sequence[Array]) -> tuple[Array, Array, Array]:
    return per_block(keys[0], 2), per_block(keys[1], 1), keys[2]
