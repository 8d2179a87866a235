"""Integer arithmetic, which wraps around."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tilery.ops.arith.family import family
from tilery.ops.common import OVERFLOW, OVERFLOWS, ROUNDING, SIGNEDNESS, declare_elementwise
from tilery.plugin import INT_TILE, Array, Attribute, Op, Run, ir, numerics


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


def integer_op(
    name: str,
    opcode: int,
    operands: str,
    attributes: Sequence[Attribute],
    function: Callable[..., Array],
    summary: str,
) -> None:
    execute = partial(integer_run, function=function)
    declare_elementwise(
        family, name, opcode, operands, INT_TILE, attributes, execute=execute, summary=summary
    )


def shift(direction: np.ufunc, values: Array, count: Array) -> Array:
    """Like the card, NumPy shifts every bit out when the count is too large. The card's count has 32 bits."""
    return direction(values, count & 0xFFFFFFFF if count.itemsize == 8 else count)


NEGATION_OVERFLOW = Attribute(
    "overflow", OVERFLOWS.only("none", "no_signed_wrap", "no_wrap"), "none", since=(13, 2)
)

integer_op("addi", 3, "lhs rhs", [OVERFLOW], np.add, "Sum.")
integer_op("subi", 104, "lhs rhs", [OVERFLOW], np.subtract, "Difference.")
integer_op("muli", 78, "lhs rhs", [OVERFLOW], np.multiply, "Low half of the product.")
integer_op("negi", 80, "source", [NEGATION_OVERFLOW], np.negative, "Negation.")
integer_op("absi", 1, "source", [], np.abs, "Magnitude.")
integer_op("remi", 90, "lhs rhs", [SIGNEDNESS], np.fmod, "Remainder with the sign of `lhs`.")
integer_op("maxi", 70, "lhs rhs", [SIGNEDNESS], np.maximum, "Maximum.")
integer_op("mini", 72, "lhs rhs", [SIGNEDNESS], np.minimum, "Minimum.")
integer_op("shli", 96, "lhs rhs", [OVERFLOW], partial(shift, np.left_shift), "Shift left.")
integer_op(
    "shri",
    97,
    "lhs rhs",
    [SIGNEDNESS],
    partial(shift, np.right_shift),
    "Shift right, arithmetically if signed.",
)


def bitwise_op(name: str, opcode: int, function: np.ufunc, summary: str) -> None:
    def execute(op: Op) -> Run:
        return lambda context, lhs, rhs: function(lhs, rhs)

    declare_elementwise(family, name, opcode, "lhs rhs", INT_TILE, [], execute=execute, summary=summary)


bitwise_op("andi", 4, np.bitwise_and, "Bitwise and.")
bitwise_op("ori", 82, np.bitwise_or, "Bitwise or.")
bitwise_op("xori", 108, np.bitwise_xor, "Bitwise exclusive or.")


def divi(op: Op) -> Run:
    return integer_run(op, partial(numerics.divide_integers, mode=op.attributes["rounding"]))


def mulhii(op: Op) -> Run:
    if op.results[0].tile.element is ir.I1:
        return lambda context, x, y: np.zeros_like(x)
    return integer_run(op, numerics.multiply_high, signed=False)


def floor_needs_sign(op: Op) -> str | None:
    if op.attributes["rounding"] == "negative_inf" and op.attributes["signedness"] == "unsigned":
        return "rounding<negative_inf> is not allowed with 'unsigned', where it is the same as rounding<zero>"
    return None


DIRECTION = Attribute("rounding", ROUNDING.only("zero", "negative_inf", "positive_inf"), "zero")
declare_elementwise(
    family,
    "divi",
    21,
    "lhs rhs",
    INT_TILE,
    [SIGNEDNESS, DIRECTION],
    rules=[floor_needs_sign],
    execute=divi,
    summary="Quotient.",
)
declare_elementwise(
    family, "mulhii", 77, "x y", INT_TILE, [], execute=mulhii, summary="High half of the unsigned product."
)
