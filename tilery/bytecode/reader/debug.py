"""The debug section: a location for each function and each of its ops."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import islice, repeat
from typing import Any, NamedTuple

from tilery.bytecode.format import DebugTag
from tilery.bytecode.reader.cursor import Cursor, Strings, Table
from tilery.errors import InvalidProgram
from tilery.ir import Location
from tilery.limits import MAX_NESTING

# Inlined recursion makes long call stacks, and shared entries can make exponential ones. Neither should stop
# a kernel from running, so a stack loses frames from its middle instead.
_MAX_FRAMES = MAX_NESTING
_MAX_CALLEE_FRAMES = 16
_LONGEST_PATH = 4096


class _File(NamedTuple):
    name: str
    path: str


class _Scope(NamedTuple):
    function: str
    file: _File


class _Stack(NamedTuple):
    innermost: Location | None
    depth: int


_UNKNOWN = _Stack(None, 0)
_NOUNS = {_File: "a file", _Scope: "a scope", _Stack: "a location"}


class _Undecoded(Exception):
    """An entry refers to one that has to be decoded first."""

    def __init__(self, index: int, user: Cursor) -> None:
        self.index = index
        self.user = user


class DebugInfo:
    def __init__(self, section: Cursor | None, strings: Strings) -> None:
        self._section = section
        self._strings = strings
        self._decoded: dict[int, Any] = {0: _UNKNOWN}
        if section is not None:
            self._starts = section.integers("I", "functions", aligned=True)
            self._indices = section.integers("Q", "locations", aligned=True)
            self._indices_at = section.last
            self._table = Table(section, "debug entry")

    def locations(self, cursor: Cursor) -> Iterator[Location | None]:
        """Read a function's debug index. The result gives its own location, then that of each op."""
        number = cursor.varint()
        if number == 0 or self._section is None:
            return repeat(None)
        if number > len(self._starts):
            raise cursor.error(f"the debug section has no function {number}")
        return self._locations_from(self._starts[number - 1], self._section.data)

    def _locations_from(self, start: int, data: bytes) -> Iterator[Location | None]:
        for slot in range(start, len(self._indices)):
            index = self._indices[slot]
            if not isinstance(self._decoded.get(index), _Stack):
                at = self._indices_at + 8 * slot
                user = Cursor(data, at, at, "")
                self._decode_all(index, user)
                self._decoded_as(index, _Stack, user)
            yield self._decoded[index].innermost
        raise InvalidProgram("the debug section has fewer locations than there are ops", self._indices_at)

    def _decode_all(self, index: int, user: Cursor) -> None:
        """Decode an entry after those that it refers to. Chains can be longer than Python's stack."""
        waiting = {} if index in self._decoded else {index: user}
        while waiting:
            index, user = waiting.popitem()
            try:
                self._decoded[index] = self._decode(self._table.entry(index - 1, user))
            except _Undecoded as needed:
                waiting[index] = user
                if needed.index in waiting:
                    raise needed.user.error("a debug entry refers to itself") from None
                waiting[needed.index] = needed.user

    def _decoded_as(self, index: int, kind: type, user: Cursor) -> Any:
        if index not in self._decoded:
            raise _Undecoded(index, user)
        if not isinstance(self._decoded[index], kind):
            raise user.error(f"expected the debug entry of {_NOUNS[kind]}")
        return self._decoded[index]

    def _reference(self, entry: Cursor, kind: type) -> Any:
        return self._decoded_as(entry.varint(), kind, entry)

    def _decode(self, entry: Cursor) -> object:
        """Only the leading fields that a `Location` needs are read."""
        match entry.varint():
            case DebugTag.LOCATION:
                scope, name = self._reference(entry, _Scope), self._strings.read(entry)
                path = scope.file.path if name == scope.file.name else name
                return _Stack(Location(path, entry.varint(), entry.varint(), scope.function), 1)
            case DebugTag.CALL_SITE:
                return _called_from(self._reference(entry, _Stack), self._reference(entry, _Stack))
            case DebugTag.SUBPROGRAM:
                file, _line = self._reference(entry, _File), entry.varint()
                return _Scope(self._strings.read(entry), file)
            case DebugTag.LEXICAL_BLOCK:
                return _Scope(self._reference(entry, _Scope).function, self._reference(entry, _File))
            case DebugTag.FILE:
                name, directory = self._strings.read(entry), self._strings.read(entry)
                return _File(name, _path(directory, name))
            case DebugTag.COMPILE_UNIT:
                return None
        return _UNKNOWN


def _path(directory: str, name: str) -> str:
    return posixpath.join(directory, name) if len(directory) + len(name) < _LONGEST_PATH else name


def _called_from(callee: _Stack, caller: _Stack) -> _Stack:
    if callee.innermost is None:
        return caller
    stack, depth = caller
    for frame in reversed(list(islice(callee.innermost.frames(), _MAX_CALLEE_FRAMES))):
        if stack is not None and depth == _MAX_FRAMES:
            stack, depth = stack.caller, depth - 1
        stack, depth = Location(frame.file, frame.line, frame.column, frame.function, stack), depth + 1
    return _Stack(stack, depth)
