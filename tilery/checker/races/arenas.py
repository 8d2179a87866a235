"""Arenas: stretches of host memory, each the union of arguments that overlap, and arrays that mirror them."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from tilery.checker.lanes import cell_indices, first_cell_bit
from tilery.plugin import Array, Place
from tilery.runtime.footprint import Cells, Piece, Window
from tilery.runtime.memory import Segment


class Arena:
    def __init__(self, segments: list[Segment]) -> None:
        self.segments = segments
        self.contested = True
        """Whether two accesses to it can conflict."""
        self.mirrors: dict[Hashable, Array] = {}
        self._start = min(segment.address for segment in segments)
        self._bits = 8 * (max(map(_end, segments)) - self._start)
        self._unit = 0
        """The bits for each entry of a mirror: the most that no access so far has split."""

    def mirror(self, name: Hashable, dtype: Any) -> Array:
        """Starts as zeros, or as None for objects."""
        if name not in self.mirrors:
            size = -(-self._bits // self._unit)
            self.mirrors[name] = np.empty(size, object) if dtype is object else np.zeros(size, dtype)
        return self.mirrors[name]

    def entries(self, piece: Piece, place: Place) -> Piece:
        """A piece that reads and writes the mirrors. It has a last axis for each element's entries."""
        bits = place.element.bits
        start = 8 * (piece.segment.address - self._start) + first_cell_bit(piece.segment, place)
        if (unit := math.gcd(self._unit, bits, start)) != self._unit:
            self.mirrors = {name: old.repeat(self._unit // unit) for name, old in self.mirrors.items()}
            self._unit = unit
        width, first = bits // unit, start // unit
        if isinstance(piece, Window):
            strides = (*(stride * width for stride in piece.strides), 1)
            span = (piece.span + 1) * width - 1
            return replace(
                piece,
                first=piece.first * width + first,
                shape=(*piece.shape, width),
                strides=strides,
                span=span,
            )
        indices = cell_indices(piece)[..., np.newaxis]
        if width > 1 or first:
            indices = indices * width + np.arange(first, first + width)
        return Cells(piece.segment, piece.target, indices)

    def cell_of(self, entry: int, segment: Segment, place: Place) -> int:
        start = 8 * (segment.address - self._start) + first_cell_bit(segment, place)
        return (entry * self._unit - start) // place.element.bits


def arenas_of(segments: Iterable[Segment]) -> list[Arena]:
    groups: list[list[Segment]] = []
    end = 0
    for segment in sorted(segments, key=lambda segment: segment.address):
        if not groups or segment.address >= end:
            groups.append([])
        groups[-1].append(segment)
        end = max(end, _end(segment))
    return [Arena(group) for group in groups]


def _end(segment: Segment) -> int:
    return segment.address + len(segment.bytes)
