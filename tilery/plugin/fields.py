"""The fields of an op declaration: operands, results, attributes, and what each may hold."""

from __future__ import annotations

import enum
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from numpy.typing import NDArray

from tilery import ir

Array: TypeAlias = NDArray[Any]
Version: TypeAlias = tuple[int, int]
FIRST_VERSION: Version = (13, 1)


@dataclass(frozen=True, slots=True)
class Constraint:
    """A set of types. `description` completes "must be ..." in a diagnostic."""

    description: str
    accepts: Callable[[ir.Type], bool]


def tile_of(*elements: ir.NumberType, scalar: bool = False) -> Constraint:
    names = ", ".join(element.name for element in elements)
    return Constraint(
        f"a {'scalar ' if scalar else ''}tile of {names}",
        lambda t: isinstance(t, ir.TileType) and t.element in elements and not (scalar and t.shape),
    )


def _is_pointer_tile(t: ir.Type) -> bool:
    return isinstance(t, ir.TileType) and isinstance(t.element, ir.PointerType)


_INTEGERS = (ir.I1, ir.I8, ir.I16, ir.I32, ir.I64)

ANY = Constraint("any type", lambda t: True)
TILE = Constraint("a tile", lambda t: isinstance(t, ir.TileType))
BOOL_TILE = tile_of(ir.I1)
INT_TILE = tile_of(*_INTEGERS)
INT_SCALAR = tile_of(*_INTEGERS, scalar=True)
FLOAT_TILE = tile_of(ir.F16, ir.BF16, ir.F32, ir.F64)
"""The float types that have arithmetic."""
ANY_FLOAT_TILE = tile_of(*ir.FLOAT_TYPES)
NUMBER_TILE = tile_of(*_INTEGERS, *ir.FLOAT_TYPES)
POINTER_TILE = Constraint("a tile of pointers", _is_pointer_tile)
POINTER_SCALAR = Constraint(
    "a scalar tile of a pointer", lambda t: isinstance(t, ir.TileType) and _is_pointer_tile(t) and not t.shape
)
TOKEN = Constraint("a token", lambda t: isinstance(t, ir.TokenType))
TENSOR_VIEW = Constraint("a tensor_view", lambda t: isinstance(t, ir.TensorViewType))
TILE_VIEW = Constraint("a tile view", lambda t: isinstance(t, ir.TileViewType))


class Role(enum.Flag):
    """What an operand is to an op that accesses memory."""

    DATA = 0
    """It goes into the results, and into whatever the op stores."""
    ADDRESS = enum.auto()
    """It says where the access goes, in the lanes that the mask keeps."""
    MASK = enum.auto()
    STORED = enum.auto()
    PADDING = enum.auto()
    """It is the result in the lanes that are not accessed."""


@dataclass(frozen=True, slots=True)
class Operand:
    name: str
    constraint: Constraint = ANY
    optional: bool = False
    variadic: bool = False
    since: Version = FIRST_VERSION
    role: Role = Role.DATA
    decides: str | None = None
    """Such as "a branch", for an operand that must be defined because control depends on it."""


@dataclass(frozen=True, slots=True)
class Result:
    name: str
    constraint: Constraint = ANY
    variadic: bool = False
    since: Version = FIRST_VERSION


@dataclass(frozen=True, slots=True)
class Enum:
    """An attribute that is one of `cases`, held as its name and encoded as its position."""

    name: str
    cases: tuple[str, ...]
    allowed: tuple[str, ...] | None = None

    def only(self, *allowed: str) -> Enum:
        """The same enum, for an op that takes just some of its cases."""
        return replace(self, allowed=allowed)


class Kind(enum.Enum):
    """What an attribute holds, if it is not an `Enum`."""

    FLAG = "a flag"  # bool; true by being present
    BOOL = "true or false"
    INT = "an integer"
    STRING = "a string"
    SYMBOL = "a symbol"  # str, without the @
    TYPE = "a type"
    INTS = "a list of integers"
    BOOLS = "a list of booleans"
    DENSE = "a constant tile"  # ir.Dense
    ARRAY = "a list of attributes"  # such as ir.Scalar
    PREDICATE = "a predicate"  # ir.DivBy, ir.Bounded or ir.SameElements
    HINTS = "optimization hints"  # {architecture: {hint: ir.Scalar or bool}}


@dataclass(frozen=True, slots=True)
class Attribute:
    """`default` is the value where text leaves it out or bytecode predates it.

    An `optional` attribute has a presence bit in bytecode, and is None when absent.
    """

    name: str
    kind: Kind | Enum
    default: Any = None
    optional: bool = False
    since: Version = FIRST_VERSION


def flag(name: str, since: Version = FIRST_VERSION) -> Attribute:
    return Attribute(name, Kind.FLAG, default=False, since=since)


Field: TypeAlias = Operand | Result | Attribute
