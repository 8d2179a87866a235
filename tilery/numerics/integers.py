"""Integer arithmetic. Tiles are signless: i1 is bool, i4 is int4 and the others are NumPy's signed types."""

from __future__ import annotations

from typing import Any

import numpy as np

from tilery.numerics.formats import Array, bits_of
from tilery.numerics.rounding import widen

_NARROW_BITS = {"b": 1, "V": 4}  # by the kind of the dtype


def interpret(values: Array, signed: bool) -> Array:
    """The numbers that the bits stand for, in a NumPy integer type. A signed i1 is 0 or -1."""
    if values.dtype.kind == "i":
        return values if signed else bits_of(values)
    unused = 8 - _NARROW_BITS[values.dtype.kind]
    return (values.view(np.int8 if signed else np.uint8) << unused) >> unused


def wrap(values: Array, dtype: np.dtype[Any]) -> Array:
    """The low bits of NumPy integers, as a tile of `dtype`."""
    if dtype.kind == "i":
        return values.view(dtype) if values.itemsize == dtype.itemsize else values.astype(dtype)
    return (values & ((1 << _NARROW_BITS[dtype.kind]) - 1)).astype(np.uint8).view(dtype)


def integer_range(dtype: np.dtype[Any], signed: bool) -> tuple[int, int]:
    """The least and the greatest value."""
    bits = _NARROW_BITS.get(dtype.kind, 8 * dtype.itemsize)
    return (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) if signed else (0, (1 << bits) - 1)


def divide_integers(a: Array, b: Array, mode: str) -> Array:
    floor = a // b
    if mode == "negative_inf" or (mode == "zero" and a.dtype.kind == "u"):
        return floor
    inexact = floor * b != a
    return floor + (inexact if mode == "positive_inf" else inexact & ((a ^ b) < 0))


def multiply_high(a: Array, b: Array) -> Array:
    """The upper half of the product of unsigned numbers."""
    if a.itemsize < 8:
        return (a.astype(np.uint64) * b) >> (8 * a.itemsize)
    low = 0xFFFFFFFF
    middle = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32)
    carry = (a & low) * (b >> 32) + (middle & low)
    return (a >> 32) * (b >> 32) + (middle >> 32) + (carry >> 32)


def to_integer(values: Array, dtype: np.dtype[Any], signed: bool) -> Array:
    """Truncate floats. Those out of range saturate and NaN gives 0."""
    values = widen(values)
    least, greatest = integer_range(dtype, signed)
    carrier = np.dtype(f"{'i' if signed else 'u'}{dtype.itemsize}")
    result = values.astype(carrier)
    if not (values.min() > least - 1 and values.max() < greatest):
        result[values <= least] = least
        result[values >= float(greatest + 1)] = greatest
        result[np.isnan(values)] = 0
    return wrap(result, dtype)


def to_integer_unchecked(values: Array, dtype: np.dtype[Any], signed: bool) -> Array:
    """As `to_integer` in range. Out of range nothing is promised, and this does what the card does."""
    carrier = np.dtype(np.int16) if dtype.itemsize == 1 else dtype
    result = to_integer(values, carrier, signed)
    if 8 in (values.itemsize, dtype.itemsize):
        result[np.isnan(widen(values))] = np.iinfo(carrier).min
    return wrap(result, dtype)


def pack_bytes(values: Array, bits: int) -> Array:
    """The last axis as int8. Narrow elements fill a byte from its low end."""
    if values.dtype == np.bool_:
        return np.packbits(values, axis=-1, bitorder="little").view(np.int8)
    if bits == 4:
        nibbles = bits_of(values) & 0xF
        return (nibbles[..., 0::2] | (nibbles[..., 1::2] << 4)).view(np.int8)
    return np.ascontiguousarray(values).view(np.int8)


def unpack_bytes(packed: Array, dtype: np.dtype[Any], bits: int) -> Array:
    if dtype == np.bool_:
        return np.unpackbits(bits_of(packed), axis=-1, bitorder="little").view(dtype)
    if bits == 4:
        halves = np.stack([bits_of(packed) & 0xF, bits_of(packed) >> 4], axis=-1)
        return halves.reshape(*packed.shape[:-1], -1).view(dtype)
    return np.ascontiguousarray(packed).view(dtype)
