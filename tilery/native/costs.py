"""Rough seconds for interpreting a launch and for compiling a kernel. Only their ratio matters."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tilery.plugin import Exit
from tilery.runtime.execution.bound import BoundOp, BoundRegion
from tilery.runtime.execution.plan import Plan

_INTERPRETING_AN_OP, _INTERPRETING_AN_ELEMENT = 5e-6, 4e-10
_WRITING_AN_OP, _COMPILING_AN_OP, _FEWEST_OPS = 1e-4, 4e-4, 30
_USUAL_LAPS = 8


def writing(plan: Plan) -> float:
    """Of the text, which the cache needs for its key."""
    return _WRITING_AN_OP * _ops(plan)


def compiling(plan: Plan) -> float:
    return _COMPILING_AN_OP * _ops(plan)


def interpreting(plan: Plan, known: Mapping[Any, Any], blocks: int, chunks: int) -> float:
    """`known` has the values that all blocks share."""

    def of(region: BoundRegion) -> float:
        seconds = 0.0
        for bound in region.ops:
            elements = max([getattr(value.type, "size", 0) for value in bound.op.results], default=0)
            seconds += chunks * _INTERPRETING_AN_OP + blocks * elements * _INTERPRETING_AN_ELEMENT
            seconds += _laps(bound, known) * sum(map(of, bound.regions))
        return seconds

    return of(plan.body)


def _laps(bound: BoundOp, known: Mapping[Any, Any]) -> float:
    """The three numbers that decide a counted loop are taken to be its start, its end and its step."""
    if Exit.CONTINUE not in bound.spec.catches:
        return 1
    deciding = [
        each for field in bound.spec.operands if field.decides for each in bound.op.values(field.name)
    ]
    if len(deciding) != 3 or deciding[1] not in known:
        return _USUAL_LAPS
    start, end, step = (int(known[each].item()) if each in known else 1 for each in deciding)
    return max(end - start, 0) / max(step, 1)


def _ops(plan: Plan) -> int:
    return _FEWEST_OPS + sum(1 for _ in plan.entry.regions[0].walk())
