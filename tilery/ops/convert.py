"""Conversions between element types."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tilery.ops.common import (
    CONVERSION_TYPES,
    IEEE_MODES,
    OVERFLOW,
    SIGNEDNESS,
    attribute_syntax,
    format_of,
    is_signed,
    rounding,
)
from tilery.plugin import (
    ANY_FLOAT_TILE,
    INT_TILE,
    NUMBER_TILE,
    POINTER_TILE,
    Array,
    Attribute,
    Constraint,
    Context,
    Effects,
    Family,
    Op,
    Operand,
    Result,
    Run,
    flag,
    forward,
    ir,
    numerics,
    tile_of,
)

family = Family("convert", effects=Effects.PURE, batched=True)

ANY_INT_TILE = tile_of(*ir.INTEGER_TYPES)
PACKABLE_TILE = tile_of(*ir.INTEGER_TYPES, *ir.FLOAT_TYPES)


def conversion(
    name: str,
    opcode: int,
    source: Constraint,
    result: Constraint,
    attributes: Sequence[Attribute] = (),
    **options: Any,
) -> Callable[[Callable[[Op], Run]], Callable[[Op], Run]]:
    fields = [Operand("source", source), *attributes, Result("result", result)]
    syntax = " ".join(filter(None, ("$source", attribute_syntax(attributes), CONVERSION_TYPES)))
    return family.op(name, fields, **({"opcode": opcode, "syntax": syntax, "elementwise": True} | options))


@conversion("ftof", 42, ANY_FLOAT_TILE, ANY_FLOAT_TILE, [rounding(*IEEE_MODES, "nearest_away")])
def ftof(op: Op) -> Run:
    """Float to float, rounded once. Formats of 8 bits and fewer saturate."""
    target, mode = format_of(op.results[0].tile.element), op.attributes["rounding_mode"]
    return lambda context, source: numerics.convert(source, target, mode)


@conversion("itof", 59, INT_TILE, ANY_FLOAT_TILE, [SIGNEDNESS, rounding(*IEEE_MODES)])
def itof(op: Op) -> Run:
    """Integer to float."""
    target, mode, signed = (
        format_of(op.results[0].tile.element),
        op.attributes["rounding_mode"],
        is_signed(op),
    )
    return lambda context, source: numerics.from_integer(numerics.interpret(source, signed), target, mode)


@conversion(
    "ftoi",
    43,
    ANY_FLOAT_TILE,
    INT_TILE,
    [SIGNEDNESS, rounding("nearest_int_to_zero"), flag("saturating", (13, 4))],
)
def ftoi(op: Op) -> Run:
    """Float to integer, towards zero."""
    result, signed = op.results[0].tile, is_signed(op)
    if result.element is ir.I1:  # `astype(bool)` compiles to this, and the card obliges
        return lambda context, source: numerics.widen(source) != 0
    return lambda context, source: numerics.to_integer(source, result.dtype, signed)


@conversion("exti", 37, ANY_INT_TILE, ANY_INT_TILE, [SIGNEDNESS])
def exti(op: Op) -> Run:
    """Integer to wider integer."""
    dtype, signed = op.results[0].tile.dtype, is_signed(op)
    return lambda context, source: numerics.wrap(numerics.interpret(source, signed), dtype)


@conversion("trunci", 107, ANY_INT_TILE, ANY_INT_TILE, [OVERFLOW])
def trunci(op: Op) -> Run:
    """Integer to narrower integer."""
    dtype = op.results[0].tile.dtype
    return lambda context, source: numerics.wrap(numerics.interpret(source, signed=True), dtype)


@conversion("bitcast", 9, NUMBER_TILE, NUMBER_TILE)
def bitcast(op: Op) -> Run:
    """The same bits as another type."""
    dtype = op.results[0].tile.dtype
    return lambda context, source: source.view(dtype)


@conversion("pack", 111, PACKABLE_TILE, tile_of(ir.I8), since=(13, 3), elementwise=False)
def pack(op: Op) -> Run:
    """A tile's bytes."""
    bits = op.operand("source").tile.element.bits
    return lambda context, source: numerics.pack_bytes(source, bits)


@conversion("unpack", 112, tile_of(ir.I8), PACKABLE_TILE, since=(13, 3), elementwise=False)
def unpack(op: Op) -> Run:
    """A tile from its bytes."""
    element = op.results[0].tile.element
    return lambda context, source: numerics.unpack_bytes(source, element.dtype, element.bits)


# These two depend on where the arguments lie, which is not among their operands.
@conversion("ptr_to_int", 86, POINTER_TILE, tile_of(ir.I64), effects=Effects.PER_BLOCK)
def ptr_to_int(op: Op) -> Run:
    """The address that a pointer holds."""

    def run(context: Context, source: Array) -> Array:
        return context.addresses_of(source)

    return run


@conversion("int_to_ptr", 51, tile_of(ir.I64), POINTER_TILE, effects=Effects.PER_BLOCK)
def int_to_ptr(op: Op) -> Run:
    """The pointer to an address."""

    def run(context: Context, source: Array) -> Array:
        return context.pointers_to(source)

    return run


@conversion("ptr_to_ptr", 87, POINTER_TILE, POINTER_TILE)
def ptr_to_ptr(op: Op) -> Run:
    """The same address with another pointee."""
    return forward
