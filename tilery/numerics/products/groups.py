"""Sums as tensor cores form them: a group of exact products at a time, in fixed point.

Both versions compute in f64, where only the last step rounds, and infinities and NaNs need no care.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tilery.llvm import Builder, Host, Register
from tilery.numerics.formats import F16, F32, F64, TF32, Array, Format, bits_of
from tilery.numerics.products.parameters import CACHE_LINE, TF32_BITS, Parameters, as_tf32

_ZERO_EXPONENT = -400
"""So low that a zero never decides how the terms are aligned."""
_LEAST_ALIGNMENT = -133
"""Terms are never aligned to a lower exponent."""
_F32_STEP = 2.0 ** (F32.min_exponent - F32.mantissa_bits)
_F32_BIAS, _F64_BIAS = 127, 1023


@dataclass(frozen=True)
class Groups:
    """The products of a group and the sum so far are aligned to their largest exponent, cut short, and added.

    A product's exponent is the sum of its factors'. The result is cut too, or for f16 rounded to nearest.
    It is never -0.
    """

    factor: Format
    total: Format
    size: int
    bits: int
    """How many the terms keep, after the binary point."""
    run: int | None = None
    """Each run of so many products starts from zero, and is added to the accumulator as `addf` would."""

    @property
    def dropped_bits(self) -> int:
        """Those of an f64 that a result in f32 lacks."""
        return (1 << F64.mantissa_bits - min(self.bits, F32.mantissa_bits)) - 1

    def code(self, m: int, n: int, k: int, host: Host) -> _Rows:
        return _Rows(self, columns=min(n, host.vector_bytes // 2))

    def in_numpy(self, lhs: Array, rhs: Array, acc: Array) -> Array:
        if self.factor is TF32:
            lhs, rhs = ((bits_of(each) & TF32_BITS).view(np.float32) for each in (lhs, rhs))
        span = self.run or self.size
        for start in range(0, lhs.shape[-1], span):
            total = np.zeros((1, 1), np.float32) if self.run else acc
            for first in range(start, start + span, self.size):
                group = slice(first, first + self.size)
                total = self._add_group(lhs[..., group, None], rhs[..., None, group, :], total)
            acc = acc + total if self.run else total
        return acc

    def _add_group(self, left: Array, right: Array, total: Array) -> Array:
        def exponents(values: Array, form: Format) -> Array:
            return np.where(values, np.maximum(np.frexp(values)[1] - 1, form.min_exponent), _ZERO_EXPONENT)

        of_products = exponents(left, self.factor) + exponents(right, self.factor)
        highest = np.maximum(of_products.max(-2, initial=_LEAST_ALIGNMENT), exponents(total, self.total))
        scale = np.ldexp(1.0, self.bits - highest)
        terms = np.trunc(left.astype(np.float64) * right * scale[..., None, :])
        exact = (terms.sum(-2) + np.trunc(total * scale)) / scale
        if self.total is F16:
            return exact.astype(np.float16).astype(np.float32) + 0
        cut = (exact.view(np.int64) & ~self.dropped_bits).view(np.float64)
        return (np.trunc(cut / _F32_STEP) * _F32_STEP).astype(np.float32) + 0


class _Factors(NamedTuple):
    """Factors in scratch memory, with their exponents."""

    values: Register
    exponents: Register


@dataclass(frozen=True)
class _Rows:
    """Adds one group to a few columns of every row, and then the next."""

    groups: Groups
    columns: int
    kind = "float"

    @property
    def _span(self) -> int:
        return self.groups.run or self.groups.size

    def scratch_bytes(self, m: int, k: int) -> int:
        return CACHE_LINE + (self._span * self.columns + m * k) * 12

    def write(self, b: Builder, p: Parameters) -> None:
        right = self._reserve(p.aligned_scratch(), b.constant("i64", self._span * self.columns))
        left = self._reserve(p.aligned_scratch().at(self._span * self.columns * 12), p.m * p.k)
        with b.loop(0, p.m) as row, b.loop(0, p.k, self.groups.size) as step:
            factors = b.load(
                p.lhs.at(row.index * p.lhs_pitch + step.index, "float"), "float", self.groups.size
            )
            self._pack(b, left, row.index * p.k + step.index, factors, twice=True)
        with b.loop(0, p.n, self.columns) as column, b.loop(0, p.k, self._span) as span:
            with b.loop(0, self._span) as step:
                source = p.rhs.at((span.index + step.index) * p.rhs_pitch + column.index, "float")
                self._pack(b, right, step.index * self.columns, b.load(source, "float", self.columns))
            totals = span.index.equals(0).select(p.acc, p.out)
            with b.loop(0, p.m) as row:
                place = row.index * p.n + column.index
                acc = b.load(totals.at(place, "float"), "float", self.columns)
                first = row.index * p.k + span.index
                mine = _Factors(left.values.at(first, "double"), left.exponents.at(first, "i32"))
                start = b.constant("float", 0, self.columns) if self.groups.run else acc
                with b.loop(0, self._span, self.groups.size, start) as group:
                    group.values = [self._add_group(b, mine, right, group.index, *group.values)]
                b.store(
                    p.out.at(place, "float"), acc + group.values[0] if self.groups.run else group.values[0]
                )

    @staticmethod
    def _reserve(start: Register, count: Register) -> _Factors:
        return _Factors(start, start.at(count, "double"))

    def _pack(
        self, b: Builder, to: _Factors, place: Register, factors: Register, twice: bool = False
    ) -> None:
        """An exponent that is there twice is quicker to broadcast, since x86 cannot do that to 16 bits."""
        factors = as_tf32(factors) if self.groups.factor is TF32 else factors
        exponents = _exponents(factors, self.groups.factor)
        exponents = exponents.resize("i32", signed=False) * 0x10001 if twice else exponents
        b.store(to.values.at(place, "double"), factors.resize("double"))
        b.store(to.exponents.at(place, exponents.kind), exponents)

    def _add_group(
        self, b: Builder, left: _Factors, right: _Factors, first: Register, total: Register
    ) -> Register:
        groups, columns = self.groups, self.columns
        steps = range(groups.size)
        highest = b.intrinsic("smax", _exponents(total, groups.total), _LEAST_ALIGNMENT)
        for step in steps:
            pair = b.load(left.exponents.at(first, "i32").at(step, "i32"), "i32").splat(columns // 2)
            mine = b.pure("i16", columns, f"bitcast {pair} to <{columns} x i16>", pair)
            theirs = b.load(
                right.exponents.at(first * columns, "i16").at(step * columns, "i16"), "i16", columns
            )
            highest = b.intrinsic("smax", highest, mine + theirs)
        scale = _power_of_two(groups.bits - highest)
        terms = b.intrinsic("trunc", total.resize("double") * scale)
        with b.loop(first, first + groups.size, 1, terms) as each:
            mine = b.load(left.values.at(each.index, "double"), "double")
            theirs = b.load(right.values.at(each.index * columns, "double"), "double", columns)
            each.values = [each.values[0] + b.intrinsic("trunc", theirs * mine * scale)]
        return self._rounded(b, each.values[0] * _power_of_two(highest - groups.bits))

    def _rounded(self, b: Builder, exact: Register) -> Register:
        dropped, bits = self.groups.dropped_bits, exact.bits()
        if self.groups.total is F16:  # by way of f32, whose last bit remembers that there was more
            odd = ((bits | (bits & dropped) + dropped) & ~dropped).view("double")
            return odd.resize("float").resize("half").resize("float") + 0
        cut = (bits & ~dropped).view("double")
        return (b.intrinsic("trunc", cut * (1 / _F32_STEP)) * _F32_STEP).resize("float") + 0


def _exponents(values: Register, form: Format) -> Register:
    stored = (values.bits() >> F32.mantissa_bits & 0xFF) - _F32_BIAS
    least = values.builder.intrinsic("smax", stored, form.min_exponent)
    return values.equals(0).select(_ZERO_EXPONENT, least).resize("i16")


def _power_of_two(exponents: Register) -> Register:
    return ((exponents + _F64_BIAS).resize("i64", signed=False) << F64.mantissa_bits).view("double")
