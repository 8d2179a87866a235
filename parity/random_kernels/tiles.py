"""The types that random kernels use, and random numbers of each."""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Argument = Array | np.generic
Shape = tuple[int, ...]

_DTYPES = {
    "i1": np.bool_, "i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64,
    "f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64,
}  # fmt: skip
# Repeats make a type likelier.
INTEGERS = ("i8", "i16", "i32", "i32", "i64")
FLOATS = ("f16", "bf16", "f32", "f32", "f64")
NUMBERS = INTEGERS + FLOATS


@dataclass(frozen=True)
class Tile:
    element: str
    shape: Shape = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def bits(self) -> int:
        return int(self.element.lstrip("bfi"))

    @property
    def is_float(self) -> bool:
        return self.element in FLOATS

    @property
    def is_integer(self) -> bool:
        return self.element in INTEGERS

    def of(self, element: str) -> Tile:
        return Tile(element, self.shape)

    def shaped(self, *shape: int) -> Tile:
        return Tile(self.element, shape)

    def resized(self, axis: int, extent: int) -> Tile:
        return self.shaped(*self.shape[:axis], extent, *self.shape[axis + 1 :])

    def __str__(self) -> str:
        return f"tile<{'x'.join((*map(str, self.shape), self.element))}>"


INDEX, CONDITION = Tile("i32"), Tile("i1")


@dataclass(frozen=True)
class Value:
    name: str
    type: Tile

    def __str__(self) -> str:
        return self.name


def dtype_of(element: str) -> np.dtype[Any]:
    return np.dtype(_DTYPES[element])


def random_shape(random: Random, size: int) -> Shape:
    """A shape of rank 1 to 3 with `size` elements, a power of two."""
    shape = [1] * random.choice((1, 1, 2, 2, 2, 3))
    for _ in range(size.bit_length() - 1):
        shape[random.randrange(len(shape))] *= 2
    return tuple(shape)


def random_numbers(random: Random, element: str, count: int) -> Array:
    """A mixture of small numbers, which often tie, arbitrary ones, and the edges of the type."""
    dtype, source = dtype_of(element), np.random.RandomState(random.getrandbits(32))
    if element == "i1":
        return source.rand(count) < 0.5
    edges: list[Any]
    if element in FLOATS:
        limits = ml_dtypes.finfo(dtype)
        edges = [0.0, -0.0, math.inf, -math.inf, math.nan, limits.max, limits.tiny, limits.smallest_subnormal]
        numbers = (source.randn(count) * 2.0 ** source.randint(-6, 9, count)).astype(dtype)
    else:
        edges = [0, -1, np.iinfo(dtype).min, np.iinfo(dtype).max]
        numbers = np.frombuffer(source.bytes(count * dtype.itemsize), dtype).copy()
    kind = source.rand(count)
    numbers = np.where(kind < 0.3, source.randint(-4, 9, count).astype(dtype), numbers)
    return np.where(kind < 0.05, source.choice(np.array(edges, dtype), count), numbers)


def literal(element: str, number: Any) -> str:
    if element == "i1":
        return "true" if number else "false"
    if element not in FLOATS:
        half = 1 << (Tile(element).bits - 1)
        return str((int(number) + half) % (2 * half) - half)
    dtype = dtype_of(element)
    return f"0x{int(np.array(number, dtype).view(f'u{dtype.itemsize}')):0{2 * dtype.itemsize}X}"
