"""Strict mode's order for blocks and for the lanes of an atomic, which a program must not lean on."""

from __future__ import annotations

import itertools
import math

import numpy as np

from tilery.plugin import Array

_launches = itertools.count()


class Lottery:
    """One launch's order. It differs from the next launch's, and is the same in every run with that seed."""

    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng([seed, next(_launches)])
        self._keys = self.random.integers(1 << 32, size=2, dtype=np.uint32)

    def ranks(self, chunk: int, numbers: Array) -> Array:
        """A distinct number for each block. Those of a chunk keep one order, so that tickets follow it."""
        mixed = numbers.astype(np.uint32)
        for key in self._keys:  # each step can be undone, so no two blocks meet
            mixed = (mixed ^ key) * np.uint32(0x9E3779B1)
            mixed ^= mixed >> 15
        return chunk << 32 | mixed.astype(np.int64)

    def sequence(self, ranks: Array, tile: tuple[int, ...]) -> Array:
        """The flat positions of a batch's lanes, in the order in which they take effect."""
        size = math.prod(tile)
        return (ranks.argsort(axis=None)[:, np.newaxis] * size + self.random.permutation(size)).ravel()
