"""Which parameters each access may go through, from the types and effects of a kernel's ops."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from tilery import ir
from tilery.plugin import Effects, OpSpec

Positions: TypeAlias = frozenset[int] | None
"""Places in the entry's parameter list. None means anywhere."""

_ANYWHERE = -1


def reached_parameters(entry: ir.Op, specs: Mapping[str, OpSpec]) -> dict[ir.Op, Positions]:
    """For each op that reads or writes."""
    body = entry.regions[0]
    origins: defaultdict[ir.Value | ir.Op, set[int]] = defaultdict(set)
    origins.update((value, {i}) for i, value in enumerate(body.arguments) if _addressing([value]))
    flows_to: defaultdict[ir.Value | ir.Op, list[ir.Value | ir.Op]] = defaultdict(list)
    accesses = []
    for op in body.walk():
        effects, inputs = specs[op.name].effects_of(op), _addressing(op.inputs())
        made = _addressing([*op.results, *(value for region in op.regions for value in region.arguments)])
        if made:
            exits = (inner for region in op.regions for inner in region.walk() if specs[inner.name].exits)
            inputs += [value for exit in exits for value in _addressing(exit.inputs())]
        for value in inputs:
            flows_to[value].append(op)
        flows_to[op] += made
        if not inputs:
            origins[op].add(_ANYWHERE)
        if effects & (Effects.READS | Effects.WRITES):
            accesses.append(op)
            origins.update((value, {_ANYWHERE}) for value in made)
    pending = list(origins)
    while pending:
        source = pending.pop()
        for target in flows_to[source]:
            if not origins[source] <= origins[target]:
                origins[target] |= origins[source]
                pending.append(target)
    return {op: None if _ANYWHERE in origins[op] else frozenset(origins[op]) for op in accesses}


def written_parameters(entry: ir.Op, specs: Mapping[str, OpSpec]) -> Positions:
    written: set[int] = set()
    for op, positions in reached_parameters(entry, specs).items():
        if Effects.WRITES in specs[op.name].effects_of(op):
            if positions is None:
                return None
            written |= positions
    return frozenset(written)


def _addressing(values: Iterable[ir.Value]) -> list[ir.Value]:
    return [
        value
        for value in values
        if isinstance(value.type, ir.TensorViewType | ir.TileViewType)
        or (isinstance(value.type, ir.TileType) and isinstance(value.type.element, ir.PointerType))
    ]
