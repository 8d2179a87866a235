"""Formulas that change their method with their operands, against NumPy's f64 and i64."""

import numpy as np
import pytest
from support.kernels import ct, run


def ulps(found, wanted):
    assert np.array_equal(np.isnan(found), np.isnan(wanted))
    return abs(found.view(np.int32).astype(np.int64) - wanted.view(np.int32))[~np.isnan(wanted)]


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
@pytest.mark.parametrize("tier", ["always", "never"])
def test_angles_of_any_size_are_within_an_ulp(monkeypatch, name, tier):
    monkeypatch.setenv("TILERY_NATIVE", tier)
    function, random = getattr(ct, name), np.random.default_rng(0)

    @ct.kernel
    def apply(angles, out):
        ct.store(out, (ct.bid(0),), function(ct.load(angles, (ct.bid(0),), (64,))))

    anything = random.integers(0, 1 << 32, 20_000, np.uint32).view(np.float32)
    near_roots = np.float32(np.pi / 2 * np.round(2 ** random.uniform(0, 34, 20_000)))
    angles = np.concatenate([np.float32([-0.0, 0, np.inf, 2**32]), anything, near_roots])
    out = np.empty_like(angles)
    run(apply, -(-len(angles) // 64), angles, out)
    with np.errstate(invalid="ignore"):
        wanted = getattr(np, name)(angles.astype(np.float64)).astype(np.float32)
    assert ulps(out, wanted).max() <= 1


@ct.kernel
def power(bases, exponents, out):
    at = (ct.bid(0),)
    ct.store(out, at, ct.load(bases, at, (64,)) ** ct.load(exponents, at, (64,)))


@pytest.mark.parametrize("tier", ["always", "never"])
def test_powers_have_the_cases_of_c_and_are_nearly_always_rounded_correctly(monkeypatch, tier):
    monkeypatch.setenv("TILERY_NATIVE", tier)
    random, edges = np.random.default_rng(0), [0, 1e-45, 0.5, 1, 2, 3, 2**24 - 1, 2**24, 3e38, np.inf, np.nan]
    edges = np.float32([*edges, *np.negative(edges)])
    spread = np.float32([*2 ** random.uniform(-149, 127, 10_000), *random.uniform(0.5, 2, 10_000)])
    in_range = np.float32(random.uniform(-152, 130, len(spread)) / np.log2(spread))
    bases = np.concatenate([edges.repeat(len(edges)), spread, -spread])
    exponents = np.concatenate([np.tile(edges, len(edges)), in_range, np.round(in_range)])
    out = np.empty_like(bases)
    run(power, -(-len(bases) // 64), bases, exponents, out)
    with np.errstate(all="ignore"):
        errors = ulps(out, (bases.astype(np.float64) ** exponents).astype(np.float32))
    assert errors.max() <= 1 and errors.sum() <= 10


@ct.kernel
def multiply(lhs, rhs, acc, K: ct.Constant[int]):
    at = (0, 0)
    ct.store(acc, at, ct.mma(ct.load(lhs, at, (4, K)), ct.load(rhs, at, (K, 16)), ct.load(acc, at, (4, 16))))


@pytest.mark.parametrize("k", [256, 512])
def test_the_largest_integer_products_are_exact_and_saturate(native, k):
    random = np.random.default_rng(k)
    lhs, rhs = (random.integers(254, 256, shape, np.uint8) for shape in ((4, k), (k, 16)))
    acc = np.repeat(np.int32([[0], [-(2**31)], [2**30 + 1], [2**31 - 9]]), 16, axis=1)
    wanted = np.minimum(lhs.astype(np.int64) @ rhs + acc, 2**31 - 1)
    run(multiply, 1, lhs, rhs, acc, k)
    assert native == {"finished": 1} and np.array_equal(acc, wanted)
