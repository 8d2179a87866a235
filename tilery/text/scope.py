"""The values that are in scope, by name."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from tilery import ir
from tilery.errors import InvalidProgram
from tilery.text import literals
from tilery.text.source import Source
from tilery.text.tree import Token


class ValueScope:
    def __init__(self, source: Source) -> None:
        self._source = source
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
            raise self._source.error(f"%{name} is already defined", offset)
        self._values[name] = values

    def find(self, use: Token) -> ir.Value:
        name, _, number = use.value[1:].partition("#")
        values = self._values.get(name)
        if values is None:
            raise self._source.error(f"%{name} is not defined here", use.start_pos)
        if not number:
            return values[0]
        with self._source.blaming(use.start_pos):
            if (index := literals.to_integer(number)) >= len(values):
                raise InvalidProgram(f"%{name} has no result #{index}: there are only {len(values)}")
        return values[index]
