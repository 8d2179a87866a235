"""The words after `tilery run FILE`, turned into the arguments of a launch."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO, TypeAlias

import numpy as np

from tilery import ir, numerics
from tilery.cli.usage import CommandError
from tilery.plugin import Array
from tilery.runtime.arrays import Tensor

Number: TypeAlias = bool | int | float

_TENSOR_PREFIX = "tensor:"
_SHAPED = re.compile(r"((?:\d+x)*)([a-z]\w*)(?:=(.*))?", re.DOTALL)
_INTEGER = re.compile(r"[+-]?(\d+|0x[\da-f]+)")
_RANDOM_INTEGER_LIMIT = 100
_ELEMENTS = {name.lower(): number for name, number in ir.NUMBER_TYPES.items()}


@dataclass
class Argument:
    word: str
    value: Any
    """A number or an array."""
    path: str | None = None
    is_blank: bool = False
    """Given by shape alone, and therefore meant as an output."""
    expands: bool = False

    @property
    def is_array(self) -> bool:
        return isinstance(self.value, np.ndarray)

    @property
    def expanded_count(self) -> int:
        return 1 + 2 * self.value.ndim if self.is_array else 1

    def for_launch(self) -> Any:
        return Tensor(self.value) if self.expands else self.value


def bind(words: Sequence[str], parameters: Sequence[ir.Type]) -> list[Argument]:
    """Parse the words. Arrays with no element type of their own take their parameter's."""
    arguments = []
    for number, word in enumerate(word.strip() for word in words):
        with _blaming(number, word):
            arguments.append(_parse(word, seed=number))
    if sum(argument.expanded_count for argument in arguments) == len(parameters):
        for argument in arguments:
            argument.expands = argument.is_array
    counts = [argument.expanded_count if argument.expands else 1 for argument in arguments]
    if sum(counts) != len(parameters):
        raise CommandError(_count_mismatch(arguments, sum(counts), parameters))
    position = 0
    for number, (argument, count) in enumerate(zip(arguments, counts)):
        if argument.is_array:
            with _blaming(number, argument.word):
                argument.value = _typed(argument.value, parameters[position])
        position += count
    return arguments


def _count_mismatch(arguments: Sequence[Argument], given: int, parameters: Sequence[ir.Type]) -> str:
    expanded = sum(argument.expanded_count for argument in arguments)
    alternative = f", or {expanded} with each array as a tensor" if expanded != given else ""
    signature = ", ".join(map(str, parameters))
    return (
        f"the entry takes {len(parameters)} parameters ({signature}); the arguments give {given}{alternative}"
    )


@contextmanager
def _blaming(number: int, word: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError, OverflowError, MemoryError, RecursionError) as error:
        reason = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise CommandError(f"argument {number} ({word[:80]}): {reason}") from error


def _parse(word: str, seed: int) -> Argument:
    text = word.removeprefix(_TENSOR_PREFIX)
    expands = text != word
    if text.lower().endswith(".npy"):
        return Argument(word, _read_npy(text), path=text, expands=expands)
    if text.startswith("["):
        return Argument(word, _read_list(text), expands=expands)
    if _INTEGER.fullmatch(word):  # 0xf32 could also be read as a shape and a type
        return Argument(word, _number(word))
    if (match := _SHAPED.fullmatch(text)) and match[2].lower() in _ELEMENTS:
        shape = tuple(int(extent) for extent in match[1].split("x")[:-1])
        array = _filled(shape, _ELEMENTS[match[2].lower()], match[3], seed)
        return Argument(word, array, is_blank=match[3] is None, expands=expands)
    try:
        return Argument(word, _number(word))
    except ValueError:
        if match and match[1]:
            raise ValueError(f"the element types are {', '.join(ir.NUMBER_TYPES)}") from None
        raise ValueError(
            "expected a number, a .npy file, a list, or a shape and type such as 4x8xf32"
        ) from None


def _number(text: str) -> Number:
    text = text.strip().lower()
    if text in ("true", "false"):
        return text == "true"
    if _INTEGER.fullmatch(text):
        return int(text, 16 if "x" in text else 10)
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"'{text}' is not a number") from None


def _read_npy(path: str) -> Array:
    with open(path, "rb") as file:
        shape, dtype = _read_npy_header(file)
        if dtype.kind not in "biufV" or dtype.names is not None or not dtype.itemsize:
            raise ValueError(f"the file holds elements of type {dtype}, not real numbers")
        needed, found = math.prod(shape) * dtype.itemsize, os.fstat(file.fileno()).st_size - file.tell()
        if not 0 <= needed <= found:
            raise ValueError(f"the file's {found} bytes of data do not make a {dtype} array of shape {shape}")
        file.seek(0)
        return np.asarray(np.load(file), dtype.newbyteorder("="), order="C")


def _read_npy_header(file: BinaryIO) -> tuple[tuple[int, ...], np.dtype[Any]]:
    npy: Any = np.lib.format
    try:
        read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read(file)
    except Exception as error:  # NumPy evaluates the header, which can fail in many ways
        raise ValueError(f"not a .npy file of numbers ({error})") from error
    return shape, dtype


def _read_list(text: str) -> Array:
    """Python numbers, until the parameter says what type they are."""
    quoted = re.sub(r"[^\[\],\s]+", lambda word: json.dumps(word[0]), text)
    try:
        words = np.array(json.loads(quoted), dtype=str)
    except ValueError:
        raise ValueError("expected a list of numbers, or lists of one length, as in [[1,2],[3,4]]") from None
    return np.array([_number(str(word)) for word in words.flat], dtype=object).reshape(words.shape)


def _filled(shape: tuple[int, ...], element: ir.NumberType, fill: str | None, seed: int) -> Array:
    size = math.prod(shape)
    if fill is None:
        return np.zeros(shape, element.dtype)
    if fill == "iota":
        flat = _from_numpy(np.arange(size), element)
    elif fill == "random":
        random = np.random.default_rng(seed)
        drawn = (
            random.standard_normal(size)
            if element.is_float
            else random.integers(0, _RANDOM_INTEGER_LIMIT, size)
        )
        flat = _from_numpy(drawn, element)
    else:
        flat = _from_numbers([_number(word) for word in fill.split(",")], element)
        if len(flat) not in (1, size):
            raise ValueError(f"{len(flat)} numbers do not fill {size} elements")
    return np.array(np.broadcast_to(flat, (size,))).reshape(shape)


def _from_numpy(values: Array, element: ir.NumberType) -> Array:
    if not element.is_float:
        return numerics.wrap(values, element.dtype)
    with np.errstate(all="ignore"):
        return numerics.convert(values.astype(np.float64), numerics.FORMATS[element.name])


def _from_numbers(numbers: Sequence[Number], element: ir.NumberType) -> Array:
    if element.is_float:
        return _from_numpy(np.array(numbers, np.float64), element)
    least, greatest = (
        numerics.integer_range(element.dtype, True)[0],
        numerics.integer_range(element.dtype, False)[1],
    )
    for number in numbers:
        if isinstance(number, float) or not least <= number <= greatest:
            raise ValueError(f"{number} is not an {element}")
    return _from_numpy(np.array([int(number) % 2**64 for number in numbers], np.uint64), element)


def _typed(array: Array, parameter: ir.Type) -> Array:
    if not isinstance(parameter, ir.TileType) or not isinstance(parameter.element, ir.PointerType):
        raise ValueError(f"an array cannot be passed as {parameter}")
    pointee = parameter.element.pointee
    element = pointee if isinstance(pointee, ir.NumberType) else ir.I64
    if array.dtype == object:
        return _from_numbers(list(array.flat), element).reshape(array.shape).copy()
    # The .npy format has no name for bf16 or the 8-bit floats, so NumPy saves them as raw bytes.
    is_raw = array.dtype == np.dtype(f"V{element.dtype.itemsize}")
    return array.view(element.dtype) if is_raw else array
