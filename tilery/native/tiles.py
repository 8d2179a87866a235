"""The part of `tilery.plugin.Code` that makes tiles and writes them to scratch memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from tilery.llvm import BITS, Register
from tilery.native import workspace
from tilery.numerics.formulas import Formula
from tilery.plugin.lazy import (
    IndexBits,
    LazyTile,
    Stretch,
    lane_offsets,
    log2,
    moved_bits,
    vector_lanes,
)

_DEEPEST = 100
"""The greatest cost of a lazy tile. It bounds Python's recursion, and the registers that a loop needs."""
_CACHE_LINE = 64


def cell_kind(kind: str) -> str:
    return "i8" if kind == "i1" else kind


def cell_bytes(kind: str) -> int:
    return BITS[cell_kind(kind)] // 8


def read_cells(pointer: Register, kind: str, lanes: int) -> Register:
    cells = pointer.builder.load(pointer, cell_kind(kind), lanes)
    return cells.compare("ne", 0) if kind == "i1" else cells


def write_cells(pointer: Register, values: Register, lanes: int) -> None:
    pointer.builder.store(pointer, values.splat(lanes).cast("zext", cell_kind(values.kind)))


class TileWriter:
    def __init__(self, memory: Register) -> None:
        self.builder, self.workspace = memory.builder, memory
        self._scratch_top = workspace.SCRATCH

    def scratch(self, size: int) -> Register:
        start = self._scratch_top
        # The extra line keeps tiles of one size out of one set of the cache.
        self._scratch_top += -(-size // _CACHE_LINE) * _CACHE_LINE + _CACHE_LINE
        if self._scratch_top > workspace.LOG:
            raise NotImplementedError
        return self.workspace.at(start)

    def room(self, size: int, kind: str) -> Register:
        return self.scratch(size * cell_bytes(kind))

    def in_cells(self, cells: Register, size: int, kind: str) -> LazyTile:
        def compute(at: Stretch) -> Register:
            return read_cells(cells.at(at.start, cell_kind(kind)), kind, at.lanes)

        return LazyTile(size, kind, compute, 1, cells)

    def settled(self, tile: LazyTile) -> LazyTile:
        """A tile of one element is computed at once, and one that has grown too deep is kept."""
        if tile.size == 1 and tile.scalar is None:
            return LazyTile.of(tile.read(Stretch(self.builder.constant("i64", 0), 1)))
        return self.keep(tile)[0] if tile.cost > _DEEPEST else tile

    def tile(self, size: int, kind: str, compute: Callable[[Stretch], Register], cost: int) -> LazyTile:
        return self.settled(LazyTile(size, kind, compute, cost))

    def map(self, kind: str, formula: Formula, *tiles: LazyTile, cost: int = 2) -> LazyTile:
        if all(tile.scalar is not None for tile in tiles):
            return LazyTile.of(formula(*(tile.value for tile in tiles)), tiles[0].size)
        cost += sum(tile.cost for tile in set(tiles))
        return self.tile(tiles[0].size, kind, lambda at: formula(*[tile.read(at) for tile in tiles]), cost)

    @contextmanager
    def stretches(self, size: int, most_lanes: int | None = None) -> Iterator[Stretch]:
        lanes = min(size, vector_lanes(), most_lanes or size)
        with self.builder.loop(0, size, lanes) as loop:
            yield Stretch(loop.index, lanes)

    def fill(self, pairs: Sequence[tuple[Register, LazyTile]]) -> None:
        """Write tiles to their cells. Those of one size share a loop, and so what they have in common."""
        by_size: defaultdict[int, list[tuple[Register, LazyTile]]] = defaultdict(list)
        for cells, tile in pairs:
            if tile.cells is not cells:
                by_size[tile.size].append((cells, tile))
        for size, group in by_size.items():
            with self.stretches(size) as at:
                for (cells, tile), values in zip(group, [tile.read(at) for _, tile in group]):
                    write_cells(cells.at(at.start, cell_kind(tile.kind)), values, at.lanes)

    def keep(self, *tiles: LazyTile) -> list[LazyTile]:
        rooms = [self.room(tile.size, tile.kind) if tile.cells is None else tile.cells for tile in tiles]
        self.fill([*zip(rooms, tiles)])
        return [self.in_cells(room, tile.size, tile.kind) for room, tile in zip(rooms, tiles)]

    def cells(self, tile: LazyTile) -> Register:
        return cast(Register, self.keep(tile)[0].cells)

    def any(self, mask: LazyTile) -> Register:
        if mask.scalar is not None:
            return mask.scalar
        b, lanes = self.builder, min(mask.size, vector_lanes())
        with b.loop(0, mask.size, lanes, b.constant("i1", 0)) as loop:
            loop.values = [loop.values[0] | mask.read(Stretch(loop.index, lanes)).any()]
        return loop.values[0]

    def rearrange(self, tile: LazyTile, bits: IndexBits, flipped: Register | int = 0) -> LazyTile:
        if list(bits) == list(range(log2(tile.size))) and isinstance(flipped, int) and not flipped:
            return tile
        if tile.cost > 1:
            [tile] = self.keep(tile)
        width, order = log2(min(vector_lanes(), tile.size)), [bit for bit in bits if bit is not None]
        is_permutation = (
            len(order) == len(bits) == log2(tile.size) and isinstance(flipped, int) and not flipped
        )
        if tile.scalar is None and is_permutation and sum(bit >= width for bit in order[:width]) > 1:
            return self._transposed(tile, order, width)
        return self.settled(tile.picked(bits, flipped))

    def _transposed(self, tile: LazyTile, bits: list[int], width: int) -> LazyTile:
        """Read a few vectors at a time, and trade bits between their lanes and their numbers."""
        lanes, cells = 1 << width, self.room(tile.size, tile.kind)
        entering = [bit for bit in bits[:width] if bit >= width]
        leaving = [bit for bit in range(width) if bit not in bits[:width]]
        others = [at for at in range(width, len(bits)) if bits[at] not in leaving]
        with self.builder.loop(0, 1 << len(others)) as loop:
            source, target = (
                moved_bits(loop.index, [bits[at] for at in others]),
                moved_bits(loop.index, others),
            )
            vectors = [
                tile.read(Stretch(source + each, lanes)).splat(lanes) for each in lane_offsets(entering)
            ]
            for step, bit in enumerate(leaving):
                lows = [lane & ~(1 << bit) | (lane >> bit & 1) << width for lane in range(lanes)]
                vectors = [
                    vectors[n & ~(1 << step)].shuffle(
                        [low | (n >> step & 1) << bit for low in lows], vectors[n | 1 << step]
                    )
                    for n in range(len(vectors))
                ]
            order = lane_offsets(
                [leaving[entering.index(bit)] if bit >= width else bit for bit in bits[:width]]
            )
            for offset, vector in zip(lane_offsets([bits.index(bit) for bit in leaving]), vectors):
                write_cells(cells.at(target + offset, cell_kind(tile.kind)), vector.shuffle(order), lanes)
        return self.in_cells(cells, tile.size, tile.kind)
