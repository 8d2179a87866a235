"""What the statements of one file share: the names in scope, and the readers of their parts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from tilery import ir
from tilery.text.aliases import Aliases
from tilery.text.attributes import AttributeReader
from tilery.text.cursor import Cursor
from tilery.text.locations import LocationReader
from tilery.text.source import Source
from tilery.text.types import TypeReader


class Scope:
    def __init__(self, source: Source, aliases: Aliases) -> None:
        self.source = source
        self.types = TypeReader(aliases)
        self.attributes = AttributeReader(aliases, self.types)
        self.locations = LocationReader(aliases)
        self._values: dict[str, tuple[ir.Value, ...]] = {}

    @contextmanager
    def region(self) -> Iterator[None]:
        """Names defined inside are forgotten afterwards."""
        outer = len(self._values)
        yield
        while len(self._values) > outer:
            self._values.popitem()

    def define(self, name: str, values: tuple[ir.Value, ...], offset: int) -> None:
        if name in self._values:
            raise self.source.error(f"%{name} is already defined", offset)
        self._values[name] = values

    def read_value(self, cursor: Cursor) -> ir.Value:
        name, _, number = cursor.take("VALUE", "a value such as %name").text[1:].partition("#")
        values = self._values.get(name)
        if values is None:
            raise cursor.error(f"%{name} is not defined here")
        index = cursor.to_integer(number, cursor.last) if number else 0
        if index >= len(values):
            raise cursor.error(f"%{name} has no result #{index}: there are only {len(values)}")
        return values[index]
