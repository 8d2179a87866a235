"""Reading the items of a statement from left to right, into and out of brackets."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from tilery.errors import InvalidProgram
from tilery.text.source import Source
from tilery.text.tree import CLOSERS, CLOSING, Block, Group, Item, Leaf, end_of

T = TypeVar("T")

_INTEGER = re.compile(r"-?(?:0x[0-9A-Fa-f]+|[0-9]+)")
_LONGEST_INTEGER = 64


class Cursor:
    """`next` is the item to be read; after the last comes one of type END."""

    def __init__(self, source: Source, items: Sequence[Item], start: int) -> None:
        self.source = source
        self._items: Sequence[Item] = [*items, Leaf("END", "", end_of(items[-1]) if items else start)]
        self._index = 0
        self._outer: list[tuple[Sequence[Item], int]] = []
        self._declined: list[str] = []
        self.next = self.last = self._items[0]

    def after_next(self) -> Item:
        return self._items[min(self._index + 1, len(self._items) - 1)]

    def skip(self) -> Item:
        """Pass the next item, with all that it holds. It must be neither END nor a closing bracket."""
        self.last = item = self.next
        self._index += 1
        self.next = self._items[self._index]
        if self._declined:
            self._declined = []
        return item

    def take(self, kind: str, description: str) -> Item:
        if self.next.type != kind:
            raise self.expected(description)
        return self.skip()

    def accept(self, literal: str) -> bool:
        item = self.next
        if item.text != literal:
            return False
        if literal in CLOSING:
            self._items, self._index = self._outer.pop()
        elif not isinstance(item, Leaf):
            self._outer.append((self._items, self._index))
            self._items, self._index = _contents(item), -1
        self.skip()
        return True

    def expect(self, *literals: str) -> None:
        for literal in literals:
            if not self.accept(literal):
                raise self.expected(f"'{literal}'")

    def decline(self, description: str) -> None:
        """Note something optional that is not here, for the error if nothing else fits either."""
        self._declined.append(description)

    def listed(self, opener: str, read: Callable[[], T]) -> list[T]:
        """What `read` reads, any number of times, between brackets and with commas between."""
        self.expect(opener)
        closer = CLOSERS[opener]
        found: list[T] = []
        while not self.accept(closer):
            if found and not self.accept(","):
                raise self.expected(f"',' or '{closer}'")
            found.append(read())
        return found

    def integer(self, description: str = "an integer") -> int:
        if not _INTEGER.fullmatch(self.next.text):
            raise self.expected(description)
        return self.to_integer(self.skip().text, self.last)

    def to_integer(self, digits: str, item: Item) -> int:
        if len(digits) <= _LONGEST_INTEGER:
            value = int(digits, 16 if "x" in digits else 10)
            if -(1 << 63) <= value < 1 << 64:
                return value
        raise self.error("this integer is out of range for 64 bits", item)

    def choice(self, description: str, cases: Sequence[str]) -> str:
        """One of `cases`, bare or in quotes."""
        case = self.next.text.strip('"')
        if case not in cases:
            raise self.expected(describe_choice(description, cases))
        self.skip()
        return case

    def error(self, message: str, item: Item | None = None) -> InvalidProgram:
        return self.source.error(message, (item or self.last).start)

    def expected(self, description: str) -> InvalidProgram:
        item, offset = self.next, self.next.start
        found = "the end of the statement" if item.type == "END" else f"'{item.text[:40]}'"
        # Something missing at the end of a line is reported there, not at the next statement.
        if item.type == "WORD" and "\n" in self.source.text[end_of(self.last) : offset]:
            offset = end_of(self.last)
        wanted = ", ".join(self._declined) + " or " * bool(self._declined) + description
        return self.source.error(f"expected {wanted}, found {found}", offset)


def describe_choice(description: str, cases: Sequence[str]) -> str:
    return f"{description} (one of {', '.join(cases)})"


def _contents(item: Group | Block) -> Sequence[Item]:
    if isinstance(item, Group):
        return item.items
    runs = item.statements
    return [*(part for run in runs for part in (run.results, *run.items) if part), item.closer]
