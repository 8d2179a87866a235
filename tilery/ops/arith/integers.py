"""Integer arithmetic, which wraps around."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from tilery.ops.arith.family import family
from tilery.ops.common import (
    OVERFLOW,
    OVERFLOWS,
    ROUNDING,
    SIGNEDNESS,
    declare_elementwise,
    is_signed,
    overflows,
)
from tilery.plugin import (
    INT_TILE,
    Array,
    Attribute,
    Context,
    Formula,
    Hazard,
    Op,
    PassesOn,
    Run,
    any_of,
    ir,
    lanewise,
    numerics,
)

Ramp = numerics.Ramp


def integer_run(op: Op, function: Callable[..., Array], signed: bool = True) -> Run:
    """Run `function` on the operands read as the op's signedness says, or else as `signed` does."""
    if "signedness" in op.attributes:
        signed = op.attributes["signedness"] == "signed"
    dtype = op.results[0].tile.dtype
    if signed and dtype.kind == "i":
        return lambda context, *operands: function(*operands)
    return lambda context, *operands: numerics.wrap(
        function(*(numerics.interpret(operand, signed) for operand in operands)), dtype
    )


def integer_formula(op: Op, formula: Formula) -> Formula:
    """An op with a signedness passes it on. As in `integer_run`, an i1 is computed in eight bits."""
    signed = op.attributes.get("signedness") != "unsigned"
    if "signedness" in op.attributes:
        formula = partial(formula, signed=signed)
    if op.results[0].tile.element is not ir.I1:
        return formula
    return lambda *operands: formula(*(each.resize("i8", signed) for each in operands)).resize("i1")


formulas = numerics.integer_formulas
integer_op = partial(declare_elementwise, family, INT_TILE, run=integer_run, fit=integer_formula)


def linear(combine: Callable[[Any, Any], Any], op: Op, general: Run) -> Run:
    """A sum or a difference of ramps is a ramp."""
    shape = op.results[0].shape

    def run(context: Context, lhs: Array | Ramp, rhs: Array | Ramp) -> Array | Ramp:
        a, b = Ramp.of(lhs, shape), Ramp.of(rhs, shape)
        return Ramp(combine(a.base, b.base), tuple(map(combine, a.steps, b.steps)), shape).simplified()

    return run


def scaling(op: Op, general: Run) -> Run:
    """So is a multiple of one."""
    shape = op.results[0].shape

    def run(context: Context, lhs: Array | Ramp, rhs: Array | Ramp) -> Array | Ramp:
        a, b = Ramp.of(lhs, shape), Ramp.of(rhs, shape)
        for tile, ramp, factor in ((lhs, a, b.factor), (rhs, b, a.factor)):
            if factor == 1:
                return tile
            if factor is not None:
                steps = tuple([step * factor for step in ramp.steps])
                return Ramp(ramp.base * factor, steps, shape).simplified()
        return numerics.on_elements(np.multiply, a, b)

    return run


BY_ZERO = Hazard(
    lambda result, dividend, divisor: numerics.compact(divisor) == 0,
    "an integer division by zero",
    "the divisor is zero here",
    "guard the divisor, or replace the lanes where it is zero with ct.where",
)


def shift(direction: np.ufunc, values: Array, count: Array) -> Array:
    """Like the card, NumPy shifts every bit out when the count is too large. The card's count has 32 bits."""
    return direction(values, count & 0xFFFFFFFF if count.itemsize == 8 else count)


NEGATION_OVERFLOW = Attribute(
    "overflow", OVERFLOWS.only("none", "no_signed_wrap", "no_wrap"), "none", since=(13, 2)
)

sum_wraps = overflows(lambda r, a, b: (r < a) != (b < 0))
difference_wraps = overflows(lambda r, a, b: (r > a) != (b < 0))
product_wraps = overflows(lambda r, a, b: (a != 0) & ((r // a != b) | ((a < 0) & (b < 0) & (r < 0))))
negation_wraps = overflows(lambda r, a: (a != 0) & ((r < 0) == (a < 0)))
loses_bits = overflows(lambda r, a, count: r >> count != a)
adding, subtracting = partial(linear, operator.add), partial(linear, operator.sub)


def wrapping_op(
    name: str, opcode: int, function: Callable[..., Array], formula: Formula, summary: str, **options: Any
) -> None:
    integer_op(name, opcode, "lhs rhs", [OVERFLOW], function, summary, formula=formula, **options)


def signed_op(
    name: str, opcode: int, function: Callable[..., Array], formula: Formula, summary: str, **options: Any
) -> None:
    integer_op(name, opcode, "lhs rhs", [SIGNEDNESS], function, summary, formula=formula, **options)


wrapping_op("addi", 3, np.add, operator.add, "Sum.", hazards=sum_wraps, affine=adding)
wrapping_op(
    "subi", 104, np.subtract, operator.sub, "Difference.", hazards=difference_wraps, affine=subtracting
)
wrapping_op(
    "muli", 78, np.multiply, operator.mul, "Low half of the product.", hazards=product_wraps, affine=scaling
)
wrapping_op("shli", 96, partial(shift, np.left_shift), formulas.shift_left, "Shift left.", hazards=loses_bits)
signed_op(
    "shri", 97, partial(shift, np.right_shift), formulas.shift_right, "Shift right, arithmetically if signed."
)
signed_op(
    "remi", 90, np.fmod, formulas.remainder, "Remainder with the sign of `lhs`.", hazards=lambda op: [BY_ZERO]
)
signed_op("maxi", 70, np.maximum, formulas.maximum, "Maximum.")
signed_op("mini", 72, np.minimum, formulas.minimum, "Minimum.")
integer_op(
    "negi",
    80,
    "source",
    [NEGATION_OVERFLOW],
    np.negative,
    "Negation.",
    formula=operator.neg,
    hazards=negation_wraps,
)
integer_op("absi", 1, "source", [], np.abs, "Magnitude.", formula=abs)


def bitwise_run(op: Op, function: Callable[..., Array]) -> Run:
    tile = op.results[0].tile
    if tile.element is ir.I1 and tile.shape:  # masks are mostly broadcast rows and columns
        return lambda context, lhs, rhs: numerics.expand(
            function(numerics.compact(lhs), numerics.compact(rhs)), tile.shape
        )
    return lambda context, lhs, rhs: function(lhs, rhs)


def bitwise_op(
    name: str, opcode: int, function: Callable[[Any, Any], Any], summary: str, **options: Any
) -> None:
    lower = lanewise(lambda op: function)
    integer_op(name, opcode, "lhs rhs", [], function, summary, run=bitwise_run, lower=lower, **options)


def settled_by(absorbs: Callable[[Array], Array]) -> PassesOn:
    """For an op whose result one defined operand can settle alone, as false does for `and`."""

    def rule(op: Op, operands: Sequence[Array], marks: Sequence[Array]) -> Array:
        left, right = (absorbs(operand) & (own == 0) for operand, own in zip(operands, marks))
        return any_of(*marks) * ~(left | right)

    return PassesOn(rule)


bitwise_op("andi", 4, operator.and_, "Bitwise and.", undefined=settled_by(lambda tile: tile == 0))
bitwise_op("ori", 82, operator.or_, "Bitwise or.", undefined=settled_by(lambda tile: ~tile == 0))
bitwise_op("xori", 108, operator.xor, "Bitwise exclusive or.")


def division_run(op: Op, divide: Callable[..., Array]) -> Run:
    return integer_run(op, partial(divide, mode=op.attributes["rounding"]))


def quotient_overflows(result: Array, dividend: Array, divisor: Array) -> Array:
    negating = numerics.interpret(numerics.compact(divisor), True) == -1
    if not negating.any():
        return negating
    return negating & (numerics.interpret(dividend, True) == numerics.integer_range(dividend.dtype, True)[0])


def division_hazards(op: Op) -> Iterator[Hazard]:
    yield BY_ZERO
    if is_signed(op):
        note = "the least integer is divided by -1 here"
        yield Hazard(quotient_overflows, "a division that overflows", note, "divide in a wider type")


def high_half_run(op: Op, multiply: Callable[..., Array]) -> Run:
    if op.results[0].tile.element is ir.I1:
        return lambda context, x, y: np.zeros_like(x)
    return integer_run(op, multiply, signed=False)


def floor_needs_sign(op: Op) -> str | None:
    if op.attributes["rounding"] == "negative_inf" and op.attributes["signedness"] == "unsigned":
        return "rounding<negative_inf> is not allowed with 'unsigned', where it is the same as rounding<zero>"
    return None


DIRECTION = Attribute("rounding", ROUNDING.only("zero", "negative_inf", "positive_inf"), "zero")
integer_op(
    "divi",
    21,
    "lhs rhs",
    [SIGNEDNESS, DIRECTION],
    numerics.divide_integers,
    "Quotient.",
    run=division_run,
    lower=lanewise(
        lambda op: integer_formula(op, partial(formulas.divide, mode=op.attributes["rounding"])), 10
    ),
    rules=[floor_needs_sign],
    hazards=division_hazards,
)
integer_op(
    "mulhii",
    77,
    "x y",
    [],
    numerics.multiply_high,
    "High half of the unsigned product.",
    run=high_half_run,
    lower=lanewise(lambda op: formulas.multiply_high),
)
