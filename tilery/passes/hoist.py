"""Moving what is the same for all blocks and laps to the start of the kernel, where it runs once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from tilery.ir import Op, Region
from tilery.passes.rewriting import with_regions
from tilery.plugin import Effects, OpSpec


def hoist(entry: Op, specs: Mapping[str, OpSpec], effects_of: Callable[[Op], Effects]) -> tuple[Op, int]:
    """Returns the new entry, and the number of such ops that it starts with."""
    invariant = set(entry.regions[0].arguments)
    hoisted: list[Op] = []

    def staying(region: Region) -> Iterator[Op]:
        for op in region.ops:
            if op.regions or specs[op.name].exits or effects_of(op) or not invariant.issuperset(op.inputs()):
                yield with_regions(op, staying)
            else:
                hoisted.append(op)
                invariant.update(op.results)

    rest = list(staying(entry.regions[0]))
    return with_regions(entry, lambda body: hoisted + rest), len(hoisted)
