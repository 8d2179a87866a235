"""Attribute values that Python has no type for.

All others are plain: `bool` for flags, `int`, `str` for strings, symbols and enum cases, `tuple` for
arrays, and `dict` for dictionaries and optimization hints.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilery.ir.types import NumberType, TileType


@dataclass(frozen=True, slots=True)
class Scalar:
    """A typed number. `data` is one element of `type.dtype`, so that NaNs and zeros compare by bits."""

    type: NumberType
    data: bytes

    def array(self) -> NDArray[Any]:
        return np.frombuffer(self.data, self.type.dtype).reshape(())


@dataclass(frozen=True, slots=True)
class Dense:
    """A constant tile. `data` holds elements of `type.dtype` in row-major order, or just one for a splat."""

    type: TileType
    data: bytes

    @property
    def is_splat(self) -> bool:
        return len(self.data) == self.type.dtype.itemsize

    def array(self) -> NDArray[Any]:
        flat = np.frombuffer(self.data, self.type.dtype)
        if self.is_splat:
            return np.broadcast_to(flat.reshape(()), self.type.shape)
        return flat.reshape(self.type.shape)


@dataclass(frozen=True, slots=True)
class DivBy:
    divisor: int
    every: int | None = None
    along: int | None = None


@dataclass(frozen=True, slots=True)
class Bounded:
    lower: int | None
    upper: int | None


@dataclass(frozen=True, slots=True)
class SameElements:
    values: tuple[int, ...]
