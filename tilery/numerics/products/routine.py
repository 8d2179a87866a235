"""The compiled routine for one matrix product, and calling it on arrays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np

from tilery import llvm
from tilery.numerics.formats import Array, Format
from tilery.numerics.products.orders import Order, Shape, card_order, fast_order
from tilery.numerics.products.parameters import KINDS, Code, Parameters


@dataclass(frozen=True)
class Product:
    """Factors and sums are f32, or f64. A tf32 may have its low bits set.

    The results still have to be rounded to the accumulator's type, to nearest.
    """

    order: Order
    shape: Shape

    @property
    def address(self) -> int:
        """Of `void(lhs, lhs_pitch, rhs, rhs_pitch, acc, out, m, n, k, scratch)`, for one matrix of a batch.

        Pitches count elements. `acc` and `out` are dense and may be the same. Nothing has to be aligned.
        """
        return _library(self._code).address("product")

    @cached_property
    def scratch_bytes(self) -> int:
        return self._code.scratch_bytes(self.shape.m, self.shape.k)

    def __call__(self, lhs: Array, rhs: Array, acc: Array) -> Array:
        """All axes but the last two broadcast."""
        lhs, rhs, acc = _with_dense_rows(lhs), _with_dense_rows(rhs), _with_dense_rows(acc)
        if not llvm.available():
            return self.order.in_numpy(lhs, rhs, acc)
        _, m, n, k = self.shape
        size = acc.itemsize
        if m > 1 and acc.strides[-2] != n * size:
            acc = acc.copy()
        batch, offsets = _offsets(*[(each.shape[:-2], each.strides[:-2]) for each in (lhs, rhs, acc)])
        out, scratch = np.empty((*batch, m, n), acc.dtype), np.empty(self.scratch_bytes, np.uint8)
        self._for_each(
            len(offsets), _start(offsets),
            _start(lhs), lhs.strides[-2] // size, _start(rhs), rhs.strides[-2] // size,
            _start(acc), _start(out), m, n, k, _start(scratch),
        )  # fmt: skip
        return out

    @cached_property
    def _code(self) -> Code:
        return self.order.code(*self.shape[1:], llvm.host())

    @cached_property
    def _for_each(self) -> Callable[..., int]:
        return _library(self._code).function("for_each", 2 + len(KINDS))


def product(
    factor: Format, total: Format, shape: Shape, card: str | None = None, fast_acc: bool = False
) -> Product:
    """If `card` names an architecture, the sums have the bits that they would have there."""
    order = card_order(factor, total, shape, card, fast_acc) if card else fast_order(factor, shape)
    return Product(order, shape)


@cache
def _library(code: Code) -> llvm.Library:
    b = llvm.Builder()
    with b.function("product", *KINDS) as parameters:
        code.write(b, Parameters(*parameters))
    with b.function("for_each", "i64", "ptr", *KINDS) as (count, offsets, *parameters):
        first = Parameters(*parameters)
        with b.loop(0, count) as matrix:
            lhs, rhs, acc = (b.load(offsets.at(matrix.index * 3 + each, "i64"), "i64") for each in range(3))
            out = first.out.at(matrix.index * (first.m * first.n), code.kind)
            starts = {
                "lhs": first.lhs.at(lhs),
                "rhs": first.rhs.at(rhs),
                "acc": first.acc.at(acc),
                "out": out,
            }
            b.call("product", "void", *first._replace(**starts))
    return llvm.resident(b.text())


def _with_dense_rows(matrices: Array) -> Array:
    dense = matrices.flags.aligned and (matrices.shape[-1] == 1 or matrices.strides[-1] == matrices.itemsize)
    return matrices if dense else matrices.copy()


@lru_cache(256)
def _offsets(*layouts: tuple[tuple[int, ...], tuple[int, ...]]) -> tuple[tuple[int, ...], Array]:
    """The shape that these shapes broadcast to, and where each of its elements lies by each's strides."""
    batch = np.broadcast_shapes(*(shape for shape, _ in layouts))
    offsets = np.zeros((*batch, len(layouts)), np.int64)
    for position, (shape, strides) in enumerate(layouts):
        for index, stride in zip(np.indices(shape, np.int64, sparse=True), strides):
            offsets[..., position] += index * stride
    return batch, offsets.reshape(-1, len(layouts))


def _start(array: Array) -> int:
    return array.ctypes.data
