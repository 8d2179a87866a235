"""What a kernel's annotations ask of its arguments, and the facts that it is then specialised on.

Facts are plain tuples, because they are the key of the compile cache on every launch.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias


class ArrayAnnotation(NamedTuple):
    index_dtype: str = "int32"
    static_shape_dims: tuple[int, ...] = ()
    static_stride_dims: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Annotation:
    """That of a single value. It also applies to each part of a tuple or dataclass."""

    constant: bool = False
    integer_dtype: str = "int32"
    array: ArrayAnnotation = field(default_factory=ArrayAnnotation)
    list_item: ArrayAnnotation = field(default_factory=ArrayAnnotation)


@dataclass(frozen=True, slots=True)
class TupleAnnotation:
    """`tuple[A, B]`, or with `repeated`, `tuple[A, ...]`."""

    items: tuple[Annotation | TupleAnnotation, ...]
    repeated: bool = False


@dataclass(frozen=True, slots=True)
class Parameter:
    """A kernel's parameter or a part of one. Faults call it `name`; refusals call it `place`."""

    name: str
    place: str
    annotation: Annotation | TupleAnnotation


class ArrayFacts(NamedTuple):
    dtype: str
    index_dtype: str
    aligned: bool
    disjoint: bool
    static_extents: tuple[int | None, ...]
    static_strides: tuple[int | None, ...]
    unit_extents: tuple[bool, ...]
    unit_strides: tuple[bool, ...]
    divisible_extents: tuple[bool, ...]
    aligned_strides: tuple[bool, ...]


class ListFacts(NamedTuple):
    item: ArrayFacts


class AggregateFacts(NamedTuple):
    """A tuple or a dataclass."""

    cls: type
    parts: tuple[Facts, ...]


class ConstantFacts(NamedTuple):
    """`cls` tells 1 from True. A float is kept as `bits`, which tell 0.0 from -0.0 and match a NaN."""

    cls: type
    value: Any
    bits: bytes | None = None


Facts: TypeAlias = ArrayFacts | ListFacts | AggregateFacts | ConstantFacts | str
"""A string is a scalar's dtype."""
