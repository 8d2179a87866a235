"""Checking a launch's grid and arguments against the entry, before anything runs."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, cast

import numpy as np

from tilery import host_arrays, ir
from tilery.errors import InvalidLaunch
from tilery.limits import MAX_GRID_EXTENT
from tilery.plugin import Array, numerics
from tilery.runtime.arrays import NamedArray, Tensor
from tilery.runtime.execution.blocks import Grid
from tilery.runtime.execution.frames import Key
from tilery.runtime.memory.space import Memory

Bound: TypeAlias = int | bytes
"""A pointer or an integer, or the bits of a float."""


F64_LARGEST = numerics.FORMATS["f64"].largest


class _Mismatch(Exception):
    """Completes "argument N ..."."""


def parse_grid(grid: Any) -> Grid:
    try:
        extents = [operator.index(extent) for extent in grid]
    except TypeError:
        extents = []
    if not 1 <= len(extents) <= 3:
        raise InvalidLaunch(f"the grid must be a sequence of one to three integers, not {grid!r}")
    if min(extents) < 1 or max(extents) > MAX_GRID_EXTENT:
        raise InvalidLaunch(f"each grid entry must be from 1 to the limit of {MAX_GRID_EXTENT}, not {grid!r}")
    if math.prod(extents) >= 1 << 62:
        raise InvalidLaunch(f"the grid {grid!r} exceeds the limit of 2**62 blocks")
    x, y, z, *_ = *extents, 1, 1
    return x, y, z


class Signature:
    def __init__(self, entry: ir.Op) -> None:
        self._kernel = entry.attributes["sym_name"]
        self._parameters = entry.regions[0].arguments
        self._binders = [_binder(parameter.type) for parameter in self._parameters]

    def bind(self, args: Any, memory: Memory) -> tuple[tuple[Bound, ...], list[NamedArray]]:
        """Add the arrays to `memory`. Returns a value for each parameter, and the arrays that those reach."""
        if not isinstance(args, tuple | list):
            raise InvalidLaunch(f"args must be a tuple or a list, not {type(args).__name__}")
        flat: Sequence[Any] = args
        origins: Sequence[int] = range(len(args))
        if Tensor in map(type, args):
            flat, origins = _expand_tensors(args)
        if len(flat) != len(self._binders):
            given = f"{len(flat)}" if flat is args else f"{len(flat)} once each Tensor is expanded"
            types = ", ".join(str(getattr(p.type, "element", p.type)) for p in self._parameters)
            raise InvalidLaunch(
                f"'{self._kernel}' takes {len(self._binders)} arguments ({types}), but got {given}"
            )
        bound: list[Bound] = []
        reached: list[NamedArray] = []
        try:
            for binder, argument in zip(self._binders, flat):
                value = binder(argument)
                if isinstance(value, NamedArray):
                    reached += value.reaches
                    name = value.name or origins[len(bound)]
                    value = memory.add(f"argument {name!r}", value.array, name, value.source).pointer
                bound.append(value)
            return tuple(bound), [replace(item, array=_host_array(item.array)) for item in reached]
        except _Mismatch as mismatch:
            if len(bound) == len(flat):
                raise InvalidLaunch(f"an array in a list {mismatch}") from None
            which = getattr(argument, "name", None) if isinstance(argument, NamedArray) else None
            raise InvalidLaunch(
                f"argument {repr(which) if which else origins[len(bound)]} of '{self._kernel}' {mismatch} "
                f"(parameter {len(bound)} is a {self._parameters[len(bound)].type})"
            ) from None

    def values(self, bound: Sequence[Bound]) -> dict[Key, Any]:
        return {
            parameter: np.frombuffer(value, parameter.tile.dtype)
            if isinstance(value, bytes)
            else np.array([value], parameter.tile.dtype)
            for parameter, value in zip(self._parameters, bound)
        }


class _Size(int):
    """An extent or stride of a Tensor, which unlike other integers may not wrap into the sign bit."""


def _expand_tensors(args: Sequence[Any]) -> tuple[list[Any], list[int]]:
    flat: list[Any] = []
    origins: list[int] = []
    for index, argument in enumerate(args):
        if isinstance(argument, Tensor):
            try:
                array = _host_array(argument.array)
            except _Mismatch as mismatch:
                raise InvalidLaunch(f"argument {index} {mismatch}") from None
            strides = (abs(stride) // array.itemsize for stride in array.strides)
            flat += [array, *map(_Size, (*array.shape, *strides))]
        else:
            flat.append(argument)
        origins += [index] * (len(flat) - len(origins))
    return flat, origins


def _binder(parameter: ir.Type) -> Callable[[Any], Bound | NamedArray]:
    if not isinstance(parameter, ir.TileType) or parameter.shape:
        return _unbindable
    element = parameter.element
    if isinstance(element, ir.PointerType):
        return _pointer_binder(element.pointee)
    return _float_binder(element) if element.is_float else _integer_binder(element)


def _unbindable(argument: Any) -> Bound:
    raise _Mismatch("cannot be passed, since only scalars and pointers can")


def _pointer_binder(pointee: ir.ElementType) -> Callable[[Any], NamedArray]:
    if pointee.bits < 8:
        accepted, wanted = (
            {np.dtype(np.uint8), np.dtype(np.int8)},
            "uint8 with two elements packed in each byte",
        )
    else:
        accepted, wanted = {pointee.dtype}, str(pointee.dtype)
        if pointee.dtype.kind == "i":
            accepted.add(np.dtype(f"u{pointee.dtype.itemsize}"))

    def bind(argument: Any) -> NamedArray:
        named = argument if isinstance(argument, NamedArray) else NamedArray(argument, source=argument)
        array = _host_array(named.array)
        if array.dtype not in accepted:
            raise _Mismatch(f"has dtype {array.dtype}, but must have {wanted}")
        return named if array is named.array else replace(named, array=array)

    return bind


def _integer_binder(element: ir.NumberType) -> Callable[[Any], int]:
    least, greatest = (0, 1) if element is ir.I1 else numerics.integer_range(element.dtype, signed=True)
    modulus = greatest - least + 1

    def bind(argument: Any) -> int:
        if type(argument) is int and least <= argument <= greatest:
            return argument
        number = _number(argument)
        if isinstance(number, float) and not number.is_integer():
            raise _Mismatch(f"is {argument}, which is not an integer")
        if not least <= number <= (greatest if isinstance(argument, _Size) else modulus - 1):
            verb = "has a size of" if isinstance(argument, _Size) else "is"
            raise _Mismatch(f"{verb} {_shown(number)}, which does not fit {element}")
        return (int(number) - least) % modulus + least

    return bind


def _float_binder(element: ir.NumberType) -> Callable[[Any], bytes]:
    form = numerics.FORMATS[element.name]
    # From here on a number would round to infinity, or be clamped.
    too_large = form.largest + math.ldexp(1, math.frexp(form.largest)[1] - form.mantissa_bits - 2)

    def bind(argument: Any) -> bytes:
        if isinstance(argument, np.generic) and argument.dtype == element.dtype and element is not ir.TF32:
            return argument.tobytes()
        number = _number(argument)
        if isinstance(argument, _Size):
            raise _Mismatch("is a Tensor of a rank that the entry does not have")
        overflows = abs(number) >= too_large and (abs(number) != math.inf or not form.has_infinity)
        if (
            overflows
            or (isinstance(number, int) and abs(number) > F64_LARGEST)
            or (number < 0 and not form.has_sign)
        ):
            raise _Mismatch(f"is {_shown(number)}, which does not fit {element}")
        with np.errstate(all="ignore"):
            return numerics.convert(np.array([float(number)]), form).tobytes()

    return bind


def _number(argument: Any) -> int | float:
    value = argument.item() if isinstance(argument, np.generic) else argument
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    raise _Mismatch(
        f"must be a number, not {'an array' if isinstance(value, NamedArray) else type(argument).__name__}"
    )


def _shown(number: int | float) -> str:
    return str(number) if isinstance(number, float) or number.bit_length() < 256 else "a huge integer"


def _host_array(argument: Any) -> Array:
    array = argument
    if type(array) is not np.ndarray:
        if isinstance(array, np.ndarray):
            array = np.asarray(array)
        elif hasattr(array, "__dlpack__"):
            try:
                array = host_arrays.from_dlpack(array)[0]
            except (BufferError, RuntimeError, TypeError, ValueError) as error:
                raise _Mismatch(f"is not an array that NumPy can share: {error}") from error
        else:
            raise _Mismatch(f"must be an array, not {type(argument).__name__}")
    if not array.dtype.isnative:
        raise _Mismatch("is byte-swapped; convert it with `array.astype(array.dtype.newbyteorder('='))`")
    if not array.flags.c_contiguous:
        strides = [stride for stride, extent in zip(array.strides, array.shape) if extent > 1]
        if min(strides) < 0:
            raise _Mismatch("has a negative stride; pass a copy")
        if any(stride % array.itemsize for stride in strides):
            raise _Mismatch("has a stride that is not a whole number of elements")
    return cast(Array, array)
