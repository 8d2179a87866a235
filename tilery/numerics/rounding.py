"""All rounding to a float format. Callers silence NumPy's floating-point warnings."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from tilery import llvm
from tilery.numerics import routines
from tilery.numerics.formats import BF16, F16, F32, F64, TF32, Array, Format, bits_of

NEAREST = "nearest_even"

_TO_INTEGER: dict[str, Any] = {
    NEAREST: np.rint,
    "zero": np.trunc,
    "negative_inf": np.floor,
    "positive_inf": np.ceil,
    "nearest_away": lambda x: np.trunc(x) + np.copysign(np.abs(x - np.trunc(x)) >= 0.5, x),
}

# Below this many elements, one NumPy cast beats a table or a routine.
_BULK = 4096


def widen(values: Array) -> Array:
    """The same numbers in a type that NumPy computes in: float64 stays, all else becomes float32."""
    if values.itemsize >= 4:
        return values
    if values.size < _BULK:
        return values.astype(np.float32)
    if (distinct := compact(values)).size < values.size:
        return np.broadcast_to(widen(distinct), values.shape)
    if values.itemsize == 2 and llvm.available():
        return routines.convert(values, F32)
    return _widening_table(values.dtype).take(bits_of(values), mode="wrap")


def compact(values: Array) -> Array:
    """A broadcast array with each repeated axis cut down to size 1."""
    if 0 not in values.strides:
        return values
    return values[tuple(slice(None) if stride else slice(0, 1) for stride in values.strides)]


def convert(values: Array, target: Format, mode: str = NEAREST) -> Array:
    """Round floats of any format to `target`, once."""
    values = widen(values)
    if target is F64 or (target is F32 and (mode == NEAREST or values.itemsize == 4)):
        return values.astype(target.dtype, copy=False)
    if mode == NEAREST and values.itemsize == 4:
        if target in (F16, BF16):
            is_bulk = values.size >= _BULK and llvm.available()
            return routines.convert(values, target) if is_bulk else values.astype(target.dtype)
        if target is TF32:
            return _f32_to_tf32(values)
    if target.saturates and values.itemsize == 4 and values.size >= _BULK:
        return _f32_to_byte(values, target, mode)
    return round_f64(values.astype(np.float64, copy=False), target, mode)


def round_f64(values: Array, target: Format, mode: str) -> Array:
    """The general path, for any narrower format and any mode. Each shortcut in `convert` equals it."""
    if not target.has_sign:
        values = np.abs(values)
    exponent = np.maximum(np.frexp(values)[1] - 1, target.min_exponent) - target.mantissa_bits
    rounded = np.ldexp(_TO_INTEGER[mode](np.ldexp(values, -exponent)), exponent)
    low, high = (-target.largest, target.largest) if target.saturates else _overflow_results(target, mode)
    overflowed = np.abs(rounded) > target.largest
    if not target.saturates:
        overflowed &= np.isfinite(values)
    rounded = np.where(overflowed, np.where(values < 0, low, high), rounded)
    if not target.has_zero:
        rounded = np.maximum(rounded, 2.0**target.min_exponent)
    if not target.has_nan:
        rounded = np.where(np.isnan(rounded), target.largest, rounded)
    return rounded.astype(target.dtype)


def round_exact(value: Fraction, mode: str) -> float:
    """Round a non-zero rational to f64, which has no wider type to be computed in."""
    magnitude = abs(value)
    exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    exponent -= magnitude < Fraction(2) ** exponent
    exponent = max(exponent, F64.min_exponent) - F64.mantissa_bits
    to_integer: Any = {
        NEAREST: round,
        "zero": math.trunc,
        "negative_inf": math.floor,
        "positive_inf": math.ceil,
    }
    try:
        rounded = math.ldexp(to_integer[mode](value / Fraction(2) ** exponent), exponent)
    except OverflowError:
        return _overflow_results(F64, mode)[value > 0]
    return math.copysign(rounded, 1 if value > 0 else -1)


def round_to_odd(nearest: Array, error: Array) -> Array:
    """Given an f64 and what it is off by, the neighbour with an odd last bit unless it is exact.

    That bit remembers the inexactness, so a later rounding to a narrower format is as good as the only one.
    """
    bits = nearest.view(np.int64)
    inexact = (error != 0) & np.isfinite(error)
    return ((bits - (inexact & ((error < 0) != (nearest < 0)))) | inexact).view(np.float64)


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded sum and its exact error (Knuth)."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def from_integer(values: Array, target: Format, mode: str = NEAREST) -> Array:
    """Round integers, signed or not as their dtype says, to `target`."""
    if mode == NEAREST and (target is F64 or (target is F32 and values.itemsize <= 4)):
        return values.astype(target.dtype)
    if values.itemsize <= 4:
        return convert(values.astype(np.float32 if values.itemsize <= 2 else np.float64), target, mode)
    nearest, error = two_sum(
        (values >> 32).astype(np.float64) * 2.0**32, (values & 0xFFFFFFFF).astype(np.float64)
    )
    if target is not F64:
        return convert(round_to_odd(nearest, error), target, mode)
    toward = -np.sign(nearest) if mode == "zero" else {"negative_inf": -1, "positive_inf": 1}.get(mode, 0)
    return np.where(error * toward > 0, np.nextafter(nearest, toward * np.inf), nearest)


def flush_subnormals(values: Array) -> Array:
    smallest_normal = np.finfo(values.dtype).smallest_normal
    return np.where(np.abs(values) < smallest_normal, np.copysign(values.dtype.type(0), values), values)


def _overflow_results(target: Format, mode: str) -> tuple[float, float]:
    """What a finite number becomes when it is too negative, and too positive."""
    return (
        -target.largest if mode in ("zero", "positive_inf") else -math.inf,
        target.largest if mode in ("zero", "negative_inf") else math.inf,
    )


@cache
def _widening_table(dtype: np.dtype[Any]) -> Array:
    return np.arange(256**dtype.itemsize).astype(f"u{dtype.itemsize}").view(dtype).astype(np.float32)


@cache
def _narrowing_table(target: Format, mode: str) -> Array:
    upper_halves = (np.arange(1 << 16, dtype=np.uint32) << 16).view(np.float32)
    return round_f64(upper_halves.astype(np.float64), target, mode)


def _f32_to_byte(values: Array, target: Format, mode: str) -> Array:
    """The upper half of the bits decides, if its last bit also says whether any lower one is set."""
    bits = values.view(np.uint32)
    upper_half = (((bits & 0xFFFF) + 0xFFFF) | bits) >> 16
    return _narrowing_table(target, mode).take(upper_half, mode="wrap")


def _f32_to_tf32(values: Array) -> Array:
    bits = values.view(np.uint32)
    rounded = ((bits + 0x0FFF + ((bits >> 13) & 1)) & 0xFFFFE000).view(np.float32)
    nans = np.isnan(values)
    return np.where(nans, np.float32("nan"), rounded) if nans.any() else rounded
