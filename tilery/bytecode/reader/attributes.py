"""Attributes: bare where an op's declaration gives their kind, tagged everywhere else."""

from __future__ import annotations

from typing import Any

from tilery import ir
from tilery.bytecode import elements
from tilery.bytecode.expansion import EXPANSION_LIMIT, expansion_allowance
from tilery.bytecode.format import AttributeTag
from tilery.bytecode.reader.cursor import Cursor, Strings, Table, signed
from tilery.bytecode.reader.types import Types
from tilery.errors import InvalidProgram
from tilery.limits import MAX_NESTING
from tilery.plugin import Enum, Kind


class Attributes:
    def __init__(self, strings: Strings, types: Types, constants: Cursor | None, file_size: int) -> None:
        self._strings = strings
        self._types = types
        self._constants = Table(constants, "constant", "Q")
        self._elements: dict[tuple[int, ir.NumberType, int], bytes] = {}
        self._allowance = expansion_allowance(file_size)

    def expand(self, size: int, cursor: Cursor) -> None:
        """Account for one more use of a shared table entry."""
        self._allowance -= size
        if self._allowance < 0:
            raise cursor.error(f"repeated strings and signatures exceed {EXPANSION_LIMIT}")

    def string(self, cursor: Cursor) -> str:
        string = self._strings.read(cursor)
        self.expand(len(string), cursor)
        return string

    def symbol(self, cursor: Cursor) -> str:
        if name := self.string(cursor):
            return name
        raise cursor.error("a name is empty")

    def declared(self, cursor: Cursor, kind: Kind | Enum, result: ir.Type | None) -> Any:
        """An op's attribute. A constant has the type of the op's first `result`, if there is one."""
        if isinstance(kind, Enum):
            return cursor.choice(kind.cases, kind.name)
        match kind:
            case Kind.DENSE:
                return self.dense(cursor, result or self._types.read(cursor))
            case Kind.PREDICATE:
                return self._tagged_as(cursor, (ir.DivBy, ir.Bounded, ir.SameElements), kind)
            case Kind.INT:
                return signed(cursor.varint())
            case Kind.BOOL | Kind.FLAG:
                return bool(cursor.byte())
            case Kind.STRING:
                return self.string(cursor)
            case Kind.SYMBOL:
                return self.symbol(cursor)
            case Kind.TYPE:
                return self._types.of_value(cursor)
            case Kind.INTS:
                return cursor.integers("i", "integers")
            case Kind.BOOLS:
                return cursor.integers("?", "booleans")
            case Kind.ARRAY:
                items = self._array(cursor, 1)
                return tuple(ir.Scalar(ir.I1, bytes([i])) if isinstance(i, bool) else i for i in items)
            case Kind.HINTS:
                start = cursor.position
                return _checked_hints(self._dictionary(cursor, 1), start)

    def entry_hints(self, cursor: Cursor) -> dict[str, Any]:
        start = cursor.position
        return _checked_hints(self._tagged_as(cursor, (dict,), Kind.HINTS), start)

    def argument_attributes(self, cursor: Cursor) -> tuple[Any, ...]:
        return self._tagged_as(cursor, (tuple,), Kind.ARRAY)

    def dense(self, cursor: Cursor, tile: ir.Type) -> ir.Dense:
        index = cursor.varint()
        if not isinstance(tile, ir.TileType) or not isinstance(tile.element, ir.NumberType):
            raise cursor.error("a constant must be a tile of numbers")
        key = (index, tile.element, tile.size)
        if key not in self._elements:
            entry = self._constants.entry(index, cursor)
            stored = entry.take(entry.count("bytes"))
            data = elements.decode(stored, tile.element, tile.size)
            if data is None:
                raise entry.error(f"a constant of {len(stored)} bytes does not fit {tile}")
            self._elements[key] = data
        return ir.Dense(tile, self._elements[key])

    def _tagged_as(self, cursor: Cursor, classes: tuple[type, ...], kind: Kind) -> Any:
        start = cursor.position
        value = self._tagged(cursor, 0)
        if not isinstance(value, classes):
            raise InvalidProgram(f"expected {kind.value}", start)
        return value

    def _tagged(self, cursor: Cursor, depth: int) -> Any:
        tag = cursor.varint()
        if depth > MAX_NESTING:
            raise cursor.error(f"attributes exceed the nesting limit of {MAX_NESTING}")
        match tag:
            case AttributeTag.DIV_BY:
                return ir.DivBy(cursor.varint(), *_optional_pair(cursor))
            case AttributeTag.BOUNDED:
                return ir.Bounded(*_optional_pair(cursor))
            case AttributeTag.SAME_ELEMENTS:
                return ir.SameElements(cursor.integers("q", "integers"))
            case AttributeTag.INTEGER | AttributeTag.FLOAT:
                return self._number(cursor, is_float=tag == AttributeTag.FLOAT)
            case AttributeTag.BOOL:
                return bool(cursor.byte())
            case AttributeTag.TYPE:
                return self._types.of_value(cursor)
            case AttributeTag.STRING:
                return self.string(cursor)
            case AttributeTag.ARRAY:
                return self._array(cursor, depth + 1)
            case AttributeTag.DENSE:
                return self.dense(cursor, self._types.read(cursor))
            case AttributeTag.DICTIONARY | AttributeTag.HINTS:
                return self._dictionary(cursor, depth + 1)
        raise cursor.error(f"unknown attribute tag {tag}")

    def _number(self, cursor: Cursor, is_float: bool) -> ir.Scalar | bool:
        number = self._types.read_as(cursor, ir.NumberType, "a number type")
        if number.is_float != is_float:
            raise cursor.error(f"expected {'a float' if is_float else 'an integer'} type, not {number}")
        if number is ir.I1:
            return bool(cursor.byte())
        width = ir.value_bits(number)
        bits = cursor.varint() if not is_float else cursor.byte() if width <= 8 else cursor.zigzag()
        if bits >> width:
            raise cursor.error(f"{bits:#x} does not fit in {number}")
        return elements.scalar_from_bits(number, bits)

    def _array(self, cursor: Cursor, depth: int) -> tuple[Any, ...]:
        return tuple([self._tagged(cursor, depth) for _ in range(cursor.count("attributes"))])

    def _dictionary(self, cursor: Cursor, depth: int) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for _ in range(cursor.count("attributes")):
            key = self.symbol(cursor)
            if key in entries:
                raise cursor.error(f"the key {key!r} occurs twice")
            entries[key] = self._tagged(cursor, depth)
        return entries


def _optional_pair(cursor: Cursor) -> tuple[int | None, int | None]:
    present = cursor.flags(2, "a predicate")
    first = signed(cursor.zigzag()) if present & 1 else None
    return first, signed(cursor.zigzag()) if present & 2 else None


def _checked_hints(hints: dict[str, Any], start: int) -> dict[str, Any]:
    if not all(isinstance(of_architecture, dict) for of_architecture in hints.values()):
        raise InvalidProgram("optimization hints must be a dictionary for each architecture", start)
    return hints
