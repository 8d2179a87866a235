"""Blocks whose last lap changed nothing, by the cells that it looked at.

Their next lap would be the same until one of those changes, so they need not run till then. That only saves
time: whoever is never woken here still gets a turn before a deadlock is reported.
"""

from __future__ import annotations

import math
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from itertools import count, islice
from typing import TypeAlias

import numpy as np

from tilery.plugin import Access, Allocation, Array, Context, numerics

_MOST_CELLS_IN_AN_ACCESS, _MOST_ACCESSES_IN_A_LAP = 32, 16


class Cell:
    """A cell that blocks wait on."""

    __slots__ = ("counts", "sleepers", "value", "view")

    def __init__(self, view: Array) -> None:
        self.view, self.value = view, None
        self.sleepers: list[tuple[int, int, int]] = []
        """In order, each block's place in the queue, its rank and the value that it saw."""
        self.counts: Counter[int | None] = Counter()

    @property
    def has_changed(self) -> bool:
        return self.counts[self.value] < len(self.sleepers)


Seen: TypeAlias = list[tuple[Cell, int]]


class Sleepers:
    """An observer of the launch. It knows blocks by rank, which is the order in which they take tickets."""

    def __init__(self) -> None:
        self.has_news = False
        """Whether a cell has changed for some block since `woken` was last asked."""
        self.lap: list[tuple[Array, Access | None]] | None = None
        """While a lap is followed, its accesses with their blocks. None is one that does more than look."""
        self.places: dict[int, int] = {}
        """A block keeps its place in every queue until its wait is over, so none is starved."""
        self._arrivals = count()
        self._seen: dict[int, Seen] = {}
        self._cells: defaultdict[Allocation, dict[int, Cell]] = defaultdict(dict)
        self._changed: dict[Cell, None] = {}

    def access(self, context: Context, access: Access) -> None:
        for piece in access.footprint.pieces if access.kind != "load" else ():
            if watched := self._cells.get(piece.allocation):
                for index in sorted(watched.keys() & piece.cell_indices().ravel().tolist()):
                    self._look_at(watched[index])
        if self.lap is not None:
            is_small = access.footprint.is_whole and math.prod(access.shape) <= _MOST_CELLS_IN_AN_ACCESS
            looks = is_small and access.found is not None and access.element.bits >= 8
            self.lap.append((context.block_ranks, access if looks else None))
            if len(self.lap) > _MOST_ACCESSES_IN_A_LAP:
                self.lap = None

    def lay_down(self, ranks: list[int]) -> list[int]:
        """After a lap, put to sleep those of its blocks that find in memory what they found then."""
        if self.lap is None:
            return []
        seen: dict[int, Seen] = {rank: [] for rank in sorted(ranks)}
        for blocks, access in self.lap:
            if access is None:
                for rank in blocks.ravel().tolist():
                    seen.pop(rank, None)
            else:
                self._add_seen(seen, blocks, access)
        for rank, pairs in seen.items():
            self._seen[rank], place = pairs, self.places.setdefault(rank, next(self._arrivals))
            for cell, value in pairs:
                insort(cell.sleepers, (place, rank, value))
                cell.counts[value] += 1
        return list(seen)

    def woken(self, most: int, backwards: bool) -> list[int]:
        """Wake so many of those for whom each cell has changed, the first or the last."""
        self.has_news = False
        self._changed = {cell: None for cell in self._changed if cell.has_changed}
        ranks: dict[int, None] = {}
        for cell in self._changed:
            queue = reversed(cell.sleepers) if backwards else cell.sleepers
            ranks.update(islice(((n, None) for _, n, value in queue if value != cell.value), most))
        for rank in ranks:
            for cell, value in self._seen.pop(rank):
                del cell.sleepers[bisect_left(cell.sleepers, (self.places[rank], rank, value))]
                cell.counts[value] -= 1
        return list(ranks)

    def wake_all(self) -> None:
        self._seen.clear()
        self._cells.clear()
        self._changed.clear()

    def _add_seen(self, seen: dict[int, Seen], blocks: Array, access: Access) -> None:
        assert access.found is not None
        [piece], shape = access.footprint.pieces, access.footprint.shape
        cells = numerics.bits_of(piece.allocation.cells_of(access.element))
        watched = self._cells[piece.allocation]
        indices, found = (
            np.broadcast_to(each.reshape(shape), blocks.shape + access.shape)
            .reshape(blocks.size, -1)
            .tolist()
            for each in (piece.cell_indices(), numerics.bits_of(access.found))
        )
        for rank, own, values in zip(blocks.ravel().tolist(), indices, found):
            for index, value in zip(own, values) if rank in seen else ():
                cell = watched.get(index) or watched.setdefault(index, Cell(cells[index : index + 1]))
                cell.value = cell.view.item()
                if cell.value != value:
                    del seen[rank]
                    break
                seen[rank].append((cell, value))

    def _look_at(self, cell: Cell) -> None:
        if (value := cell.view.item()) != cell.value:
            cell.value = value
            if cell.has_changed:
                self._changed[cell], self.has_news = None, True
