"""Rough seconds for interpreting a launch and for compiling a kernel. Only their ratio matters."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tilery.plugin import Exit
from tilery.runtime.execution.bound import BoundOp, BoundRegion
from tilery.runtime.execution.plan import Plan

_INTERPRETING_AN_OP, _INTERPRETING_AN_ELEMENT = 5e-6, 4e-10
_COMPILING_AN_OP, _FEWEST_OPS = 8e-4, 30
_USUAL_LAPS, _USUAL_INNER_LAPS = 8, 2
"""For a loop whose end is not known, and for one inside such a loop, where guesses would multiply."""


def compiling(plan: Plan) -> float:
    """A quarter is for writing the code, which the cache does not save. Asking it sooner gains too little."""
    return _COMPILING_AN_OP * (_FEWEST_OPS + sum(1 for _ in plan.entry.regions[0].walk()))


def interpreting(plan: Plan, known: Mapping[Any, Any], blocks: int, chunks: int) -> float:
    """`known` has the values that all blocks share."""

    def of(region: BoundRegion, guess: int) -> float:
        seconds = 0.0
        for bound in region.ops:
            elements = max([getattr(value.type, "size", 0) for value in bound.op.results], default=0)
            seconds += chunks * _INTERPRETING_AN_OP + blocks * elements * _INTERPRETING_AN_ELEMENT
            laps = _laps(bound, known)
            for inner in bound.regions:
                seconds += guess * of(inner, _USUAL_INNER_LAPS) if laps is None else laps * of(inner, guess)
        return seconds

    return of(plan.body, _USUAL_LAPS)


def _laps(bound: BoundOp, known: Mapping[Any, Any]) -> float | None:
    """The three numbers that decide a counted loop are taken to be its start, its end and its step."""
    if Exit.CONTINUE not in bound.spec.catches:
        return 1
    deciding = [
        each for field in bound.spec.operands if field.decides for each in bound.op.values(field.name)
    ]
    if len(deciding) != 3 or deciding[1] not in known:
        return None
    start, end, step = (int(known[each].item()) if each in known else 1 for each in deciding)
    return max(end - start, 0) / max(step, 1)
