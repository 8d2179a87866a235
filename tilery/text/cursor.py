"""Reading the items of a statement from left to right."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import lark

from tilery.errors import InvalidProgram
from tilery.text.source import Source
from tilery.text.tree import (
    DEPTH_CHANGE,
    WRITTEN_TYPES,
    Item,
    Token,
    Tree,
    first_token,
    read_tree,
    span,
)

_ITEM_RULES = WRITTEN_TYPES | {"constant", "dictionary", "location", "region", "generic"}
_OPENS_PHRASE = re.compile(r'[\w(\[<{"@#!]|-\d')
_GOES_ON = re.compile(r"loc\(|(?:tile|ptr|dense|array|div_by|bounded|same_elements|[#!]\w*+\..*)<")
_END = lark.Token("END", "")


class Cursor:
    """`next` is the item to be read, and `token` is its first token. After the last comes one of type END."""

    def __init__(self, source: Source, items: Sequence[Item], last: Item) -> None:
        self.source = source
        self._rest = [_END, _END, *reversed(items)]
        self.next = last
        self.skip()

    def after_next(self) -> Token:
        return first_token(self.next.children[1] if self.next is not self.token else self._rest[-1])

    def skip(self) -> Item:
        """Pass the next item, with all that it holds."""
        self.last = self.next
        self.next = item = self._rest.pop()
        self.token: Token = first_token(item) if type(item) is lark.Tree else item
        self._declined: tuple[str, ...] = ()
        return self.last

    def skip_token(self) -> Token:
        """Pass one token. What looks like fixed syntax may be an op's own, so a tree falls into its items."""
        if self.next is not self.token:
            self.next, *inner = _items_in(self.next)
            self._rest += reversed(inner)
        return self.skip()

    def at(self, rule: str) -> bool:
        return self.next is not self.token and self.next.data == rule

    def take(self, terminal: str, description: str) -> Token:
        if self.token.type != terminal:
            raise self.expected(description)
        return self.skip_token()

    def accept(self, literal: str) -> bool:
        if literal == "tile" and self.token.type == "PLAIN_TILE":
            self.next = read_tree(self.source, "type", *span(self.token))
        elif self.token.value != literal:
            return False
        self.skip_token()
        return True

    def expect(self, literal: str) -> None:
        if not self.accept(literal):
            raise self.expected(f"'{literal}'")

    def phrase(self, description: str, typed: bool = False) -> Item:
        """Pass a type, an attribute, a location or parameters, as an item that spans its text.

        A `typed` phrase goes on over a colon or an arrow, and a type.
        """
        first = self.token
        if first.type == "PLAIN_TILE" or (first is not self.next and first.type != "GENERIC_NAME"):
            return self.skip()
        if not _OPENS_PHRASE.match(first):
            raise self.expected(description)
        self._skip_brackets()
        if _GOES_ON.fullmatch(first.value + self.token.value):
            self._skip_brackets()
        # In an op's own syntax a colon starts the signature, and no type there is a bare integer type.
        typed = typed or (first.type == "NUMBER" and self.after_next().value in ("i32", "i64"))
        if typed and self.accept("->" if first.value == "(" else ":"):
            self.phrase("a type")
        return lark.Tree("phrase", [first, self.last])

    def _skip_brackets(self) -> None:
        """Pass one token, and if it is a bracket all up to its partner."""
        depth = DEPTH_CHANGE.get(self.skip_token().value, 0)
        while depth:
            item = self.skip()
            depth += 0 if type(item) is lark.Tree else DEPTH_CHANGE.get(item.value, 0)

    def decline(self, description: str) -> None:
        """Note something optional that is not here, for the error if nothing else fits either."""
        self._declined += (description,)

    def error(self, message: str, item: Item | None = None) -> InvalidProgram:
        return self.source.error(message, first_token(self.last if item is None else item).start_pos)

    def expected(self, description: str) -> InvalidProgram:
        wanted = ", ".join(self._declined) + " or " * bool(self._declined) + description
        return self.source.expected(wanted, self.token.value, self.token.start_pos, span(self.last)[1])


def _items_in(tree: Tree) -> Iterator[Item]:
    for child in tree.children:
        if type(child) is lark.Tree and child.data not in _ITEM_RULES:
            yield from _items_in(child)
        else:
            yield child
