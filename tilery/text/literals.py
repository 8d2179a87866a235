"""Names, numbers and constant tiles, both read and printed. The caller gives an error its place."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tilery import ir, numerics
from tilery.bytecode import elements
from tilery.errors import InvalidProgram
from tilery.text.source import Source
from tilery.text.tree import Token

_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t", b"\\": b"\\", b'"': b'"'}
_ESCAPED_BYTES = {byte: f"\\{byte:02X}" for byte in (*range(32), ord('"'), *range(127, 256))} | {92: "\\\\"}
_BARE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")
_INTEGER = re.compile(r"-?(?:0x[0-9A-Fa-f]+|[0-9]+)")
_LONGEST_INTEGER = 64
NOT_FINITE = re.compile(r"[-+]?(?:inf|infinity|nan)", re.IGNORECASE)
_LONGEST_LIST = 100
"""A constant with more elements is printed as a hex string, as tileirdisasm does."""


def to_name(text: str) -> str:
    """A word as it is, or a string without its quotes and escapes."""

    def unescape(match: re.Match[bytes]) -> bytes:
        if len(match[1]) == 2:
            return bytes([int(match[1], 16)])
        if match[1] not in _NAMED_ESCAPES:
            raise InvalidProgram(r"unknown escape in this string: expected \n, \t, \\, \" or two hex digits")
        return _NAMED_ESCAPES[match[1]]

    try:
        data = (text[1:-1] if text[0] == '"' else text).encode(errors="surrogateescape")
    except UnicodeEncodeError:
        raise InvalidProgram("this string is not valid Unicode") from None
    return _ESCAPE.sub(unescape, data).decode(errors="surrogateescape")


def to_new_name(value: str) -> str:
    if "#" in value:
        raise InvalidProgram("the name of a new value cannot have a '#'")
    return value[1:]


def to_dictionary(source: Source, entries: Iterable[tuple[Token, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in entries:
        with source.blaming(key.start_pos):
            if (name := to_name(key)) in found:
                raise InvalidProgram(f"'{name}' is given twice")
        found[name] = value
    return found


def to_choice(text: str, description: str, cases: Sequence[str]) -> str:
    """One of `cases`, bare or in quotes."""
    if text.strip('"') not in cases:
        raise InvalidProgram(f"expected {describe_choice(description, cases)}, found '{text[:40]}'")
    return text.strip('"')


def describe_choice(description: str, cases: Sequence[str]) -> str:
    return f"{description} (one of {', '.join(cases)})"


def is_integer(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text))


def to_integer(text: str) -> int:
    if not is_integer(text):
        raise InvalidProgram(f"expected an integer, found '{text[:40]}'")
    if len(text) <= _LONGEST_INTEGER:
        value = int(text, 16 if "x" in text else 10)
        if -(1 << 63) <= value < 1 << 64:
            return value
    raise InvalidProgram("this integer is out of range for 64 bits")


def show_string(text: str) -> str:
    return '"' + text.encode(errors="surrogateescape").decode("latin-1").translate(_ESCAPED_BYTES) + '"'


def show_key(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else show_string(name)


def to_dense(source: Source, leaves: list[Token], shape: tuple[int, ...], tile: ir.Type) -> ir.Dense:
    if not isinstance(tile, ir.TileType) or not isinstance(tile.element, ir.NumberType):
        raise InvalidProgram(f"the type of a constant must be a tile of numbers, not {tile}")
    if shape not in ((), tile.shape):
        raise InvalidProgram(f"the list has shape {list(shape)}, but the type is {tile}")
    if not shape and leaves[0].type == "STRING":
        with source.blaming(leaves[0].start_pos):
            return ir.Dense(tile, _from_hex_string(leaves[0], tile.element, tile.size))
    data = to_numbers(source, leaves, tile.element)
    first = data[: tile.dtype.itemsize]
    return ir.Dense(tile, first if data == first * len(leaves) else data)


def _from_hex_string(text: str, number: ir.NumberType, count: int) -> bytes:
    try:
        stored = bytes.fromhex(text.removeprefix('"0x')[:-1])
    except ValueError:
        raise InvalidProgram('expected a string of hex digits such as "0x00FF"') from None
    data = elements.decode(stored, number, count)
    if data is None:
        raise InvalidProgram(f"{len(stored)} bytes do not make {count} elements of {number}")
    return data


def to_numbers(source: Source, leaves: Sequence[Token], number: ir.NumberType) -> bytes:
    """The bytes of an array of these numbers."""
    decimals = [number.is_float and leaf.type == "NUMBER" and not is_integer(leaf) for leaf in leaves]
    rounded = _nearest([float(leaf) if decimal else 0.0 for leaf, decimal in zip(leaves, decimals)], number)
    size, parts = number.dtype.itemsize, []
    for index, (leaf, decimal) in enumerate(zip(leaves, decimals)):
        try:
            parts.append(rounded[index * size : (index + 1) * size] if decimal else _from_bits(leaf, number))
        except InvalidProgram as error:
            raise source.error(error.message, leaf.start_pos) from None
    return b"".join(parts)


def _nearest(values: list[float], number: ir.NumberType) -> bytes:
    """As MLIR reads a literal, which unlike a conversion on the card does not saturate."""
    if not number.is_float:
        return b""
    wide, target = np.array(values, np.float64), numerics.FORMATS[number.name]
    with np.errstate(all="ignore"):
        rounded = numerics.convert(wide, target)
        if target.saturates:
            rounded = np.where(np.abs(wide) > target.largest, wide.astype(number.dtype), rounded)
    return rounded.tobytes()


def _from_bits(text: str, number: ir.NumberType) -> bytes:
    """An integer, or the bits of a float in hex."""
    if number.is_float and not text.startswith("0x"):
        wanted = "a float with a decimal point, or its bits in hex"
        raise InvalidProgram(f"expected {wanted}, found '{text[:40]}'{_advice(text, number)}")
    value = to_integer({"true": "1", "false": "0"}.get(text, text) if number is ir.I1 else text)
    bits = ir.value_bits(number)
    if not -(1 << (bits - 1)) <= value < 1 << bits:
        raise InvalidProgram(f"{text} is out of range for {number}")
    return elements.scalar_from_bits(number, value % (1 << bits)).data


def _advice(word: str, number: ir.NumberType) -> str:
    """Tile IR has no word for an infinity or a NaN."""
    if not NOT_FINITE.fullmatch(word):
        return ""
    target, is_nan = numerics.FORMATS[number.name], math.isnan(float(word))
    if not (target.has_nan if is_nan else target.has_infinity):
        return f"; {number} has no {'NaN' if is_nan else 'infinity'}"
    scalar = ir.Scalar(number, np.array(float(word)).astype(number.dtype).tobytes())
    return f"; as {number} that is {show_number(scalar)}"


def show_number(scalar: ir.Scalar) -> str:
    number = scalar.type
    if number is ir.I1:
        return "true" if scalar.data[0] else "false"
    if not number.is_float:
        return str(int(scalar.array()))
    with np.errstate(all="ignore"):
        value = float(scalar.array().astype(np.float64))
    if math.isfinite(value):
        for digits in (6, 8, 16):
            text = f"{value:.{digits}e}"
            if _nearest([float(text)], number) == scalar.data:
                return text
    return f"0x{elements.scalar_bits(scalar):0{-(-ir.value_bits(number) // 4)}X}"


def show_elements(dense: ir.Dense) -> str:
    number: Any = dense.type.element
    if dense.is_splat:
        return show_number(ir.Scalar(number, dense.data))
    if dense.type.size > _LONGEST_LIST:
        return f'"0x{(dense.data if number is ir.I1 else elements.encode(dense)).hex().upper()}"'
    size = number.dtype.itemsize
    parts = [
        show_number(ir.Scalar(number, dense.data[i : i + size])) for i in range(0, len(dense.data), size)
    ]
    for extent in reversed(dense.type.shape):
        parts = [f"[{', '.join(parts[i : i + extent])}]" for i in range(0, len(parts), extent)]
    return parts[0]
