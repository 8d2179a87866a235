"""Places in source files."""

from __future__ import annotations

import linecache
from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Location:
    """A line in a file. `caller` is the call site when the line was inlined from a helper."""

    file: str
    line: int
    column: int = 0
    function: str | None = None
    caller: Location | None = None
    text: str | None = field(default=None, compare=False)
    """The line itself, for sources that cannot be read back from `file`."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def frames(self) -> Iterator[Location]:
        """This location, then its call sites from the innermost outwards."""
        frame: Location | None = self
        while frame is not None:
            yield frame
            frame = frame.caller

    def source_line(self) -> str:
        """The text of the line, or "" if it is not to be had."""
        if self.text is not None:
            return self.text
        try:
            return linecache.getline(self.file, self.line).rstrip()
        except (OSError, ValueError):  # the name comes from the program and can be anything
            return ""


class ForDisplay(Location):
    """The place of an op that the front end removes, and that runs only so that a debugger can show it."""

    __slots__ = ()

    @classmethod
    def at(cls, place: Location) -> ForDisplay:
        return cls(place.file, place.line, place.column, place.function, place.caller)
