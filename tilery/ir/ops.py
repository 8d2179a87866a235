"""Values, ops, regions and modules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, cast

from tilery.ir.location import Location
from tilery.ir.types import TileType, Type

# The two ops that both formats and the runtime treat as a module's structure.
ENTRY = "entry"
GLOBAL = "global"


@dataclass(eq=False, slots=True)
class Value:
    """An op's result or a region's argument. Values compare by identity."""

    type: Type
    name: str | None = None

    @property
    def tile(self) -> TileType:
        """The type, for a value that the verifier has shown to be a tile."""
        return cast(TileType, self.type)

    @property
    def shape(self) -> tuple[int, ...]:
        """A tile's shape. A view or a token counts as a scalar."""
        return self.type.shape if isinstance(self.type, TileType) else ()


@dataclass(eq=False, slots=True)
class Region:
    """One block of ops, terminator included. An absent `else` is a region with no ops."""

    arguments: tuple[Value, ...] = ()
    ops: list[Op] = field(default_factory=list)

    def walk(self) -> Iterator[Op]:
        """Every op, nested ones too, in program order."""
        for op in self.ops:
            yield op
            for region in op.regions:
                yield from region.walk()

    def captured(self) -> list[Value]:
        """The values from outside that its ops use."""
        ops = list(self.walk())
        local = {*self.arguments, *(value for op in ops for value in op.results)}
        local.update(value for op in ops for region in op.regions for value in region.arguments)
        return list(dict.fromkeys(value for op in ops for value in op.inputs() if value not in local))


@dataclass(eq=False, slots=True)
class Op:
    """`operands` and `attributes` have a key for every declared field, in declaration order.

    A variadic operand is a tuple. An optional field that is absent is None.
    """

    name: str
    operands: dict[str, Value | tuple[Value, ...] | None] = field(default_factory=dict)
    attributes: dict[str, Any] = field(default_factory=dict)
    results: tuple[Value, ...] = ()
    regions: tuple[Region, ...] = ()
    location: Location | None = None
    """Where the op came from: its debug location, or else its place in Tile IR text."""
    position: Location | int | None = None
    """Where it was read: a place in Tile IR text, or a byte offset in bytecode."""

    def operand(self, name: str) -> Value:
        return cast(Value, self.operands[name])

    def variadic(self, name: str) -> tuple[Value, ...]:
        return cast(tuple[Value, ...], self.operands[name])

    def values(self, name: str) -> tuple[Value, ...]:
        """Those of one operand, be it single, absent or variadic."""
        given = self.operands[name]
        return given if isinstance(given, tuple) else () if given is None else (given,)

    def inputs(self) -> list[Value]:
        """All operands that are present, flattened."""
        flat: list[Value] = []
        for operand in self.operands.values():
            if isinstance(operand, tuple):
                flat += operand
            elif operand is not None:
                flat.append(operand)
        return flat


@dataclass(eq=False, slots=True)
class Module:
    """The top-level ops. An entry's parameters are the arguments of its one region."""

    ops: list[Op] = field(default_factory=list)
    name: str = "kernels"
    producer: str | None = None
    version: tuple[int, int] | None = None
    """The bytecode version that it was read from."""

    def symbols(self, kind: str) -> dict[str, Op]:
        return {op.attributes["sym_name"]: op for op in self.ops if op.name == kind}
