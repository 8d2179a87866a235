"""The types of Tile IR. `str()` of a type is its spelling in the text format."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np

from tilery.dtypes import dtype_named


@dataclass(frozen=True, eq=False)
class NumberType:
    """An integer or float element type. There is one instance of each, so `is` compares them."""

    name: str
    bits: int
    """Width in memory."""
    dtype_name: str = field(repr=False)

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        """What a tile of this type is made of. Integers are signless and held as signed."""
        return dtype_named(self.dtype_name)

    @property
    def is_float(self) -> bool:
        return self.name[0] != "i"

    def __str__(self) -> str:
        return "fnv8E5M3FNU" if self is F8E5M3FNU else self.name

    def __reduce__(self) -> str:
        return self.name.upper()


I1 = NumberType("i1", 8, "bool")
I4 = NumberType("i4", 4, "int4")
I8 = NumberType("i8", 8, "int8")
I16 = NumberType("i16", 16, "int16")
I32 = NumberType("i32", 32, "int32")
I64 = NumberType("i64", 64, "int64")
F16 = NumberType("f16", 16, "float16")
BF16 = NumberType("bf16", 16, "bfloat16")
TF32 = NumberType("tf32", 32, "float32")
F32 = NumberType("f32", 32, "float32")
F64 = NumberType("f64", 64, "float64")
F8E4M3FN = NumberType("f8E4M3FN", 8, "float8_e4m3fn")
F8E5M2 = NumberType("f8E5M2", 8, "float8_e5m2")
F8E8M0FNU = NumberType("f8E8M0FNU", 8, "float8_e8m0fnu")
F8E5M3FNU = NumberType("f8E5M3FNU", 8, "float8_e5m3fnu")
F4E2M1FN = NumberType("f4E2M1FN", 4, "float4_e2m1fn")

INTEGER_TYPES = (I1, I4, I8, I16, I32, I64)
FLOAT_TYPES = (F16, BF16, TF32, F32, F64, F8E4M3FN, F8E5M2, F8E8M0FNU, F8E5M3FNU, F4E2M1FN)
NUMBER_TYPES = {number.name: number for number in INTEGER_TYPES + FLOAT_TYPES}

# Both are in the order of their bytecode encodings.
PADDING_VALUES = ("zero", "neg_zero", "nan", "pos_inf", "neg_inf")
POINTER_ATTRIBUTES = ("none", "unicast", "multicast")


def value_bits(number: NumberType) -> int:
    """The bits that carry the value, which for i1 and tf32 are fewer than it takes in memory."""
    return 1 if number is I1 else 19 if number is TF32 else number.bits


@dataclass(frozen=True, slots=True)
class PointerType:
    pointee: ElementType
    attribute: str | None = None

    bits: ClassVar[int] = 64
    dtype: ClassVar[np.dtype[Any]] = np.dtype(np.int64)
    is_float: ClassVar[bool] = False

    def __str__(self) -> str:
        attribute = f", <{self.attribute}>" if self.attribute else ""
        return f"ptr<{self.pointee}{attribute}>"


ElementType: TypeAlias = NumberType | PointerType


@dataclass(frozen=True, slots=True)
class TileType:
    shape: tuple[int, ...]
    element: ElementType

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.element.dtype

    def __str__(self) -> str:
        return f"tile<{_join((*self.shape, self.element), 'x')}>"


@dataclass(frozen=True, slots=True)
class TokenType:
    def __str__(self) -> str:
        return "token"


TOKEN = TokenType()


@dataclass(frozen=True, slots=True)
class TensorViewType:
    """`None` in `shape` or `strides` is a size that is given at run time."""

    element: ElementType
    shape: tuple[int | None, ...]
    strides: tuple[int | None, ...]
    attribute: str | None = None

    def __str__(self) -> str:
        strides = f", strides=[{_join(self.strides, ',')}]" if self.shape or self.strides else ""
        shape = _join((*self.shape, self.element), "x")
        attribute = f", #cuda_tile.ptr_attr<{self.attribute}>" if self.attribute else ""
        return f"tensor_view<{shape}{strides}{attribute}>"


@dataclass(frozen=True, slots=True)
class TileViewType:
    """A tensor view cut into tiles. Tile axis `i` runs along tensor axis `dim_map[i]`."""

    kind: Literal["partition_view", "strided_view", "gather_scatter_view"]
    tile_shape: tuple[int, ...]
    tensor: TensorViewType
    dim_map: tuple[int, ...]
    padding_value: str | None = None
    traversal_strides: tuple[int, ...] | None = None
    """Only a `strided_view` has these."""
    sparse_dim: int | None = None
    """Only a `gather_scatter_view` has this; its `dim_map` is the identity."""

    @property
    def tile(self) -> TileType:
        return TileType(self.tile_shape, self.tensor.element)

    def __str__(self) -> str:
        parts = [f"tile=({_join(self.tile_shape, 'x')})"]
        if self.traversal_strides is not None:
            parts.append(f"traversal_strides=[{_join(self.traversal_strides, ',')}]")
        if self.padding_value is not None:
            parts.append(f"padding_value = {self.padding_value}")
        parts.append(str(self.tensor))
        if self.dim_map != tuple(range(len(self.tile_shape))):
            parts.append(f"dim_map=[{_join(self.dim_map, ', ')}]")
        if self.sparse_dim is not None:
            parts.append(f"sparse_dim={self.sparse_dim}")
        return f"{self.kind}<{', '.join(parts)}>"


@dataclass(frozen=True, slots=True)
class FunctionType:
    inputs: tuple[Type, ...]
    results: tuple[Type, ...] = ()

    def __str__(self) -> str:
        return f"({_join(self.inputs, ', ')}) -> ({_join(self.results, ', ')})"


Type: TypeAlias = (
    NumberType | PointerType | TileType | TokenType | TensorViewType | TileViewType | FunctionType
)


def _join(items: Iterable[object], separator: str) -> str:
    return separator.join("?" if item is None else str(item) for item in items)
