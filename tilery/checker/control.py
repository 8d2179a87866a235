"""Marks at ops with regions. The runtime carries them through branches and loops, but not into reductions."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from tilery.checker.marks import Marks, along, forbid, joined, marks_of, set_marks, shape_of, spoiling
from tilery.plugin import Context, Op, Requests, Run, Value

DECISIONS = {
    "if": (("condition",), "decides a branch"),
    "for": (("lowerBound", "upperBound", "step"), "decides how often a loop runs"),
    "assert": (("condition",), "decides an assertion"),
}
_YIELDED = "tilery.checker.yielded"


def deciding(op: Op, run: Run) -> Run:
    names, use = DECISIONS[op.name]
    values = [op.operand(name) for name in names]

    def checked(context: Context, *operands: Any) -> Any:
        for value in values:
            forbid(context, value, use)
        return run(context, *operands)

    return checked


def yielding(op: Op, run: Run) -> Run:
    """Tell `combining` of the marks that arose inside its body."""
    scalars = [value for value in op.inputs() if not shape_of(value)]

    def checked(context: Context, *operands: Any) -> Any:
        context.launch.state[_YIELDED] = joined(marks_of(context, scalars))
        return run(context, *operands)

    return checked


def combining(op: Op, run: Run) -> Run:
    """For `reduce` and `scan`."""
    tiles = op.variadic("operands")
    axis = op.attributes["dim"] - tiles[0].tile.rank
    sources, captured = _dependences(op), _captured(op)

    def along_axis(marks: Marks) -> Marks:
        if marks is None:
            return None
        if op.name == "reduce":
            return along(marks, axis)
        if op.attributes["reverse"]:
            return np.flip(np.bitwise_or.accumulate(np.flip(marks, axis), axis), axis)
        return np.bitwise_or.accumulate(marks, axis)

    def checked(context: Context, operands: Any) -> Requests:
        requests, reply, arisen = run(context, operands), None, None
        while True:
            try:
                request = requests.send(reply)
            except StopIteration as stop:
                values = stop.value
                break
            reply = yield request
            if (yielded := context.launch.state.pop(_YIELDED, None)) is not None:
                # The body ran with a block for each element.
                shape = context.batch + request.arguments[0].shape[-request.rank :]
                lanes = np.broadcast_to(yielded.ravel(), np.prod(shape)).reshape(shape)
                arisen = joined([arisen, along(lanes, axis, keepdims=op.name == "scan")])
        marks = [along_axis(each) for each in marks_of(context, tiles)]
        for result, positions in zip(op.results, sources):
            given = joined(marks[position] for position in positions)
            if arisen is not None:  # the body may have met undefined elements, which are the real cause
                given = arisen if given is None else np.where(given, given, arisen)
            set_marks(
                context,
                result,
                joined([given, spoiling(captured, marks_of(context, captured), result.tile.rank)]),
            )
        return values

    return checked


def _captured(op: Op) -> list[Value]:
    inner = list(op.regions[0].walk())
    local = {value for each in inner for value in each.results}
    local.update(value for each in (op, *inner) for region in each.regions for value in region.arguments)
    return list(dict.fromkeys(value for each in inner for value in each.inputs() if value not in local))


def _dependences(op: Op) -> list[set[int]]:
    """For each result of a reduction, the operands that can affect it."""
    body, count = op.regions[0], len(op.results)
    if any(inner.regions for inner in body.ops):
        return [set(range(count))] * count
    feeds: defaultdict[Value, set[int]] = defaultdict(set)
    for position, argument in enumerate(body.arguments):
        feeds[argument].add(position // 2)
    for inner in body.ops:
        for result in inner.results:
            feeds[result] = {position for value in inner.inputs() for position in feeds[value]}
    sources = [feeds[value] | {position} for position, value in enumerate(body.ops[-1].inputs())]
    for _ in range(count):
        sources = [{further for position in direct for further in sources[position]} for direct in sources]
    return sources
