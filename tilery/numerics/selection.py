"""Choosing between two arrays."""

from __future__ import annotations

import numpy as np

from tilery.numerics.formats import Array, bits_of
from tilery.numerics.rounding import compact

_BULK = 4096


def select(condition: Array, if_true: Array, if_false: Array) -> Array:
    """`np.where` for arrays of one dtype, without the branch for each element that makes it slow."""
    if max(condition.size, if_true.size, if_false.size) < _BULK:
        return np.where(condition, if_true, if_false)
    shape = np.broadcast_shapes(condition.shape, if_true.shape, if_false.shape)
    condition = compact(condition)
    if (taken := np.count_nonzero(condition)) in (0, condition.size):
        return np.broadcast_to(if_true if taken else if_false, shape)
    yes, no = bits_of(compact(if_true)), bits_of(compact(if_false))
    mask = np.negative(condition, dtype=yes.dtype)
    chosen = yes & mask if no.size == 1 and not no.item() else ((yes ^ no) & mask) ^ no
    return np.broadcast_to(chosen.view(if_true.dtype), shape)
