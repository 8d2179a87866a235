"""Attributes, both read and printed: as a declared field holds them, and as MLIR writes any attribute."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from tilery import ir
from tilery.plugin.fields import Enum, Kind
from tilery.text import literals
from tilery.text.aliases import Aliases
from tilery.text.cursor import Cursor
from tilery.text.types import TypeReader, optional_integer, starts_type

_PREFIX = "#cuda_tile."
_PREDICATES = ("div_by", "bounded", "same_elements")


class AttributeReader:
    def __init__(self, aliases: Aliases, types: TypeReader) -> None:
        self._aliases = aliases
        self._types = types

    def declared(self, cursor: Cursor, kind: Kind | Enum) -> Any:
        """The value of a field, in an op's own syntax or in a dictionary."""
        if isinstance(kind, Enum):
            return self._enum(cursor, kind)
        match kind:
            case Kind.FLAG | Kind.BOOL:
                return cursor.accept("unit") or _boolean(cursor)
            case Kind.INT:
                return self._integer(cursor)
            case Kind.SYMBOL if cursor.next.type != "STRING":
                return literals.read_symbol(cursor)
            case Kind.STRING | Kind.SYMBOL:
                return literals.read_string(cursor)
            case Kind.TYPE:
                return self._types.read(cursor)
            case Kind.INTS:
                return self._array(cursor, cursor.integer)
            case Kind.BOOLS:
                flags = self._array(cursor, lambda: _boolean(cursor))
                return flags if any(flags) else ()
            case Kind.DENSE:
                return self._aliases.read(cursor, self._dense)
            case Kind.ARRAY:
                items = cursor.listed("[", lambda: self.any(cursor))
                return tuple(ir.Scalar(ir.I1, bytes([i])) if isinstance(i, bool) else i for i in items)
            case Kind.PREDICATE:
                return self._aliases.read(cursor, _predicate)
            case Kind.HINTS:
                return self._aliases.read(cursor, self._hints) or None

    def any(self, cursor: Cursor) -> Any:
        return self._aliases.read(cursor, self._any)

    def dictionary(self, cursor: Cursor, read: Callable[[str], Any], opener: str = "{") -> dict[str, Any]:
        """`read` reads the value for a key. A key that stands alone is true."""
        entries: dict[str, Any] = {}

        def read_entry() -> None:
            key = literals.read_key(cursor)
            if key in entries:
                raise cursor.error(f"'{key}' is given twice")
            entries[key] = read(key) if cursor.accept("=") else True

        cursor.listed(opener, read_entry)
        return entries

    def _any(self, cursor: Cursor) -> Any:
        item = cursor.next
        if item.type == "NUMBER":
            return self._scalar(cursor, ir.I64)
        if item.type in ("STRING", "SYMBOL"):
            return self.declared(cursor, Kind.SYMBOL)
        if item.text in ("true", "false", "unit"):
            return self.declared(cursor, Kind.BOOL)
        if item.text == "[":
            return tuple(cursor.listed("[", lambda: self.any(cursor)))
        if item.text == "{":
            return self.dictionary(cursor, lambda key: self.any(cursor))
        if item.text == "dense":
            return self._dense(cursor)
        if item.text == "array":
            return self._array(cursor, lambda: self.any(cursor))
        if item.text.removeprefix(_PREFIX) in _PREDICATES:
            return _predicate(cursor)
        if starts_type(cursor):
            return self._types.read(cursor)
        raise cursor.expected("the value of an attribute")

    def _scalar(self, cursor: Cursor, integer_type: ir.NumberType) -> ir.Scalar | bool:
        leaf = cursor.skip()
        number: ir.Type = ir.F64 if literals.is_decimal_float(leaf) else integer_type
        if cursor.accept(":"):
            number = self._types.read(cursor)
        if not isinstance(number, ir.NumberType):
            raise cursor.error(f"expected a number type, found {number}")
        data = literals.to_numbers(cursor, [leaf], number)
        return bool(data[0]) if number is ir.I1 else ir.Scalar(number, data)

    def _integer(self, cursor: Cursor) -> int:
        value = cursor.integer()
        if value >= 1 << 63:
            raise cursor.error(f"{value} is out of range for i64")
        # In an op's own syntax a colon starts the signature, and no type there is a bare integer type.
        if cursor.next.text == ":" and cursor.after_next().text in ("i32", "i64"):
            cursor.skip(), cursor.skip()
        return value

    def _enum(self, cursor: Cursor, enum: Enum) -> str:
        description = describe_enum(enum)
        if cursor.next.type == "NUMBER" and cursor.after_next().text == ":":
            index = self._integer(cursor)
            if not 0 <= index < len(enum.cases):
                raise cursor.error(f"{index} is not the number of {description}")
            return enum.cases[index]
        wrapped = cursor.next.text.startswith("#")
        if wrapped:
            cursor.skip()
            cursor.expect("<")
        # A case that exists but is not allowed here is left to the verifier, which says so.
        known = cursor.next.text.strip('"') in enum.cases
        case = cursor.choice(description, enum.cases if known else enum.allowed or enum.cases)
        if wrapped:
            cursor.expect(">")
        return case

    def _array(self, cursor: Cursor, read: Callable[[], Any]) -> tuple[Any, ...]:
        """`[1, 2]` or `array<i32: 1, 2>`."""
        if not cursor.accept("array"):
            return tuple(cursor.listed("[", read))
        cursor.expect("<")
        self._types.read(cursor)
        items: list[Any] = []
        while cursor.accept("," if items else ":"):
            items.append(read())
        cursor.expect(">")
        return tuple(items)

    def _dense(self, cursor: Cursor) -> ir.Dense:
        """`<f32: 1.0> : tile<f32>`, or `dense<1.0> : tile<f32>`."""
        generic = cursor.accept("dense")
        cursor.expect("<")
        element = None if generic else self._types.read(cursor)
        if element is not None:
            if not isinstance(element, ir.NumberType):
                raise cursor.error(f"expected a number type, found {element}")
            cursor.expect(":")
        leaves, shape = literals.read_elements(cursor)
        cursor.expect(">", ":")
        tile = self._types.read(cursor)
        if element is not None and isinstance(tile, ir.TileType) and tile.element is not element:
            raise cursor.error(f"the elements are {element}, but the type is {tile}")
        return literals.to_dense(cursor, leaves, shape, tile)

    def _hints(self, cursor: Cursor) -> dict[str, Any]:
        def read_hint(key: str) -> Any:
            # Text leaves out the type of a hint, and NVIDIA's front ends write i32.
            text = cursor.next.text
            small = text.lstrip("-").isdigit() and len(text) < 12 and -(1 << 31) <= int(text) < 1 << 31
            return self._scalar(cursor, ir.I32) if small else self.any(cursor)

        cursor.accept(_PREFIX + "optimization_hints")
        hints = self.dictionary(
            cursor,
            lambda key: self.dictionary(cursor, read_hint) if cursor.next.text == "{" else self.any(cursor),
            opener="<",
        )
        for architecture, entries in hints.items():
            if not isinstance(entries, dict):
                raise cursor.error(f"expected a dictionary of hints for '{architecture}'")
        return hints


def describe_enum(enum: Enum) -> str:
    name = enum.name.replace("_", " ")
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def _boolean(cursor: Cursor) -> bool:
    return cursor.choice("a boolean", ("true", "false")) == "true"


def _predicate(cursor: Cursor) -> ir.DivBy | ir.Bounded | ir.SameElements:
    name = cursor.next.text.removeprefix(_PREFIX)
    if name not in _PREDICATES:
        raise cursor.expected(f"a predicate (one of {', '.join(_PREDICATES)})")
    cursor.skip()
    cursor.expect("<")
    predicate: ir.DivBy | ir.Bounded | ir.SameElements
    if name == "same_elements":
        predicate = ir.SameElements(tuple(cursor.listed("[", cursor.integer)))
    elif name == "bounded":
        lower = optional_integer(cursor)
        cursor.expect(",")
        predicate = ir.Bounded(lower, optional_integer(cursor))
    else:
        predicate = ir.DivBy(cursor.integer())
        if cursor.accept(","):
            cursor.expect("every")
            every = cursor.integer()
            cursor.expect("along")
            predicate = ir.DivBy(predicate.divisor, every, cursor.integer())
    cursor.expect(">")
    return predicate


def show_declared(value: Any, kind: Kind | Enum, in_dictionary: bool = False) -> str:
    if isinstance(kind, Enum):
        return f"{_PREFIX}{kind.name}<{value}>" if in_dictionary else value
    match kind:
        case Kind.SYMBOL:
            return "@" + literals.show_key(value)
        case Kind.DENSE if not in_dictionary:
            return f"<{value.type.element}: {literals.show_elements(value)}> : {value.type}"
        case Kind.PREDICATE if not in_dictionary:
            return show_any(value).removeprefix(_PREFIX)
        case Kind.HINTS:
            entries = (f"{literals.show_key(key)} = {_show_hints(hints)}" for key, hints in value.items())
            return f"{_PREFIX + 'optimization_hints' if in_dictionary else ''}<{', '.join(entries)}>"
    return show_any(value)


def show_any(value: Any) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case str():
            return literals.show_string(value)
        case tuple():
            return f"[{', '.join(map(_show_item, value))}]"
        case dict():
            return show_dictionary({key: show_any(item) for key, item in value.items()})
        case ir.Scalar():
            return literals.show_number(value) + ("" if value.type is ir.I1 else f" : {value.type}")
        case ir.Dense():
            return f"dense<{literals.show_elements(value)}> : {value.type}"
        case ir.DivBy(divisor, None):
            return f"{_PREFIX}div_by<{divisor}>"
        case ir.DivBy(divisor, every, along):
            return f"{_PREFIX}div_by<{divisor}, every {every} along {along}>"
        case ir.Bounded(lower, upper):
            return f"{_PREFIX}bounded<{'?' if lower is None else lower}, {'?' if upper is None else upper}>"
        case ir.SameElements(values):
            return f"{_PREFIX}same_elements<{show_any(values)}>"
    return str(value)


def _show_item(value: Any) -> str:
    """In a list, a number goes without the type that it would be read as anyway."""
    text = show_any(value)
    if isinstance(value, ir.Scalar) and "x" not in text:
        return text.removesuffix(" : i64").removesuffix(" : f64")
    return text


def show_dictionary(shown: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{literals.show_key(key)} = {text}" for key, text in shown.items()) + "}"


def _show_hints(hints: Mapping[str, Any]) -> str:
    def show(hint: Any) -> str:
        return show_any(hint).removesuffix(" : i32") if isinstance(hint, ir.Scalar) else show_any(hint)

    return show_dictionary({key: show(hint) for key, hint in hints.items()})
