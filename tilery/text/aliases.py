"""`#name = attribute` and `!name = type`. A definition may follow its uses."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from tilery.limits import MAX_NESTING
from tilery.text.cursor import Cursor
from tilery.text.source import Source
from tilery.text.tree import TOO_DEEP, File, Item

T = TypeVar("T")


class Aliases:
    def __init__(self, source: Source, file: File) -> None:
        self._definitions: dict[str, list[Item]] = {}
        self._values: dict[tuple[str, object], Any] = {}
        self._depth = 0
        for definition, value in file.aliases:
            name = definition.text.rstrip("=").rstrip()
            if name in self._definitions:
                raise source.error(f"the alias {name} is defined twice", definition.start)
            self._definitions[name] = value

    def read(self, cursor: Cursor, read: Callable[[Cursor], T]) -> T:
        """`read(cursor)`, or what it makes of the definition if an alias comes next.

        Every type, attribute and location is read through here, so this is where their nesting is limited.
        """
        if self._depth >= MAX_NESTING:
            raise cursor.error(TOO_DEEP, cursor.next)
        self._depth += 1
        try:
            name = cursor.next.text
            if name not in self._definitions:
                if name[:1] in ("#", "!") and "." not in name:
                    raise cursor.error(f"the alias {name} is not defined", cursor.next)
                return read(cursor)
            use = cursor.skip()
            if (name, read) not in self._values:
                definition = Cursor(cursor.source, self._definitions[name], use.start)
                self._values[name, read] = self.read(definition, read)
            return self._values[name, read]
        finally:
            self._depth -= 1
