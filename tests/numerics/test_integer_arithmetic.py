import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tilery import numerics

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
WIDTHS = {1: np.bool_, 4: ml_dtypes.int4, 8: np.int8, 16: np.int16, 32: np.int32, 64: np.int64}


@pytest.mark.parametrize("bits", WIDTHS)
@seeded
@given(number=st.integers(-(2**63), 2**63 - 1))
def test_wrapping_keeps_the_low_bits(bits, number):
    tile = numerics.wrap(np.array([number]), np.dtype(WIDTHS[bits]))
    low = number % 2**bits
    assert numerics.interpret(tile, signed=False).item() == low
    assert numerics.interpret(tile, signed=True).item() == (low + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


@pytest.mark.parametrize(
    ("mode", "to_integer"), [("zero", math.trunc), ("negative_inf", math.floor), ("positive_inf", math.ceil)]
)
@pytest.mark.parametrize("dtype", ["i1", "u1", "i4", "i8", "u8"])
@seeded
@given(data=st.data())
def test_division(dtype, mode, to_integer, data):
    info = np.iinfo(dtype)
    a = data.draw(st.integers(info.min, info.max))
    b = data.draw(st.integers(info.min, info.max).filter(lambda b: b and (a, b) != (info.min, -1)))
    got = numerics.divide_integers(np.array([a], dtype), np.array([b], dtype), mode)
    assert got.dtype == dtype
    assert got.item() == to_integer(Fraction(a, b))


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@seeded
@given(data=st.data())
def test_high_half_of_a_product(bits, data):
    a, b = (2**bits - 1 - data.draw(st.integers(0, 2**bits - 1)) for _ in "ab")
    assert numerics.multiply_high(*(np.array([n], f"u{bits // 8}") for n in (a, b))).item() == a * b >> bits


@pytest.mark.parametrize("bits", WIDTHS)
@seeded
@given(raw=st.binary(min_size=16, max_size=16))
def test_packing_is_little_endian_and_undoes_unpacking(bits, raw):
    packed = np.frombuffer(raw, np.int8)[np.newaxis]
    tile = numerics.unpack_bytes(packed, np.dtype(WIDTHS[bits]), bits)
    whole = int.from_bytes(raw, "little")
    assert numerics.interpret(tile, False).tolist() == [
        [whole >> i & (2**bits - 1) for i in range(0, 128, bits)]
    ]
    assert numerics.pack_bytes(tile, bits).tobytes() == raw
