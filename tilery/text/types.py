"""Reading types. Each prints itself."""

from __future__ import annotations

from typing import Any

from tilery import ir
from tilery.errors import InvalidProgram
from tilery.limits import MAX_RANK
from tilery.text.aliases import Aliases
from tilery.text.cursor import Cursor
from tilery.text.tree import end_of
from tilery.verifier.types import type_problem

_PLAIN_TYPES: dict[str, ir.Type] = {
    **ir.NUMBER_TYPES,
    **{str(number): number for number in ir.NUMBER_TYPES.values()},
    "token": ir.TOKEN,
}
_TILE_VIEWS = ("partition_view", "strided_view", "gather_scatter_view")
_NAMES = frozenset((*_PLAIN_TYPES, "tile", "ptr", "tensor_view", *_TILE_VIEWS))


class UnknownType(InvalidProgram):
    """A type with a name that Tile IR does not have."""


def starts_type(cursor: Cursor) -> bool:
    text = cursor.next.text
    return text in _NAMES or text[:1] in ("!", "(")


class TypeReader:
    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases
        self._by_spelling: dict[str, ir.Type] = {}

    def read(self, cursor: Cursor) -> ir.Type:
        return self._aliases.read(cursor, self._type)

    def read_list(self, cursor: Cursor) -> list[ir.Type]:
        types = [self.read(cursor)]
        while cursor.accept(","):
            types.append(self.read(cursor))
        return types

    def function(self, cursor: Cursor) -> ir.FunctionType:
        inputs = cursor.listed("(", lambda: self.read(cursor))
        cursor.expect("->")
        several = cursor.next.text == "("
        results = cursor.listed("(", lambda: self.read(cursor)) if several else [self.read(cursor)]
        return ir.FunctionType(tuple(inputs), tuple(results))

    def _type(self, cursor: Cursor) -> ir.Type:
        if cursor.next.text == "(":
            return self.function(cursor)
        word = cursor.take("WORD", "a type")
        name = word.text.removeprefix("!cuda_tile.")
        if name in _PLAIN_TYPES:
            return _PLAIN_TYPES[name]
        if name not in _NAMES:
            message = f"expected a type, found the unknown type '{word.text[:40]}'"
            raise UnknownType(message, cursor.source.location(word.start))
        if cursor.next.text != "<":
            raise cursor.expected("'<'")
        spelling = cursor.source.text[word.start : end_of(cursor.next)]
        if known := self._by_spelling.get(spelling):
            cursor.skip()
            return known
        cursor.expect("<")
        made = self._parameters(cursor, name)
        cursor.expect(">")
        if problem := type_problem(made):
            raise cursor.error(problem, word)
        self._by_spelling[spelling] = made
        return made

    def _parameters(self, cursor: Cursor, name: str) -> ir.Type:
        # What may stand as an element is for `type_problem` to say, so the parts are not narrowed here.
        if name == "ptr":
            pointee: Any = self.read(cursor)
            return ir.PointerType(pointee, _pointer_attribute(cursor) if cursor.accept(",") else None)
        if name in _TILE_VIEWS:
            return self._tile_view(cursor, name)
        shape = _shape(cursor)
        element: Any = self.read(cursor)
        if name == "tile":
            return ir.TileType(_static(cursor, shape), element)
        strides: list[int | None] = []
        if shape:
            if not cursor.accept(","):
                raise cursor.expected("',' and 'strides'")
            cursor.expect("strides", "=")
            strides = cursor.listed("[", lambda: optional_integer(cursor))
        elif cursor.after_next().text == "strides":
            raise cursor.error("a tensor_view of rank 0 has no strides", cursor.after_next())
        attribute = _pointer_attribute(cursor) if cursor.accept(",") else None
        return ir.TensorViewType(element, tuple(shape), tuple(strides), attribute)

    def _tile_view(self, cursor: Cursor, kind: Any) -> ir.TileViewType:
        cursor.expect("tile", "=", "(")
        shape = _shape(cursor)
        if shape or cursor.next.text != ")":
            shape.append(optional_integer(cursor))
        tile_shape = _static(cursor, shape)
        cursor.expect(")", ",")
        traversal_strides = padding = sparse_dim = None
        if kind == "strided_view":
            cursor.expect("traversal_strides", "=")
            traversal_strides = tuple(cursor.listed("[", cursor.integer))
            cursor.expect(",")
        if cursor.accept("padding_value"):
            cursor.expect("=")
            padding = cursor.choice("a padding value", ir.PADDING_VALUES)
            cursor.expect(",")
        start, tensor = cursor.next, self.read(cursor)
        if not isinstance(tensor, ir.TensorViewType):
            raise cursor.error(f"expected a tensor_view, found {tensor}", start)
        dim_map = tuple(range(len(tile_shape)))
        if kind == "gather_scatter_view":
            cursor.expect(",", "sparse_dim", "=")
            sparse_dim = cursor.integer()
        elif cursor.accept(","):
            cursor.expect("dim_map", "=")
            dim_map = tuple(cursor.listed("[", cursor.integer))
        return ir.TileViewType(kind, tile_shape, tensor, dim_map, padding, traversal_strides, sparse_dim)


def optional_integer(cursor: Cursor) -> int | None:
    return None if cursor.accept("?") else cursor.integer("an integer or '?'")


def _shape(cursor: Cursor) -> list[int | None]:
    if cursor.next.text.startswith("0x") and cursor.next.type == "NUMBER":  # `0xf32` reads as a number
        raise cursor.error("dimensions must be positive, not 0", cursor.next)
    if cursor.next.type != "SHAPE":
        return []
    if (rank := cursor.next.text.count("x")) > MAX_RANK:
        raise cursor.error(f"a shape of rank {rank} exceeds the rank limit of {MAX_RANK}", cursor.next)
    sizes = [size.strip() for size in cursor.skip().text.split("x")[:-1]]
    return [None if size == "?" else cursor.to_integer(size, cursor.last) for size in sizes]


def _static(cursor: Cursor, shape: list[int | None]) -> tuple[int, ...]:
    if None in shape:
        raise cursor.error("expected a static shape: only a tensor_view can have a '?'")
    return tuple(size for size in shape if size is not None)


def _pointer_attribute(cursor: Cursor) -> str:
    if cursor.next.text.removeprefix("#cuda_tile.") == "ptr_attr":
        cursor.skip()
    if not cursor.accept("<"):
        raise cursor.expected("a pointer attribute such as <multicast>")
    attribute = cursor.choice("a pointer attribute", ir.POINTER_ATTRIBUTES)
    cursor.expect(">")
    return attribute
