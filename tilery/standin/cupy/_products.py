"""Products of f16 arrays. CuPy gives cuBLAS those without a batch as they are, and the others in f32."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tilery import settings
from tilery.numerics import FORMATS
from tilery.numerics.products import library_product

from ._flows import Op, leaves

_NAMES = frozenset({"dot", "einsum", "matmul", "tensordot"})


def is_half_product(op: Op) -> bool:
    """Of the two factors and no more: a third would be `out`."""
    if op.name not in _NAMES or op.kwargs.keys() - {"axes" if op.name == "tensordot" else "out"}:
        return False
    dtypes = [x.dtype for x in op.args if isinstance(x, np.ndarray)]
    return set(dtypes) == {np.dtype(np.float16)} and (len(dtypes) < 3 or isinstance(op.args[0], str))


def half_product(op: Op) -> Any:
    # NumPy's own f16 product also sums in f32, but is a hundred times slower.
    widened = [x.astype(np.float32) if isinstance(x, np.ndarray) else x for x in op.args]
    options = dict(op.kwargs)
    out = next(leaves([options.pop("out", None)]))
    result = op.function(*widened, **options)  # which refuses what is wrong
    if out is not None and (np.shape(out), getattr(out, "dtype", None)) != (result.shape, np.float16):
        return op.function(*op.args, **op.kwargs)
    if settings.card_sums() and (axes := _summed_axes(op)):
        result = _on_tensor_cores(widened[0], widened[1], *axes).reshape(result.shape)
    if out is None:
        return result.astype(np.float16)
    out[...] = result
    return out


def _summed_axes(op: Op) -> tuple[Any, Any] | None:
    """Those of each factor, if the product is one of two matrices in all but shape."""
    ranks = [getattr(each, "ndim", 0) for each in op.args[:2]]
    if op.name == "einsum" or not all(ranks) or (op.name == "matmul" and max(ranks) > 2):
        return None
    if op.name != "tensordot":
        return -1, -min(ranks[1], 2)
    axes = op.kwargs.get("axes", op.args[2] if len(op.args) > 2 else 2)
    left, right = axes if np.iterable(axes) else (range(-axes, 0), range(axes))
    return left, right


def _on_tensor_cores(lhs: Any, rhs: Any, left_axes: Any, right_axes: Any) -> Any:
    def with_k_first(factor: Any, axes: Any) -> Any:
        count = np.size(axes)
        moved = np.moveaxis(factor, axes, range(count))
        return moved.reshape(math.prod(moved.shape[:count]), math.prod(moved.shape[count:]))

    matrices = with_k_first(lhs, left_axes).T, with_k_first(rhs, right_axes)
    return library_product(*matrices, FORMATS["f16"], settings.architecture())
