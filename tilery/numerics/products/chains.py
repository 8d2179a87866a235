"""Sums as chains of fused multiply-adds. A lane is one element of the result, so the width changes no bit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tilery.llvm import BITS, Builder, Host, Number, Register
from tilery.numerics.floats import fma
from tilery.numerics.formats import Array, bits_of
from tilery.numerics.products.parameters import CACHE_LINE, TF32_BITS, Parameters, as_tf32

_MOST_ROWS = 8
"""Each row of lhs takes a register for its address."""


@dataclass(frozen=True)
class Chain:
    """A chain along K that starts from zero, and then plus the accumulator."""

    kind: str
    from_accumulator: bool = False
    """It starts from the accumulator instead."""
    run: int | None = None
    """Each run of so many products is a chain of its own, and the chains are added in order."""
    cuts_to_tf32: bool = False
    exact: bool = True
    """Where there is no compiler, whether to keep to this order, at 50 times the time that BLAS takes."""

    def code(self, m: int, n: int, k: int, host: Host) -> _Blocks:
        """Half of the registers hold a block of sums, which is about as wide as it is high."""
        lanes, sums = host.vector_bytes * 8 // BITS[self.kind], host.vector_registers // 2
        columns = min(n, lanes * sums // min(m, 4))
        rows = min(m, _MOST_ROWS, sums * lanes // max(columns, lanes))
        return _Blocks(replace(self, exact=True), rows, columns, packs=m > rows)

    def in_numpy(self, lhs: Array, rhs: Array, acc: Array) -> Array:
        if self.cuts_to_tf32:
            lhs, rhs = ((bits_of(each) & TF32_BITS).view(np.float32) for each in (lhs, rhs))
        if self.from_accumulator:
            return _chained(lhs, rhs, acc)
        run, total = self.run or lhs.shape[-1], np.zeros((), acc.dtype)
        for start in range(0, lhs.shape[-1], run):
            left, right = lhs[..., start : start + run], rhs[..., start : start + run, :]
            # BLAS picks its routine, and so its order, by the layout. Copies have only one.
            part = (
                _chained(left, right, np.zeros((), acc.dtype)) if self.exact else left.copy() @ right.copy()
            )
            total = total + part if start else part
        return total + acc


def _chained(lhs: Array, rhs: Array, total: Array) -> Array:
    for step in range(lhs.shape[-1]):
        left, right, total = np.broadcast_arrays(lhs[..., step, None], rhs[..., step, None, :], total)
        total = fma(left, right, total)
    return total


@dataclass(frozen=True)
class _Blocks:
    chain: Chain
    rows: int
    columns: int
    packs: bool
    """Whether to copy the columns of rhs first. With a large pitch they would evict each other."""

    @property
    def kind(self) -> str:
        return self.chain.kind

    def scratch_bytes(self, m: int, k: int) -> int:
        return self.packs * (CACHE_LINE + k * self.columns * BITS[self.kind] // 8)

    def write(self, b: Builder, p: Parameters) -> None:
        with b.loop(0, p.n, self.columns) as column:
            panel = p._replace(rhs=p.rhs.at(column.index, self.kind))
            if self.packs:
                panel = self._packed(b, panel)
            with b.loop(0, p.m, self.rows) as row:
                places = [(row.index + each) * p.n + column.index for each in range(self.rows)]
                block = panel._replace(lhs=p.lhs.at(row.index * p.lhs_pitch, self.kind))
                for place, total in zip(places, self._totals(b, block, places)):
                    b.store(p.out.at(place, self.kind), total)

    def _packed(self, b: Builder, p: Parameters) -> Parameters:
        packed = p._replace(rhs=p.aligned_scratch(), rhs_pitch=b.constant("i64", self.columns))
        is_ready = p.rhs_pitch.equals(self.columns) & (not self.chain.cuts_to_tf32)
        with b.loop(0, is_ready.select(0, p.k)) as step:
            row = b.load(p.rhs.at(step.index * p.rhs_pitch, self.kind), self.kind, self.columns)
            b.store(packed.rhs.at(step.index * packed.rhs_pitch, self.kind), self._cut(row))
        return packed._replace(rhs=is_ready.select(p.rhs, packed.rhs))

    def _totals(self, b: Builder, p: Parameters, places: Sequence[Register]) -> Sequence[Register]:
        def accumulators() -> list[Register]:
            return [b.load(p.acc.at(place, self.kind), self.kind, self.columns) for place in places]

        if self.chain.from_accumulator:
            return self._chains(b, p, 0, p.k, accumulators())
        zeros = [b.constant(self.kind, 0, self.columns)] * self.rows
        sums: Sequence[Register]
        if self.chain.run:
            minus_zeros = [b.constant(self.kind, -0.0, self.columns)] * self.rows
            with b.loop(0, p.k, self.chain.run, *minus_zeros) as run:
                chains = self._chains(b, p, run.index, run.index + self.chain.run, zeros)
                run.values = [total + chain for total, chain in zip(run.values, chains)]
            sums = run.values
        else:
            sums = self._chains(b, p, 0, p.k, zeros)
        return [total + acc for total, acc in zip(sums, accumulators())]

    def _chains(
        self, b: Builder, p: Parameters, start: Number, end: Number, sums: Sequence[Register]
    ) -> Sequence[Register]:
        rows = [p.lhs.at(p.lhs_pitch * row, self.kind) for row in range(self.rows)]
        with b.loop(start, end, 1, *sums) as step:
            right = b.load(p.rhs.at(step.index * p.rhs_pitch, self.kind), self.kind, self.columns)
            right = right if self.packs else self._cut(right)
            lefts = [self._cut(b.load(row.at(step.index, self.kind), self.kind)) for row in rows]
            step.values = [b.intrinsic("fma", left, right, total) for left, total in zip(lefts, step.values)]
        return step.values

    def _cut(self, factors: Register) -> Register:
        return as_tf32(factors) if self.chain.cuts_to_tf32 else factors
