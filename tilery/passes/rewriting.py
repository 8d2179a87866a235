"""What the passes share. They change no op: where one has to differ, they make another."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from tilery.ir import Op, Region, Value
from tilery.plugin import Effects, OpSpec
from tilery.plugin.fields import Operand


def is_pure(op: Op, spec: OpSpec) -> bool:
    """Whether it only computes its results, so that it can be merged with its like or left out."""
    return not (op.regions or spec.exits) and spec.effects_of(op) in (Effects.PURE, Effects.PER_BLOCK)


def with_operands(op: Op, spec: OpSpec, change: Callable[[Operand, Value], Value | None]) -> Op:
    operands = dict(op.operands)
    for field in spec.operands:
        if values := op.values(field.name):
            changed = [change(field, value) for value in values]
            operands[field.name] = tuple(filter(None, changed)) if field.variadic else changed[0]
    return op if operands == op.operands else replace(op, operands=operands)


def with_regions(op: Op, rewrite: Callable[[Region], Iterable[Op]]) -> Op:
    regions = tuple(Region(region.arguments, list(rewrite(region))) for region in op.regions)
    is_same = all(new.ops == old.ops for new, old in zip(regions, op.regions))
    return op if is_same else replace(op, regions=regions)
