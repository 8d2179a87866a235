"""The steps of a cuTile kernel: the variables that each statement sets, as a debugger shows them."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tilery import ir
from tilery.plugin import (
    MARKS,
    Array,
    Assembled,
    BlockValues,
    Computed,
    Context,
    Event,
    Launch,
    OpSpec,
    Role,
    Variable,
    Waypoint,
    follow,
)
from tilery.tools.trace.steps import BlockId, Places, Steps


class ByStatement:
    def __init__(self, launch: Launch, steps: Steps) -> None:
        self.steps = steps
        self._deciding: set[BlockId] = set()
        follow(launch, self._pass)

    def before(self, context: Context, spec: OpSpec, places: Places, operands: Sequence[Any]) -> None:
        op = context.op
        if spec.values_of(op, Role.STORED):  # after a helper, the statement has no step yet
            self.steps.reach(op.location, [place for place in places if place[0] not in self.steps.open])
        elif op.regions and operands and spec.operands[0].decides and op.inputs()[0].tile.element is ir.I1:
            deciding = [place for place in places if place[0] in self._deciding]
            self.steps.reach(op.location, [place for place in deciding if place[0] not in self.steps.open])
            self.steps.add(context, deciding, "condition", op.inputs()[0], operands[0])

    def after(self, context: Context, spec: OpSpec, places: Places, returned: Any) -> None:
        pass

    def _pass(self, context: Context, waypoint: Waypoint, values: Sequence[Array]) -> None:
        if not (places := self.steps.places(context)):
            return
        frame, blocks = waypoint.frames[-1], [block for block, _ in places]
        begins = waypoint.event in (Event.STATEMENT, Event.LAP)
        if begins:
            self.steps.flush(places)
        if begins and isinstance(frame.statement, ast.If | ast.While):
            self._deciding.update(blocks)
        else:
            self._deciding.difference_update(blocks)
        self.steps.reach(waypoint.location, places)
        named = {name: frame.variables.get(name) for name in waypoint.assigned} | {
            "returned": waypoint.returned
        }
        for block, at in places:
            own = BlockValues(context.launch, values, at)
            for name, variable in (each for item in named.items() for each in _tiles(own, *item)):
                self.steps.add_own(block, name, own.read(variable), _marks(context, own, variable))
        if not begins:
            self.steps.flush(places)


def _tiles(values: BlockValues, name: str, variable: Variable | None) -> Iterator[tuple[str, Variable]]:
    """A tile or a number, or those in a tuple."""
    value = variable and values.read(variable)
    if isinstance(variable, Assembled):
        for index, part in enumerate(variable.parts if type(value) is tuple else ()):
            yield from _tiles(values, f"{name}[{index}]", part)
    elif variable and isinstance(value, np.ndarray | np.generic | int | float):
        yield name, variable


def _marks(context: Context, values: BlockValues, variable: Variable) -> Array | None:
    if not isinstance(variable, Computed):
        return None
    operand = context.op.inputs()[variable.position]
    marks = context.shadow(MARKS, operand)
    return None if marks is None else np.broadcast_to(marks, context.batch + operand.shape)[values.at]
