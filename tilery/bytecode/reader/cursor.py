"""Bounds-checked reading of a part of the file."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import TypeVar

from tilery.bytecode.format import MASK_64
from tilery.errors import InvalidProgram

T = TypeVar("T")

_LONGEST_VARINT = 10


class Cursor:
    """Reads `data[start:end]`, which errors call `name`. Positions are offsets in the file."""

    __slots__ = ("data", "end", "last", "name", "position", "start")

    def __init__(self, data: bytes, start: int, end: int, name: str) -> None:
        self.data = data
        self.start = self.position = start
        self.end = end
        self.name = name
        self.last = start
        """Where the item that was read last begins."""

    @property
    def remaining(self) -> int:
        return self.end - self.position

    def error(self, message: str) -> InvalidProgram:
        """An error in the item that was read last."""
        return InvalidProgram(message, self.last)

    def byte(self) -> int:
        return self.data[self.skip(1)]

    def varint(self) -> int:
        position = self.last = self.position
        if position < self.end and (value := self.data[position]) < 0x80:
            self.position = position + 1
            return value
        return self._long_varint() & MASK_64

    def zigzag(self) -> int:
        """A signed varint, as 64 bits. Some writers spend 65 bits on it, so the mask comes last."""
        value = self._long_varint()
        return ((value >> 1) ^ -(value & 1)) & MASK_64

    def count(self, what: str, item_bytes: int = 1) -> int:
        """The number of items that follow, which must fit in what is left."""
        count = self.varint()
        if count * item_bytes > self.remaining:
            raise self.error(f"{count} {what} cannot fit in the last {self.remaining} bytes of {self.name}")
        return count

    def choice(self, cases: Sequence[T], what: str) -> T:
        index = self.varint()
        if index >= len(cases):
            raise self.error(f"{index} is not a valid {what}")
        return cases[index]

    def flags(self, known: int, what: str) -> int:
        """A bit field of which only the low `known` bits have a meaning."""
        flags = self.varint()
        if flags >> known:
            raise self.error(f"unknown flags {flags >> known << known:#x} on {what}")
        return flags

    def integers(self, code: str, what: str, *, aligned: bool = False) -> tuple[int, ...]:
        """A count and that many integers of the `struct` type `code`."""
        size = struct.calcsize(f"<{code}")
        count = self.count(what, size)
        if aligned and self.remaining:
            self.align(size)
        return struct.unpack_from(f"<{count}{code}", self.data, self.skip(count * size))

    def align(self, alignment: int) -> None:
        self.skip((self.start - self.position) % alignment)

    def skip(self, size: int) -> int:
        """Move past `size` bytes and return where they begin."""
        self.last = self.position
        if size > self.remaining:
            raise self.error(f"{self.name} ends too early: {size} bytes needed, {self.remaining} left")
        self.position += size
        return self.last

    def take(self, size: int) -> bytes:
        return self.data[self.skip(size) : self.position]

    def part(self, size: int, name: str) -> Cursor:
        return Cursor(self.data, self.skip(size), self.position, name)

    def _long_varint(self) -> int:
        first = self.last = self.position
        value = 0
        for index, byte in enumerate(self.data[first : min(first + _LONGEST_VARINT, self.end)]):
            value |= (byte & 0x7F) << 7 * index
            if byte < 0x80:
                self.position = first + index + 1
                return value
        if self.remaining >= _LONGEST_VARINT:
            raise self.error(f"a varint is longer than {_LONGEST_VARINT} bytes")
        raise self.error(f"{self.name} ends too early")


class Table:
    """Entries of any size, found through a list of offsets. An absent table is an empty one."""

    def __init__(self, cursor: Cursor | None, noun: str, offset_code: str = "I") -> None:
        self._noun = noun
        self._data = b""
        self._bounds: list[int] = []
        if cursor is not None:
            offsets = cursor.integers(offset_code, f"{noun}s", aligned=True)
            self._data = cursor.data
            self._bounds = [*(cursor.position + offset for offset in offsets), cursor.end]
            if self._bounds != sorted(self._bounds):
                raise cursor.error(f"the offsets of the {noun}s are out of order or past their section")

    def entry(self, index: int, user: Cursor) -> Cursor:
        """The entry whose index `user` has just read."""
        if index >= len(self._bounds) - 1:
            raise user.error(f"there is no {self._noun} {index}")
        return Cursor(self._data, self._bounds[index], self._bounds[index + 1], f"{self._noun} {index}")


class Strings:
    def __init__(self, section: Cursor | None) -> None:
        self._table = Table(section, "string")
        self._decoded: dict[int, str] = {}

    def read(self, cursor: Cursor) -> str:
        index = cursor.varint()
        if index not in self._decoded:
            entry = self._table.entry(index, cursor)
            self._decoded[index] = entry.take(entry.remaining).decode(errors="surrogateescape")
        return self._decoded[index]


def signed(bits: int) -> int:
    return bits - (bits >> 63 << 64)
