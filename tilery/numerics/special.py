"""Functions that NumPy lacks or gets wrong. They are not worth depending on SciPy for."""

from __future__ import annotations

import math
from functools import cache

import numpy as np

from tilery.numerics.formats import Array

_STEP = 1 / 256
_LAST = 28.0  # erfc underflows before this
_TERMS = 11


def power(x: Array, y: Array) -> Array:
    """C's `pow` has these two cases for quiet NaNs only."""
    return np.where((x == 1) | (y == 0), 1.0, np.power(x, y))


def erf(x: Array) -> Array:
    node, rise = _from_nearest_node(x)
    return np.copysign(_tables()[0][node] + rise, x)


def erfc(x: Array) -> Array:
    node, rise = _from_nearest_node(x)
    tail = _tables()[1][node] - rise
    return np.where(x < 0, 2 - tail, tail)


def _from_nearest_node(x: Array) -> tuple[Array, Array]:
    """The table entry nearest to |x|, and what erf gains from there by its Taylor series."""
    magnitude = np.minimum(np.abs(x), _LAST)
    node = np.rint(np.fmin(magnitude, _LAST) / _STEP).astype(np.intp)
    centre = node * _STEP
    distance = magnitude - centre
    # The derivatives of erf are Hermite polynomials times a Gaussian.
    previous, term = np.zeros_like(distance), distance
    series = distance
    for n in range(1, _TERMS):
        previous, term = term, -2 * distance * (centre * term + distance * previous) / n
        series = series + term / (n + 1)
    return node, series * _tables()[2][node]


@cache
def _tables() -> tuple[Array, ...]:
    nodes = np.arange(0, _LAST + _STEP, _STEP).tolist()
    functions = (math.erf, math.erfc, lambda x: 2 / math.sqrt(math.pi) * math.exp(-x * x))
    return tuple(np.array([function(node) for node in nodes]) for function in functions)
