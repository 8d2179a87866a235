"""Which parameters each access may go through, from the types and effects of a kernel's ops."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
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


class Reach:
    """What a kernel's accesses reach, worked out on first use."""

    def __init__(self, entry: ir.Op, specs: Mapping[str, OpSpec]) -> None:
        self._entry, self._specs = entry, specs

    @cached_property
    def of(self) -> dict[ir.Op, Positions]:
        return reached_parameters(self._entry, self._specs)

    @cached_property
    def written(self) -> Positions:
        return self._reached_with(Effects.WRITES)

    @cached_property
    def read(self) -> Positions:
        return self._reached_with(Effects.READS)

    def may_be_written(self, access: ir.Op) -> bool:
        """Whether the kernel writes through a parameter that this op goes through."""
        return _may_meet(self.written, self.of[access])

    def may_be_read(self, access: ir.Op) -> bool:
        return _may_meet(self.read, self.of[access])

    def _reached_with(self, effect: Effects) -> Positions:
        reached = [at for op, at in self.of.items() if effect in self._specs[op.name].effects_of(op)]
        known = [at for at in reached if at is not None]
        return frozenset[int]().union(*known) if len(known) == len(reached) else None


def _may_meet(all_accesses: Positions, one: Positions) -> bool:
    return all_accesses is None or bool(all_accesses if one is None else all_accesses & one)


def _addressing(values: Iterable[ir.Value]) -> list[ir.Value]:
    return [
        value
        for value in values
        if isinstance(value.type, ir.TensorViewType | ir.TileViewType)
        or (isinstance(value.type, ir.TileType) and isinstance(value.type.element, ir.PointerType))
    ]
