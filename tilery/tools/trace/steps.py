"""What the trace reports, and gathering it for each traced block."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeAlias

import numpy as np

from tilery import ir
from tilery.plugin import MARKS, Array, Context, Value

BlockId: TypeAlias = tuple[int, int, int]
Places: TypeAlias = list[tuple[BlockId, tuple[int, ...]]]
"""Traced blocks, each with its index in the batch."""

_SHOWN_ELEMENTS = 64


@dataclass(slots=True)
class TraceStep:
    """One block has run one source line. `str()` of it is what the trace prints."""

    kernel: str
    block: BlockId
    location: ir.Location | None
    tiles: dict[str, Array] = field(default_factory=dict)
    """Copies of what the line assigned, stored, returned or branched on, in order."""
    undefined: dict[str, Array] = field(default_factory=dict)
    """In checked mode, for each of `tiles` that has undefined elements: true where they are."""

    def __str__(self) -> str:
        source = f"{self.location}: {self.location.source_line().strip()}" if self.location else "(no source)"
        lines = [f"{self.kernel} {self.block} {source}".rstrip()]
        for name, tile in self.tiles.items():
            head = f"    {name}: {tile.dtype}{list(tile.shape) if tile.ndim else ''} = "
            lines.append(head + _shown(tile, self.undefined.get(name), head))
        return "\n".join(lines)


class Steps:
    """Gathers each block's tiles until it leaves the line."""

    def __init__(self, kernel: str, blocks: frozenset[BlockId] | None, report: Callable[[TraceStep], None]):
        self._kernel, self._blocks, self._report = kernel, blocks, report
        self.open: dict[BlockId, TraceStep] = {}

    def places(self, context: Context) -> Places:
        ids = np.stack([np.broadcast_to(each, context.batch) for each in context.block_ids], axis=-1)
        chosen = np.full(context.batch, self._blocks is None)
        for block in self._blocks or ():
            chosen |= (ids == block).all(axis=-1)
        return [(tuple(ids[at].tolist()), at) for at in map(tuple, np.argwhere(chosen).tolist())]

    def reach(self, location: ir.Location | None, places: Places) -> None:
        """Begin a step, for the blocks that are not on that line already."""
        for block, at in places:
            if block not in self.open or line_of(self.open[block].location) != line_of(location):
                self.flush([(block, at)])
                self.open[block] = TraceStep(self._kernel, block, location)

    def add(self, context: Context, places: Places, name: str, value: Value, tile: Any) -> None:
        if not isinstance(tile, np.ndarray):
            return
        shape, marks = context.batch + value.tile.shape, context.shadow(MARKS, value)
        if isinstance(value.tile.element, ir.PointerType):
            tile = context.addresses_of(tile)
        for block, at in places:
            own_marks = None if marks is None else np.broadcast_to(marks, shape)[at]
            self.add_own(block, name, np.broadcast_to(tile, shape)[at], own_marks)

    def add_own(self, block: BlockId, name: str, tile: Any, marks: Array | None = None) -> None:
        step = self.open[block]
        key = next(k for n in count(1) if (k := name if n == 1 else f"{name}_{n}") not in step.tiles)
        step.tiles[key] = np.array(tile)
        if marks is not None and marks.any():
            step.undefined[key] = np.array(marks != 0)

    def flush(self, places: Places) -> None:
        for block, _ in places:
            if (step := self.open.pop(block, None)) and step.tiles:
                self._report(step)


def line_of(location: ir.Location | None) -> list[tuple[str, int]]:
    return [(frame.file, frame.line) for frame in location.frames()] if location else []


def _shown(tile: Array, undefined: Array | None, head: str) -> str:
    positions = np.arange(tile.size).reshape(tile.shape)

    def element(position: Any) -> str:
        return "?" if undefined is not None and undefined.flat[position] else str(tile.flat[position])

    return np.array2string(
        positions, max_line_width=110, threshold=_SHOWN_ELEMENTS, prefix=head, formatter={"int": element}
    )
