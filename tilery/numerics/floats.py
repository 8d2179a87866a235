"""IEEE arithmetic on f16, bf16, f32 and f64: one rounding for each operation, in any mode."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from tilery import llvm
from tilery.numerics import formulas, routines
from tilery.numerics.formats import F64, Array, Format, bits_of, format_of
from tilery.numerics.rounding import (
    NEAREST,
    convert,
    round_exact,
    round_f64,
    round_to_odd,
    two_sum,
    widen,
)


def nearest(function: Callable[..., Array], *operands: Array) -> Array:
    """Compute in f32 or f64 and round to the operands' type.

    f32 has over twice the digits of f16 and bf16, so for + - * / and sqrt that is as good as one rounding.
    """
    if operands[0].itemsize >= 4:
        return function(*operands)
    return convert(function(*map(widen, operands)), format_of(operands[0]))


def precise(function: Callable[..., Array], *operands: Array) -> Array:
    """Compute in f64, for functions whose f32 version in NumPy is several ulp off. As on the card, a 16-bit
    result is rounded from the f32 one."""
    result = function(*(widen(operand).astype(np.float64, copy=False) for operand in operands))
    if operands[0].itemsize == 8:
        return result
    return convert(result.astype(np.float32), format_of(operands[0]))


def by_formula(formula: formulas.Formula, stand_in: Callable[..., Array], *operands: Array) -> Array:
    """The bits that native code gets from `formula`. Without a compiler, `stand_in` comes close."""
    return routines.evaluate(formula, *operands) if llvm.available() else precise(stand_in, *operands)


def add(a: Array, b: Array, mode: str = NEAREST) -> Array:
    return nearest(np.add, a, b) if mode == NEAREST else fma(a, np.ones(1, a.dtype), b, mode)


def subtract(a: Array, b: Array, mode: str = NEAREST) -> Array:
    return nearest(np.subtract, a, b) if mode == NEAREST else add(a, negate(b), mode)


def multiply(a: Array, b: Array, mode: str = NEAREST) -> Array:
    return _directed(np.multiply, operator.mul, mode, a, b)


def divide(a: Array, b: Array, mode: str = NEAREST) -> Array:
    return _directed(np.divide, operator.truediv, mode, a, b)


def sqrt(a: Array, mode: str = NEAREST) -> Array:
    return _directed(np.sqrt, _sticky_sqrt, mode, a)


def fma(a: Array, b: Array, c: Array, mode: str = NEAREST) -> Array:
    if mode == "negative_inf":  # by symmetry, which also makes a sum that cancels exactly -0
        return negate(fma(negate(a), b, negate(c), "positive_inf"))
    target = format_of(a)
    if mode == NEAREST and llvm.available():
        return routines.evaluate(formulas.fma_for(target), a, b, c)
    if target is F64:
        return _fma_f64(a, b, c, mode)
    return _fma_narrow(widen(a), widen(b), widen(c), target, mode)


def negate(a: Array) -> Array:
    return (bits_of(a) ^ (1 << (8 * a.itemsize - 1))).view(a.dtype)


def absolute(a: Array) -> Array:
    return (bits_of(a) & ((1 << (8 * a.itemsize - 1)) - 1)).view(a.dtype)


def extreme(a: Array, b: Array, *, largest: bool, propagate_nan: bool) -> Array:
    """The maximum or minimum, where +0 is more than -0."""

    def choose(x: Array, y: Array) -> Array:
        result = np.maximum(x, y) if largest else np.minimum(x, y)
        if not propagate_nan and np.isnan(result).any():
            result = np.where(np.isnan(x), y, np.where(np.isnan(y), x, result))
        ties = x == y
        if ties.any():
            merged = bits_of(x) & bits_of(y) if largest else bits_of(x) | bits_of(y)
            np.copyto(result, merged.view(x.dtype), where=ties)
        return result

    return nearest(choose, a, b)


def reduce_sum(values: Array, axis: int) -> Array:
    """Add neighbours until one is left. The length is a power of two, and `axis` counts from the right."""
    after = (slice(None),) * (-axis - 1)
    evens: Any
    odds: Any
    evens, odds = ((..., slice(start, None, 2), *after) for start in (0, 1))
    while values.shape[axis] > 1:
        values = add(values[evens], values[odds])
    return values.squeeze(axis)


def reduce_extreme(values: Array, axis: int, *, largest: bool) -> Array | None:
    """`extreme` along an axis in one pass, or None where NaNs or the sign of a zero need more care."""
    wide = widen(values)
    ufunc: np.ufunc = np.maximum if largest else np.minimum
    if axis == -1 and wide.flags.c_contiguous:  # this has less overhead for each row
        result = ufunc.reduceat(wide.ravel(), np.arange(0, wide.size, wide.shape[-1])).reshape(
            wide.shape[:-1]
        )
    else:
        result = ufunc.reduce(wide, axis)
    return convert(result, format_of(values)) if (np.abs(result) > 0).all() else None


def _directed(
    function: Callable[..., Array], exact: Callable[..., Fraction], mode: str, *operands: Array
) -> Array:
    if mode == NEAREST:
        return nearest(function, *operands)
    # An inexact f64 quotient or root of narrower numbers never lands on a narrower number.
    result = function(*(widen(operand).astype(np.float64) for operand in operands))
    if operands[0].itemsize < 8:
        return round_f64(result, format_of(operands[0]), mode)
    ordinary = ~np.isnan(result)
    for operand in operands:
        ordinary &= np.isfinite(operand) & (operand != 0)
    return _redo_exactly(result, ordinary, exact, mode, operands)


def _redo_exactly(
    result: Array, lanes: Array, exact: Callable[..., Fraction], mode: str, operands: tuple[Array, ...]
) -> Array:
    columns = [np.broadcast_to(operand, result.shape)[lanes].tolist() for operand in operands]
    values = (exact(*map(Fraction, row)) for row in zip(*columns))
    result[lanes] = [round_exact(value, mode) if value else 0.0 for value in values]
    return result


def _sticky_sqrt(value: Fraction) -> Fraction:
    """A rational that rounds to f64 as the root does."""
    scaled = int(value * 2**1200)
    root = math.isqrt(scaled)
    return Fraction(2 * root + (root * root != scaled), 2**601)


def _fma_narrow(a: Array, b: Array, c: Array, target: Format, mode: str) -> Array:
    exact_product = np.multiply(a, b, dtype=np.float64)
    return round_f64(round_to_odd(*two_sum(exact_product, c.astype(np.float64))), target, mode)


def _fma_f64(a: Array, b: Array, c: Array, mode: str) -> Array:
    """Boldo and Melquiond's emulation where nothing can overflow or underflow, and rationals elsewhere."""
    finite = np.isfinite(a) & np.isfinite(b)
    result = np.where(finite & np.isinf(c), c, a * b + c)
    pending = finite & np.isfinite(c) & (a != 0) & (b != 0)
    if mode == NEAREST:
        moderate = pending & _is_moderate(a) & _is_moderate(b) & (np.abs(c) < 2.0**900)
        product, product_error = _two_product(a, b)
        total, total_error = two_sum(c, product)
        result = np.where(moderate, total + round_to_odd(*two_sum(total_error, product_error)), result)
        pending = pending & ~moderate
    return _redo_exactly(result, pending, lambda x, y, z: x * y + z, mode, (a, b, c))


def _is_moderate(values: Array) -> Array:
    return np.abs(np.frexp(values)[1]) < 440


def _two_product(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded product and its exact error (Dekker)."""
    (a_high, a_low), (b_high, b_low) = _split(a), _split(b)
    product = a * b
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _split(values: Array) -> tuple[Array, Array]:
    scaled = values * (2.0**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high
