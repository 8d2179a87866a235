"""The debug section: a location for each function and each of its ops."""

from __future__ import annotations

import posixpath

from tilery import ir
from tilery.bytecode.format import SUBPROGRAM_FLAGS, DebugTag
from tilery.bytecode.writer.encoder import Encoder, Strings, Table
from tilery.plugin.fields import Version

_UNKNOWN = 0


class DebugInfo:
    """NVIDIA's verifier wants the outermost frame of each op to be in the scope of its entry."""

    def __init__(self, strings: Strings, version: Version) -> None:
        self._strings = strings
        self._version = version
        self._table = Table()
        self._starts: list[int] = []
        self._indices: list[int] = []
        self._helper_scopes: dict[tuple[str, str | None], int] = {}
        self._entry_scope = _UNKNOWN
        self._stacks: dict[int, int] = {}

    def begin_function(self, entry: ir.Op) -> int:
        """Record the entry's own location, and return its number in the section."""
        self._stacks.clear()
        located = (op.location for op in entry.regions[0].walk() if op.location)
        location = entry.location or next(located, None)
        self._entry_scope = _UNKNOWN
        if location is None:
            return _UNKNOWN
        *_, outermost = location.frames()
        self._entry_scope = self._subprogram(outermost, entry.attributes["sym_name"])
        self._starts.append(len(self._indices))
        self._indices.append(self._frame(outermost, self._entry_scope))
        return len(self._starts)

    def add(self, location: ir.Location | None) -> None:
        if self._entry_scope != _UNKNOWN:
            self._indices.append(self._stack(location) if location else _UNKNOWN)

    def section(self) -> Encoder | None:
        if not self._table:
            return None
        out = Encoder()
        out.integers("I", self._starts, aligned=True)
        out.integers("Q", self._indices, aligned=True)
        return self._table.append_to(out)

    def _stack(self, location: ir.Location) -> int:
        # By identity, since comparing locations walks all their frames.
        if id(location) not in self._stacks:
            index = _UNKNOWN
            for frame in reversed([*location.frames()]):
                if id(frame) not in self._stacks:
                    self._stacks[id(frame)] = self._called_from(frame, index)
                index = self._stacks[id(frame)]
        return self._stacks[id(location)]

    def _called_from(self, frame: ir.Location, caller: int) -> int:
        if caller == _UNKNOWN:
            return self._frame(frame, self._entry_scope)
        key = (frame.file, frame.function)
        if key not in self._helper_scopes:
            self._helper_scopes[key] = self._subprogram(frame, f"inlined_{len(self._helper_scopes)}")
        return self._entry(DebugTag.CALL_SITE, self._frame(frame, self._helper_scopes[key]), caller)

    def _frame(self, frame: ir.Location, scope: int) -> int:
        return self._entry(DebugTag.LOCATION, scope, self._strings.of(frame.file), frame.line, frame.column)

    def _subprogram(self, frame: ir.Location, linkage_name: str) -> int:
        directory, name = posixpath.split(frame.file)
        file = self._entry(DebugTag.FILE, self._strings.of(name), self._strings.of(directory))
        names = self._strings.of(frame.function or linkage_name), self._strings.of(linkage_name)
        unit = self._entry(DebugTag.COMPILE_UNIT, file)
        flags = (0,) if self._version >= SUBPROGRAM_FLAGS else ()
        return self._entry(DebugTag.SUBPROGRAM, file, frame.line, *names, unit, frame.line, *flags)

    def _entry(self, tag: DebugTag, *fields: int) -> int:
        return 1 + self._table.index(Encoder().varints(tag, *fields))
