import math
from fractions import Fraction

import numpy as np
import pytest
from support.exact import (
    BYTES,
    IEEE_MODES,
    WIDE,
    as_floats,
    assert_same_floats,
    dtype_of,
    every_value,
    rounded,
)

from tilery import numerics
from tilery.numerics.rounding import round_f64

FORMATS = [*WIDE, *BYTES]


def modes_of(target):
    if target == "f8E8M0FNU":
        return ("zero", "positive_inf")
    return ("nearest_even",) if target in BYTES else (*IEEE_MODES, "nearest_away")


def converted(x, target, mode):
    """The rules for what is not an ordinary number are the card's, and PTX's where Hopper lacks the type."""
    if math.isnan(x):
        return 6.0 if target == "f4E2M1FN" else x
    if x == 0:
        return 2.0**-127 if target == "f8E8M0FNU" else 0.0 if target.endswith("U") else x
    if math.isinf(x):
        return x if target in WIDE else rounded(Fraction(2**200 if x > 0 else -(2**200)), target, mode)
    return rounded(Fraction(x), target, mode)


def check(values, target, mode):
    got = numerics.convert(values, numerics.FORMATS[target], mode)
    assert got.dtype == dtype_of(target)
    assert_same_floats(got, [converted(x, target, mode) for x in as_floats(values)], values)


@pytest.mark.parametrize("target", FORMATS)
@pytest.mark.parametrize("source", BYTES)
def test_every_byte_value(source, target):
    for mode in modes_of(target):
        check(every_value(source), target, mode)


@pytest.mark.parametrize("target", [name for name in FORMATS if name not in ("f32", "f64", "tf32")])
@pytest.mark.parametrize("source", ["f16", "bf16"])
def test_every_16_bit_value(source, target):
    check(every_value(source), target, modes_of(target)[0])


@pytest.mark.parametrize("target", ["tf32", "f32", "f64"])
@pytest.mark.parametrize("source", ["f16", "bf16"])
def test_widening_a_16_bit_value_is_exact(source, target):
    values = every_value(source)
    assert_same_floats(numerics.convert(values, numerics.FORMATS[target]), as_floats(values), values)


def near_ties(source, target, count):
    """Numbers of the target format and the midpoints between them, each nudged by a last bit or none."""
    rng = np.random.default_rng(1)
    dtype = dtype_of(target)
    bits = rng.integers(0, 256**dtype.itemsize - 1, count, dtype=np.uint64)
    bits[: count // 4] %= 64
    step = 1 << 13 if target == "tf32" else 1
    bits = bits // step * step % (16 if target == "f4E2M1FN" else 2**63)
    low, high = (b.astype(f"u{dtype.itemsize}").view(dtype).astype(np.float64) for b in (bits, bits + step))
    largest = numerics.FORMATS[target].largest
    values = np.concatenate([low, (low + high) / 2, largest * (1 + 2.0 ** -np.arange(30))]).astype(
        dtype_of(source)
    )
    return np.concatenate([values, np.nextafter(values, -np.inf), np.nextafter(values, np.inf)])


@pytest.mark.parametrize("target", [name for name in FORMATS if name != "f64"])
@pytest.mark.parametrize("source", ["f32", "f64"])
def test_narrowing_rounds_once(source, target):
    for mode in modes_of(target):
        check(near_ties(source, target, 200), target, mode)


@pytest.mark.parametrize("target", [name for name in FORMATS if name not in ("f32", "f64")])
@pytest.mark.parametrize("overflowing", [False, True])
def test_bulk_shortcuts_equal_the_general_path(target, overflowing):
    noise = np.random.default_rng(2).integers(0, 2**32, 100_000, dtype=np.uint32).view(np.float32)
    values = np.concatenate([noise, near_ties("f32", target, 20_000)])
    if not overflowing:
        values = values[np.abs(values) < 65520]
    form = numerics.FORMATS[target]
    for mode in modes_of(target):
        got, want = numerics.convert(values, form, mode), round_f64(values.astype(np.float64), form, mode)
        same = numerics.bits_of(got) == numerics.bits_of(want)
        assert (same | (np.isnan(got.astype(np.float32)) & np.isnan(values))).all()


def test_widening_a_broadcast_tile():
    row = every_value("f16")[:8192]
    for tile in (np.broadcast_to(row, (4, 8192)), np.broadcast_to(row, (1, 8192))):
        assert np.array_equal(numerics.widen(tile), tile.astype(np.float32))


@pytest.mark.parametrize("target", WIDE)
@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_integers_round_once(dtype, target):
    info, rng = np.iinfo(dtype), np.random.default_rng(3)
    ties = [
        sign * ((1 << top) + (odd << (top - digits)) + nudge)
        for top in range(info.bits)
        for digits in (8, 11, 24, 53)
        if top >= digits
        for odd in (1, 3)
        for nudge in (-1, 0, 1)
        for sign in (1, -1)
    ]
    numbers = [info.min, info.max, 0, *rng.integers(info.min, info.max, 200, dtype=dtype).tolist(), *ties]
    values = np.array([n for n in numbers if info.min <= n <= info.max], dtype)
    for mode in IEEE_MODES:
        got = numerics.from_integer(values, numerics.FORMATS[target], mode)
        assert_same_floats(
            got, [rounded(Fraction(n), target, mode) if n else 0.0 for n in values.tolist()], values
        )


@pytest.mark.parametrize("target", ["f16", "bf16"])
def test_every_16_bit_integer(target):
    values = np.arange(-(2**15), 2**15).astype(np.int16)
    want = [rounded(Fraction(n), target, "nearest_even") if n else 0.0 for n in values.tolist()]
    assert_same_floats(numerics.from_integer(values, numerics.FORMATS[target]), want, values)


@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("source", ["f16", "bf16", "f64"])
def test_floats_in_range_truncate(source, bits, signed):
    edges = np.array([2.0**bits, 2.0 ** (bits - 1), -(2.0 ** (bits - 1)), -1.0, 1.0])
    values = every_value(source) if source != "f64" else np.concatenate([edges, np.nextafter(edges, 0)])
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)
    got = numerics.to_integer(values, np.dtype(f"i{bits // 8}"), signed)
    for x, n in zip(as_floats(values), numerics.interpret(got, signed).tolist(), strict=True):
        if math.isfinite(x) and low <= math.trunc(x) <= high:
            assert n == math.trunc(x), x
