"""Which order of sums a product gets.

Which instruction a shape gets is what tileiras 13.5 emits. What an instruction does was measured on Hopper,
and for the other architectures is as in MMA-Sim (arXiv 2511.10909).
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from tilery.numerics.formats import F16, F32, F64, TF32, Format
from tilery.numerics.products.chains import Chain
from tilery.numerics.products.groups import Groups

Order: TypeAlias = Chain | Groups

_FAST_RUN = 32
"""Tensor cores round once for many products. A chain rounds after each, which would show in a long sum."""
_FP8_RUN = 128
_WARPS = 4
_ADA, _HOPPER, _BLACKWELL, _RTX_BLACKWELL = 89, 90, 100, 120


class Shape(NamedTuple):
    """Powers of two. `batch` is None for operands of rank 2."""

    batch: int | None
    m: int
    n: int
    k: int

    def fills(self, m: int, n: int, k: int) -> bool:
        """Whether there is work for an instruction of that shape in every warp."""
        enough = (self.batch or 1) * self.m * self.n >= _WARPS * m * n
        return enough and self.m >= m and self.n >= n and self.k >= k

    def fills_warp_group(self, k: int) -> bool:
        return self.batch is None and self.m >= 64 and self.n >= 8 and self.k >= k


def fast_order(factor: Format, shape: Shape) -> Order:
    run = _FAST_RUN if factor not in (F32, F64) and shape.k > _FAST_RUN else None
    kind = "double" if factor is F64 else "float"
    return Chain(kind, from_accumulator=shape.k == 1, run=run, cuts_to_tf32=factor is TF32, exact=False)


def card_order(factor: Format, total: Format, shape: Shape, architecture: str, fast_acc: bool) -> Order:
    generation = int(architecture.removeprefix("sm_"))
    if factor is F64:
        return Chain("double", from_accumulator=shape.k == 1 or shape.fills(8, 8, 4))
    fp8 = factor.dtype.itemsize == 1
    least = 4 if factor is TF32 else 16 if fp8 and generation == _ADA else 8
    if factor is F32 or not shape.fills(16, 8, least):
        return Chain("float", from_accumulator=shape.k == 1)

    if fp8 and (generation == _ADA or (generation == _HOPPER and shape.fills_warp_group(32))):
        run = min(shape.k, _FP8_RUN) if total is F32 and not fast_acc else None
        return Groups(factor, total, size=16 if generation == _ADA else 32, bits=13, run=run)
    if generation < _HOPPER:
        return Groups(_as_multiplied(factor), total, size=least, bits=24)
    native = shape.k >= 16 if generation >= _RTX_BLACKWELL else shape.fills_warp_group(32)
    if fp8 and native:
        return Groups(factor, total, size=min(shape.k, 32), bits=25)
    return Groups(_as_multiplied(factor), total, size=min(shape.k, 2 * least), bits=25)


def _as_multiplied(factor: Format) -> Format:
    """Where no instruction takes fp8, it is converted first."""
    return F16 if factor.dtype.itemsize == 1 else factor
