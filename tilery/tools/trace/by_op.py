"""The steps of a program whose Python source is not known: the results of each line's ops."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tilery.plugin import Context, Exit, Kind, Launch, Op, OpSpec, Value, forwarding
from tilery.tools.trace.steps import Places, Steps, line_of


class ByOp:
    def __init__(self, launch: Launch, steps: Steps) -> None:
        self.steps = steps
        self._shown = _used_on_other_lines(launch, list(launch.entry.regions[0].walk()))

    def before(self, context: Context, spec: OpSpec, places: Places, operands: Sequence[Any]) -> None:
        self.steps.reach(context.op.location, places)

    def after(self, context: Context, spec: OpSpec, places: Places, returned: Any) -> None:
        op = context.op
        for result, tile in zip(op.results, returned if spec.returns_tuple else [returned]):
            if op.location == op.position or result in self._shown:  # Tile IR text shows every value
                self.steps.add(context, places, result.name or op.name, result, tile)
        if spec.exits is not None and spec.exits is not Exit.YIELD:
            self.steps.flush(places)


def is_scaffolding(op: Op, spec: OpSpec) -> bool:
    """A front end's scalar constants and assumptions, which it places on lines that do not ask for them."""
    is_given = spec.execute is forwarding or _is_constant(spec)
    return is_given and op.location != op.position and not any(result.shape for result in op.results)


def _used_on_other_lines(launch: Launch, ops: list[Op]) -> set[Value]:
    """Without nameless constants and broadcasts, which are what is left of a line fused into another."""
    used: set[Value] = set()
    leftovers: set[Value] = set()
    lines = {result: line_of(op.location) for op in ops for result in op.results}
    assumed: dict[Value, Value] = {}
    for op in ops:
        spec, inputs = launch.spec_of(op), op.inputs()
        for operand in spec.operands:
            values = (assumed.get(value, value) for value in op.values(operand.name))
            used.update(v for v in values if operand.decides or lines.get(v) != line_of(op.location))
        for result in (result for result in op.results if not result.name):
            if spec.execute is forwarding and result.type == inputs[0].type:
                assumed[result] = assumed.get(inputs[0], inputs[0])
            is_spread = len(inputs) == 1 and math.prod(inputs[0].shape) < math.prod(result.shape)
            if is_spread or _is_constant(spec) or (inputs and leftovers.issuperset(inputs)):
                leftovers.add(result)
    return used - leftovers


def _is_constant(spec: OpSpec) -> bool:
    return any(attribute.kind is Kind.DENSE for attribute in spec.attributes)
