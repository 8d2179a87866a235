"""Following one launch: the counts that stay, and the maps that become its picture."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tilery.errors import KernelFault
from tilery.ir import ForDisplay, Location, Op
from tilery.plugin import Access, Array, Context, Launch
from tilery.tools.record.album import Picture
from tilery.tools.record.boxes import SITE, TURN
from tilery.tools.record.listing import listing
from tilery.tools.record.maps import ArrayMap, Layer
from tilery.tools.record.placing import for_each_block, placed

_BOXES = 1 << 19
"""The room for a launch's reads, and again for its writes. Its arrays share it equally."""
_MOST_ARRAYS = 64
_MOST_FINDINGS = 20


@dataclass(slots=True)
class Traffic:
    bytes_read: int = 0
    bytes_written: int = 0
    mma_flops: int = 0


@dataclass(slots=True)
class LaunchRecord:
    """Counts as a GPU's blocks would make them. An atomic both reads and writes."""

    kernel: str
    grid: tuple[int, int, int]
    bytes_read: Counter[str | int] = field(default_factory=Counter)
    """By the parameter's name, or its position if it has none."""
    bytes_written: Counter[str | int] = field(default_factory=Counter)
    mma_flops: int = 0
    lines: dict[tuple[str, int], Traffic] = field(default_factory=dict, repr=False)
    """By file and line. A call of a helper includes what the helper did."""


class LaunchObserver:
    def __init__(
        self,
        launch: Launch,
        keep: Callable[[Picture], object],
        on_write: Callable[[Context, Access], None] | None = None,
    ) -> None:
        self.record = LaunchRecord(launch.kernel, launch.grid)
        self._keep, self._on_write = keep, on_write
        if listing not in launch.kernel_state:
            launch.kernel_state[listing] = listing(launch.entry)
        self._listing = launch.kernel_state[listing]
        arrays = launch.allocations
        self._arrays_left_out, arrays = max(len(arrays) - _MOST_ARRAYS, 0), arrays[:_MOST_ARRAYS]
        self._maps = {each: ArrayMap(each, _BOXES // len(arrays)) for each in arrays}
        self._traffic: defaultdict[Op, Traffic] = defaultdict(Traffic)
        self._sites: dict[tuple[Op, str, tuple[int, ...]], int] = {}
        self.findings: list[dict[str, Any]] = []

    def multiplied(self, op: Op, flops: int) -> None:
        self.record.mma_flops += flops
        self._traffic[op].mma_flops += flops

    def access(self, context: Context, access: Access) -> None:
        if isinstance(context.op.location, ForDisplay):
            return
        reads, writes = access.kind != "store", access.kind != "load"
        for allocation, size in access.bytes_by_allocation().items():
            for traffic in self._traffic[context.op], self._maps.get(allocation):
                if traffic:
                    traffic.bytes_read += size * reads
                    traffic.bytes_written += size * writes
            for totals, counts in (self.record.bytes_read, reads), (self.record.bytes_written, writes):
                if counts and allocation.argument is not None:
                    totals[allocation.argument] += size
        if writes and self._on_write:
            self._on_write(context, access)
        site = self._sites.setdefault((context.op, access.kind, access.shape), len(self._sites))

        def add(layer: Layer, boxes: Array | None, turn: int = 0) -> None:
            if boxes is not None and boxes.size and layer.is_complete:
                boxes[SITE], boxes[TURN] = site, turn
                layer.add(for_each_block(boxes, context, access, layer.room))

        for allocation, touched, overhanging in placed(context, access):
            if array := self._maps.get(allocation):
                add(array.writes if writes else array.reads, touched, array.turn_of(site) if writes else 0)
                add(array.overhangs, overhanging)

    def ended(self, is_complete: bool) -> None:
        lines = self.record.lines
        for op, traffic in self._traffic.items():
            for place in dict.fromkeys(_places(op.location)):
                total = lines.setdefault(place, Traffic())
                total.bytes_read += traffic.bytes_read
                total.bytes_written += traffic.bytes_written
                total.mma_flops += traffic.mma_flops
        stores = [site for (_, kind, _), site in self._sites.items() if kind == "store"]
        content = {
            "source": self._listing,
            "traffic": [[*at, t.bytes_read, t.bytes_written, t.mma_flops] for at, t in lines.items()],
            "sites": [
                {"kind": k, "tile": tile, "lines": _places(op.location)} for op, k, tile in self._sites
            ],
            "arrays": [array.drawing(stores) for array in self._maps.values()],
            "arraysLeftOut": self._arrays_left_out,
            "flops": self.record.mma_flops,
            "findings": self.findings[:_MOST_FINDINGS],
            "isComplete": is_complete,
        }
        test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
        self._keep(Picture.of(self.record.kernel, self.record.grid, test, len(self.findings), content))


def _places(location: Location | None) -> list[tuple[str, int]]:
    return [(frame.file, frame.line) for frame in location.frames()] if location else []


def described(finding: KernelFault) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "message": finding.message,
        "report": str(finding),
        "block": finding.block,
        "lines": _places(finding.location),
        "argument": finding.argument,
        "index": finding.index,
    }
