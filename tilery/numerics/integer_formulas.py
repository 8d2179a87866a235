"""Integer arithmetic on registers of compiled code. It never traps, and has the bits of that on arrays."""

from __future__ import annotations

from tilery.llvm import BITS, Register


def shift_left(x: Register, count: Register) -> Register:
    count, fits = _count(count)
    return fits.select(x << count, 0)


def shift_right(x: Register, count: Register, signed: bool) -> Register:
    count, fits = _count(count)
    return x >> fits.select(count, BITS[x.kind] - 1) if signed else fits.select(x.apply("lshr", count), 0)


def maximum(a: Register, b: Register, signed: bool) -> Register:
    return a.builder.intrinsic("smax" if signed else "umax", a, b)


def minimum(a: Register, b: Register, signed: bool) -> Register:
    return a.builder.intrinsic("smin" if signed else "umin", a, b)


def remainder(a: Register, b: Register, signed: bool) -> Register:
    return b.equals(0).select(0, a - _truncated_quotient(a, b, signed) * b)


def divide(a: Register, b: Register, signed: bool, mode: str) -> Register:
    """By zero, NumPy's floor is 0, and the other modes go on from there."""
    quotient = _truncated_quotient(a, b, signed)
    inexact = (quotient * b).compare("ne", a)
    is_negative = inexact & ((a ^ b) < 0) & signed
    if mode == "zero":
        return quotient + (is_negative & b.equals(0)).resize(a.kind, signed=False)
    floor = quotient - (is_negative & ~b.equals(0)).resize(a.kind, signed=False)
    return floor if mode == "negative_inf" else floor + inexact.resize(a.kind, signed=False)


def multiply_high(a: Register, b: Register) -> Register:
    bits = BITS[a.kind]
    wide = f"i{max(2 * bits, 8)}"
    return (a.cast("zext", wide) * b.cast("zext", wide)).apply("lshr", bits).cast("trunc", a.kind)


def _count(count: Register) -> tuple[Register, Register]:
    """The card's count has 32 bits. Also whether it leaves any bit in."""
    count = count & 0xFFFFFFFF if count.kind == "i64" else count
    return count, count.compare("ult", BITS[count.kind])


def _truncated_quotient(a: Register, b: Register, signed: bool) -> Register:
    """Zero for a divisor of zero."""
    negates = b.equals(-1) & signed
    divisor = (b.equals(0) | negates).select(b.builder.constant(b.kind, 1), b)
    if max(a.lanes, b.lanes) > 1 and BITS[a.kind] <= 32 and b.known is None:
        # No CPU divides vectors of integers, but an f64 quotient of these truncates to the right one.
        x, y = (each.cast("sitofp" if signed else "uitofp", "double") for each in (a, divisor))
        quotient = (x / y).cast("fptosi" if signed else "fptoui", a.kind)
    else:
        quotient = a.apply("sdiv" if signed else "udiv", divisor)
    return b.equals(0).select(0, negates.select(-a, quotient))
