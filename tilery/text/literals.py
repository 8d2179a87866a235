"""Strings, symbols, numbers and constant tiles, both read and printed."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from tilery import ir, numerics
from tilery.bytecode import elements
from tilery.text.cursor import Cursor
from tilery.text.tree import Item

_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t", b"\\": b"\\", b'"': b'"'}
_ESCAPED_BYTES = {byte: f"\\{byte:02X}" for byte in (*range(32), ord('"'), *range(127, 256))} | {92: "\\\\"}
_BARE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")
_LONGEST_LIST = 100
"""A constant with more elements is printed as a hex string, as tileirdisasm does."""


def read_string(cursor: Cursor) -> str:
    return _unquote(cursor, cursor.take("STRING", "a string").text)


def read_symbol(cursor: Cursor) -> str:
    name = cursor.take("SYMBOL", "a symbol such as @name").text[1:]
    return _unquote(cursor, name) if name.startswith('"') else name


def read_key(cursor: Cursor) -> str:
    return read_string(cursor) if cursor.next.type == "STRING" else cursor.take("WORD", "a name").text


def _unquote(cursor: Cursor, quoted: str) -> str:
    def unescape(match: re.Match[bytes]) -> bytes:
        if len(match[1]) == 2:
            return bytes([int(match[1], 16)])
        if match[1] not in _NAMED_ESCAPES:
            raise cursor.error(r"unknown escape in this string: expected \n, \t, \\, \" or two hex digits")
        return _NAMED_ESCAPES[match[1]]

    try:
        data = quoted[1:-1].encode(errors="surrogateescape")
    except UnicodeEncodeError:
        raise cursor.error("this string is not valid Unicode") from None
    return _ESCAPE.sub(unescape, data).decode(errors="surrogateescape")


def show_string(text: str) -> str:
    return '"' + text.encode(errors="surrogateescape").decode("latin-1").translate(_ESCAPED_BYTES) + '"'


def show_key(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else show_string(name)


def read_elements(cursor: Cursor) -> tuple[list[Item], tuple[int, ...] | None]:
    """A literal's leaves, and its shape if it is a list. Their meaning depends on a type that may follow."""
    if cursor.next.text != "[":
        if cursor.next.type not in ("NUMBER", "WORD", "STRING"):
            raise cursor.expected("a number or a list of numbers")
        return [cursor.skip()], None
    start = cursor.next
    rows = cursor.listed("[", lambda: read_elements(cursor))
    shapes = {shape for _, shape in rows} or {None}
    if len(shapes) > 1:
        raise cursor.error("the rows of this list differ in shape", start)
    return [leaf for leaves, _ in rows for leaf in leaves], (len(rows), *(shapes.pop() or ()))


def to_dense(cursor: Cursor, leaves: list[Item], shape: tuple[int, ...] | None, tile: ir.Type) -> ir.Dense:
    if not isinstance(tile, ir.TileType) or not isinstance(tile.element, ir.NumberType):
        raise cursor.error(f"the type of a constant must be a tile of numbers, not {tile}")
    if shape not in (None, tile.shape):
        raise cursor.error(f"the list has shape {list(shape or ())}, but the type is {tile}")
    if shape is None and leaves[0].type == "STRING":
        return ir.Dense(tile, _from_hex_string(cursor, leaves[0], tile.element, tile.size))
    data = to_numbers(cursor, leaves, tile.element)
    first = data[: tile.dtype.itemsize]
    return ir.Dense(tile, first if data == first * len(leaves) else data)


def _from_hex_string(cursor: Cursor, leaf: Item, number: ir.NumberType, count: int) -> bytes:
    try:
        stored = bytes.fromhex(leaf.text.removeprefix('"0x')[:-1])
    except ValueError:
        raise cursor.error('expected a string of hex digits such as "0x00FF"', leaf) from None
    data = elements.decode(stored, number, count)
    if data is None:
        raise cursor.error(f"{len(stored)} bytes do not make {count} elements of {number}", leaf)
    return data


def to_numbers(cursor: Cursor, leaves: Sequence[Item], number: ir.NumberType) -> bytes:
    """The bytes of an array of these numbers."""
    decimals = [_decimal(leaf) if number.is_float else None for leaf in leaves]
    rounded = _nearest([0.0 if value is None else value for value in decimals], number)
    size = number.dtype.itemsize
    return b"".join(
        _from_integer(cursor, leaf, number) if value is None else rounded[index * size : (index + 1) * size]
        for index, (leaf, value) in enumerate(zip(leaves, decimals))
    )


def is_decimal_float(leaf: Item) -> bool:
    return leaf.type == "NUMBER" and "x" not in leaf.text and not leaf.text.lstrip("-").isdigit()


def _decimal(leaf: Item) -> float | None:
    return float(leaf.text) if is_decimal_float(leaf) else None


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


def _from_integer(cursor: Cursor, leaf: Item, number: ir.NumberType) -> bytes:
    """An integer, or the bits of a float in hex."""
    text = {"true": "1", "false": "0"}.get(leaf.text, leaf.text) if number is ir.I1 else leaf.text
    if number.is_float and not text.startswith("0x"):
        wanted = "a float with a decimal point, or its bits in hex"
        raise cursor.error(f"expected {wanted}, found '{text[:40]}'", leaf)
    if is_decimal_float(leaf) or not (leaf.type == "NUMBER" or text in ("0", "1")):
        raise cursor.error(f"expected an integer, found '{text[:40]}'", leaf)
    value, bits = cursor.to_integer(text, leaf), ir.value_bits(number)
    if not -(1 << (bits - 1)) <= value < 1 << bits:
        raise cursor.error(f"{text} is out of range for {number}", leaf)
    return elements.scalar_from_bits(number, value % (1 << bits)).data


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
