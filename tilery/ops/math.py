"""Transcendental functions. IEEE does not fix their bits; these are within a few ulp of the card's."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tilery.ops.common import (
    FLUSH_TO_ZERO,
    declare_elementwise,
    float_formula,
    float_run,
    format_of,
    rounding,
)
from tilery.plugin import (
    FLOAT_TILE,
    Array,
    Attribute,
    Effects,
    Family,
    Formula,
    Op,
    Operand,
    Result,
    Run,
    ir,
    lanewise,
    numerics,
    same_type,
    tile_of,
)

family = Family("math", effects=Effects.PURE, batched=True)


own, from_c = numerics.elementary, numerics.elementary.from_c
APPROXIMABLE = partial(rounding, "full", "approx")


def math_op(
    name: str,
    opcode: int,
    operands: str,
    formula: Formula | None,
    stand_in: Callable[..., Array],
    summary: str,
    *attributes: Attribute,
    **options: Any,
) -> None:
    """Both tiers compute `formula`. `stand_in` is NumPy's, in f64, for a machine that cannot compile."""
    function = (
        partial(numerics.by_formula, formula, stand_in) if formula else partial(numerics.precise, stand_in)
    )
    options |= {"run": float_run, "fit": float_formula, "formula": formula, "cost": 20}
    declare_elementwise(family, FLOAT_TILE, name, opcode, operands, attributes, function, summary, **options)


math_op("exp", 23, "source", own.exp, np.exp, "e to a power.", APPROXIMABLE(since=(13, 3)))
math_op("exp2", 24, "source", own.exp2, np.exp2, "2 to a power.", FLUSH_TO_ZERO)
math_op("log", 63, "source", own.log, np.log, "Natural logarithm.")
math_op("log2", 64, "source", own.log2, np.log2, "Logarithm to base 2.")
math_op("rsqrt", 93, "source", own.rsqrt, lambda x: 1 / np.sqrt(x), "Reciprocal square root.", FLUSH_TO_ZERO)
math_op("sin", 98, "source", own.sin, np.sin, "Sine.")
math_op("cos", 18, "source", own.cos, np.cos, "Cosine.")
math_op("tan", 105, "source", own.tan, np.tan, "Tangent.")
math_op("sinh", 99, "source", from_c("sinh"), np.sinh, "Hyperbolic sine.")
math_op("cosh", 19, "source", from_c("cosh"), np.cosh, "Hyperbolic cosine.")
math_op("tanh", 106, "source", own.tanh, np.tanh, "Hyperbolic tangent.", APPROXIMABLE(since=(13, 2)))
math_op(
    "atan2", 110, "x y", from_c("atan2"), np.arctan2, "Arc tangent of x / y, in its quadrant.", since=(13, 2)
)
math_op(
    "fpowf", 84, "source exponent", own.power, numerics.power, "Power with a float exponent.", aliases=["pow"]
)
# No released compiler reads these two yet, so they run from text only.
math_op("erf", 126, "source", None, numerics.erf, "Error function.", since=(13, 6))
math_op("erfc", 127, "source", None, numerics.erfc, "Complementary error function.", since=(13, 6))


def integer_power(op: Op) -> Formula:
    formulas, form = numerics.formulas, format_of(op.results[0].tile.element)
    return lambda base, exponent: formulas.convert(
        formulas.integer_power(formulas.widen(base, form), exponent), form
    )


@family.op(
    "fpowi",
    [
        Operand("source", FLOAT_TILE),
        Operand("exponent", tile_of(ir.I1, ir.I8, ir.I16, ir.I32)),
        Result("result", FLOAT_TILE),
    ],
    opcode=121,
    since=(13, 4),
    syntax="$source, $exponent : shared_type($result $source), type($exponent)",
    rules=[same_type("source", "result")],
    elementwise=True,
    lower=lanewise(integer_power, cost=20),
)
def fpowi(op: Op) -> Run:
    """Power with a signed integer exponent, by squaring and multiplying as a GPU does."""
    return lambda context, base, exponent: numerics.integer_power(
        base, numerics.interpret(exponent, signed=True)
    )
