"""The op that tells tools of a waypoint."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

from tilery import ir
from tilery.plugin import Array, Code, Context, Effects, Family, Op, Operand, Run, Waypoint
from tilery.plugin.registry import Registry

WAYPOINT = "cutile.waypoint"


def make_waypoint(placeholder: Op, waypoint: Waypoint, values: tuple[ir.Value, ...]) -> None:
    placeholder.name, placeholder.results = WAYPOINT, ()
    placeholder.operands = {"values": values}
    placeholder.attributes = {"waypoint": waypoint, "number": len(waypoint.tally.waypoints)}
    waypoint.tally.waypoints.append(waypoint)


def _tell_followers(op: Op) -> Run:
    waypoint, number = op.attributes["waypoint"], op.attributes["number"]

    def run(context: Context, values: Sequence[Array]) -> None:
        with waypoint.tally.lock:
            waypoint.tally.counts[number] += math.prod(context.batch)
        for follower in context.launch.state.get(Waypoint, ()):
            follower(context, waypoint, values)

    return run


def _count_natively(code: Code, values: object) -> None:
    counts, number = code.op.attributes["waypoint"].tally.counts, code.op.attributes["number"]
    cell = code.external(counts.ctypes.data).at(number, "i64")
    code.builder.effect("i64", 1, f"atomicrmw add {cell}, i64 1 monotonic")


@cache
def with_waypoints(registry: Registry) -> Registry:
    family = Family("cutile.waypoints", effects=Effects.PER_BLOCK | Effects.MAY_FAULT, batched=True)
    operands = [Operand("values", variadic=True)]
    family.op(WAYPOINT, operands, syntax="[$values]", lower=_count_natively)(_tell_followers)
    return registry.extended([family])
