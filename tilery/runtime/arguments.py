"""Checking a launch's grid and arguments against the entry, before anything runs."""

from __future__ import annotations

import math
import numbers
import operator
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import byte_bounds

from tilery import host_arrays, ir
from tilery.errors import InvalidLaunch
from tilery.limits import MAX_GRID_EXTENT
from tilery.plugin import Array, numerics
from tilery.runtime.arrays import CheckedArguments, NamedArray, Tensor
from tilery.runtime.execution.blocks import Grid
from tilery.runtime.execution.frames import Key
from tilery.runtime.memory.space import Memory

Bound: TypeAlias = int
"""A pointer, a signed integer (but 0 or 1 for i1), or the unsigned bits of a float."""

Span: TypeAlias = tuple[int, int, NamedArray]
"""The address of an array's first element, the address behind its last, and the array."""

F64_LARGEST = numerics.FORMATS["f64"].largest


class _Mismatch(Exception):
    """Completes "argument N ..."."""


def parse_grid(grid: Any) -> Grid:
    try:
        extents = tuple(map(operator.index, grid))
    except TypeError:
        extents = ()
    if not 1 <= len(extents) <= 3:
        raise InvalidLaunch(f"the grid must be a sequence of one to three integers, not {grid!r}")
    return _within_limits(extents)


@lru_cache
def _within_limits(grid: tuple[int, ...]) -> Grid:
    x, y, z = (*grid, 1, 1)[:3]
    if not all(0 < extent <= MAX_GRID_EXTENT for extent in grid):
        raise InvalidLaunch(f"each grid entry must be from 1 to the limit of {MAX_GRID_EXTENT}, not {grid!r}")
    if x * y * z >= 1 << 62:
        raise InvalidLaunch(f"the grid {grid!r} exceeds the limit of 2**62 blocks")
    return x, y, z


class Signature:
    def __init__(self, entry: ir.Op) -> None:
        self._kernel = entry.attributes["sym_name"]
        self._parameters = entry.regions[0].arguments
        self._binders = [_binder(parameter.type) for parameter in self._parameters]
        elements = [getattr(parameter.type, "element", None) for parameter in self._parameters]
        self._pointers = [at for at, element in enumerate(elements) if isinstance(element, ir.PointerType)]

    def bind(self, args: Any, memory: Memory) -> tuple[tuple[Bound, ...], list[NamedArray]]:
        """Add the arrays to `memory`. Returns a value for each parameter, and the arrays that those reach."""
        bound, origins = self._check(args)
        reached: list[NamedArray] = []
        for at in self._pointers:
            named = bound[at]
            reached += named.reaches
            name = named.name or origins[at]
            bound[at] = memory.add(f"argument {name!r}", named.array, name, named.source).pointer
        return tuple(bound), _checked_items(reached)

    def raw(self, args: Any) -> tuple[list[Bound], list[Span]]:
        """As `bind`, with the same errors, but with no address space: a pointer is the host's address.

        The size in bytes of each array follows the parameters. The spans of lists' items come last.
        """
        words, spans, reached = self._check(args)[0], [], []
        for at in self._pointers:
            named = words[at]
            reached += named.reaches
            array = named.array
            words[at] = start = host_arrays.address_of(array)
            size = array.nbytes if array.flags.c_contiguous else byte_bounds(array)[1] - start
            words.append(size)
            spans.append((start, start + size, named))
        if reached:
            spans += [(*byte_bounds(item.array), item) for item in _checked_items(reached)]
        return words, spans

    def values(self, bound: Sequence[Bound]) -> dict[Key, Any]:
        return {
            parameter: _scalar(value, parameter.tile.dtype)
            for parameter, value in zip(self._parameters, bound)
        }

    def _check(self, args: Any) -> tuple[list[Any], Sequence[int]]:
        """A number or a `NamedArray` for each parameter, and which of `args` each came from."""
        if type(args) is CheckedArguments and len(args) == len(self._binders):
            return args.copy(), range(len(args))
        if not isinstance(args, (tuple, list)):
            raise InvalidLaunch(f"args must be a tuple or a list, not {type(args).__name__}")
        flat, origins = _expand_tensors(args) if Tensor in map(type, args) else (args, range(len(args)))
        if len(flat) != len(self._binders):
            given = f"{len(flat)}" if flat is args else f"{len(flat)} once each Tensor is expanded"
            types = ", ".join(str(getattr(p.type, "element", p.type)) for p in self._parameters)
            raise InvalidLaunch(
                f"'{self._kernel}' takes {len(self._binders)} arguments ({types}), but got {given}"
            )
        checked: list[Any] = []
        try:
            checked += map(operator.call, self._binders, flat)
        except _Mismatch as mismatch:
            argument = flat[len(checked)]
            which = argument.name if isinstance(argument, NamedArray) else None
            raise InvalidLaunch(
                f"argument {repr(which) if which else origins[len(checked)]} of '{self._kernel}' {mismatch} "
                f"(parameter {len(checked)} is a {self._parameters[len(checked)].type})"
            ) from None
        return checked, origins


def _checked_items(reached: Sequence[NamedArray]) -> list[NamedArray]:
    try:
        return [replace(item, array=_host_array(item.array)) for item in reached]
    except _Mismatch as mismatch:
        raise InvalidLaunch(f"an array in a list {mismatch}") from None


def _scalar(value: Bound, dtype: np.dtype[Any]) -> Array:
    return np.frombuffer(value.to_bytes(dtype.itemsize, sys.byteorder, signed=value < 0), dtype)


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
        array = named.array
        if type(array) is np.ndarray and array.dtype in accepted and array.flags.c_contiguous:
            return named
        array = _host_array(array)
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


def _float_binder(element: ir.NumberType) -> Callable[[Any], int]:
    form = numerics.FORMATS[element.name]
    # From here on a number would round to infinity, or be clamped.
    too_large = form.largest + math.ldexp(1, math.frexp(form.largest)[1] - form.mantissa_bits - 2)
    exact: Any = None if element is ir.TF32 else element.dtype.type

    def bind(argument: Any) -> int:
        if type(argument) is exact:
            return int.from_bytes(argument.tobytes(), sys.byteorder)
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
            return numerics.bits_of(numerics.convert(np.array([float(number)]), form)).item()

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
    return array
