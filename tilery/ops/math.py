"""Transcendental functions. IEEE does not fix their bits; these are within a few ulp of the card's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from tilery.ops.common import FLUSH_TO_ZERO, declare_elementwise, float_run, rounding
from tilery.plugin import (
    FLOAT_TILE,
    Array,
    Attribute,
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


def math_op(
    name: str,
    opcode: int,
    function: Callable[..., Array],
    summary: str,
    attributes: Sequence[Attribute] = (),
    operands: str = "source",
    evaluate: Callable[..., Array] = numerics.precise,
    **options: Any,
) -> None:
    execute = partial(float_run, function=partial(evaluate, function))
    declare_elementwise(
        family, name, opcode, operands, FLOAT_TILE, attributes, execute=execute, summary=summary, **options
    )


# Softmax lives on these two, and NumPy's f32 versions are good enough.
math_op(
    "exp", 23, np.exp, "e to a power.", [rounding("full", "approx", since=(13, 3))], evaluate=numerics.nearest
)
math_op("exp2", 24, np.exp2, "2 to a power.", [FLUSH_TO_ZERO], evaluate=numerics.nearest)

math_op("log", 63, np.log, "Natural logarithm.")
math_op("log2", 64, np.log2, "Logarithm to base 2.")
math_op("rsqrt", 93, lambda x: 1 / np.sqrt(x), "Reciprocal square root.", [FLUSH_TO_ZERO])
math_op("sin", 98, np.sin, "Sine.")
math_op("cos", 18, np.cos, "Cosine.")
math_op("tan", 105, np.tan, "Tangent.")
math_op("sinh", 99, np.sinh, "Hyperbolic sine.")
math_op("cosh", 19, np.cosh, "Hyperbolic cosine.")
math_op("tanh", 106, np.tanh, "Hyperbolic tangent.", [rounding("full", "approx", since=(13, 2))])
# No released compiler reads these two yet, so they run from text only.
math_op("erf", 126, numerics.erf, "Error function.", since=(13, 6))
math_op("erfc", 127, numerics.erfc, "Complementary error function.", since=(13, 6))
math_op("atan2", 110, np.arctan2, "Arc tangent of x / y, in its quadrant.", operands="x y", since=(13, 2))
math_op(
    "fpowf", 84, numerics.power, "Power with a float exponent.", operands="source exponent", aliases=["pow"]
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
)
def fpowi(op: Op) -> Run:
    """Power with a signed integer exponent, by squaring and multiplying as the card does."""
    return lambda context, base, exponent: numerics.integer_power(
        base, numerics.interpret(exponent, signed=True)
    )
