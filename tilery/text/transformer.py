"""Turns the tree of a type, an attribute or a location into IR. Each method is named after a grammar rule."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, replace
from typing import Any

import lark

from tilery import ir
from tilery.errors import InvalidProgram
from tilery.limits import MAX_NESTING, MAX_RANK
from tilery.text import literals
from tilery.text.source import Source
from tilery.text.tree import VIEWS, Token, Tree, first_token
from tilery.verifier.types import type_problem

_PLAIN_TYPES: dict[str, ir.Type] = {
    **ir.NUMBER_TYPES,
    **{str(number): number for number in ir.NUMBER_TYPES.values()},
    "token": ir.TOKEN,
}
TYPE_NAMES = frozenset((*_PLAIN_TYPES, "tile", "ptr", *VIEWS))
# Aliases can double a call stack with each line. Half the limit leaves room to print it and read it back.
MAX_FRAMES = MAX_NESTING // 2
_MEANINGFUL = {"WORD", "SIGNED_WORD", "NUMBER", "BARE_INTEGER", "SHAPE", "STRING", "SYMBOL", "VALUE"}
_ATTRIBUTES = (bool, str, tuple, dict, ir.Scalar, ir.Dense, ir.DivBy, ir.Bounded, ir.SameElements, ir.Type)
_Rows = tuple[list[Token], tuple[int, ...]]
"""The elements of a literal, and its shape. Their meaning depends on a type that may follow."""


class UnknownType(InvalidProgram):
    """A type with a name that Tile IR does not have."""


@dataclass(frozen=True)
class _DebugScope:
    function: str | None = None
    file: str = ""
    directory: str = ""


def transform(transformer: Transformer, tree: Tree) -> Any:
    """An error that a method raises without a place is put at the start of its rule."""
    try:
        return transformer.transform(tree)
    except lark.exceptions.VisitError as failure:
        with transformer.source.blaming(first_token(failure.obj).start_pos):
            raise failure.orig_exc from None


@lark.v_args(inline=True)
class Transformer(lark.Transformer[Token, Any]):
    def __init__(self, source: Source, aliases: dict[str, Tree]) -> None:
        super().__init__()
        self.source = source
        self._aliases = aliases
        self._alias_values: dict[str, Any] = {}

    def __default_token__(self, token: Token) -> Any:
        """The tree keeps keywords and punctuation for the sake of their places. No rule needs them."""
        return token if token.type in _MEANINGFUL else lark.Discard

    def _alias(self, name: Token, classes: Any, description: str) -> Any:
        if name not in self._aliases:
            if name[0] in "#!" and "." not in name:
                raise InvalidProgram(f"the alias {name} is not defined")
            raise InvalidProgram(f"expected {description}, found '{name[:40]}'")
        if name not in self._alias_values:
            self._alias_values[name] = transform(self, self._aliases[name])
        if not isinstance(self._alias_values[name], classes):
            raise InvalidProgram(f"expected {description}, which {name} is not")
        return self._alias_values[name]

    def sequence(self, *items: Any) -> tuple[Any, ...]:
        return items

    parameters = sequence

    def unused(self, *parts: Any) -> Any:
        return lark.Discard

    def integer(self, digits: Token) -> int:
        return literals.to_integer(digits)

    def string(self, quoted: Token) -> str:
        return literals.to_name(quoted.removeprefix("@"))

    # Types. What may stand as an element is for `type_problem` to say, so the parts are not narrowed here.

    def named_type(self, word: Token, parameters: Tree | None = None) -> ir.Type:
        name = word.removeprefix("!cuda_tile.")
        if word in self._aliases or (word[0] in "#!" and "." not in word):
            return self._alias(word, ir.Type, "a type")
        if name not in TYPE_NAMES:
            raise UnknownType(f"expected a type, found the unknown type '{word[:40]}'")
        if parameters or name not in _PLAIN_TYPES:
            raise InvalidProgram(
                f"{word} takes no parameters" if parameters else f"expected '<' after {word}"
            )
        return _PLAIN_TYPES[name]

    def function_type(self, inputs: tuple[ir.Type, ...], results: Any) -> ir.Type:
        return ir.FunctionType(inputs, results if isinstance(results, tuple) else (results,))

    def _shape(self, sizes: str = "") -> tuple[int | None, ...]:
        if (rank := sizes.count("x")) > MAX_RANK:
            raise InvalidProgram(f"a shape of rank {rank} exceeds the rank limit of {MAX_RANK}")
        return tuple(
            None if "?" in size else literals.to_integer(size.strip()) for size in sizes.split("x")[:-1]
        )

    def size(self, known: int | None = None) -> int | None:
        return known

    def tile(self, *parts: Any) -> ir.Type:
        *sizes, element = parts
        return _checked(ir.TileType(_static(self._shape(*sizes)), element))

    def pointer(self, pointee: Any, attribute: str | None = None) -> ir.Type:
        return _checked(ir.PointerType(pointee, attribute))

    def pointer_attribute(self, name: Token) -> str:
        return literals.to_choice(name, "a pointer attribute", ir.POINTER_ATTRIBUTES)

    def tensor_view(self, sizes: Token, element: Any, strides: Any, attribute: str | None = None) -> ir.Type:
        return _checked(ir.TensorViewType(element, self._shape(sizes), strides, attribute))

    def scalar_view(self, element: Any, attribute: Any = None) -> ir.Type:
        if isinstance(attribute, tuple):
            raise InvalidProgram("a tensor_view of rank 0 has no strides")
        return _checked(ir.TensorViewType(element, (), (), attribute))

    def partition_view(self, shape: Any, viewed: Any, dim_map: Any = None) -> ir.Type:
        return _tile_view("partition_view", shape, viewed, dim_map)

    def strided_view(self, shape: Any, strides: Any, viewed: Any, dim_map: Any = None) -> ir.Type:
        return _tile_view("strided_view", shape, viewed, dim_map, traversal_strides=strides)

    def gather_scatter_view(self, shape: Any, viewed: Any, sparse_dim: int) -> ir.Type:
        return _tile_view("gather_scatter_view", shape, viewed, None, sparse_dim=sparse_dim)

    def tile_shape(self, *sizes: Any) -> tuple[int, ...]:
        return _static(self._shape(*sizes[:-1]) + sizes[-1:])

    def padding_value(self, name: Token) -> str:
        return literals.to_choice(name, "a padding value", ir.PADDING_VALUES)

    # Attributes

    def scalar(self, literal: Token, number: ir.Type | None = None) -> ir.Scalar | bool:
        number = _number_type(number or (ir.I64 if literals.is_integer(literal) else ir.F64))
        data = literals.to_numbers(self.source, [literal], number)
        return bool(data[0]) if number is ir.I1 else ir.Scalar(number, data)

    def boolean(self, word: Token) -> bool:
        return word == "unit" or literals.to_choice(word, "a boolean", ("true", "false")) == "true"

    def word(self, word: Token, parameters: Tree | None = None) -> Any:
        if word in ("true", "false", "unit") and not parameters:
            return self.boolean(word)
        if literals.NOT_FINITE.fullmatch(word):
            return self.scalar(word)
        if word in TYPE_NAMES or word[0] == "!":
            return self.named_type(word, parameters)
        return self._alias(word, _ATTRIBUTES, "the value of an attribute")

    def dictionary(self, *entries: tuple[Token, Any]) -> dict[str, Any]:
        return literals.to_dictionary(self.source, entries)

    def entry(self, key: Token, value: Any = True) -> tuple[Token, Any]:
        return key, value

    def rows(self, *items: Any) -> _Rows:
        rows = [_as_rows(item) for item in items]
        shapes = {shape for _, shape in rows} or {()}
        if len(shapes) > 1:
            raise InvalidProgram("the rows of this list differ in shape")
        return [leaf for leaves, _ in rows for leaf in leaves], (len(rows), *shapes.pop())

    def dense(self, literal: Any, tile: ir.Type) -> ir.Dense:
        return literals.to_dense(self.source, *_as_rows(literal), tile)

    def constant(self, element: ir.Type, literal: Any, tile: ir.Type) -> ir.Dense:
        number = _number_type(element)
        if isinstance(tile, ir.TileType) and tile.element is not number:
            raise InvalidProgram(f"the elements are {element}, but the type is {tile}")
        return self.dense(literal, tile)

    def hints(self, *architectures: tuple[Token, Any]) -> dict[str, Any] | None:
        for key, hints in architectures:
            if not isinstance(hints, dict):
                raise InvalidProgram(f"expected a dictionary of hints for '{key}'")
        return self.dictionary(*architectures) or None

    def bare_hint(self, digits: Token) -> ir.Scalar | bool:
        """Text leaves out the type of a hint, and NVIDIA's front ends write i32."""
        return self.scalar(digits, ir.I32 if -(1 << 31) <= int(digits) < 1 << 31 else ir.I64)

    div_by, bounded, same_elements = ir.DivBy, ir.Bounded, ir.SameElements

    def parameter(self, name: Token, declared: ir.Type, *rest: Any) -> tuple[str, ir.Type, dict[str, Any]]:
        attributes = rest[0] if rest and isinstance(rest[0], dict) else {}
        return literals.to_new_name(name), declared, attributes

    # What an op declares

    def signed_integer(self, value: int) -> int:
        if value >= 1 << 63:
            raise InvalidProgram(f"{value} is out of range for i64")
        return value

    def booleans(self, *flags: bool) -> tuple[bool, ...]:
        return flags if any(flags) else ()

    def attributes(self, *items: Any) -> tuple[Any, ...]:
        return tuple(ir.Scalar(ir.I1, bytes([item])) if isinstance(item, bool) else item for item in items)

    def case(self, *parts: Token | int) -> Token | int:
        return parts[-1]

    # Locations. One that is not known is None.

    def location(self, *places: ir.Location | None) -> ir.Location | None:
        return next(filter(None, places), None)

    def location_alias(self, name: Token) -> ir.Location | None:
        return self._alias(name, ir.Location | None, "a location")

    def file_location(self, file: str, line: int, column: int = 0) -> ir.Location:
        if not (0 <= line < 1 << 32 and 0 <= column < 1 << 32):
            raise InvalidProgram(f"{line}:{column} is out of range for a line and column")
        return ir.Location(file, line, column)

    def named_location(self, name: str, place: ir.Location | None = None) -> ir.Location | None:
        return place

    def callsite(self, callee: ir.Location | None, caller: ir.Location | None) -> ir.Location | None:
        frames = [frame for stack in (callee, caller) if stack for frame in stack.frames()]
        location = None
        for frame in reversed(frames[:MAX_FRAMES]):
            location = replace(frame, caller=location)
        return location

    def debug_location(self, place: ir.Location | None, scope: _DebugScope) -> ir.Location | None:
        if place is None:
            return None
        path = posixpath.join(scope.directory, scope.file) if place.file == scope.file else place.file
        return replace(place, file=path, function=scope.function)

    def scope_alias(self, name: Token) -> _DebugScope:
        return self._alias(name, _DebugScope, "a debug scope")

    def file_scope(self, file: str, directory: str) -> _DebugScope:
        return _DebugScope(None, file, directory)

    def inner_scope(self, *fields: Tree) -> _DebugScope:
        given: dict[str, Any] = {"file_field": _DebugScope(), "outer_field": _DebugScope()}
        given |= {field.data: field.children[0] for field in fields}
        return replace(given["file_field"], function=given.get("name_field", given["outer_field"].function))


def _checked(made: ir.Type) -> ir.Type:
    if problem := type_problem(made):
        raise InvalidProgram(problem)
    return made


def _tile_view(kind: Any, shape: tuple[int, ...], viewed: Any, dim_map: Any, **rest: Any) -> ir.Type:
    *padding, tensor = viewed
    if not isinstance(tensor, ir.TensorViewType):
        raise InvalidProgram(f"expected a tensor_view, found {tensor}")
    dim_map = tuple(range(len(shape))) if dim_map is None else dim_map
    return _checked(ir.TileViewType(kind, shape, tensor, dim_map, *padding, **rest))


def _static(shape: tuple[Any, ...]) -> tuple[int, ...]:
    if None in shape:
        raise InvalidProgram("expected a static shape: only a tensor_view can have a '?'")
    return shape


def _as_rows(literal: Any) -> _Rows:
    return literal if isinstance(literal, tuple) else ([literal], ())


def _number_type(given: ir.Type) -> ir.NumberType:
    if not isinstance(given, ir.NumberType):
        raise InvalidProgram(f"expected a number type, found {given}")
    return given
