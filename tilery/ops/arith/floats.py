"""Float arithmetic that IEEE 754 defines."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tilery.ops.arith.family import family
from tilery.ops.common import FLUSH_TO_ZERO, IEEE_MODES, declare_elementwise, float_run, rounding
from tilery.plugin import FLOAT_TILE, Array, Attribute, Op, Run, flag, numerics


def float_op(
    name: str,
    opcode: int,
    operands: str,
    attributes: Sequence[Attribute],
    function: Callable[..., Array],
    summary: str,
) -> None:
    execute = partial(float_run, function=function)
    declare_elementwise(
        family, name, opcode, operands, FLOAT_TILE, attributes, execute=execute, summary=summary
    )


IEEE = (rounding(*IEEE_MODES), FLUSH_TO_ZERO)

float_op("addf", 2, "lhs rhs", IEEE, numerics.add, "Sum.")
float_op("subf", 103, "lhs rhs", IEEE, numerics.subtract, "Difference.")
float_op("mulf", 76, "lhs rhs", IEEE, numerics.multiply, "Product.")
float_op("fma", 40, "lhs rhs acc", IEEE, numerics.fma, "Product plus `acc`, rounded once.")
float_op(
    "sqrt", 100, "source", (rounding(*IEEE_MODES, "approx"), FLUSH_TO_ZERO), numerics.sqrt, "Square root."
)
float_op("remf", 89, "lhs rhs", (), partial(numerics.nearest, np.fmod), "Remainder with the sign of `lhs`.")
float_op("negf", 79, "source", (), numerics.negate, "Negation.")
float_op("absf", 0, "source", (), numerics.absolute, "Magnitude.")
float_op("ceil", 13, "source", (), partial(numerics.nearest, np.ceil), "Round up to an integer.")
float_op("floor", 39, "source", (), partial(numerics.nearest, np.floor), "Round down to an integer.")


def divf(op: Op) -> Run:
    approximate = op.attributes["rounding_mode"] == "approx"
    return float_run(op, numerics.divide_approximately if approximate else numerics.divide)


DIVISION = (rounding(*IEEE_MODES, "approx", "full"), FLUSH_TO_ZERO)
declare_elementwise(family, "divf", 20, "lhs rhs", FLOAT_TILE, DIVISION, execute=divf, summary="Quotient.")


def extreme_op(name: str, opcode: int, largest: bool, summary: str) -> None:
    def execute(op: Op) -> Run:
        return float_run(
            op, partial(numerics.extreme, largest=largest, propagate_nan=op.attributes["propagate_nan"])
        )

    declare_elementwise(
        family,
        name,
        opcode,
        "lhs rhs",
        FLOAT_TILE,
        (flag("propagate_nan"), FLUSH_TO_ZERO),
        syntax="$lhs, $rhs $flush_to_zero $propagate_nan : shared_type($result $lhs $rhs)",
        execute=execute,
        summary=summary,
    )


extreme_op("maxf", 69, True, "Maximum; +0 beats -0.")
extreme_op("minf", 71, False, "Minimum; -0 beats +0.")
