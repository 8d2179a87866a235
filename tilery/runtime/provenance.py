"""Which parameters a kernel may write through, from the types and effects of its ops."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from tilery import ir
from tilery.plugin import Effects, OpSpec


def written_parameters(entry: ir.Op, specs: Mapping[str, OpSpec]) -> frozenset[int] | None:
    """Their positions, or None if a write may go anywhere."""
    body = entry.regions[0]
    sources: defaultdict[ir.Value, list[ir.Value]] = defaultdict(list)
    pending: list[ir.Value] = []
    for op in body.walk():
        effects, inputs = specs[op.name].effects_of(op), _addressing(op.inputs())
        if Effects.WRITES in effects:
            if not inputs:
                return None
            pending += inputs
        made = _addressing([*op.results, *(value for region in op.regions for value in region.arguments)])
        if made and Effects.READS not in effects:
            exits = (inner for region in op.regions for inner in region.walk() if specs[inner.name].exits)
            inputs += [value for exit in exits for value in _addressing(exit.inputs())]
            sources.update(dict.fromkeys(made, inputs))
    positions = {parameter: i for i, parameter in enumerate(body.arguments)}
    seen: set[ir.Value] = set()
    while pending:
        value = pending.pop()
        if value not in seen:
            seen.add(value)
            if value not in positions and not sources[value]:
                return None
            pending += sources[value]
    return frozenset(positions[value] for value in seen if value in positions)


def _addressing(values: list[ir.Value]) -> list[ir.Value]:
    return [
        value
        for value in values
        if isinstance(value.type, ir.TensorViewType | ir.TileViewType)
        or (isinstance(value.type, ir.TileType) and isinstance(value.type.element, ir.PointerType))
    ]
