"""Which order of sums a product gets."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from tilery.numerics.formats import F32, F64, TF32, Format
from tilery.numerics.products.chains import Chain

Order: TypeAlias = Chain

_RUN = 32
"""Tensor cores round once for many products. A chain rounds after each, which would show in a long sum."""


class Shape(NamedTuple):
    """Powers of two. `batch` is None for operands of rank 2."""

    batch: int | None
    m: int
    n: int
    k: int


def fast_order(factor: Format, shape: Shape) -> Order:
    run = _RUN if factor not in (F32, F64) and shape.k > _RUN else None
    kind = "double" if factor is F64 else "float"
    return Chain(kind, shape.k == 1, run, cuts_to_tf32=factor is TF32, exact=False)


def card_order(factor: Format, total: Format, shape: Shape, architecture: str, fast_acc: bool) -> Order:
    return fast_order(factor, shape)
