"""The map of one array in one launch: which block read and wrote which boxes, from which site."""

from __future__ import annotations

from typing import Any

import numpy as np

from tilery.plugin import Allocation, Array
from tilery.tools.record.boxes import BLOCK, SITE, TIMES, TURN, covering, joined, overlaps, table, volume
from tilery.tools.record.placing import shape_of

_WORTH_JOINING = 1 << 15
_OVERHEAD = 8
"""What a table takes besides its boxes, in boxes."""


class Layer:
    """Boxes, of which a block's neighbouring ones are joined now and then. It keeps no more than `room`."""

    def __init__(self, rank: int, room: int) -> None:
        self.room, self.is_complete = room, True
        nothing = [np.zeros(0, np.int64)] * rank
        self._tables, self._waiting = [table(0, nothing, nothing)], 0

    def add(self, boxes: Array) -> None:
        self._tables.append(boxes)
        self._waiting += boxes.shape[1] + _OVERHEAD
        self.is_complete &= boxes.shape[1] <= self.room
        if self._waiting > max(self._tables[0].shape[1], min(_WORTH_JOINING, self.room)):
            self.boxes()

    def boxes(self) -> Array:
        if self._waiting:
            boxes = np.concatenate(self._tables, axis=1)
            boxes = joined(boxes[:, np.lexsort(boxes[[SITE, BLOCK, TURN]])])
            if boxes.shape[1] > self.room:
                boxes, self.is_complete = boxes[:, : self.room].copy(), False
            self._tables, self._waiting = [boxes], 0
        return self._tables[0]


class ArrayMap:
    def __init__(self, allocation: Allocation, room: int) -> None:
        self._name = allocation.argument if isinstance(allocation.argument, str) else allocation.name
        self._argument = allocation.argument
        self._shape, self._dtype = shape_of(allocation.array), allocation.array.dtype
        self.reads, self.writes = (Layer(len(self._shape), room) for _ in range(2))
        self.overhangs = Layer(len(self._shape), room // 4)
        self.bytes_read = self.bytes_written = 0
        self._turn, self._last_writer = 0, -1

    def turn_of(self, writer: int) -> int:
        self._turn += writer != self._last_writer
        self._last_writer = writer
        return self._turn

    def drawing(self, stores: list[int]) -> dict[str, Any]:
        """`stores` are the sites that overwrite. That atomics meet in an element is nothing to point out."""
        layers = {"reads": self.reads, "writes": self.writes, "overhangs": self.overhangs}
        tables = {name: layer.boxes() for name, layer in layers.items()}
        left_out = [name for name, layer in layers.items() if not layer.is_complete]
        writes, counts = tables["writes"], {}
        if writes.size and self.writes.is_complete:
            is_store = np.isin(writes[SITE], stores)
            sums, edges = overlaps(writes, is_store * np.minimum(writes[TIMES], 2), self._shape)
            twice = sums > 1
            if not is_store.all():
                sums, _ = overlaps(writes, np.ones_like(is_store), self._shape)
            for name, chosen in ("unwritten", sums == 0), ("rewritten", twice):
                tables[name], counts[name] = covering(chosen, edges, self.writes.room // 4)
                if volume(tables[name]) < counts[name]:
                    left_out.append(name)
        return {
            "name": self._name,
            "argument": self._argument,
            "shape": self._shape,
            "dtype": str(self._dtype),
            "read": self.bytes_read,
            "written": self.bytes_written,
            "layers": tables,
            "elements": counts,
            "leftOut": left_out,
        }
