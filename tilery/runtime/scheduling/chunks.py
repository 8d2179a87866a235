"""Cutting a grid into chunks of blocks. The cut depends on the kernel and the grid, never on the machine."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tilery import card
from tilery.plugin import Effects, Needs
from tilery.runtime.execution.blocks import Blocks, Grid
from tilery.runtime.execution.plan import Plan
from tilery.runtime.scheduling.lottery import Lottery

CHUNK_ELEMENTS = 1 << 19
"""For the largest value: enough to dwarf the cost of a NumPy call, and few enough to stay in cache."""
CHUNK_BYTES = 1 << 24
_BLOCKS_PER_PROCESSOR = 32
_MOST_WAITING = 256
"""All of a chunk's blocks may try a lock again each time that one has had it."""


class Chunks:
    def __init__(self, plan: Plan, grid: Grid, left: Sequence[range] | None = None) -> None:
        """If some blocks have run already, `left` has the numbers of the others."""
        most = max(min(CHUNK_ELEMENTS // plan.largest_tile, CHUNK_BYTES // (plan.block_bytes + 1)), 1)
        if plan.polls:
            most = 1 if plan.whole_ops else min(most, _MOST_WAITING)
        elif Needs.ONE_BLOCK in plan.needs and Effects.ATOMIC not in plan.effects:
            most = 1
        width, height, depth = grid
        x = min(width, most)
        if not (plan.in_order or plan.polls):
            # In a squarish chunk, more blocks share each tile that depends on only one of their ids.
            x = min(x, max(1 << ((most.bit_length()) // 2), most // height))
        y = min(height, most // x)
        z = min(depth, most // (x * y))
        self._grid, self._size = grid, (x, y, z)
        self._counts = [-(-extent // size) for extent, size in zip(grid, self._size)]
        self.count = math.prod(self._counts)
        self._first, self._left = self._cut(0), left

    def __iter__(self) -> Iterator[Blocks]:
        for number in range(self.count):
            blocks = self._cut(number) if number else self._first
            if self._left is None:
                yield blocks
                continue
            numbers = blocks.numbers()
            is_left = np.any([(numbers >= some.start) & (numbers < some.stop) for some in self._left], axis=0)
            if is_left.any():
                yield blocks if is_left.all() else blocks.where(is_left)

    def _cut(self, number: int) -> Blocks:
        spans = []
        for extent, size, count in zip(self._grid, self._size, self._counts):
            number, index = divmod(number, count)
            spans.append(range(index * size, min((index + 1) * size, extent)))
        return Blocks.box(self._grid, *spans)


class Admission:
    """Hands out a launch's chunks to start.

    With a lottery, blocks become resident in the order of their ids, as many as a GPU holds, and any of
    those may start first.
    """

    def __init__(self, chunks: Chunks, lottery: Lottery | None) -> None:
        self._chunks, self._lottery = iter(chunks), lottery
        self.capacity = (
            card.properties().multi_processor_count * _BLOCKS_PER_PROCESSOR if lottery else math.inf
        )
        self._room = self.capacity
        self._resident: list[Blocks] = []
        """Those that have not started."""
        self._next: Blocks | None = next(self._chunks, None)

    @property
    def is_over(self) -> bool:
        return self._next is None and not self._resident

    @property
    def can_start(self) -> bool:
        return bool(self._resident or (self._next and self._room))

    def start(self) -> Blocks:
        while self._next and (not self._resident or (self._lottery and self._next.count <= self._room)):
            blocks = self._next
            if blocks.count > self._room:
                numbers, room = blocks.numbers().ravel().tolist(), int(self._room)
                blocks, self._next = blocks.numbered(numbers[:room]), blocks.numbered(numbers[room:])
            else:
                self._next = next(self._chunks, None)
            self._resident.append(blocks)
            self._room -= blocks.count
        return self._resident.pop(self._lottery.random.integers(len(self._resident)) if self._lottery else 0)

    def retire(self, blocks: int) -> None:
        self._room += blocks
