"""Attributes: bare where an op's declaration gives their kind, tagged everywhere else."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tilery import ir
from tilery.bytecode import elements
from tilery.bytecode.format import ENUM_CASE_SINCE, HINT_SINCE, AttributeTag
from tilery.bytecode.writer.encoder import Encoder, Inexpressible, Strings, Table, require
from tilery.bytecode.writer.types import Types
from tilery.plugin import Enum, Kind
from tilery.plugin.fields import FIRST_VERSION, Version


class Attributes:
    def __init__(self, strings: Strings, types: Types, version: Version) -> None:
        self._strings = strings
        self._types = types
        self._version = version
        self.constants = Table("Q")
        self._known_constants: dict[ir.Dense, int] = {}

    def declared(self, out: Encoder, kind: Kind | Enum, value: Any, has_result: bool) -> None:
        """An op's attribute. A constant has the type of the op's first result, if there is one."""
        match kind:
            case Enum():
                since = ENUM_CASE_SINCE.get((kind.name, value), FIRST_VERSION)
                require(since, self._version, f"the {kind.name} '{value}'")
                out.varints(kind.cases.index(value))
            case Kind.DENSE:
                self.dense(out, value, typed=not has_result)
            case Kind.PREDICATE:
                self.tagged(out, value)
            case Kind.INT | Kind.BOOL:
                out.varints(value)
            case Kind.STRING | Kind.SYMBOL:
                out.varints(self._strings.of(value))
            case Kind.TYPE:
                out.varints(self._types.of(value))
            case Kind.INTS:
                out.integers("i", value)
            case Kind.BOOLS:
                out.integers("?", value)
            case Kind.ARRAY:
                self._array(out, value)
            case Kind.HINTS:
                self.hints(out, value)

    def hints(self, out: Encoder, hints: Mapping[str, Mapping[str, Any]]) -> None:
        # cuda-tile gives every entry an empty `default`, which says nothing that an old version would lose.
        kept = {key: entries for key, entries in hints.items() if entries or _since(key) <= self._version}
        for architecture, entries in kept.items():
            for key in (architecture, *entries):
                require(_since(key), self._version, f"the hint key '{key}'")
        self._dictionary(out, kept)

    def dense(self, out: Encoder, dense: ir.Dense, *, typed: bool) -> None:
        if dense not in self._known_constants:
            stored = elements.encode(dense)
            self._known_constants[dense] = self.constants.index(Encoder().varints(len(stored)) + stored)
        if typed:
            out.varints(self._types.of(dense.type))
        out.varints(self._known_constants[dense])

    def tagged(self, out: Encoder, value: Any) -> None:
        match value:
            case ir.DivBy():
                _optional_pair(out.varints(AttributeTag.DIV_BY, value.divisor), value.every, value.along)
            case ir.Bounded():
                _optional_pair(out.varints(AttributeTag.BOUNDED), value.lower, value.upper)
            case ir.SameElements():
                out.varints(AttributeTag.SAME_ELEMENTS).integers("q", value.values)
            case ir.Scalar():
                self._number(out, value)
            case ir.Dense():
                self.dense(out.varints(AttributeTag.DENSE), value, typed=True)
            case bool():
                out.varints(AttributeTag.BOOL, value)
            case int():
                out.varints(AttributeTag.INTEGER, self._types.of(ir.I64), value)
            case str():
                out.varints(AttributeTag.STRING, self._strings.of(value))
            case tuple():
                self._array(out.varints(AttributeTag.ARRAY), value)
            case dict():
                self._dictionary(out.varints(AttributeTag.DICTIONARY), value)
            case _ if isinstance(value, ir.Type):
                out.varints(AttributeTag.TYPE, self._types.of(value))
            case _:
                raise Inexpressible(f"bytecode has no encoding for the attribute {value!r}")

    def _number(self, out: Encoder, scalar: ir.Scalar) -> None:
        number, bits = scalar.type, elements.scalar_bits(scalar)
        out.varints(AttributeTag.FLOAT if number.is_float else AttributeTag.INTEGER, self._types.of(number))
        if not number.is_float:
            out.varints(bits)
        elif number.bits <= 8:
            out.append(bits)
        else:
            out.zigzag(bits)

    def _array(self, out: Encoder, items: Sequence[Any]) -> None:
        out.varints(len(items))
        for item in items:
            self.tagged(out, item)

    def _dictionary(self, out: Encoder, entries: Mapping[str, Any]) -> None:
        out.varints(len(entries))
        for key, value in entries.items():
            if not key:
                raise Inexpressible("bytecode cannot hold an empty key")
            self.tagged(out.varints(self._strings.of(key)), value)


def _since(hint_key: str) -> Version:
    return HINT_SINCE.get(hint_key, FIRST_VERSION)


def _optional_pair(out: Encoder, first: int | None, second: int | None) -> None:
    out.varints((first is not None) | (second is not None) << 1)
    for value in (first, second):
        if value is not None:
            out.zigzag(value)
