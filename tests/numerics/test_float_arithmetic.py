import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from support.exact import IEEE_MODES, WIDE, as_floats, assert_same_floats, dtype_of, every_value, rounded

from tilery import numerics

FORMATS = ["f16", "bf16", "f32", "f64"]
COUNT = 600


def operands(name, arity, seed=0):
    """Special values in all combinations, random bits, and numbers of few digits, whose results often tie."""
    rng, dtype = np.random.default_rng(seed), dtype_of(name)
    _, digits, bottom, top = WIDE[name]
    special = [0.0, 1.0, 2.0**bottom, 2.0 ** (bottom - digits + 1), 1.5 * 2.0**top, math.inf]
    special = [math.nan, *special, *(-x for x in special)]
    columns = np.array(list(itertools.product(special, repeat=arity))).T.astype(dtype)

    def sparse(lowest, highest):
        mantissa = 1 + rng.integers(0, 2, COUNT) * 2.0 ** -rng.integers(1, digits, COUNT)
        return (np.ldexp(mantissa, rng.integers(lowest, highest, COUNT)) * rng.choice([-1, 1], COUNT)).astype(
            dtype
        )

    return [
        np.concatenate(
            [
                column,
                np.frombuffer(rng.bytes(COUNT * dtype.itemsize), dtype),
                rng.standard_normal(COUNT).astype(dtype),
                sparse(-2, 2) if i < 2 else sparse(-3 * digits, digits + 3),
                sparse(bottom // 2 - digits, bottom // 2 + 2)
                if i < 2
                else sparse(bottom - digits, bottom + 2),
            ]
        )
        for i, column in enumerate(columns)
    ]


def fused(a, b, c, name, mode):
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    if exact := Fraction(a) * Fraction(b) + Fraction(c):
        return rounded(exact, name, mode)
    signs = {math.copysign(1, a) * math.copysign(1, b), math.copysign(1, c)}
    return math.copysign(0, signs.pop() if len(signs) == 1 else -1 if mode == "negative_inf" else 1)


def product(a, b, name, mode):
    return (
        rounded(Fraction(a) * Fraction(b), name, mode) if a and b and math.isfinite(a * 0 + b * 0) else a * b
    )


def quotient(a, b, name, mode):
    ordinary = a and b and math.isfinite(a * 0 + b * 0)
    return rounded(Fraction(a) / Fraction(b), name, mode) if ordinary else float(np.float64(a) / b)


def root(a, name, mode):
    if not 0 < a < math.inf:
        return math.nan if a < 0 else a
    mantissa, exponent = math.frexp(a)
    square = int(math.ldexp(mantissa, 200 + exponent % 2))
    floor = math.isqrt(square)
    below = Fraction(floor) if floor**2 == square else floor + Fraction(1, 2)
    return rounded(below * Fraction(2) ** (exponent // 2 - 100), name, mode)


REFERENCES = {
    "add": (2, lambda a, b, *how: fused(a, 1.0, b, *how)),
    "subtract": (2, lambda a, b, *how: fused(a, 1.0, -b, *how)),
    "multiply": (2, product),
    "divide": (2, quotient),
    "sqrt": (1, root),
    "fma": (3, fused),
}


@pytest.mark.parametrize("mode", IEEE_MODES)
@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("operation", REFERENCES)
def test_one_rounding(operation, name, mode):
    arity, reference = REFERENCES[operation]
    inputs = operands(name, arity)
    got = getattr(numerics, operation)(*inputs, mode)
    assert got.dtype == dtype_of(name)
    assert_same_floats(got, [reference(*row, name, mode) for row in zip(*map(as_floats, inputs))], *inputs)


@pytest.mark.parametrize("name", FORMATS)
def test_fma_keeps_the_low_half_of_the_product(name):
    a, b = operands(name, 2, seed=1)
    c = numerics.negate(numerics.multiply(a, b))
    want = [fused(*row, name, "nearest_even") for row in zip(*map(as_floats, (a, b, c)))]
    assert_same_floats(numerics.fma(a, b, c), want, a, b, c)


@pytest.mark.parametrize("mode", ["nearest_even", "zero"])
@pytest.mark.parametrize("name", FORMATS)
def test_fma_broadcasts(name, mode):
    a, b, c = (x[-60:] for x in operands(name, 3))
    parts = a.reshape(-1, 1, 1)[:5], b.reshape(-1, 1)[:7], c
    flat = [np.ascontiguousarray(x) for x in np.broadcast_arrays(*parts)]
    assert_same_floats(numerics.fma(*parts, mode), as_floats(numerics.fma(*flat, mode)), *flat)


@pytest.mark.parametrize("name", ["f16", "bf16"])
def test_unary_ops_on_every_value(name):
    values = every_value(name)
    floats = as_floats(values)

    def integral(function):
        return [math.copysign(function(x), x) if math.isfinite(x) else x for x in floats]

    assert_same_floats(numerics.sqrt(values), [root(x, name, "nearest_even") for x in floats], values)
    assert_same_floats(numerics.negate(values), [-x for x in floats], values)
    assert_same_floats(numerics.absolute(values), [abs(x) for x in floats], values)
    assert_same_floats(numerics.nearest(np.ceil, values), integral(math.ceil), values)
    assert_same_floats(numerics.nearest(np.floor, values), integral(math.floor), values)


@pytest.mark.parametrize("propagate_nan", [False, True])
@pytest.mark.parametrize("choose", [max, min])
@pytest.mark.parametrize("name", FORMATS)
def test_extremes(name, choose, propagate_nan):
    def reference(*pair):
        numbers = [x for x in pair if not math.isnan(x)]
        if len(numbers) < (2 if propagate_nan else 1):
            return math.nan
        return choose(numbers, key=lambda x: (x, math.copysign(1, x)))

    a, b = operands(name, 2)
    got = numerics.extreme(a, b, largest=choose is max, propagate_nan=propagate_nan)
    assert_same_floats(got, list(map(reference, as_floats(a), as_floats(b))), a, b)


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize("axis", [-1, -2])
@pytest.mark.parametrize("name", FORMATS)
def test_one_pass_extreme_equals_folding(name, axis, largest):
    rng, pool, answered = np.random.default_rng(4), operands(name, 1)[0], 0
    for trial in range(200):
        tile = rng.choice(pool[: 13 if trial % 2 else None], (1, 2, 2))
        if (got := numerics.reduce_extreme(tile, axis, largest=largest)) is not None:
            answered += 1
            for propagate in (False, True):
                want = numerics.extreme(*np.moveaxis(tile, axis, 0), largest=largest, propagate_nan=propagate)
                assert got.tobytes() == want.tobytes()
    assert 100 < answered < 200


@pytest.mark.parametrize("name", ["erf", "erfc"])
def test_error_functions_against_the_c_library(name):
    rng = np.random.default_rng(5)
    x = np.concatenate(
        [rng.uniform(-6, 26, 20_000), rng.standard_normal(2000) * 1e-3, [0, 1e-300, 40, np.inf, -np.inf]]
    )
    np.testing.assert_array_max_ulp(getattr(numerics, name)(x), [getattr(math, name)(v) for v in x], 6)
    assert np.isnan(getattr(numerics, name)(np.array([np.nan]))).all()


@pytest.mark.parametrize("dtype", [np.bool_, np.int8, np.float16, np.float32, np.int64])
@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_select_equals_where(dtype, share):
    rng = np.random.default_rng(6)
    shapes = [(3, 64, 64), (1, 64, 1), (3, 1, 64), (1, 1, 1)]
    for trio in itertools.product(shapes, repeat=3):
        condition = np.broadcast_to(rng.random(trio[0]) < share, (trio[0][0], 64, 64))
        yes, no = (np.broadcast_to(rng.integers(-2, 2, s).astype(dtype), (s[0], 64, 64)) for s in trio[1:])
        got, want = numerics.select(condition, yes, no), np.where(condition, yes, no)
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        assert np.array_equal(got, want)
