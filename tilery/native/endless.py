"""The code that keeps a loop from running forever unseen."""

from __future__ import annotations

import math
from collections.abc import Iterable

from tilery.ir import Region
from tilery.llvm import BITS, Register
from tilery.native import workspace
from tilery.native.memory import MemoryWriter
from tilery.plugin.lazy import LazyTile
from tilery.runtime.execution.recurrence import FEWEST_LAPS

_FUEL_OF_AN_OP = 16
_SIDE_OF_A_SMALL_TILE = 64
_HASH_FACTOR = 0x9E3779B97F4A7C15


def spend_fuel(code: MemoryWriter, region: Region) -> None:
    """When it runs out Python gets a turn, to handle Ctrl-C and show progress."""
    b, tank = code.builder, code.workspace.at(workspace.FUEL)
    types = (value.type for op in region.walk() for value in (*op.inputs(), *op.results))
    needed = sum(_fuel_of(getattr(each, "size", 0)) for each in types) + _FUEL_OF_AN_OP
    b.store(tank, fuel := b.load(tank, "i64") - needed)
    with b.when(fuel < 0):
        code.give_up_if(code.call_support("heartbeat", "i1", code.workspace))


def _fuel_of(elements: int) -> int:
    """A product of large tiles takes longer for each element."""
    return _FUEL_OF_AN_OP + elements * max(math.isqrt(elements) // _SIDE_OF_A_SMALL_TILE, 1)


class Digest:
    """A hash of all that could make a loop's next lap differ from this one."""

    def __init__(self, code: MemoryWriter) -> None:
        self._code, self._hash, self._earlier = code, code.builder.stack(8), code.builder.stack(8)

    def begin_lap(self, lap: Register, carried: Iterable[LazyTile]) -> None:
        """Give up if the hash is as in an earlier lap, which is kept as in Brent's search for a cycle."""
        b = self._code.builder
        with b.when(lap.equals(0)):
            b.store(self._hash, lap)
        for tile in carried:
            self.add(tile)
        state = b.load(self._hash, "i64")
        b.store(self._hash, b.constant("i64", 0))
        with b.when(lap > FEWEST_LAPS):
            self._code.give_up_if(state.equals(b.load(self._earlier, "i64")))
        with b.when((lap & lap - 1).equals(0)):
            b.store(self._earlier, state)

    def add(self, tile: LazyTile) -> None:
        b = self._code.builder
        with self._code.stretches(tile.size) as at:
            bits = tile.read(at).splat(at.lanes).view(f"i{BITS[tile.kind]}").resize("i64", signed=False)
            terms = (bits ^ bits.apply("lshr", 32)) * b.vector("i64", range(1, 2 * at.lanes, 2))
            total = terms if at.lanes == 1 else b.call(f"llvm.vector.reduce.add.{terms.suffix}", "i64", terms)
            b.store(self._hash, (b.load(self._hash, "i64") + total) * _HASH_FACTOR)
