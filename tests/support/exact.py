"""A reference for rounding in rational arithmetic. It shares nothing with tilery.numerics."""

import bisect
import math
from fractions import Fraction
from functools import cache

import ml_dtypes
import numpy as np

IEEE_MODES = ("nearest_even", "zero", "negative_inf", "positive_inf")

# name: dtype, digits, least normal exponent, greatest exponent
WIDE = {
    "f16": (np.float16, 11, -14, 15),
    "bf16": (ml_dtypes.bfloat16, 8, -126, 127),
    "tf32": (np.float32, 11, -126, 127),
    "f32": (np.float32, 24, -126, 127),
    "f64": (np.float64, 53, -1022, 1023),
}
BYTES = {
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "f8E5M3FNU": ml_dtypes.float8_e5m3fnu,
    "f8E8M0FNU": ml_dtypes.float8_e8m0fnu,
    "f4E2M1FN": ml_dtypes.float4_e2m1fn,
}


def dtype_of(name):
    return np.dtype(BYTES[name] if name in BYTES else WIDE[name][0])


def every_value(name):
    dtype = dtype_of(name)
    count = 16 if name == "f4E2M1FN" else 256**dtype.itemsize
    return np.arange(count).astype(f"u{dtype.itemsize}").view(dtype)


def as_floats(array):
    with np.errstate(all="ignore"):
        return array.astype(np.float64).ravel().tolist()


def rounded(value, name, mode):
    """A non-zero rational in the format, as a Python float."""
    negative, magnitude = value < 0 and not name.endswith("U"), abs(value)  # those drop the sign first
    if name in BYTES:
        low, high, low_is_even = _neighbours_in_table(magnitude, name)
    else:
        low, high, low_is_even = _neighbours(magnitude, name)
    away = mode == ("negative_inf" if negative else "positive_inf")
    if mode.startswith("nearest"):
        twice, middle = 2 * magnitude, low + high
        away = twice > middle or (twice == middle and (mode == "nearest_away" or not low_is_even))
    result = high if away and low != magnitude else low
    if name in WIDE:
        _, digits, _, top = WIDE[name]
        if result >= 2 ** (top + 1):
            overflows = away or mode.startswith("nearest")
            result = math.inf if overflows else (2**digits - 1) << (top + 1 - digits)
    return -float(result) if negative else float(result)


def _neighbours(magnitude, name):
    _, digits, bottom, _ = WIDE[name]
    exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    if _power(exponent) > magnitude:
        exponent -= 1
    step = _power(max(exponent, bottom) - digits + 1)
    steps = magnitude // step
    return steps * step, (steps + 1) * step, steps % 2 == 0


def _neighbours_in_table(magnitude, name):
    table = _table(name)
    index = bisect.bisect_right(table, magnitude) - 1
    return table[max(index, 0)], table[min(index + 1, len(table) - 1)], index % 2 == 0


@cache
def _power(exponent):
    return Fraction(2) ** exponent


@cache
def _table(name):
    return sorted({Fraction(x) for x in as_floats(every_value(name)) if 0 <= x < math.inf})


def assert_same_floats(got, want, *inputs):
    """Equal with the sign of zero; any NaN equals any NaN."""
    for index, (a, b) in enumerate(zip(as_floats(got), want, strict=True)):
        same = (math.isnan(a) and math.isnan(b)) or (a == b and math.copysign(1, a) == math.copysign(1, b))
        assert same, f"{a!r} instead of {b!r} for {[x.ravel()[index] for x in inputs]}"
