"""When each value can be freed, and how much memory a block needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from tilery.ir import Op, Region, TileType, Value
from tilery.plugin import OpSpec


class Liveness:
    def __init__(self, specs: Mapping[str, OpSpec]) -> None:
        self._specs = specs
        self.dead: dict[Op, tuple[Value, ...]] = {}
        """The values of its region that nothing needs after an op."""
        self.captured: dict[Region, tuple[Value, ...]] = {}
        """The values from outside that a region uses."""
        self.used: set[Value] = set()

    def analyse(self, region: Region, kept: Iterable[Value] = ()) -> int:
        """Returns the most bytes alive at once. `kept` and the terminator's operands outlive the region."""
        ends = [op for op in region.ops[-1:] if self._specs[op.name].exits]
        live = dict.fromkeys((*kept, *(value for op in ends for value in op.inputs())))
        local = {*region.arguments, *(result for op in region.ops for result in op.results)}
        alive = peak = sum(_bytes(value) for value in live if value in local)
        scratch = 0
        for op in reversed(region.ops):
            nested = max(map(self.analyse, op.regions), default=0)
            needs = dict.fromkeys((*op.inputs(), *(v for inner in op.regions for v in self.captured[inner])))
            self.dead[op] = tuple(v for v in (*needs, *op.results) if v in local and v not in live)
            alive += sum(map(_bytes, self.dead[op]))
            peak = max(peak, alive + nested)
            alive -= sum(map(_bytes, op.results))
            if scratch_bytes := self._specs[op.name].scratch_bytes:
                scratch += scratch_bytes(op)
            live.update(needs)
        self.used.update(live)
        self.captured[region] = tuple(value for value in live if value not in local)
        return peak + scratch


def _bytes(value: Value) -> int:
    return value.type.size * value.type.dtype.itemsize if isinstance(value.type, TileType) else 0
