"""Which tiles would be computed more than once if they stayed lazy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from tilery.ir import Op, Region, TileType, Value
from tilery.plugin import OpSpec


def shared_values(body: Region, specs: Mapping[str, OpSpec]) -> set[Value]:
    """Those that several loops over elements would read, or one in a region further in."""
    shared: set[Value] = set()

    def visit(region: Region) -> None:
        readers: defaultdict[Value, set[object]] = defaultdict(set)
        for op in reversed(region.ops):
            loops: set[object] = {op}
            if _joins_its_readers(op, specs[op.name]) and len(readers[op.results[0]]) == 1:
                loops = loops if op.results[0] in shared else readers[op.results[0]]
            for value in op.inputs():
                readers[value] |= loops
            for inner in op.regions:
                shared.update(inner.captured())
                visit(inner)
        shared.update(value for value, loops in readers.items() if len(loops) > 1)

    visit(body)
    return shared


def _joins_its_readers(op: Op, spec: OpSpec) -> bool:
    if len(op.results) != 1 or op.regions or spec.effects_of(op):
        return False
    types = [value.type for value in (*op.inputs(), *op.results)]
    is_reshaping = (
        len(types) == 2 and len({each.size if isinstance(each, TileType) else 0 for each in types}) == 1
    )
    return spec.elementwise or is_reshaping
