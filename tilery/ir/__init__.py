"""Tile IR as plain data: types, attributes, ops, modules and locations."""

from tilery.ir.attributes import Bounded, Dense, DivBy, SameElements, Scalar
from tilery.ir.location import ForDisplay, Location
from tilery.ir.ops import ENTRY, GLOBAL, Module, Op, Region, Value
from tilery.ir.types import (
    BF16,
    F4E2M1FN,
    F8E4M3FN,
    F8E5M2,
    F8E5M3FNU,
    F8E8M0FNU,
    F16,
    F32,
    F64,
    FLOAT_TYPES,
    I1,
    I4,
    I8,
    I16,
    I32,
    I64,
    INTEGER_TYPES,
    NUMBER_TYPES,
    PADDING_VALUES,
    POINTER_ATTRIBUTES,
    TF32,
    TOKEN,
    ElementType,
    FunctionType,
    NumberType,
    PointerType,
    TensorViewType,
    TileType,
    TileViewType,
    TokenType,
    Type,
    value_bits,
)

__all__ = [
    "BF16", "ENTRY", "F4E2M1FN", "F8E4M3FN", "F8E5M2", "F8E5M3FNU", "F8E8M0FNU", "F16", "F32", "F64",
    "FLOAT_TYPES", "GLOBAL", "I1", "I4", "I8", "I16", "I32", "I64", "INTEGER_TYPES", "NUMBER_TYPES",
    "PADDING_VALUES", "POINTER_ATTRIBUTES", "TF32", "TOKEN", "Bounded", "Dense", "DivBy", "ElementType",
    "ForDisplay", "FunctionType", "Location", "Module", "NumberType", "Op", "PointerType", "Region",
    "SameElements", "Scalar", "TensorViewType", "TileType", "TileViewType", "TokenType", "Type", "Value",
    "value_bits",
]  # fmt: skip
