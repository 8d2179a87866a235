"""Elementwise ops whose every bit is specified."""

from __future__ import annotations

import numpy as np

from parity.random_kernels.tiles import FLOATS, NUMBERS, Tile, Value, random_numbers
from parity.random_kernels.writer import Rule, Writer

_PREDICATES = (
    "equal", "not_equal", "less_than", "less_than_or_equal", "greater_than", "greater_than_or_equal"
)  # fmt: skip


def signedness(w: Writer) -> str:
    return w.pick("signed", "unsigned")


def without_nan(w: Writer, number: Value) -> Value:
    """The sign and payload of a NaN are unspecified, so they must not reach an integer."""
    return w.select(w.compare("equal", number, number, "ordered"), number, 1.0)


def small_integers(w: Writer, tile: Tile) -> Value:
    """From -4 to 3, so that sums of up to 64 are exact in any float type and in any order."""
    integers = w.binary("shri", w.value(tile.of("i8")), 5, "signed")
    return w.change("itof", integers, tile, "signed")


def convert(w: Writer, source: Value, element: str) -> Value:
    tile = source.type.of(element)
    if not source.type.is_float:
        if tile.is_float:
            return w.change("itof", source, tile, signedness(w))
        return w.resize(source, element, signedness(w))
    if tile.is_float:
        return w.change("ftof", source, tile)
    if element == "i1":
        return w.compare("less_than", source, 1.0, "ordered")
    sign, top = signedness(w), 2.0 ** min(tile.bits - 2, 15 if source.type.element == "f16" else 62)
    clamped = w.binary("minf", w.binary("maxf", source, -top if sign == "signed" else 0.0), top)
    return w.change("ftoi", clamped, tile, sign)


def _rounding(w: Writer, tile: Tile) -> str:
    if tile.bits < 32 or w.chance(0.7):
        return ""
    flush = " flush_to_zero" if tile.element == "f32" and w.chance(0.3) else ""
    return f"rounding<{w.pick('nearest_even', 'zero', 'negative_inf', 'positive_inf')}>{flush}"


def _uncontracted(w: Writer, product: Value) -> Value:
    """The compiler may fuse a product into a sum, but not through an xor with a zero that it cannot see."""
    bits = w.change("bitcast", product, product.type.of(f"i{product.type.bits}"))
    return w.change("bitcast", w.binary("xori", bits, w.resize(w.zero, bits.type.element)), product.type)


def float_arithmetic(w: Writer, tile: Tile) -> Value | None:
    if not tile.is_float:
        return None
    name = w.pick("addf", "addf", "subf", "mulf", "mulf", "divf", "fma", "sqrt")
    operands = [w.value(tile) for _ in range({"fma": 3, "sqrt": 1}.get(name, 2))]
    result = w.apply(name, operands, _rounding(w, tile))
    # Dividing by a power of two becomes a product.
    return _uncontracted(w, result) if name in ("mulf", "divf") else result


def float_exact(w: Writer, tile: Tile) -> Value | None:
    if not tile.is_float:
        return None
    if w.chance(0.5):
        return w.apply(w.pick("negf", "absf", "ceil", "floor"), [w.value(tile)])
    return w.apply(w.pick("maxf", "minf"), [w.value(tile), w.value(tile)], w.pick("", "propagate_nan"))


def integer_arithmetic(w: Writer, tile: Tile) -> Value | None:
    if not tile.is_integer:
        return None
    name = w.pick("addi", "addi", "subi", "muli", "muli", "mulhii", "maxi", "mini", "negi", "absi")
    operands = [w.value(tile) for _ in range(1 if name in ("negi", "absi") else 2)]
    return w.apply(name, operands, signedness(w) if name in ("maxi", "mini") else "")


def bitwise(w: Writer, tile: Tile) -> Value | None:
    return None if tile.is_float else w.binary(w.pick("andi", "ori", "xori"), w.value(tile), w.value(tile))


def shift(w: Writer, tile: Tile) -> Value | None:
    if not tile.is_integer:
        return None
    number, count = w.value(tile), w.binary("andi", w.value(tile), tile.bits - 1)
    return (
        w.binary("shli", number, count) if w.chance(0.4) else w.binary("shri", number, count, signedness(w))
    )


def division(w: Writer, tile: Tile) -> Value | None:
    if not tile.is_integer:
        return None
    number, sign = w.value(tile), signedness(w)
    # Bits 1 and 0 are 10, which rules out 0 and -1.
    divisor = w.binary("ori", w.binary("andi", w.value(tile), w.pick(-4, 0x3C)), 2)
    if w.chance(0.3):
        divisor = w.constant(tile, w.pick(1, 3, 7, 8, -5))
    if w.chance(0.4):
        return w.binary("remi", number, divisor, sign)
    direction = w.pick("zero", "positive_inf", *["negative_inf"] * (sign == "signed"))
    return w.binary("divi", number, divisor, f"{sign} rounding<{direction}>")


def comparison(w: Writer, tile: Tile) -> Value | None:
    if tile.element != "i1":
        return None
    operand = tile.of(w.pick(*NUMBERS))
    how = w.pick("ordered", "unordered") if operand.is_float else signedness(w)
    return w.compare(w.pick(*_PREDICATES), w.value(operand), w.value(operand), how)


def selection(w: Writer, tile: Tile) -> Value:
    return w.select(w.value(tile.of("i1")), w.value(tile), w.value(tile))


def conversion(w: Writer, tile: Tile) -> Value:
    if tile.is_float and w.chance(0.15):
        narrow = tile.of(w.pick("f8E4M3FN", "f8E5M2", "tf32"))
        return w.change("ftof", w.change("ftof", w.value(tile.of(w.pick(*FLOATS))), narrow), tile)
    others = [element for element in ("i1", *NUMBERS) if element != tile.element]
    return convert(w, w.value(tile.of(w.pick(*others))), tile.element)


def bitcast(w: Writer, tile: Tile) -> Value | None:
    others = [other for other in NUMBERS if other != tile.element and Tile(other).bits == tile.bits]
    if not others:
        return None
    source = w.value(tile.of(w.pick(*others)))
    if source.type.is_float:
        source = without_nan(w, source)
    result = w.change("bitcast", source, tile)
    # What a signalling NaN does in `maxf` is unspecified.
    return without_nan(w, result) if tile.is_float else result


def constant(w: Writer, tile: Tile) -> Value:
    if tile.size <= 16 and w.chance(0.5):
        return w.constant(tile, random_numbers(w.random, tile.element, tile.size).reshape(tile.shape))
    return w.constant(tile, random_numbers(w.random, tile.element, 1)[0])


def position(w: Writer, tile: Tile) -> Value:
    """A function of the element's place in the tile and the block's in the grid."""
    factor = w.pick(1, 3, -7, 1000003, np.iinfo(np.int32).max)
    number = w.binary("addi", w.binary("muli", w.iota(tile.shape), factor), w.varying())
    if tile.element == "i1":
        return w.compare("less_than", w.binary("andi", number, 7), w.pick(2, 4, 7))
    return convert(w, number, tile.element)


def earlier_value(w: Writer, tile: Tile) -> Value | None:
    """A value in scope, more likely a recent one, made to fit."""
    same = [value for value in w.in_scope if value.type == tile]
    fitting = same or [value for value in w.in_scope if value.type.size in (1, tile.size)]
    if not fitting:
        return None
    value = fitting[max(w.random.randrange(len(fitting)) for _ in range(2))]
    if value.type.size == tile.size:
        return convert(w, w.change("reshape", value, value.type.shaped(*tile.shape)), tile.element)
    return w.spread(convert(w, value, tile.element), tile.shape)


RULES: dict[Rule, int] = {
    float_arithmetic: 24, float_exact: 8, integer_arithmetic: 16, bitwise: 6, shift: 4, division: 5,
    comparison: 40, selection: 4, conversion: 9, bitcast: 2,
}  # fmt: skip
LEAVES: dict[Rule, int] = {earlier_value: 8, position: 2, constant: 2}
