"""The errors that tilery raises. None is a RuntimeError: libraries catch that to fall back silently."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypeAlias

from tilery.ir import Location

FaultKind: TypeAlias = Literal[
    "assertion", "out-of-bounds", "deadlock", "undefined-value", "data-race", "undefined-behavior",
    "non-finite",
]  # fmt: skip

_WIDEST_EXCERPT = 160


class Error(Exception):
    """The base of all tilery errors."""


class _ProgramError(Error):
    """An error in a program, at a place in its source or a byte offset in its bytecode."""

    def __init__(self, message: str, place: Location | int | None = None) -> None:
        super().__init__(message, place)
        self.message = message
        self.location = place if isinstance(place, Location) else None
        self.offset = place if isinstance(place, int) else None

    def __str__(self) -> str:
        if self.offset is not None:
            return f"byte offset {self.offset}: {self.message}"
        if self.location is None:
            return self.message
        column = f":{self.location.column}" if self.location.column else ""
        return "\n".join([f"{self.location}{column}: {self.message}", *_excerpt(self.location)])


class InvalidProgram(_ProgramError):
    """Malformed text or bytecode, or a module that fails verification."""


class Unsupported(_ProgramError):
    """An op, version or preview feature that no loaded plugin provides."""


class InvalidLaunch(Error):
    """The grid or the arguments do not fit the entry. Nothing has been written."""


class PluginError(Error):
    """A plugin failed to load, clashes with another or broke the contract of a hook."""


class KernelFault(Error):
    """The kernel's own bug. `notes` are other places that matter, each with what happened there.

    In strict mode it can be the program's instead, and then `kernel` is empty.
    """

    def __init__(
        self,
        kind: FaultKind,
        message: str,
        *,
        kernel: str = "",
        block: tuple[int, int, int] = (0, 0, 0),
        location: Location | None = None,
        notes: Sequence[tuple[str, Location | None]] = (),
        hint: str | None = None,
        grid: tuple[int, int, int] | None = None,
        shapes: Mapping[str, tuple[int, ...]] | None = None,
        argument: str | int | None = None,
        index: tuple[int, ...] | None = None,
    ) -> None:
        super().__init__(kind, message)
        self.kind = kind
        self.message = message
        self.kernel = kernel
        self.block = block
        self.location = location
        self.notes = tuple(notes)
        self.hint = hint
        self.grid = grid
        self.shapes = dict(shapes or {})
        """Those of the arguments that it names."""
        self.argument = argument
        """The one that was accessed: the parameter's name, or its position if it has none."""
        self.index = index
        """Of the element in that argument, or of the tile if it is a whole tile that is out of bounds."""

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), kernel=self.kernel, block=self.block), self.args, self.__dict__

    def __str__(self) -> str:
        place = f"in kernel '{self.kernel}', block {self.block}" if self.kernel else "in the host's code"
        lines = [f"{self.kind} {place}: {self.message}"]
        lines += _call_stack(self.location)
        for note, location in self.notes:
            lines += [f"note: {note}", *_call_stack(location)]
        if self.grid:
            shapes = (f"; {name} has shape {shape}" for name, shape in self.shapes.items())
            lines.append(f"launch: the grid is {self.grid}{''.join(shapes)}")
        if self.hint:
            lines.append(f"hint: {self.hint}")
        return "\n".join(lines)


def _call_stack(location: Location | None) -> list[str]:
    lines = []
    for depth, frame in enumerate(location.frames() if location else ()):
        function = f", in {frame.function}" if frame.function else ""
        lines.append(f"  {'called from' if depth else 'at'} {frame}{function}")
        if text := frame.source_line().strip():
            lines.append(f"    {text[:_WIDEST_EXCERPT]}")
    return lines


def _excerpt(location: Location) -> list[str]:
    """The line with a caret under its column. A very long line is cut around the caret."""
    text = location.source_line()
    if not text:
        return []
    column = max(location.column - 1, 0)
    start = max(column - _WIDEST_EXCERPT // 2, 0) if len(text) > _WIDEST_EXCERPT else 0
    indent = "".join(c if c == "\t" else " " for c in text[start:column])
    return [f"  {text[start : start + _WIDEST_EXCERPT]}", f"  {indent}^"]
