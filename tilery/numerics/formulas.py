"""Float arithmetic on registers of compiled code, with the bits of its namesakes on arrays.

A float of under 32 bits is held as an integer. What has no formula raises NotImplementedError.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

from tilery.llvm import BITS, Register
from tilery.numerics.formats import BF16, F16, F32, F64, FORMATS, TF32, Format

Formula: TypeAlias = Callable[..., Register]

_E4M3, _E5M2 = FORMATS["f8E4M3FN"], FORMATS["f8E5M2"]
_LEAST_NORMAL = 2.0**-126


def kind_of(form: Format) -> str:
    return {1: "i8", 2: "i16", 4: "float", 8: "double"}[form.dtype.itemsize]


def widen(x: Register, source: Format) -> Register:
    if x.is_float:
        return x
    if source is F16:
        return x.view("half").resize("float")
    if source is BF16:
        return (x.resize("i32", signed=False) << 16).view("float")
    half = x.resize("i16") << 8
    if source is _E5M2:
        return widen(half, F16)
    if source is _E4M3:
        return (x & 0x7F).equals(0x7F).select(math.nan, widen((half >> 1) & 0xBFFF, F16) * 256)
    raise NotImplementedError


def convert(x: Register, target: Format) -> Register:
    """Round an f32 or an f64 to nearest, once."""
    if target in (F32, F64):
        return x.resize(kind_of(target))
    if x.kind == "double":
        x = _single_to_odd(x)
    if target is F16:
        return x.resize("half").bits()
    if target in (_E4M3, _E5M2):
        return _to_byte(x, target)
    if target not in (BF16, TF32):
        raise NotImplementedError
    bits, dropped = x.bits(), 23 - target.mantissa_bits
    rounded = x.is_nan().select(0x7FC00000, bits + ((bits >> dropped) & 1) + ((1 << dropped - 1) - 1))
    return (rounded & -1 << 13).view("float") if target is TF32 else rounded.apply("lshr", 16).resize("i16")


def in_format(formula: Formula, form: Format) -> Formula:
    """A formula of f32s or f64s, for operands and a result in `form`."""
    return lambda *operands: convert(formula(*(widen(each, form) for each in operands)), form)


def from_integer(x: Register, signed: bool, target: Format) -> Register:
    if x.kind == "i64" and target is not F64:  # keep 53 bits, the last of which stands for those below
        is_long = (x + (1 << 53)).compare("ugt", 1 << 54) if signed else x.compare("ugt", 1 << 53)
        x = is_long.select((x | ((x & 0x7FF) + 0x7FF)) & ~0x7FF, x)
    single = target is not F64 and BITS[x.kind] <= (32 if target is F32 else 16)
    return convert(x.cast("sitofp" if signed else "uitofp", "float" if single else "double"), target)


def to_integer(x: Register, kind: str, signed: bool, nan: int = 0) -> Register:
    """Truncate an f32 or an f64, and saturate."""
    bits = BITS[kind]
    least, beyond = (-(1 << bits - 1), 1 << bits - 1) if signed else (0, 1 << bits)
    whole = x.cast("fptosi" if signed else "fptoui", kind)
    return x.is_nan().select(nan, (x <= least).select(least, (x >= beyond).select(beyond - 1, whole)))


def to_integer_unchecked(x: Register, kind: str, signed: bool) -> Register:
    carrier = "i16" if kind == "i8" else kind
    nan = 1 << BITS[carrier] - 1 if 64 in (BITS[x.kind], BITS[kind]) else 0
    return to_integer(x, carrier, signed, nan).resize(kind)


def fma(a: Register, b: Register, c: Register) -> Register:
    return a.builder.intrinsic("fma", a, b, c)


def fma_for(form: Format) -> Formula:
    return fma if form in (F32, F64) else _fma_to_odd


def negate(x: Register) -> Register:
    return (x.bits() ^ 1 << BITS[x.kind] - 1).view(x.kind)


def absolute(x: Register) -> Register:
    return (x.bits() & (1 << BITS[x.kind] - 1) - 1).view(x.kind)


def extreme(a: Register, b: Register, *, largest: bool, propagate_nan: bool) -> Register:
    """Each way round, a tie or a NaN gives the second operand."""
    one, other = ((x > y if largest else x < y).select(x, y).bits() for x, y in ((a, b), (b, a)))
    best = (one & other if largest else one | other).view(a.kind)
    if propagate_nan:
        return a.compare("uno", b).select(a + b, best)
    return a.is_nan().select(b, b.is_nan().select(a, best))


def divide_approximately(a: Register, b: Register) -> Register:
    return (abs(b) > 2.0**126).select(a * b.builder.intrinsic("copysign", 0.0, b), a / b)


def flush_subnormals(x: Register) -> Register:
    return (abs(x) < _LEAST_NORMAL).select((x.bits() & 1 << 31).view("float"), x)


def flushing(formula: Formula, scaling: Sequence[int] = ()) -> Formula:
    """`scaling` are the operands to double for twice the result, if that can round up to a normal number."""

    def flushed(*operands: Register) -> Register:
        operands = tuple(map(flush_subnormals, operands))
        result = flush_subnormals(formula(*operands))
        if not scaling:
            return result
        twice = formula(*(x + x if at in scaling else x for at, x in enumerate(operands)))
        was_subnormal = abs(result).equals(_LEAST_NORMAL) & (abs(twice) < 2 * _LEAST_NORMAL)
        return was_subnormal.select((result.bits() & 1 << 31).view("float"), result)

    return flushed


def integer_power(base: Register, exponent: Register) -> Register:
    b, lanes = base.builder, max(base.lanes, exponent.lanes)
    remaining = abs(exponent.resize("i64"))
    start = b.constant(base.kind, 1, lanes), base.splat(lanes)
    top = (
        remaining
        if remaining.lanes == 1
        else b.call(f"llvm.vector.reduce.or.{remaining.suffix}", "i64", remaining)
    )
    with b.loop(0, 64 - b.call("llvm.ctlz.i64", "i64", top, b.constant("i1", 0)), 1, *start) as loop:
        result, square = loop.values
        loop.values = (
            ((remaining >> loop.index) & 1).equals(1).select(result * square, result),
            square * square,
        )
    return (exponent < 0).select(1 / loop.values[0], loop.values[0])


def _fma_to_odd(a: Register, b: Register, c: Register) -> Register:
    """For 16-bit floats, whose product is exact."""
    product, c = a.resize("double") * b.resize("double"), c.resize("double")
    total = product + c
    c_part = total - product
    return _single_to_odd(total, (product - (total - c_part)) + (c - c_part))


def _single_to_odd(x: Register, error: Register | None = None) -> Register:
    """An f32 whose last bit says whether it is inexact, so that a second rounding does no harm."""
    single = x.resize("float")
    rest = x - single.resize("double") if error is None else x - single.resize("double") + error
    bits, is_inexact = single.bits(), rest.compare("one", 0)
    is_beyond = (rest < 0) ^ (bits < 0)
    return is_inexact.select(is_beyond.select(bits - 1, bits) | 1, bits).view("float")


def _to_byte(x: Register, target: Format) -> Register:
    """Adding a large enough power of two makes the adder round off all but the target's bits."""
    dropped, least = 23 - target.mantissa_bits, 2.0**target.min_exponent
    magnitude = (abs(x) < target.largest).select(abs(x), target.largest)
    power = (magnitude < least).select(least, magnitude).bits() & 0x7F800000
    steps = (magnitude + (power + (dropped << 23)).view("float")).bits()
    byte = steps + (power >> dropped) - ((127 + target.min_exponent) << target.mantissa_bits)
    nan = 0x7E if target.has_infinity else 0x7F
    return ((x.is_nan().select(nan, byte) & 0x7F) | ((x.bits() >> 24) & 0x80)).resize("i8")
