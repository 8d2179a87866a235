"""`#name = attribute` and `!name = type`. A definition may follow its uses."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from tilery.bytecode.expansion import EXPANSION_LIMIT, expansion_allowance
from tilery.limits import MAX_NESTING
from tilery.text.cursor import Cursor
from tilery.text.source import Source
from tilery.text.tree import TOO_DEEP, File, Item, end_of

T = TypeVar("T")


class Aliases:
    def __init__(self, source: Source, file: File) -> None:
        self._definitions: dict[str, list[Item]] = {}
        self._values: dict[tuple[str, object], tuple[Any, int]] = {}
        """Each with the length of its text, were the aliases in it written out."""
        self._depth = 0
        self._allowance = expansion_allowance(len(source.text))
        for definition, value in file.aliases:
            name = definition.text.rstrip("=").rstrip()
            if name in self._definitions:
                raise source.error(f"the alias {name} is defined twice", definition.start)
            self._definitions[name] = value

    def read(self, cursor: Cursor, read: Callable[[Cursor], T], *, bounded: bool = False) -> T:
        """`read(cursor)`, or what it makes of the definition if an alias comes next.

        Every type, attribute and location is read through here, so this is where their nesting is limited.
        A value whose size `read` itself keeps `bounded` does not count against the expansion limit.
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
                items, allowance = self._definitions[name], self._allowance
                made = self.read(Cursor(cursor.source, items, use.start), read, bounded=bounded)
                inner, self._allowance = allowance - self._allowance, allowance
                self._values[name, read] = made, end_of(items[-1]) - items[0].start + inner
            value, length = self._values[name, read]
            self._allowance -= 0 if bounded else length
            if self._allowance < 0:
                raise cursor.error(f"the aliases, written out, exceed {EXPANSION_LIMIT}", use)
            return value
        finally:
            self._depth -= 1
