"""Formats, rounding and arithmetic on bare arrays, with the card's results."""

from tilery.numerics import elementary, formulas, integer_formulas, products
from tilery.numerics.floats import (
    absolute,
    add,
    by_formula,
    divide,
    extreme,
    fma,
    multiply,
    nearest,
    negate,
    precise,
    reduce_extreme,
    reduce_sum,
    sqrt,
    subtract,
)
from tilery.numerics.formats import FORMATS, bits_of
from tilery.numerics.integers import (
    divide_integers,
    integer_range,
    interpret,
    multiply_high,
    pack_bytes,
    to_integer,
    to_integer_unchecked,
    unpack_bytes,
    wrap,
)
from tilery.numerics.ramps import Ramp, expand, materialize, on_elements
from tilery.numerics.rounding import compact, convert, flush_subnormals, from_integer, widen
from tilery.numerics.selection import select
from tilery.numerics.shortcuts import divide_approximately, flushing, integer_power
from tilery.numerics.special import erf, erfc, power

__all__ = [
    "FORMATS", "Ramp", "absolute", "add", "bits_of", "by_formula", "compact", "convert", "divide",
    "divide_approximately", "divide_integers", "elementary", "erf", "erfc", "expand", "extreme",
    "flush_subnormals", "flushing", "fma", "formulas", "from_integer", "integer_formulas", "integer_power",
    "integer_range", "interpret", "materialize", "multiply", "multiply_high", "nearest", "negate",
    "on_elements", "pack_bytes", "power", "precise", "products", "reduce_extreme", "reduce_sum", "select",
    "sqrt", "subtract", "to_integer", "to_integer_unchecked", "unpack_bytes", "widen", "wrap",
]  # fmt: skip
