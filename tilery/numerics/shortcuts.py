"""Where the card trades IEEE's result for speed in a way that can be matched bit for bit."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from tilery.numerics.floats import divide, fma, multiply, nearest
from tilery.numerics.formats import Array
from tilery.numerics.rounding import flush_subnormals

# The operands to double for twice the result, in the operations that can round up to a normal number.
_SCALING_OPERANDS: dict[object, tuple[int, ...]] = {multiply: (0,), divide: (0,), fma: (0, 2)}


def flushing(function: Callable[..., Array], *operands: Array, **options: str) -> Array:
    """An f32 `function` with subnormal operands and results flushed to zero.

    A result counts as subnormal if it is one when rounded to all 24 digits.
    """
    operands = tuple(map(flush_subnormals, operands))
    result = flush_subnormals(function(*operands, **options))
    if function in _SCALING_OPERANDS and (borderline := np.abs(result) == 2.0**-126).any():
        doubled = (x * 2 if i in _SCALING_OPERANDS[function] else x for i, x in enumerate(operands))
        result[borderline & (np.abs(function(*doubled, **options)) < 2.0**-125)] *= 0
    return result


def divide_approximately(a: Array, b: Array) -> Array:
    """The card multiplies by a reciprocal, which for a huge divisor is flushed to zero."""
    return nearest(
        lambda x, y: np.where(np.abs(y) > 2.0**126, x * np.copysign(np.zeros_like(y), y), x / y), a, b
    )


def integer_power(base: Array, exponent: Array) -> Array:
    """By repeated squaring in f32 or f64, and a reciprocal at the end for a negative exponent."""

    def power(square: Array) -> Array:
        remaining: Array = np.abs(exponent.astype(np.int64)).view(np.uint64)
        result = np.ones(np.broadcast_shapes(square.shape, exponent.shape), square.dtype)
        while remaining.any():
            result = np.where(remaining & 1, result * square, result)
            square, remaining = square * square, remaining >> 1
        return np.where(exponent < 0, 1 / result, result)

    return nearest(power, base)
