"""The compiled routines for matrix products, against plain loops and against their stand-ins in NumPy."""

import ctypes
from dataclasses import replace

import numpy as np
import pytest

from tilery import llvm
from tilery.numerics import FORMATS, convert, widen
from tilery.numerics.products import Shape, product

needs_llvm = pytest.mark.skipif(not llvm.available(), reason="needs llvmlite")

WIDTHS = {"NEON": (16, 32), "AVX2": (32, 16), "AVX-512": (64, 32)}


def product_of(factor, m, n, k):
    return product(FORMATS[factor], FORMATS["f64" if factor == "f64" else "f32"], Shape(None, m, n, k))


def numbers(rng, name, *shape):
    return widen(convert(rng.normal(size=shape) * 2.0 ** rng.integers(-4, 4, shape), FORMATS[name]))


def operands(factor, m, n, k):
    rng = np.random.default_rng(m * n + k)
    stored = "f32" if factor == "tf32" else factor
    acc = numbers(rng, "f64" if factor == "f64" else "f32", m, n)
    return numbers(rng, stored, m, k), numbers(rng, stored, k, n), acc


@needs_llvm
@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize(
    "case",
    [
        ("f32", 1, 1, 1), ("f32", 2, 512, 4), ("f32", 32, 128, 64), ("f32", 16, 1, 8), ("f64", 16, 64, 16),
        ("f16", 16, 32, 128), ("tf32", 2, 4, 64), ("tf32", 32, 8, 8),
    ],
    ids=str,
)  # fmt: skip
def test_the_bits_are_the_same_for_every_width_of_vectors(case, width, monkeypatch):
    vector_bytes, vector_registers = WIDTHS[width]
    host = llvm.host()._replace(vector_bytes=vector_bytes, vector_registers=vector_registers)
    monkeypatch.setattr(llvm, "host", lambda: host)
    routine, matrices = product_of(*case), operands(*case)
    want = replace(routine.order, exact=True).in_numpy(*matrices)
    assert routine(*matrices).tobytes() == want.tobytes()


@needs_llvm
def test_f32_is_a_chain_from_zero_and_then_the_accumulator():
    lhs, rhs = np.float32([[2**24, 1, 1, -(2**24)]]), np.ones((4, 1), np.float32)
    assert product_of("f32", 1, 1, 4)(lhs, rhs, np.float32([[0.5]])).tolist() == [[0.5]]


def test_a_long_f16_sum_keeps_terms_that_a_single_chain_would_lose():
    lhs, rhs = np.full((1, 1024), 2.0**-14, np.float32), np.ones((1024, 1), np.float32)
    lhs[0, :32] = 64
    assert product_of("f16", 1, 1, 1024)(lhs, rhs, np.zeros((1, 1), np.float32)) == 2048 + 992 * 2.0**-14


@pytest.mark.parametrize("compiled", [pytest.param(True, marks=needs_llvm), False])
def test_batches_broadcast_and_any_layout_will_do(compiled, monkeypatch):
    monkeypatch.setattr(llvm, "available", lambda: compiled)
    rng = np.random.default_rng(0)
    lhs = rng.integers(-9, 9, (3, 1, 16, 40)).astype(np.float32)[::-1, :, ::-1, 3:11]
    rhs = rng.integers(-9, 9, (2, 32, 8)).astype(np.float32).swapaxes(1, 2)
    acc = np.broadcast_to(np.arange(32, dtype=np.float32), (5, 1, 1, 16, 32))
    np.testing.assert_array_equal(product_of("f32", 16, 32, 8)(lhs, rhs, acc), lhs @ rhs + acc)


@needs_llvm
def test_the_address_works_in_place_and_stays_within_its_scratch():
    routine, (lhs, rhs, acc) = product_of("f16", 32, 128, 64), operands("f16", 32, 128, 64)
    want, scratch = routine(lhs, rhs, acc), np.full(routine.scratch_bytes + 130, 7, np.uint8)
    function = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 10)(routine.address)
    places = lhs.ctypes.data, 64, rhs.ctypes.data, 128, acc.ctypes.data, acc.ctypes.data
    function(*places, 32, 128, 64, scratch[65:].ctypes.data)
    assert acc.tobytes() == want.tobytes()
    assert set(scratch[:65]) == set(scratch[-65:]) == {7}
