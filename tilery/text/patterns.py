"""`OpSpec.syntax` strings, compiled to the terms that both the parser and the printer follow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias, TypeVar

from tilery import ir
from tilery.errors import PluginError
from tilery.plugin.fields import Attribute, Kind, Operand, Result
from tilery.plugin.spec import OpSpec

F = TypeVar("F", bound=Operand | Result | Attribute)

_PIECE = re.compile(
    r"""(?P<space>\s*) (?:
        \$(?P<field>\w+)
      | (?P<directive>type|shared_type|parameters) \( (?P<names>[^()]*) \)
      | (?P<bracket>\(|\)\?)
      | '(?P<quoted>[^']+)'
      | (?P<literal>->|[#!]?\w[\w.]*|\S)
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Literal:
    text: str


@dataclass(frozen=True, slots=True)
class Flags:
    """Flags that stand together may come in any order."""

    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Types:
    fields: tuple[Operand | Result, ...]
    shared: bool


@dataclass(frozen=True, slots=True)
class RegionField:
    region: int
    with_parameters: bool


@dataclass(frozen=True, slots=True)
class Maybe:
    terms: Pattern
    anchor: Term
    """The first term that is not a literal."""


Term: TypeAlias = Literal | Operand | Attribute | Flags | Types | RegionField | Maybe
Pattern: TypeAlias = tuple[tuple[bool, Term], ...]
"""Each term, after whether a space is printed before it."""


@lru_cache(maxsize=4096)
def compile_syntax(spec: OpSpec, syntax: str) -> Pattern:
    try:
        return _pattern(spec, _PIECE.finditer(" " + syntax), nested=False)
    except ValueError as error:
        raise PluginError(f"the syntax of the op '{spec.name}' {error}: {syntax!r}") from None


def values_of(spec: OpSpec, op: ir.Op, field: Operand | Result) -> tuple[ir.Value, ...]:
    if isinstance(field, Result):
        return spec.split_results(op)[spec.results.index(field)]
    given = op.operands[field.name]
    return given if isinstance(given, tuple) else () if given is None else (given,)


def _pattern(spec: OpSpec, pieces: Iterator[re.Match[str]], nested: bool) -> Pattern:
    terms: list[tuple[bool, Term]] = []
    for piece in pieces:
        if piece["bracket"] == ")?" and nested:
            return tuple(terms)
        term = _term(spec, piece, pieces)
        if isinstance(term, Flags) and terms and isinstance(previous := terms[-1][1], Flags):
            terms[-1] = terms[-1][0], Flags(previous.names + term.names)
        else:
            terms.append((bool(piece["space"]), term))
    if nested:
        raise ValueError("has a '(' without a ')?'")
    return tuple(terms)


def _term(spec: OpSpec, piece: re.Match[str], pieces: Iterator[re.Match[str]]) -> Term:
    if piece["bracket"] == "(":
        return _optional(_pattern(spec, pieces, nested=True))
    if piece["bracket"] or piece["literal"] == ")":
        raise ValueError("has a parenthesis that is neither quoted nor part of '(...)?'")
    if text := piece["quoted"] or piece["literal"]:
        return Literal(text)
    names = [piece["field"]] if piece["field"] else piece["names"].replace("$", " ").split()
    if piece["directive"] in (None, "parameters") and len(names) == 1 and names[0] in spec.regions:
        return RegionField(list(spec.regions).index(names[0]), with_parameters=bool(piece["directive"]))
    if piece["field"]:
        spelled: list[Operand | Attribute] = [*spec.operands, *spec.attributes]
        field = _find(names[0], spelled, "an operand, attribute or region")
        return Flags((field.name,)) if isinstance(field, Attribute) and field.kind is Kind.FLAG else field
    if piece["directive"] == "parameters" or not names or (piece["directive"] == "type" and len(names) > 1):
        raise ValueError(f"has the wrong fields in {piece[0].strip()}")
    typed: list[Operand | Result] = [*spec.operands, *spec.results]
    fields = tuple(_find(name, typed, "an operand or result") for name in names)
    return Types(fields, shared=piece["directive"] == "shared_type")


def _optional(terms: Pattern) -> Maybe:
    anchor = next((term for _, term in terms if not isinstance(term, Literal)), None)
    if anchor is None or isinstance(anchor, Maybe):
        raise ValueError("has a '(...)?' that does not start with a field of its own")
    return Maybe(terms, anchor)


def _find(name: str, fields: list[F], wanted: str) -> F:
    for field in fields:
        if field.name == name:
            return field
    raise ValueError(f"names ${name}, which is not {wanted}")
