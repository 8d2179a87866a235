"""Turning the arguments of `ct.launch` into the facts to specialise on and the flat arguments of the VM."""

from __future__ import annotations

import dataclasses
import math
import struct
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np

from tilery.cutile import arrays, frontend, layout, refusals, release
from tilery.cutile.parameters import (
    AggregateFacts,
    Annotation,
    ArrayAnnotation,
    ArrayFacts,
    ConstantFacts,
    Facts,
    ListFacts,
    Parameter,
    TupleAnnotation,
)
from tilery.errors import InvalidLaunch
from tilery.host_arrays import address_of
from tilery.runtime.arrays import CheckedArguments, NamedArray

_DEEPEST_NESTING = 64
_NUMBERS = (int, float)
_INTEGER_LIMITS = {"int32": 2**31, "int64": 2**63}
_FLOAT32_OVERFLOW = 2.0**128 - 2.0**103


def bind(parameters: Sequence[Parameter], values: Sequence[Any]) -> tuple[tuple[Facts, ...], list[Any]]:
    if len(values) != len(parameters):
        raise refusals.wrong_count(len(parameters), len(values))
    flat: list[Any] = []
    facts = [_bind(parameter, value, flat, 0) for parameter, value in zip(parameters, values)]
    return tuple(facts), CheckedArguments(flat)


def first_array(values: Iterable[Any], depth: int = 0) -> Any:
    """The array that decides where a launch runs, or None."""
    for value in values:
        if isinstance(value, _NUMBERS):
            continue
        if type(value) is np.ndarray or arrays.is_array(value):
            return value
        parts = value if isinstance(value, tuple | list) else _fields(value).values()
        if depth < _DEEPEST_NESTING and (found := first_array(parts, depth + 1)) is not None:
            return found
    return None


def _bind(parameter: Parameter, value: Any, flat: list[Any], depth: int) -> Facts:
    annotation, cls = parameter.annotation, type(value)
    if isinstance(annotation, Annotation):
        if cls is np.ndarray and not annotation.constant:
            return _bind_array(parameter.name, annotation.array, value, flat)
        if isinstance(value, _NUMBERS):
            return _constant_number(value) if annotation.constant else _bind_number(annotation, value, flat)
    if cls is tuple and release.HAS_TUPLES:
        return _bind_parts(tuple, _tuple_parts(parameter, len(value)), value, flat, depth)
    if isinstance(annotation, TupleAnnotation):
        raise TypeError("Received a non-tuple argument for a parameter annotated as a tuple")
    name, place = parameter.name, parameter.place
    if release.HAS_DATACLASSES and dataclasses.is_dataclass(cls):
        fields = _fields(value)
        parts = [Parameter(f"{name}.{field}", f"field '{field}' of {place}", annotation) for field in fields]
        return _bind_parts(cls, parts, fields.values(), flat, depth)
    if annotation.constant and release.CHECKS_CONSTANTS_EARLY:
        if constant := _constant_object(value):
            return constant
        raise refusals.not_constant(place, value)
    if isinstance(value, list):
        return _bind_list(name, annotation.list_item, value, flat)
    if arrays.is_array(value):
        return _bind_array(name, annotation.array, value, flat)
    if _constant_object(value):
        raise refusals.needs_constant(place, value)
    raise refusals.unsupported_argument(place, value)


def _fields(value: Any) -> dict[str, Any]:
    if not dataclasses.is_dataclass(type(value)):
        return {}
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _tuple_parts(parameter: Parameter, length: int) -> list[Parameter]:
    name, place, annotation = parameter.name, parameter.place, parameter.annotation
    if isinstance(annotation, Annotation):
        annotation = TupleAnnotation((annotation,), repeated=True)
    items = annotation.items * length if annotation.repeated else annotation.items
    if len(items) != length:
        raise TypeError(
            f"Received a tuple of length {length} for a parameter annotated as a tuple of length {len(items)}"
        )
    return [Parameter(f"{name}[{i}]", f"item #{i} of {place}", item) for i, item in enumerate(items)]


def _bind_parts(
    cls: type, parts: Sequence[Parameter], values: Iterable[Any], flat: list[Any], depth: int
) -> AggregateFacts:
    if depth == _DEEPEST_NESTING:
        raise refusals.too_deep(_DEEPEST_NESTING)
    return AggregateFacts(
        cls, tuple(_bind(part, value, flat, depth + 1) for part, value in zip(parts, values))
    )


def _bind_array(name: str, annotation: ArrayAnnotation, value: Any, flat: list[Any]) -> ArrayFacts:
    array, dtype = arrays.view(value, name)
    try:  # The name is kept out of the cache's key, so that the items of a list share an entry.
        described = layout.describe(dtype, array.itemsize, array.shape, array.strides, annotation)
    except InvalidLaunch as error:
        raise InvalidLaunch(f"argument '{name}': {error}") from None
    flat.append(NamedArray(array, name, (), value))
    flat += described.numbers
    return described.unaligned if address_of(array) % layout.DIVISOR else described.aligned


def _bind_list(name: str, annotation: ArrayAnnotation, items: list[Any], flat: list[Any]) -> ListFacts:
    """A list reaches the kernel as a table of 64-bit words, a row for each array, and its length."""
    if not items:
        raise TypeError("Empty lists are not supported as kernel arguments")
    facts, buffers, table = [], [], []
    for index, item in enumerate(items):
        if not arrays.is_array(item):
            raise refusals.unsupported_list_item(index, item)
        row: list[Any] = []
        facts.append(_bind_array(f"{name}[{index}]", annotation, item, row))
        buffers.append(row[0])
        table += [address_of(row[0].array), *row[1:]]
    flat += [NamedArray(np.array(table, np.int64), name, buffers), len(items)]
    return ListFacts(reduce(partial(layout.common, annotation), facts))


def _bind_number(annotation: Annotation, number: int | float, flat: list[Any]) -> str:
    if isinstance(number, bool):
        flat.append(int(number))
        return "bool_"
    if isinstance(number, float):
        # As in C, a number that is too large becomes infinity.
        number = number * math.inf if abs(number) >= _FLOAT32_OVERFLOW else number
        flat += struct.unpack("I", struct.pack("f", number))
        return "float32"
    dtype = annotation.integer_dtype
    if not -_INTEGER_LIMITS[dtype] <= number < _INTEGER_LIMITS[dtype]:
        raise refusals.integer_overflow(dtype)
    flat.append(int(number))
    return dtype


def _constant_number(number: int | float) -> ConstantFacts:
    if isinstance(number, float):
        return ConstantFacts(float, None, struct.pack("d", number))
    return _constant_integer(number)


@lru_cache(typed=True)
def _constant_integer(number: int) -> ConstantFacts:
    if not -(2**63) <= number < 2**64:
        raise refusals.not_unsigned(number)
    return ConstantFacts(bool, number) if isinstance(number, bool) else ConstantFacts(int, int(number))


def _constant_object(value: object) -> ConstantFacts | None:
    if not release.HAS_OBJECT_CONSTANTS:
        return None
    if value is None or type(value) is str or isinstance(value, Enum):
        return ConstantFacts(type(value), value)
    dtype = frontend.as_dtype(value)
    return None if dtype is None else ConstantFacts(type(dtype), dtype)
