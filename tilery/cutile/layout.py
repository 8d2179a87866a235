"""What NVIDIA's dispatcher specialises on in an array's layout."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from tilery.cutile import refusals, release
from tilery.cutile.parameters import ArrayAnnotation, ArrayFacts
from tilery.errors import InvalidLaunch

DIVISOR = 16
"""Of addresses and strides in bytes, and of extents in elements."""
_HIGHEST_SPECIALISED_RANK = 5
_LARGEST_INT32 = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Layout:
    unaligned: ArrayFacts
    aligned: ArrayFacts
    numbers: tuple[int, ...]
    """The extents, then the strides in elements: what the kernel receives after the pointer."""


@lru_cache(maxsize=4096)
def describe(
    dtype: str,
    itemsize: int,
    shape: tuple[int, ...],
    byte_strides: tuple[int, ...],
    annotation: ArrayAnnotation,
) -> Layout:
    strides = _element_strides(itemsize, shape, byte_strides)
    if annotation.index_dtype == "int32":
        for what, numbers in (("shape", shape), ("stride", strides)):
            if max(numbers, default=0) > _LARGEST_INT32:
                raise OverflowError(f"{what} is too big")
    specialised = len(shape) <= _HIGHEST_SPECIALISED_RANK
    # An annotation names all the axes that are to be constant.
    finds_unit_extents = specialised and release.HAS_UNIT_EXTENTS and not annotation.static_shape_dims
    finds_unit_strides = specialised and not annotation.static_stride_dims
    facts = ArrayFacts(
        dtype,
        annotation.index_dtype,
        aligned=False,
        disjoint=_disjoint(shape, strides),
        static_extents=_static(shape, annotation.static_shape_dims, "static_shape_dims"),
        static_strides=_static(strides, annotation.static_stride_dims, "static_stride_dims"),
        unit_extents=tuple(finds_unit_extents and extent == 1 for extent in shape),
        unit_strides=tuple(finds_unit_strides and stride == 1 for stride in strides),
        divisible_extents=tuple(specialised and extent % DIVISOR == 0 for extent in shape),
        aligned_strides=tuple(specialised and stride * itemsize % DIVISOR == 0 for stride in strides),
    )
    return Layout(facts, facts._replace(aligned=True), (*shape, *strides))


def common(annotation: ArrayAnnotation, first: ArrayFacts, other: ArrayFacts) -> ArrayFacts:
    """What holds for both of two arrays in a list."""
    if first == other:
        return first
    if first.dtype != other.dtype:
        raise TypeError("Arrays in list vary in data type")
    if len(first.unit_strides) != len(other.unit_strides):
        raise TypeError("Arrays in list vary in rank")
    _check_agreement("shape", annotation.static_shape_dims, first.static_extents, other.static_extents)
    _check_agreement("stride", annotation.static_stride_dims, first.static_strides, other.static_strides)
    return first._replace(
        aligned=first.aligned and other.aligned,
        disjoint=first.disjoint and other.disjoint,
        unit_extents=_both(first.unit_extents, other.unit_extents),
        unit_strides=_both(first.unit_strides, other.unit_strides),
        divisible_extents=_both(first.divisible_extents, other.divisible_extents),
        aligned_strides=_both(first.aligned_strides, other.aligned_strides),
    )


def _both(first: Sequence[bool], other: Sequence[bool]) -> tuple[bool, ...]:
    return tuple(a and b for a, b in zip(first, other))


def _check_agreement(
    what: str, axes: Sequence[int], first: Sequence[int | None], other: Sequence[int | None]
) -> None:
    for axis in axes:
        if (a := first[axis]) != (b := other[axis]):
            raise ValueError(f"Arrays in list vary in static {what} at axis {axis % len(first)} ({a} vs {b})")


def _element_strides(itemsize: int, shape: Sequence[int], strides: Sequence[int]) -> list[int]:
    for axis, (extent, stride) in enumerate(zip(shape, strides)):
        if extent > 1 and (stride < 0 or stride % itemsize):
            problem = "is negative" if stride < 0 else "is not a whole number of elements"
            raise InvalidLaunch(f"the stride of axis {axis} ({stride} bytes) {problem}")
    return [abs(stride) // itemsize for stride in strides]


def _disjoint(shape: Sequence[int], strides: Sequence[int]) -> bool:
    return all(strides) and all(
        wider >= stride * extent for (stride, extent), (wider, _) in pairwise(sorted(zip(strides, shape)))
    )


def _static(numbers: Sequence[int], axes: Sequence[int], field: str) -> tuple[int | None, ...]:
    rank = len(numbers)
    static: list[int | None] = [None] * rank
    for axis in axes:
        if not -rank <= axis < rank:
            raise refusals.axis_out_of_range(field, axis, rank)
        if static[axis] is not None:
            raise ValueError(f"{field} contains duplicate axis {axis}")
        static[axis] = numbers[axis]
    return tuple(static)
