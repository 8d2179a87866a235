"""Transcendental functions. IEEE does not fix their bits; these are within a few ulp of the card's."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from tilery.ops.common import FLUSH_TO_ZERO, declare_elementwise, float_run, rounding
from tilery.plugin import (
    FLOAT_TILE,
    Array,
    Effects,
    Family,
    Op,
    Operand,
    Result,
    Run,
    ir,
    numerics,
    same_type,
    tile_of,
)

family = Family("math", effects=Effects.PURE, batched=True)


def nearest_run(op: Op, function: Callable[..., Array]) -> Run:
    return float_run(op, partial(numerics.nearest, function))


def precise_run(op: Op, function: Callable[..., Array]) -> Run:
    return float_run(op, partial(numerics.precise, function))


math_op = partial(declare_elementwise, family, FLOAT_TILE, run=precise_run)

# Softmax lives on these two, and NumPy's f32 versions are good enough.
math_op(
    "exp", 23, "source", [rounding("full", "approx", since=(13, 3))], np.exp, "e to a power.", run=nearest_run
)
math_op("exp2", 24, "source", [FLUSH_TO_ZERO], np.exp2, "2 to a power.", run=nearest_run)

math_op("log", 63, "source", [], np.log, "Natural logarithm.")
math_op("log2", 64, "source", [], np.log2, "Logarithm to base 2.")
math_op("rsqrt", 93, "source", [FLUSH_TO_ZERO], lambda x: 1 / np.sqrt(x), "Reciprocal square root.")
math_op("sin", 98, "source", [], np.sin, "Sine.")
math_op("cos", 18, "source", [], np.cos, "Cosine.")
math_op("tan", 105, "source", [], np.tan, "Tangent.")
math_op("sinh", 99, "source", [], np.sinh, "Hyperbolic sine.")
math_op("cosh", 19, "source", [], np.cosh, "Hyperbolic cosine.")
math_op("tanh", 106, "source", [rounding("full", "approx", since=(13, 2))], np.tanh, "Hyperbolic tangent.")
# No released compiler reads these two yet, so they run from text only.
math_op("erf", 126, "source", [], numerics.erf, "Error function.", since=(13, 6))
math_op("erfc", 127, "source", [], numerics.erfc, "Complementary error function.", since=(13, 6))
math_op("atan2", 110, "x y", [], np.arctan2, "Arc tangent of x / y, in its quadrant.", since=(13, 2))
math_op("fpowf", 84, "source exponent", [], numerics.power, "Power with a float exponent.", aliases=["pow"])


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
)
def fpowi(op: Op) -> Run:
    """Power with a signed integer exponent, by squaring and multiplying as the card does."""
    return lambda context, base, exponent: numerics.integer_power(
        base, numerics.interpret(exponent, signed=True)
    )
