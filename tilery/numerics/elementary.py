"""The one definition of each transcendental function, as a formula of f32s or f64s.

The f32 `exp` and `exp2` are within 1 ulp. The other f32 functions are rounded from f64, and so nearly always
correctly. What is too rare to be worth a series of its own is the C library's.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, wraps

from tilery.llvm import BITS, Register
from tilery.numerics.formulas import Formula, fma

_LN2 = math.log(2)
_LN2_HIGH = 0.693359375
"""Short enough that its product with an exponent is exact."""
_PI_LOW = 1.2246467991473532e-16
"""What `math.pi` lacks."""
_GREATEST_ANGLE = 2.0**32
"""Of those from which two f64s of pi take the whole turns well enough."""


@cache
def from_c(name: str) -> Formula:
    """A function of doubles in the C library, called for each lane."""

    def formula(*operands: Register) -> Register:
        b, kind = operands[0].builder, operands[0].kind
        wide = b.alike(*(each.resize("double") for each in operands))
        lanes, rooms = wide[0].lanes, [b.stack(8 * each.lanes) for each in wide]
        for room, each in zip(rooms, wide):
            b.store(room, each)
        with b.loop(0, lanes) as loop:
            cells = [room.at(loop.index, "double") for room in rooms]
            b.store(cells[0], b.call(name, "double", *(b.load(cell, "double") for cell in cells)))
        return b.load(rooms[0], "double", lanes).resize(kind)

    return formula


def _f32_only(single: Callable[[Register], Register]) -> Formula:
    """For an f64, the C library's function of the same name takes over."""
    return wraps(single)(lambda x: single(x) if x.kind == "float" else from_c(single.__name__)(x))


@_f32_only
def exp(x: Register) -> Register:
    clamped = _clamp(x, -104, 89)
    whole, exponent = _nearest_integer(clamped * (1 / _LN2))
    rest = fma(whole, _like(x, _LN2_HIGH - _LN2), fma(whole, _like(x, -_LN2_HIGH), clamped))
    return _scaled(_series(rest, [1 / math.factorial(n) for n in range(8)]), exponent, x <= -104)


@_f32_only
def exp2(x: Register) -> Register:
    clamped = _clamp(x, -151, 129)
    whole, exponent = _nearest_integer(clamped)
    return _scaled(
        _series(clamped - whole, [_LN2**n / math.factorial(n) for n in range(8)]), exponent, x <= -151
    )


@_f32_only
def tanh(x: Register) -> Register:
    twice = _clamp(abs(x), 0, 10).resize("double") * 2
    whole, exponent = _nearest_integer(twice * (1 / _LN2))
    rest, power = fma(whole, _like(whole, -_LN2), twice), ((exponent + 1023) << 52).view("double")
    # e**twice - 1, with no cancellation near zero
    rise = fma(power * rest, _series(rest, [1 / math.factorial(n) for n in range(1, 11)]), power - 1)
    return x.builder.intrinsic("copysign", (rise / (rise + 2)).resize("float"), x)


@_f32_only
def log(x: Register) -> Register:
    return _logarithm(x, math.e).resize("float")


@_f32_only
def log2(x: Register) -> Register:
    return _logarithm(x, 2).resize("float")


@_f32_only
def sin(x: Register) -> Register:
    return _of_angle("sin", x, _sine(x))


@_f32_only
def cos(x: Register) -> Register:
    return _of_angle("cos", x, _sine(x, ahead=0.5))


@_f32_only
def tan(x: Register) -> Register:
    return _of_angle("tan", x, _sine(x) / _sine(x, ahead=0.5))


def rsqrt(x: Register) -> Register:
    return (1 / x.builder.intrinsic("sqrt", x.resize("double"))).resize(x.kind)


def power(x: Register, y: Register) -> Register:
    """C's `pow` has these two cases for quiet NaNs only."""
    usual = _single_power(x, y) if x.kind == "float" else from_c("pow")(x, y)
    return (x.equals(1) | y.equals(0)).select(1, usual)


def _single_power(x: Register, y: Register) -> Register:
    twos = _clamp(_logarithm(abs(x), 2) * y.resize("double"), -200, 200)
    whole, exponent = _nearest_integer(twos)
    fraction = _series(twos - whole, [_LN2**n / math.factorial(n) for n in range(12)])
    magnitude = (fraction * ((exponent + 1023) << 52).view("double")).resize("float")
    is_whole, is_even = (each.equals(x.builder.intrinsic("trunc", each)) for each in (y, y * 0.5))
    magnitude = (x.equals(-1) & is_whole).select(1, magnitude)
    signed = (is_whole & ~is_even).select(x.builder.intrinsic("copysign", magnitude, x), magnitude)
    return ((x < 0) & (x > -math.inf) & ~is_whole).select(math.nan, signed)


def _sine(x: Register, ahead: float = 0) -> Register:
    """Of `x + ahead * pi`, as an f64."""
    x = x.resize("double")
    whole, count = _nearest_integer(fma(x, _like(x, 1 / math.pi), _like(x, ahead)))
    rest = fma(whole - ahead, _like(x, -_PI_LOW), fma(whole - ahead, _like(x, -math.pi), x))
    sine = rest * _series(rest * rest, [(-1) ** n / math.factorial(2 * n + 1) for n in range(9)])
    return (sine.bits() ^ (count << 63)).view("double")


def _of_angle(name: str, x: Register, usual: Register) -> Register:
    is_far, near = abs(x) > _GREATEST_ANGLE, usual.resize("float")
    return x.builder.choose(is_far.any(), lambda: [is_far.select(from_c(name)(x), near)], lambda: [near])[0]


def _logarithm(x: Register, base: float) -> Register:
    """Of an f32, as an f64."""
    x = x.resize("double")
    bits = x.bits()
    exponent = (bits - _like(x, math.sqrt(0.5)).bits()) >> 52
    fraction = (bits - (exponent << 52)).view("double")
    ratio = (fraction - 1) / (fraction + 1)
    near_one = ratio * _series(ratio * ratio, [2 / n / math.log(base) for n in range(1, 17, 2)])
    whole = exponent.resize("i32").cast("sitofp", "double")
    result = fma(whole, _like(whole, math.log(2, base)), near_one)
    return (x > 0).select((x < math.inf).select(result, x), x.equals(0).select(_like(x, -math.inf), math.nan))


def _like(x: Register, number: float) -> Register:
    return x.builder.constant(x.kind, number)


def _clamp(x: Register, low: float, high: float) -> Register:
    """A NaN stays one."""
    x = (x < low).select(low, x)
    return (x > high).select(high, x)


def _nearest_integer(x: Register) -> tuple[Register, Register]:
    """As a float and as an integer. Beside a number this large, a sum has no room for a fraction."""
    large = _like(x, 1.5 * 2.0 ** (23 if BITS[x.kind] == 32 else 52))
    return (x + large) - large, (x + large).bits() - large.bits()


def _series(x: Register, coefficients: Sequence[float]) -> Register:
    total = _like(x, coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total = fma(total, x, _like(x, coefficient))
    return total


def _scaled(x: Register, exponent: Register, vanishes: Register) -> Register:
    """In two steps, since the power alone may be out of range. Underflow is slow, so it is sidestepped."""
    first, second = (
        ((part + 127) << 23).view("float") for part in (exponent >> 1, exponent - (exponent >> 1))
    )
    return x * first * vanishes.select(0, second)
