"""Products of any shape, summed as cuBLAS sums those of half precision: on tensor cores, along K in order."""

from __future__ import annotations

import numpy as np

from tilery.numerics.formats import F32, Array, Format
from tilery.numerics.products.orders import Shape, card_order
from tilery.numerics.products.routine import Product

_TILE = Shape(None, m=64, n=32, k=16)
_FEWEST_COLUMNS = 8


def library_product(lhs: Array, rhs: Array, factor: Format, architecture: str) -> Array:
    """`lhs @ rhs` in f32, for matrices or batches of them that were widened from `factor` to f32."""
    order = card_order(factor, F32, _TILE, architecture, fast_acc=False)
    (m, k), n = lhs.shape[-2:], rhs.shape[-1]
    sums = np.zeros((*np.broadcast_shapes(lhs.shape[:-2], rhs.shape[:-2]), m, n), np.float32)
    if not (sums.size and k):
        return sums
    # Zeros change no sum.
    k, columns = k + -k % _TILE.k, n + -n % (_FEWEST_COLUMNS if n <= _FEWEST_COLUMNS else _TILE.n)
    rhs = _padded(rhs, k, columns)
    for first in range(0, m, _TILE.m):  # so that the sums under way stay in the CPU's cache
        rows = slice(first, first + _TILE.m)
        shape = Shape(None, min(_TILE.m, m - first), columns, k)
        zeros = np.zeros((shape.m, columns), np.float32)
        with np.errstate(all="ignore"):
            sums[..., rows, :] = Product(order, shape)(_padded(lhs[..., rows, :], shape.m, k), rhs, zeros)[
                ..., :n
            ]
    return sums


def _padded(matrices: Array, rows: int, columns: int) -> Array:
    padded = np.zeros((*matrices.shape[:-2], rows, columns), np.float32)
    padded[..., : matrices.shape[-2], : matrices.shape[-1]] = matrices
    return padded
