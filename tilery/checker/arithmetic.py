"""Operands that give an op no defined result. The result is marked, and reported only if it matters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from tilery import ir
from tilery.checker.marks import SHADOW, Origin, mark_of, set_marks
from tilery.plugin import Array, Context, Op, Run, numerics

Test: TypeAlias = Callable[..., Array]
"""`test(result, *operands)` is true for the elements that have no defined result."""

_WRAPS: dict[str, Test] = {
    "addi": lambda r, a, b: (r < a) != (b < 0),
    "subi": lambda r, a, b: (r > a) != (b < 0),
    "negi": lambda r, a: (a != 0) & ((r < 0) == (a < 0)),
    "muli": lambda r, a, b: (a != 0) & ((r // a != b) | ((a < 0) & (b < 0) & (r < 0))),
    "shli": lambda r, a, count: r >> count != a,
    "trunci": lambda r, a: r != a,
}
"""Whether the result wrapped around, when all are read as signed or all as unsigned."""

_NO_WRAP = {"no_signed_wrap": (True,), "no_unsigned_wrap": (False,), "no_wrap": (True, False)}


def marking_bad_results(op: Op, run: Run) -> Run:
    hazards = list(_hazards(op))
    if not hazards:
        return run
    [result] = op.results

    def checked(context: Context, *operands: Any) -> Any:
        value = run(context, *operands)
        for test, origin in hazards:
            if (bad := test(value, *operands)).any():
                marks, known = mark_of(context, origin) * bad, context.shadow(SHADOW, result)
                # An operand that was undefined already is the real cause.
                set_marks(context, result, marks if known is None else np.where(known, known, marks))
        return value

    return checked


def _hazards(op: Op) -> Iterator[tuple[Test, Origin]]:
    def origin(what: str, note: str, hint: str) -> Origin:
        return Origin(op.location, "undefined-behavior", note, hint, f"the result of {what}")

    signed = op.attributes.get("signedness") == "signed"
    if op.name in ("divi", "remi"):
        hint = "guard the divisor, or replace the lanes where it is zero with ct.where"
        yield _by_zero, origin("an integer division by zero", "the divisor is zero here", hint)
    if op.name == "divi" and signed:
        note = "the least integer is divided by -1 here"
        yield _quotient_overflows, origin("a division that overflows", note, "divide in a wider type")
    if op.name in _WRAPS:
        flag = op.attributes["overflow"]
        for signed_wrap in _NO_WRAP.get(flag, ()):
            what = f"{'a signed' if signed_wrap else 'an unsigned'} overflow"
            note = f"this `{op.name}` overflows, but promises {flag}"
            hint = "compute in a wider type, or drop the overflow flag if it is meant to wrap"
            yield partial(_wrapped, _WRAPS[op.name], signed_wrap), origin(what, note, hint)
    # `astype(bool)` compiles to an ftoi, which the card takes as `x != 0`.
    if op.name == "ftoi" and not op.attributes["saturating"] and op.results[0].tile.element is not ir.I1:
        target = f"{'signed' if signed else 'unsigned'} {op.results[0].tile.element}"
        note = f"the float is NaN, infinite or out of range for {target} here"
        hint = "clamp the float to the integer's range first, and replace NaN"
        yield (
            partial(_unrepresentable, signed),
            origin("an out-of-range conversion to an integer", note, hint),
        )


def _by_zero(result: Array, dividend: Array, divisor: Array) -> Array:
    return numerics.compact(divisor) == 0


def _quotient_overflows(result: Array, dividend: Array, divisor: Array) -> Array:
    negating = numerics.interpret(numerics.compact(divisor), True) == -1
    if not negating.any():
        return negating
    return negating & (numerics.interpret(dividend, True) == numerics.integer_range(dividend.dtype, True)[0])


def _wrapped(test: Test, signed: bool, *tiles: Array) -> Array:
    return test(*(numerics.interpret(tile, signed) for tile in tiles))


def _unrepresentable(signed: bool, result: Array, source: Array) -> Array:
    least, greatest = numerics.integer_range(result.dtype, signed)
    whole = np.trunc(numerics.widen(source))
    return ~((whole >= float(least)) & (whole < float(greatest + 1)))
