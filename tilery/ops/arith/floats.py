"""Float arithmetic that IEEE 754 defines."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from tilery.ops.arith.family import family
from tilery.ops.common import FLUSH_TO_ZERO, IEEE_MODES, declare_elementwise, float_run, rounding
from tilery.plugin import FLOAT_TILE, Array, Op, Run, flag, numerics

float_op = partial(declare_elementwise, family, FLOAT_TILE, run=float_run)

IEEE = (rounding(*IEEE_MODES), FLUSH_TO_ZERO)
ROOT = (rounding(*IEEE_MODES, "approx"), FLUSH_TO_ZERO)

float_op("addf", 2, "lhs rhs", IEEE, numerics.add, "Sum.")
float_op("subf", 103, "lhs rhs", IEEE, numerics.subtract, "Difference.")
float_op("mulf", 76, "lhs rhs", IEEE, numerics.multiply, "Product.")
float_op("fma", 40, "lhs rhs acc", IEEE, numerics.fma, "Product plus `acc`, rounded once.")
float_op("sqrt", 100, "source", ROOT, numerics.sqrt, "Square root.")
float_op("remf", 89, "lhs rhs", (), partial(numerics.nearest, np.fmod), "Remainder with the sign of `lhs`.")
float_op("negf", 79, "source", (), numerics.negate, "Negation.")
float_op("absf", 0, "source", (), numerics.absolute, "Magnitude.")
float_op("ceil", 13, "source", (), partial(numerics.nearest, np.ceil), "Round up to an integer.")
float_op("floor", 39, "source", (), partial(numerics.nearest, np.floor), "Round down to an integer.")


def division_run(op: Op, divide: Callable[..., Array]) -> Run:
    approximate = op.attributes["rounding_mode"] == "approx"
    return float_run(op, numerics.divide_approximately if approximate else divide)


DIVISION = (rounding(*IEEE_MODES, "approx", "full"), FLUSH_TO_ZERO)
float_op("divf", 20, "lhs rhs", DIVISION, numerics.divide, "Quotient.", run=division_run)


def extreme_run(op: Op, extreme: Callable[..., Array]) -> Run:
    return float_run(op, partial(extreme, propagate_nan=op.attributes["propagate_nan"]))


EXTREME = (flag("propagate_nan"), FLUSH_TO_ZERO)
EXTREME_SYNTAX = "$lhs, $rhs $flush_to_zero $propagate_nan : shared_type($result $lhs $rhs)"
extreme_op = partial(float_op, run=extreme_run, syntax=EXTREME_SYNTAX)

extreme_op("maxf", 69, "lhs rhs", EXTREME, partial(numerics.extreme, largest=True), "Maximum; +0 beats -0.")
extreme_op("minf", 71, "lhs rhs", EXTREME, partial(numerics.extreme, largest=False), "Minimum; -0 beats +0.")
