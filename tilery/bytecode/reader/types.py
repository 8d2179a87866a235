"""The type table."""

from __future__ import annotations

from typing import Literal, TypeVar

from tilery import ir
from tilery.bytecode import format
from tilery.bytecode.format import TypeTag
from tilery.bytecode.reader.cursor import Cursor, Table
from tilery.errors import InvalidProgram
from tilery.limits import MAX_NESTING, MAX_RANK
from tilery.plugin.fields import FIRST_VERSION, Version

T = TypeVar("T")

_VIEW_KINDS: dict[int, Literal["partition_view", "strided_view", "gather_scatter_view"]] = {
    TypeTag.PARTITION_VIEW: "partition_view",
    TypeTag.STRIDED_VIEW: "strided_view",
    TypeTag.GATHER_SCATTER_VIEW: "gather_scatter_view",
}
_TOO_DEEP = f"types exceed the nesting limit of {MAX_NESTING}"


class Types:
    """Decodes each type on first use, since writers order the table as they please."""

    def __init__(self, section: Cursor | None, version: Version) -> None:
        self._table = Table(section, "type")
        self._version = version
        self._decoded: dict[int, ir.Type] = {}
        self._open: set[int] = set()

    def read(self, cursor: Cursor) -> ir.Type:
        index = cursor.varint()
        if index not in self._decoded:
            if index in self._open:
                raise cursor.error(f"type {index} contains itself")
            if len(self._open) > MAX_NESTING:
                raise cursor.error(_TOO_DEEP)
            self._open.add(index)
            self._decoded[index] = self._decode(self._table.entry(index, cursor))
            self._open.remove(index)
        return self._decoded[index]

    def read_as(self, cursor: Cursor, kind: type[T], description: str) -> T:
        found = self.read(cursor)
        if not isinstance(found, kind):
            raise cursor.error(f"expected {description}, not {_describe(found)}")
        return found

    def of_value(self, cursor: Cursor) -> ir.Type:
        # This also keeps function types from nesting, where sharing would make their size exponential.
        found = self.read(cursor)
        if isinstance(found, ir.FunctionType):
            raise cursor.error("a value cannot have a function type")
        return found

    def of_values(self, cursor: Cursor, what: str) -> tuple[ir.Type, ...]:
        return tuple([self.of_value(cursor) for _ in range(cursor.count(what))])

    def _decode(self, entry: Cursor) -> ir.Type:
        tag = entry.varint()
        decoded = self._decode_body(tag, entry)
        since = format.TYPE_TAG_SINCE.get(tag, FIRST_VERSION)
        if since > self._version:
            needed, found = format.spell(since), format.spell(self._version)
            raise InvalidProgram(f"{decoded} needs bytecode {needed}, and the file is {found}", entry.start)
        return decoded

    def _decode_body(self, tag: int, entry: Cursor) -> ir.Type:
        if tag in format.NUMBER_TAGS:
            return format.NUMBER_TAGS[tag]
        if tag in _VIEW_KINDS:
            return self._tile_view(tag, entry)
        match tag:
            case TypeTag.TOKEN:
                return ir.TOKEN
            case TypeTag.TILE:
                element = self._element(entry)
                return ir.TileType(_axes(entry, "q"), element)
            case TypeTag.POINTER:
                flagged = self._has_pointer_attribute(entry)
                return ir.PointerType(self._element(entry), _pointer_attribute(entry, flagged))
            case TypeTag.TENSOR_VIEW:
                flagged = self._has_pointer_attribute(entry)
                element, shape, strides = self._element(entry), _sizes(entry), _sizes(entry)
                return ir.TensorViewType(element, shape, strides, _pointer_attribute(entry, flagged))
            case TypeTag.FUNCTION:
                return ir.FunctionType(self.of_values(entry, "parameters"), self.of_values(entry, "results"))
        raise entry.error(f"unknown type tag {tag}")

    def _element(self, entry: Cursor) -> ir.ElementType:
        element = inner = self.read(entry)
        if not isinstance(element, ir.NumberType | ir.PointerType):
            raise entry.error(f"expected a number or pointer type, not {_describe(element)}")
        for _ in range(MAX_NESTING):
            if not isinstance(inner, ir.PointerType):
                return element
            inner = inner.pointee
        raise entry.error(_TOO_DEEP)

    def _has_pointer_attribute(self, entry: Cursor) -> bool:
        return self._version >= format.POINTER_FLAGS and bool(entry.flags(1, "a type"))

    def _tile_view(self, tag: int, entry: Cursor) -> ir.TileViewType:
        flags_lead = self._version >= format.LEADING_VIEW_FLAGS or tag != TypeTag.PARTITION_VIEW
        padded = flags_lead and entry.flags(1, "a type")
        shape = _axes(entry, "i")
        traversal_strides = _axes(entry, "i") if tag == TypeTag.STRIDED_VIEW else None
        tensor = self.read_as(entry, ir.TensorViewType, "a tensor_view")
        sparse_dim = entry.varint() if tag == TypeTag.GATHER_SCATTER_VIEW else None
        dim_map = _axes(entry, "i") if sparse_dim is None else tuple(range(len(shape)))
        if not flags_lead:
            padded = entry.flags(1, "a type")
        padding = entry.choice(ir.PADDING_VALUES, "padding value") if padded else None
        return ir.TileViewType(
            _VIEW_KINDS[tag], shape, tensor, dim_map, padding, traversal_strides, sparse_dim
        )


def _describe(found: ir.Type) -> str:
    return "a function type" if isinstance(found, ir.FunctionType) else str(found)


def _pointer_attribute(entry: Cursor, present: bool) -> str | None:
    return entry.choice(ir.POINTER_ATTRIBUTES, "pointer attribute") if present else None


def _axes(entry: Cursor, code: str) -> tuple[int, ...]:
    axes = entry.integers(code, "axes")
    if len(axes) > MAX_RANK:
        raise entry.error(f"{len(axes)} axes exceed the rank limit of {MAX_RANK}")
    return axes


def _sizes(entry: Cursor) -> tuple[int | None, ...]:
    return tuple(None if size == format.DYNAMIC else size for size in _axes(entry, "q"))
