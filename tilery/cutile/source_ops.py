"""The op that tells tools of a waypoint, and silence about code that runs only to be shown."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

from tilery import ir
from tilery.errors import KernelFault
from tilery.plugin import Array, Code, Context, Effects, Family, Op, Operand, Run, Waypoint, hookimpl
from tilery.plugin.registry import Registry

WAYPOINT = "cutile.waypoint"


class _ForDisplay(ir.Location):
    """The place of an op that the front end removes, and that runs here because a waypoint shows it."""

    __slots__ = ()


def for_display(place: ir.Location) -> ir.Location:
    return _ForDisplay(place.file, place.line, place.column, place.function, place.caller)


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


class _Silence:
    name = "cutile.display"

    @hookimpl(tryfirst=True)
    def tilery_finding(self, finding: KernelFault) -> bool | None:
        places = [finding.location, *(place for _, place in finding.notes)]
        return any(isinstance(place, _ForDisplay) for place in places) or None


@cache
def with_waypoints(registry: Registry) -> Registry:
    family = Family("cutile.waypoints", effects=Effects.PER_BLOCK | Effects.MAY_FAULT, batched=True)
    operands = [Operand("values", variadic=True)]
    family.op(WAYPOINT, operands, syntax="[$values]", lower=_count_natively)(_tell_followers)
    return registry.extended([family, _Silence()])
