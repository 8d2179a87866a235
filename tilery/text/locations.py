"""`loc(...)` and the debug scopes that it refers to, both read and printed."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from tilery.ir import Location
from tilery.limits import MAX_NESTING
from tilery.text import literals
from tilery.text.aliases import Aliases
from tilery.text.cursor import Cursor

_PREFIX = "#cuda_tile."
_SCOPES = ("di_subprogram", "di_lexical_block", "di_compile_unit")
# Aliases can double a call stack with each line. Half the limit leaves room to print it and read it back.
_MAX_FRAMES = MAX_NESTING // 2


class _Scope(NamedTuple):
    function: str | None = None
    file: str = ""
    directory: str = ""


class LocationReader:
    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases

    def trailing(self, cursor: Cursor) -> Location | None:
        """The location that ends an op or a parameter, if there is one and it is known."""
        return self._read(cursor) if cursor.next.text == "loc" else None

    def _read(self, cursor: Cursor) -> Location | None:
        return self._aliases.read(cursor, self._location, bounded=True)

    def _location(self, cursor: Cursor) -> Location | None:
        if cursor.next.type == "STRING":
            return self._named(cursor, literals.read_string(cursor))
        if cursor.accept("unknown"):
            return None
        if cursor.accept("loc"):
            return self._enclosed(cursor)
        if cursor.accept("fused"):
            if cursor.next.text == "<":
                cursor.skip()
            return next(filter(None, cursor.listed("[", lambda: self._read(cursor))), None)
        if cursor.accept("callsite"):
            cursor.expect("(")
            callee = self._read(cursor)
            cursor.expect("at")
            caller = self._read(cursor)
            cursor.expect(")")
            return _called_from(callee, caller)
        if not cursor.accept(_PREFIX + "di_loc"):
            raise cursor.expected("a location")
        cursor.expect("<")
        location = self._read(cursor)
        cursor.expect("in")
        scope = self._aliases.read(cursor, self._scope, bounded=True)
        cursor.expect(">")
        if location is None:
            return None
        path = posixpath.join(scope.directory, scope.file) if location.file == scope.file else location.file
        return replace(location, file=path, function=scope.function)

    def _enclosed(self, cursor: Cursor) -> Location | None:
        cursor.expect("(")
        location = self._read(cursor)
        cursor.expect(")")
        return location

    def _named(self, cursor: Cursor, name: str) -> Location | None:
        """`"file":line:column`, perhaps with the end of a range, or `"name"` around a location."""
        if not cursor.accept(":"):
            return self._enclosed(cursor) if cursor.next.text == "(" else None
        line = _natural(cursor)
        column = _natural(cursor) if cursor.accept(":") else 0
        if cursor.accept("to"):
            while cursor.next.type == "NUMBER" or cursor.next.text == ":":
                cursor.skip()
        return Location(name, line, column)

    def _scope(self, cursor: Cursor) -> _Scope:
        if cursor.accept(_PREFIX + "di_file"):
            cursor.expect("<")
            file = literals.read_string(cursor)
            cursor.expect("in")
            scope = _Scope(None, file, literals.read_string(cursor))
            cursor.expect(">")
            return scope
        if cursor.next.text.removeprefix(_PREFIX) not in _SCOPES:
            raise cursor.expected("a debug scope")
        cursor.skip()
        fields = dict(cursor.listed("<", lambda: self._scope_field(cursor)))
        function = fields.get("name", fields.get("scope", _Scope()).function)
        return fields.get("file", _Scope())._replace(function=function)

    def _scope_field(self, cursor: Cursor) -> tuple[str, Any]:
        key = literals.read_key(cursor)
        cursor.expect("=")
        if key in ("file", "scope"):
            return key, self._aliases.read(cursor, self._scope, bounded=True)
        if key == "name":
            return key, literals.read_string(cursor)
        while cursor.next.text not in (",", ">"):
            cursor.skip()
        return key, None


def _natural(cursor: Cursor) -> int:
    value = cursor.integer("a line or column number")
    if not 0 <= value < 1 << 32:
        raise cursor.error(f"{value} is out of range for a line or column number")
    return value


def _called_from(callee: Location | None, caller: Location | None) -> Location | None:
    frames = [frame for stack in (callee, caller) if stack for frame in stack.frames()]
    location = None
    for frame in reversed(frames[:_MAX_FRAMES]):
        location = replace(frame, caller=location)
    return location


def show_location(location: Location) -> str:
    frames = [
        f"{literals.show_string(frame.file)}:{frame.line}:{frame.column}"
        for frame in islice(location.frames(), _MAX_FRAMES)
    ]
    return f"loc({''.join(f'callsite({frame} at ' for frame in frames[:-1])}{frames[-1]}{')' * len(frames)}"
