"""Float arithmetic that IEEE 754 defines."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tilery.ops.arith.family import family
from tilery.ops.common import (
    FLUSH_TO_ZERO,
    IEEE_MODES,
    declare_elementwise,
    float_formula,
    float_run,
    format_of,
    intrinsic,
    rounding,
)
from tilery.plugin import FLOAT_TILE, Array, Formula, Op, Run, flag, lanewise, numerics

formulas = numerics.formulas
float_op = partial(declare_elementwise, family, FLOAT_TILE, run=float_run, fit=float_formula)

IEEE = (rounding(*IEEE_MODES), FLUSH_TO_ZERO)
ROOT = (rounding(*IEEE_MODES, "approx"), FLUSH_TO_ZERO)

float_op("addf", 2, "lhs rhs", IEEE, numerics.add, "Sum.", formula=operator.add)
float_op("subf", 103, "lhs rhs", IEEE, numerics.subtract, "Difference.", formula=operator.sub)
float_op("sqrt", 100, "source", ROOT, numerics.sqrt, "Square root.", formula=intrinsic("sqrt"), cost=10)

multiplying = partial(float_formula, scaling=[0])
float_op("mulf", 76, "lhs rhs", IEEE, numerics.multiply, "Product.", formula=operator.mul, fit=multiplying)

fused = lanewise(
    lambda op: float_formula(op, formulas.fma_for(format_of(op.results[0].tile.element)), [0, 2])
)
float_op("fma", 40, "lhs rhs acc", IEEE, numerics.fma, "Product plus `acc`, rounded once.", lower=fused)


def exact_op(
    name: str, opcode: int, operands: str, function: np.ufunc, summary: str, formula: Formula
) -> None:
    float_op(name, opcode, operands, (), partial(numerics.nearest, function), summary, formula=formula)


exact_op(
    "remf", 89, "lhs rhs", np.fmod, "Remainder with the sign of `lhs`.", numerics.elementary.from_c("fmod")
)
exact_op("ceil", 13, "source", np.ceil, "Round up to an integer.", intrinsic("ceil"))
exact_op("floor", 39, "source", np.floor, "Round down to an integer.", intrinsic("floor"))

sign_op = partial(float_op, fit=lambda op, formula: formula)
sign_op("negf", 79, "source", (), numerics.negate, "Negation.", formula=formulas.negate)
sign_op("absf", 0, "source", (), numerics.absolute, "Magnitude.", formula=formulas.absolute)


def is_approximate(op: Op) -> bool:
    return bool(op.attributes["rounding_mode"] == "approx")


def division_run(op: Op, divide: Callable[..., Array]) -> Run:
    return float_run(op, numerics.divide_approximately if is_approximate(op) else divide)


def division_formula(op: Op) -> Formula:
    if is_approximate(op):
        return float_formula(op, formulas.divide_approximately)
    return float_formula(op, operator.truediv, scaling=[0])


DIVISION = (rounding(*IEEE_MODES, "approx", "full"), FLUSH_TO_ZERO)
dividing = lanewise(division_formula, cost=10)
float_op("divf", 20, "lhs rhs", DIVISION, numerics.divide, "Quotient.", run=division_run, lower=dividing)


def extreme_op(name: str, opcode: int, summary: str, largest: bool) -> None:
    def options(op: Op) -> dict[str, Any]:
        return {"largest": largest, "propagate_nan": op.attributes["propagate_nan"]}

    float_op(
        name,
        opcode,
        "lhs rhs",
        (flag("propagate_nan"), FLUSH_TO_ZERO),
        numerics.extreme,
        summary,
        run=lambda op, extreme: float_run(op, partial(extreme, **options(op))),
        lower=lanewise(lambda op: float_formula(op, partial(formulas.extreme, **options(op))), cost=6),
        syntax="$lhs, $rhs $flush_to_zero $propagate_nan : shared_type($result $lhs $rhs)",
    )


extreme_op("maxf", 69, "Maximum; +0 beats -0.", largest=True)
extreme_op("minf", 71, "Minimum; -0 beats +0.", largest=False)
