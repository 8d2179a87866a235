"""Tensor cores' sums against their definition in rational arithmetic. The optests have Hopper's answers."""

import math
from fractions import Fraction

import numpy as np
import pytest

from parity.gpu.products import Case, job_of
from parity.random_kernels import differing
from tilery import llvm
from tilery.numerics import FORMATS, convert, widen
from tilery.numerics.products import Shape, library_product, product


def matrices_of(shape, factor, total):
    return [widen(each) for each in job_of(Case(shape, factor, total)).args]


def exponent(value, name):
    return max(math.frexp(value)[1] - 1, FORMATS[name].min_exponent)


def cut(value, last_place):
    return math.trunc(value / Fraction(2) ** last_place) * Fraction(2) ** last_place


def by_definition(row, column, total, factor, size, bits):
    for first in range(0, len(row), size):
        pairs = [(x, y) for x, y in zip(row[first : first + size], column[first : first + size]) if x and y]
        exponents = [exponent(x, factor) + exponent(y, factor) for x, y in pairs]
        highest = max([*exponents, exponent(total, "f32")])
        terms = [Fraction(total), *(Fraction(x) * Fraction(y) for x, y in pairs)]
        exact = sum(cut(term, highest - bits) for term in terms)
        total = float(cut(exact, exponent(exact, "f32") - min(bits, 23)))
    return total


# The sizes of groups and the fractional bits of arXiv 2511.10909.
@pytest.mark.parametrize(
    ("card", "factor", "size", "bits"),
    [
        ("sm_80", "f16", 8, 24), ("sm_86", "tf32", 4, 24), ("sm_89", "bf16", 8, 24),
        ("sm_89", "f8E4M3FN", 16, 13), ("sm_90", "f16", 16, 25), ("sm_90", "tf32", 8, 25),
        ("sm_90", "f8E5M2", 32, 13), ("sm_100", "bf16", 16, 25), ("sm_100", "f8E5M2", 32, 25),
        ("sm_120", "f8E5M2", 32, 25),
    ],
)  # fmt: skip
def test_each_architecture_has_its_groups(card, factor, size, bits):
    rng, form = np.random.default_rng(0), FORMATS[factor]
    lhs, rhs = (
        widen(convert(rng.normal(size=shape) * 2.0 ** rng.integers(-6, 6, shape), form))
        for shape in ((64, 64), (64, 8))
    )
    acc = rng.normal(size=(64, 8)).astype(np.float32)
    got = product(form, FORMATS["f32"], Shape(None, 64, 8, 64), card, fast_acc=True)(lhs, rhs, acc)
    want = [
        [
            by_definition(row, column, total, factor, size, bits)
            for column, total in zip(rhs.T.tolist(), totals)
        ]
        for row, totals in zip(lhs[:4].tolist(), acc.tolist())
    ]
    assert got[:4].tolist() == want


@pytest.mark.skipif(not llvm.available(), reason="needs llvmlite")
@pytest.mark.parametrize("vector_bytes", [16, 32, 64])
@pytest.mark.parametrize("types", [("f16", "f16"), ("tf32", "f32"), ("f8E4M3FN", "f32")], ids=str)
def test_compiled_sums_are_numpys_on_every_kind_of_number(types, vector_bytes, monkeypatch):
    host = llvm.host()._replace(vector_bytes=vector_bytes)
    monkeypatch.setattr(llvm, "host", lambda: host)
    routine = product(*map(FORMATS.get, types), Shape(None, 64, 32, 64), "sm_90")
    matrices = matrices_of("64x32x64", *types)
    with np.errstate(all="ignore"):
        assert not differing(routine(*matrices), routine.order.in_numpy(*matrices)).any()


@pytest.mark.parametrize(("m", "n", "k"), [(1, 1, 1), (3, 9, 17), (70, 40, 64), (128, 64, 50)])
def test_a_library_sums_as_a_kernel_that_pads_with_zeros(m, n, k):
    lhs, rhs, acc = (each[4:6] for each in matrices_of("128x64x64", "f16", "f32"))
    lhs[..., k:] = 0
    kernel = product(FORMATS["f16"], FORMATS["f32"], Shape(None, 128, 64, 64), "sm_90")
    got = library_product(lhs[:, :m, :k], rhs[:, :k, :n], FORMATS["f16"], "sm_90")
    np.testing.assert_array_equal(got, kernel(lhs, rhs, np.zeros_like(acc))[:, :m, :n])
