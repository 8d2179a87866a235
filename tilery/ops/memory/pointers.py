"""Pointer arithmetic, and loads and stores through tiles of pointers."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tilery.ops.common import HINTS, OPTIONAL_SCOPE, semantics, token_ordered
from tilery.ops.memory.access_rules import pointer_type, through_pointers
from tilery.ops.memory.family import LOAD_ORDER, LOADS, ORDER, STORE_ORDER, STORES, family
from tilery.plugin import (
    BOOL_TILE,
    INT_TILE,
    POINTER_TILE,
    TILE,
    Array,
    Code,
    Context,
    Formula,
    Hazard,
    Lanes,
    LazyLanes,
    LazyTile,
    Op,
    Operand,
    Parser,
    Printer,
    Result,
    Role,
    Run,
    Syntax,
    Value,
    ir,
    lanewise,
    numerics,
    same_type,
)

Ramp = numerics.Ramp

_NEAR = 1 << 40
"""So many elements from any array there is no end of the address space."""

MASK = Operand("mask", BOOL_TILE, optional=True, role=Role.MASK)
SOURCE = Operand("source", POINTER_TILE, role=Role.ADDRESS)
DESTINATION = Operand("destination", POINTER_TILE, role=Role.ADDRESS)
PADDING = Operand("paddingValue", TILE, optional=True, role=Role.PADDING)
VALUE = Operand("value", TILE, role=Role.STORED)
TOKEN_AND_HINTS = "(token=$token)? (optimization_hints=$optimization_hints)?"
LOAD_SYNTAX = (
    f"{ORDER} $source (, $mask)? (, $paddingValue)? {TOKEN_AND_HINTS} "
    ": type($source) (, type($mask))? (, type($paddingValue))? -> type($result), type($result_token)"
)


def advancing_ramps(op: Op, general: Run) -> Run:
    shape, size = op.results[0].shape, pointer_type(op.results[0]).pointee.bits // 8

    def run(context: Context, pointers: Array | Ramp, elements: Array | Ramp) -> Array | Ramp:
        a, b = Ramp.of(pointers, shape), Ramp.of(elements, shape)
        if any(b.steps) and not (size and b.exact_bounds(signed=True)):
            b = Ramp.of(b.materialize(), shape)
        steps = tuple([first + second * size for first, second in zip(a.steps, b.steps)])
        return Ramp(general(context, a.base, b.base), steps, shape).simplified()

    return run


def wrapping_around(op: Op) -> Iterator[Hazard]:
    size = max(pointer_type(op.results[0]).pointee.bits // 8, 1)

    def test(*tiles: Array | Ramp) -> Array:
        bounds = Ramp.of(tiles[-1], op.results[0].shape).exact_bounds(signed=True)
        if bounds and max(map(abs, bounds)) < _NEAR:
            return np.zeros(1, bool)
        result, pointers, elements = map(numerics.materialize, tiles)
        too_many = (elements >= 2**63 // size) | (elements < -(2**63) // size)
        return too_many | ((numerics.bits_of(result) < numerics.bits_of(pointers)) != (elements < 0))

    if op.operand("offset").tile.element is ir.I64:
        note, hint = "the address wraps around here", "check the offset, and the products that it comes from"
        yield Hazard(test, "an `offset` that overflows", note, hint, takes_ramps=True)


def through_ramps(op: Op, general: Run) -> Run:
    """`Lanes` takes a ramp of pointers as it is, and memory moves it as a strided box."""
    return general


@lanewise
def advancing(op: Op) -> Formula:
    size = pointer_type(op.results[0]).pointee.bits // 8
    if not size:
        raise NotImplementedError
    return lambda pointers, elements: pointers + elements.resize("i64") * size


@family.op(
    "offset",
    [Operand("ptr", POINTER_TILE), Operand("offset", INT_TILE), Result("result", POINTER_TILE)],
    opcode=81,
    syntax="$ptr, $offset : type($ptr), type($offset) -> type($result)",
    rules=[same_type("ptr", "result")],
    elementwise=True,
    hazards=wrapping_around,
    affine=advancing_ramps,
    lower=advancing,
)
def offset(op: Op) -> Run:
    """Advance pointers by a signed number of elements."""
    bits = pointer_type(op.results[0]).pointee.bits

    def run(context: Context, pointers: Array, elements: Array) -> Array:
        elements = numerics.interpret(elements, signed=True)
        return pointers + (elements >> 1 if bits == 4 else np.multiply(elements, bits // 8, dtype=np.int64))

    return run


def lazy_lanes(code: Code, pointers: LazyTile, mask: LazyTile | None) -> LazyLanes:
    """The place of an op whose first operand is its pointers."""
    operand = code.op.inputs()[0]
    return LazyLanes(pointer_type(operand).pointee, operand.shape, pointers, mask)


def parse_load(parser: Parser, op: Op) -> None:
    """A padding value may come without a mask, and then only its type tells it from one."""
    parser.read(LOAD_SYNTAX)
    source, second = op.operand("source").type, op.operands["mask"]
    if isinstance(second, Value) and op.operands["paddingValue"] is None and POINTER_TILE.accepts(source):
        padding = ir.TileType(op.operand("source").tile.shape, pointer_type(op.operand("source")).pointee)
        if second.type == padding and padding.element is not ir.I1:
            op.operands.update(mask=None, paddingValue=second)


def print_load(printer: Printer, op: Op) -> None:
    if op.operands["paddingValue"] and not op.operands["mask"] and op.results[0].tile.element is ir.I1:
        printer.generic()
    else:
        printer.write(LOAD_SYNTAX)


@family.op(
    "load_ptr_tko",
    token_ordered(LOAD_ORDER, OPTIONAL_SCOPE, HINTS, SOURCE, MASK, PADDING, Result("result", TILE)),
    opcode=61,
    syntax=Syntax(parse_load, print_load),
    rules=[*through_pointers("source", "result"), same_type("paddingValue", "result")],
    affine=through_ramps,
    lower=lambda code, source, mask, padding, token: (
        code.load(lazy_lanes(code, source, mask), padding),
        None,
    ),
    **LOADS,
)
def load_ptr_tko(op: Op) -> Run:
    """Gather. Masked elements are the padding value, or undefined without one."""
    tile, (order, scope) = op.results[0].tile, semantics(op)

    def run(
        context: Context, source: Array, mask: Array | None, padding: Array | None, token: None
    ) -> tuple[Array, None]:
        return context.load(Lanes(tile.element, tile.shape, source, mask), padding, order, scope), None

    return run


@family.op(
    "store_ptr_tko",
    token_ordered(STORE_ORDER, OPTIONAL_SCOPE, HINTS, DESTINATION, VALUE, MASK),
    opcode=101,
    syntax=f"{ORDER} $destination, $value (, $mask)? {TOKEN_AND_HINTS} "
    ": type($destination), type($value) (, type($mask))? -> type($result_token)",
    rules=through_pointers("destination", "value"),
    affine=through_ramps,
    lower=lambda code, destination, value, mask, token: code.store(
        lazy_lanes(code, destination, mask), value
    ),
    **STORES,
)
def store_ptr_tko(op: Op) -> Run:
    """Scatter."""
    tile, (order, scope) = op.operand("value").tile, semantics(op)

    def run(context: Context, destination: Array, value: Array, mask: Array | None, token: None) -> None:
        context.store(Lanes(tile.element, tile.shape, destination, mask), value, order, scope)

    return run
