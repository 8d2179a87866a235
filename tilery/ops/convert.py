"""Conversions between element types."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from tilery.ops.common import (
    CONVERSION_TYPES,
    IEEE_MODES,
    OVERFLOW,
    SIGNEDNESS,
    attribute_syntax,
    format_of,
    is_signed,
    overflows,
    rounding,
)
from tilery.plugin import (
    ANY_FLOAT_TILE,
    INT_TILE,
    NUMBER_TILE,
    POINTER_TILE,
    Array,
    Attribute,
    Code,
    Constraint,
    Context,
    Effects,
    Family,
    Field,
    Formula,
    Hazard,
    LazyTile,
    Op,
    Operand,
    PassesOn,
    Result,
    Rule,
    Run,
    along,
    flag,
    forward,
    ir,
    kind_of,
    lanewise,
    numerics,
    tile_of,
)

family = Family("convert", effects=Effects.PURE, batched=True)
formulas = numerics.formulas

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
    fields: list[Field] = [Operand("source", source), *attributes, Result("result", result)]
    syntax = " ".join(filter(None, ("$source", attribute_syntax(attributes), CONVERSION_TYPES)))
    return family.op(name, fields, **({"opcode": opcode, "syntax": syntax, "elementwise": True} | options))


def elements(op: Op) -> tuple[ir.NumberType, ir.NumberType]:
    return cast(
        tuple[ir.NumberType, ir.NumberType], (op.operand("source").tile.element, op.results[0].tile.element)
    )


def float_modes(source: ir.NumberType, target: ir.NumberType) -> Sequence[str]:
    """The rounding modes that the card has for a conversion."""
    if target is ir.F8E8M0FNU:
        return ("zero", "positive_inf")
    if target.bits <= 8:
        return ("nearest_even",)
    old, new = format_of(source), format_of(target)
    holds_range = new.largest >= old.largest and new.min_exponent <= old.min_exponent
    if holds_range and new.mantissa_bits >= old.mantissa_bits:
        return (*IEEE_MODES, "nearest_away")
    if (source, target) == (ir.F64, ir.F32):
        return IEEE_MODES
    return ("nearest_even", "zero", *(["nearest_away"] if (source, target) == (ir.F32, ir.TF32) else []))


def ftof_problem(op: Op) -> str | None:
    (source, target), mode = elements(op), op.attributes["rounding_mode"]
    if source is target:
        return f"a conversion must change the type, but both are {source}"
    if mode not in (modes := float_modes(source, target)):
        return f"'rounding_mode' from {source} to {target} must be one of {', '.join(modes)}, not {mode}"
    return None


def itof_problem(op: Op) -> str | None:
    if elements(op)[1] is ir.F8E8M0FNU:
        return "an integer cannot be converted to f8E8M0FNU; go through another float type"
    return None


def width_rule(holds: Callable[[int, int], bool], wanted: str) -> Rule:
    def rule(op: Op) -> str | None:
        source, target = elements(op)
        if holds(ir.value_bits(target), ir.value_bits(source)):
            return None
        return f"the result's elements must be {wanted} the source's, not {target} from {source}"

    return rule


def bytes_agree(op: Op) -> str | None:
    source, result = op.operand("source").tile, op.results[0].tile
    if source.rank != 1 or result.rank != 1:
        return f"the source and the result must have rank 1, not be {source} and {result}"
    source_bits, result_bits = (tile.size * packed_bits(tile.element) for tile in (source, result))
    if source_bits != result_bits:
        return f"{source} and {result} must have the same size, not {source_bits} and {result_bits} bits"
    return None


def packed_bits(element: ir.ElementType) -> int:
    return 1 if element is ir.I1 else element.bits


@PassesOn
def repacked(op: Op, operands: Sequence[Array], marks: Sequence[Array]) -> Array:
    before, after = op.operand("source").tile.size, op.results[0].tile.size
    if after >= before:
        return marks[0].repeat(after // before, axis=-1)
    return along(marks[0].reshape(*marks[0].shape[:-1], after, -1), -1)


PACKING: dict[str, Any] = {
    "since": (13, 3),
    "elementwise": False,
    "undefined": repacked,
    "rules": [width_rule(operator.ne, "of another width than"), bytes_agree],
}


@lanewise
def between_floats(op: Op) -> Formula:
    source, target = map(format_of, elements(op))
    if op.attributes["rounding_mode"] != "nearest_even":
        raise NotImplementedError
    return lambda x: formulas.convert(formulas.widen(x, source), target)


@conversion(
    "ftof",
    42,
    ANY_FLOAT_TILE,
    ANY_FLOAT_TILE,
    [rounding(*IEEE_MODES, "nearest_away")],
    rules=[ftof_problem],
    lower=between_floats,
)
def ftof(op: Op) -> Run:
    """Float to float, rounded once. Formats of 8 bits and fewer saturate."""
    target, mode = format_of(op.results[0].tile.element), op.attributes["rounding_mode"]
    return lambda context, source: numerics.convert(source, target, mode)


@lanewise
def from_integers(op: Op) -> Formula:
    return partial(formulas.from_integer, signed=is_signed(op), target=format_of(elements(op)[1]))


@conversion(
    "itof",
    59,
    INT_TILE,
    ANY_FLOAT_TILE,
    [SIGNEDNESS, rounding("nearest_even")],
    rules=[itof_problem],
    lower=from_integers,
)
def itof(op: Op) -> Run:
    """Integer to float."""
    target, mode, signed = (
        format_of(op.results[0].tile.element),
        op.attributes["rounding_mode"],
        is_signed(op),
    )
    return lambda context, source: numerics.from_integer(numerics.interpret(source, signed), target, mode)


def out_of_range(op: Op) -> Iterator[Hazard]:
    result, signed = op.results[0].tile, is_signed(op)
    least, greatest = numerics.integer_range(result.dtype, signed)

    def test(result: Array, source: Array) -> Array:
        whole = np.trunc(numerics.widen(source))
        return ~((whole >= float(least)) & (whole < float(greatest + 1)))

    if not op.attributes["saturating"] and result.element is not ir.I1:
        target = f"{op.attributes['signedness']} {result.element}"
        note = f"the float is NaN, infinite or out of range for {target} here"
        hint = "clamp the float to the integer's range first, and replace NaN"
        yield Hazard(test, "an out-of-range conversion to an integer", note, hint)


TESTED_BY_BITS = (ir.TF32, ir.F8E4M3FN, ir.F8E5M2)
"""For these, the card's conversion to i1 tests the bits, so -0 is true."""


@lanewise
def to_integers(op: Op) -> Formula:
    (source, target), signed = elements(op), is_signed(op)
    widen = partial(formulas.widen, source=format_of(source))
    if target is ir.I1:
        return lambda x: ~(x.bits() if source in TESTED_BY_BITS else widen(x)).equals(0)
    truncate = formulas.to_integer if op.attributes["saturating"] else formulas.to_integer_unchecked
    return lambda x: truncate(widen(x), kind_of(target), signed)


@conversion(
    "ftoi",
    43,
    ANY_FLOAT_TILE,
    INT_TILE,
    [SIGNEDNESS, rounding("nearest_int_to_zero"), flag("saturating", (13, 4))],
    hazards=out_of_range,
    lower=to_integers,
)
def ftoi(op: Op) -> Run:
    """Float to integer, towards zero."""
    element, result, signed = op.operand("source").tile.element, op.results[0].tile, is_signed(op)
    if result.element is ir.I1:  # `astype(bool)` compiles to this, and the card obliges
        if element in TESTED_BY_BITS:
            return lambda context, source: numerics.bits_of(source) != 0
        return lambda context, source: numerics.widen(source) != 0
    truncate = numerics.to_integer if op.attributes["saturating"] else numerics.to_integer_unchecked
    return lambda context, source: truncate(source, result.dtype, signed)


def widening_ramps(op: Op, general: Run) -> Run:
    result, signed = op.results[0].tile, is_signed(op)

    def run(context: Context, source: Array | numerics.Ramp) -> Array | numerics.Ramp:
        ramp = numerics.Ramp.of(source, result.shape)
        if ramp is source and ramp.exact_bounds(signed):
            return numerics.Ramp(ramp.base.astype(result.dtype), ramp.steps, result.shape)
        return numerics.on_elements(partial(general, context), ramp)

    return run


@lanewise
def resizing(op: Op) -> Formula:
    return lambda x: x.resize(kind_of(elements(op)[1]), op.attributes.get("signedness") == "signed")


WIDENS, NARROWS = [width_rule(operator.gt, "wider than")], [width_rule(operator.lt, "narrower than")]


@conversion(
    "exti", 37, ANY_INT_TILE, ANY_INT_TILE, [SIGNEDNESS], rules=WIDENS, affine=widening_ramps, lower=resizing
)
def exti(op: Op) -> Run:
    """Integer to wider integer."""
    dtype, signed = op.results[0].tile.dtype, is_signed(op)
    return lambda context, source: numerics.wrap(numerics.interpret(source, signed), dtype)


@conversion(
    "trunci",
    107,
    ANY_INT_TILE,
    ANY_INT_TILE,
    [OVERFLOW],
    rules=NARROWS,
    hazards=overflows(operator.ne),
    lower=resizing,
)
def trunci(op: Op) -> Run:
    """Integer to narrower integer."""
    dtype = op.results[0].tile.dtype
    return lambda context, source: numerics.wrap(numerics.interpret(source, signed=True), dtype)


@lanewise
def viewing(op: Op) -> Formula:
    return lambda x: x.view(kind_of(elements(op)[1]))


@conversion(
    "bitcast", 9, NUMBER_TILE, NUMBER_TILE, rules=[width_rule(operator.eq, "as wide as")], lower=viewing
)
def bitcast(op: Op) -> Run:
    """The same bits as another type."""
    dtype = op.results[0].tile.dtype
    return lambda context, source: source.view(dtype)


@conversion("pack", 111, PACKABLE_TILE, tile_of(ir.I8), **PACKING)
def pack(op: Op) -> Run:
    """A tile's bytes."""
    bits = op.operand("source").tile.element.bits
    return lambda context, source: numerics.pack_bytes(source, bits)


@conversion("unpack", 112, tile_of(ir.I8), PACKABLE_TILE, **PACKING)
def unpack(op: Op) -> Run:
    """A tile from its bytes."""
    element = op.results[0].tile.element
    return lambda context, source: numerics.unpack_bytes(source, element.dtype, element.bits)


# These two depend on where the arguments lie, which is not among their operands.
@conversion("ptr_to_int", 86, POINTER_TILE, tile_of(ir.I64), effects=Effects.PER_BLOCK)
def ptr_to_int(op: Op) -> Run:
    """The address that a pointer holds."""
    return lambda context, source: context.addresses_of(source)


def lower_address(code: Code, source: LazyTile) -> LazyTile:
    if source.scalar is None:
        raise NotImplementedError
    pointee = cast(ir.PointerType, elements(code.op)[1]).pointee
    return LazyTile.of(code.pointer_to(source.scalar, pointee), source.size)


@conversion("int_to_ptr", 51, tile_of(ir.I64), POINTER_TILE, effects=Effects.PER_BLOCK, lower=lower_address)
def int_to_ptr(op: Op) -> Run:
    """The pointer to an address."""
    return lambda context, source: context.pointers_to(source)


def keeping_alignment(code: Code, source: LazyTile) -> LazyTile:
    """Native code does not check alignment, which only another width could break."""
    if len({cast(ir.PointerType, each).pointee.bits for each in elements(code.op)}) > 1:
        raise NotImplementedError
    return source


@conversion("ptr_to_ptr", 87, POINTER_TILE, POINTER_TILE, lower=keeping_alignment)
def ptr_to_ptr(op: Op) -> Run:
    """The same address with another pointee."""
    return forward
