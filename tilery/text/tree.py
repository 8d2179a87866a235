"""The syntax tree, and the Lark parser that builds it from `grammar/tile_ir.lark`."""

from __future__ import annotations

import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeAlias

import lark

from tilery import cache
from tilery.errors import InvalidProgram
from tilery.limits import MAX_NESTING
from tilery.plugin.fields import Kind
from tilery.text.source import Source

# Lark's own annotations leave positions optional, and every child either a token or a tree.
Token: TypeAlias = Any
Tree: TypeAlias = Any
Item: TypeAlias = Any
"""A token or a tree."""

VIEWS = ("tensor_view", "partition_view", "strided_view", "gather_scatter_view")
WRITTEN_TYPES = frozenset(("tile", "pointer", "scalar_view", *VIEWS))
"""The rules of the types that have parameters."""
_TYPES = WRITTEN_TYPES | {"function_type"}
RULE_OF_KIND = {
    Kind.FLAG: "boolean",
    Kind.BOOL: "boolean",
    Kind.INT: "signed_integer",
    Kind.STRING: "string",
    Kind.SYMBOL: "symbol",
    Kind.TYPE: "type",
    Kind.INTS: "signed_integers",
    Kind.BOOLS: "booleans",
    Kind.DENSE: "constant",
    Kind.ARRAY: "attributes",
    Kind.PREDICATE: "predicate",
    Kind.HINTS: "hints",
}
CLOSERS = {"(": ")", "[": "]", "<": ">", "{": "}"}
DEPTH_CHANGE = dict.fromkeys(CLOSERS, 1) | dict.fromkeys(CLOSERS.values(), -1)
TOO_DEEP = f"this exceeds the nesting limit of {MAX_NESTING}"
# A region in generic form takes two brackets, and the innermost op has brackets of its own.
_DEEPEST_BRACKETS = 2 * MAX_NESTING + 16
_ONLY_BRACKETS = re.compile(rf"(?:[(\[<{{]\s*){{{MAX_NESTING}}}")
_NEXT_LEXEME = re.compile(r'(?:\s|//.*)*+(->|"[^"\n]*"|[-+%@#!^]?[\w$.]+|.?)')
_ENDS = ("RESULTS", "ALIAS", "$END")

# The first rule or terminal here that could come next says what a syntax error expected.
_WANTED = {
    "generic_op": "the name of an op",
    "hint_table": "a dictionary of hints",
    "attribute": "the value of an attribute",
    "architecture": "a name",
    "rows": "a number or a list of numbers",
    "type": "a type",
    "pointer_attribute": "a pointer attribute such as <multicast>",
    "_strides": "',' and 'strides'",
    "size": "an integer or '?'",
    "case": "a name",
    "integer": "an integer",
    "predicate": "a predicate (one of div_by, bounded, same_elements)",
    "symbol": "a symbol such as @name",
    "place": "a location",
    "scope": "a debug scope",
    "VALUE": "a value such as %name",
    "WORD": "a name",
    "FIELD": "a name",
    "STRING": "a string",
}


def first_token(item: Item) -> Token:
    while type(item) is lark.Tree:
        item = item.children[0]
    return item


def span(item: Item) -> tuple[int, int]:
    last = item
    while type(last) is lark.Tree:
        last = last.children[-1]
    return first_token(item).start_pos, last.end_pos


def subtrees(tree: Tree) -> list[Tree]:
    return [child for child in tree.children if type(child) is lark.Tree]


def as_rule(source: Source, item: Item, rule: str) -> Tree:
    """The same text as a tree of this rule."""
    if type(item) is lark.Tree and (item.data == rule or (rule == "type" and item.data in _TYPES)):
        return item
    return read_tree(source, rule, *span(item))


def read_tree(
    source: Source,
    rule: str = "start",
    start: int = 0,
    end: int | None = None,
    check_first: Callable[[Token], None] | None = None,
) -> Tree:
    """Parse the text, or a span of it. Brackets are counted on the way, to stop at the nesting limit."""
    parser: Any = _parser().parse_interactive(source.text[start:end], start=rule)
    opened: list[Token] = []
    last_end = start
    try:
        for token in parser.lexer_thread.lex(parser.parser_state):
            parser.parser_state.feed_token(token)
            token.start_pos += start
            last_end = token.end_pos = token.end_pos + start
            if check_first:
                check_first(token)
                check_first = None
            if token.value in CLOSERS:
                opened.append(token)
                if len(opened) > _DEEPEST_BRACKETS:
                    raise source.error(TOO_DEEP, token.start_pos)
            elif token.value in DEPTH_CHANGE:
                opened.pop()
        return parser.feed_eof()
    except lark.UnexpectedInput as error:
        raise _syntax_error(source, parser, opened, last_end, getattr(error, "token", None)) from None


def _syntax_error(source: Source, parser: Any, opened: list[Token], end: int, token: Token) -> InvalidProgram:
    """`end` is that of the last token that fitted. `token` is None if no terminal matches what follows."""
    match: Any = _NEXT_LEXEME.match(source.text, end)
    found, offset = match[1][:40], match.start(1)
    possible = {name for name in parser.choices() if not name.isupper()} | parser.accepts()
    if _ONLY_BRACKETS.match(source.text, offset):
        return source.error(TOO_DEEP, offset)
    if token is None and found == '"':
        return source.error("expected '\"' to end this string on its line", offset)
    if token is None or (not opened and DEPTH_CHANGE.get(found) == -1 and token.type != "$END"):
        hint = "; a comment starts with //" if found in ("#", "/") else ""
        return source.error(f"unexpected character {found[0]!a}{hint}", offset)
    if opened and "generic_op" not in possible and (DEPTH_CHANGE.get(found) == -1 or token.type in _ENDS):
        bracket, closer, at = opened[-1], CLOSERS[opened[-1].value], source.location(offset)
        if found != closer:
            before = f" before the '{found}' at line {at.line}, column {at.column}" if found else ""
            return source.error(f"expected '{closer}' to close this '{bracket}'{before}", bracket.start_pos)
    if "OPERATOR" in possible:  # among the items of a statement, where nearly anything may stand
        return source.error(f"unexpected '{found}'", offset)
    marks = [terminal.pattern for terminal in _parser().terminals if terminal.name in possible]
    wanted = " or ".join(sorted(f"'{mark.value}'" for mark in marks if mark.type == "str")) or "nothing more"
    return source.expected(
        next((_WANTED[name] for name in _WANTED if name in possible), wanted), found, offset, end
    )


@lru_cache(maxsize=1)
def _parser() -> lark.Lark:
    package = Path(__file__).parents[1]
    in_wheel = package / "grammar"
    folder = in_wheel if in_wheel.is_dir() else package.parent / "grammar"
    grammar = (folder / "tile_ir.lark").read_text(encoding="utf-8")
    rules = sorted(
        {"start", "attribute", "case", "dictionary", "location", "parameters", *RULE_OF_KIND.values()}
    )
    build = partial(
        lark.Lark, grammar, parser="lalr", start=rules, keep_all_tokens=True, maybe_placeholders=False
    )
    # The tables are slow to compute. Lark would keep them in the shared folder for temporary files,
    # where anyone could plant a pickle, and another process could read them half written.
    with suppress(OSError):
        checksum = zlib.crc32(f"{grammar}{lark.__version__}{sys.version}".encode())
        tables = cache.folder() / f"grammar-{checksum:08x}"
        if not tables.exists():
            with cache.replacing(tables) as new:
                build(cache=str(new))
        return build(cache=str(tables))
    return build()
