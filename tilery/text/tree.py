"""The syntax tree, and the Lark parser that builds it from `grammar/tile_ir.lark`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from lark import Lark, Token, UnexpectedToken
from lark.lexer import Lexer

from tilery.errors import InvalidProgram
from tilery.limits import MAX_NESTING
from tilery.text.source import Source

CLOSERS = {"(": ")", "[": "]", "<": ">", "{": "}"}
CLOSING = frozenset(CLOSERS.values())
_STARTERS = ("RESULTS", "ALIAS")
# A region in generic form takes two brackets, and the innermost op has brackets of its own.
_DEEPEST_BRACKETS = 2 * MAX_NESTING + 16
TOO_DEEP = f"this exceeds the nesting limit of {MAX_NESTING}"


@dataclass(slots=True)
class Leaf:
    type: str
    """The name of its terminal."""
    text: str
    start: int


@dataclass(slots=True)
class Group:
    """Brackets and what they hold. `text` is the opening bracket, and `items` end with the closing one."""

    type: str
    text: str
    start: int
    items: list[Item]


@dataclass(slots=True)
class Block:
    """Braces around statements."""

    type: str
    text: str
    start: int
    statements: list[Run]
    closer: Leaf


Item: TypeAlias = Leaf | Group | Block


@dataclass(slots=True)
class Run:
    """A statement, and those after it that name no results."""

    results: Leaf | None
    items: list[Item]


@dataclass(slots=True)
class File:
    statements: list[Run]
    aliases: list[tuple[Leaf, list[Item]]]


def end_of(item: Item) -> int:
    if isinstance(item, Leaf):
        return item.start + len(item.text)
    return (item.items[-1] if isinstance(item, Group) else item.closer).start + 1


def first_leaf(source: Source) -> Leaf | None:
    """What the text starts with. Only enough is read to see whether it starts by nesting too deeply."""
    leaves = _items(list(islice(_lexer().lex(source), _DEEPEST_BRACKETS + 1)))
    return leaves[0] if leaves else None


def read_tree(source: Source) -> File:
    try:
        return _parser().parse(source)  # type: ignore[return-value]
    except UnexpectedToken as error:
        # The lexer has matched the brackets, so only a definition can be out of place.
        token = error.token
        if token.type == "$END":
            raise source.error("expected the value of the alias", len(source.text)) from None
        raise source.error(f"unexpected '{token[:40]}'", token.start_pos or 0) from None


class _Lexer(Lexer):
    """The grammar's terminals as one pattern, which is several times faster than Lark's own lexer.

    It also matches brackets, to name the one that is left open and to stop at the nesting limit.
    """

    def __init__(self, configuration: Any) -> None:
        terminals = sorted(configuration.terminals, key=lambda terminal: -terminal.priority)
        choices = [f"(?P<{terminal.name}>{terminal.pattern.to_regexp()})" for terminal in terminals]
        self._pattern = re.compile("|".join([*choices, "(?P<STRAY>.)"]))

    def lex(self, source: Source) -> Iterator[Token]:  # type: ignore[override]
        opened: list[Leaf] = []
        for match in self._pattern.finditer(source.text):
            kind, text = match.lastgroup or "", match.group()
            if kind == "SPACE":
                continue
            if text in CLOSERS:
                opened.append(Leaf(kind, text, match.start()))
                if len(opened) > _DEEPEST_BRACKETS:
                    raise source.error(TOO_DEEP, match.start())
            elif text in CLOSING and opened and CLOSERS[opened[-1].text] == text:
                opened.pop()
            elif (
                text in CLOSING
                or kind == "STRAY"
                or (kind in _STARTERS and opened and opened[-1].type != "LBRACE")
            ):
                raise _misplaced(source, Leaf(kind, text, match.start()), opened)
            yield Token(kind, text, match.start())
        if opened:
            bracket = opened[-1].text
            raise source.error(f"expected '{CLOSERS[bracket]}' to close this '{bracket}'", opened[-1].start)


def _misplaced(source: Source, leaf: Leaf, opened: list[Leaf]) -> InvalidProgram:
    if leaf.text == '"':
        return source.error("expected '\"' to end this string on its line", leaf.start)
    if leaf.type == "STRAY" or not opened:
        hint = "; a comment starts with //" if leaf.text in ("#", "/") else ""
        return source.error(f"unexpected character {leaf.text!a}{hint}", leaf.start)
    bracket, found = opened[-1], source.location(leaf.start)
    return source.error(
        f"expected '{CLOSERS[bracket.text]}' to close this '{bracket.text}' before the '{leaf.text[:40]}' "
        f"at line {found.line}, column {found.column}",
        bracket.start,
    )


def _items(children: list[Any]) -> list[Any]:
    return [Leaf(c.type, c.value, c.start_pos or 0) if type(c) is Token else c for c in children]


class _TreeBuilder:
    """Lark calls the method that is named after a rule as soon as it has matched the rule."""

    def start(self, children: list[Any]) -> File:
        statements = [child for child in children if isinstance(child, Run)]
        return File(statements, [child for child in children if not isinstance(child, Run)])

    def alias(self, children: list[Any]) -> tuple[Leaf, list[Item]]:
        name, *value = _items(children)
        return name, value

    def statement(self, children: list[Any]) -> Run:
        items = _items(children)
        return Run(items[0], items[1:]) if items[0].type == "RESULTS" else Run(None, items)

    def region(self, children: list[Any]) -> Block:
        opener, *statements, closer = _items(children)
        return Block("REGION", opener.text, opener.start, statements, closer)

    def parentheses(self, children: list[Any]) -> Group:
        opener, *items = _items(children)
        return Group(opener.type, opener.text, opener.start, items)

    dictionary = brackets = angles = parentheses


@cache
def _lexer() -> _Lexer:
    return _Lexer(_parser().lexer_conf)


@cache
def _parser() -> Lark:
    package = Path(__file__).parents[1]
    in_wheel = package / "grammar"
    folder = in_wheel if in_wheel.is_dir() else package.parent / "grammar"
    grammar = (folder / "tile_ir.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer=_Lexer, transformer=_TreeBuilder())
