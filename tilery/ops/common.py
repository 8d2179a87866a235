"""Attributes and helpers that several families share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from tilery.plugin import (
    FLOAT_TILE,
    TOKEN,
    Array,
    Attribute,
    Code,
    Constraint,
    Enum,
    Family,
    Field,
    Formula,
    Hazard,
    Kind,
    LazyTile,
    Op,
    Operand,
    Result,
    Run,
    flag,
    ir,
    kind_of,
    lanewise,
    numerics,
    same_type,
    type_list,
)

ROUNDING = Enum(
    "rounding",
    (
        "nearest_even",
        "zero",
        "negative_inf",
        "positive_inf",
        "approx",
        "full",
        "nearest_int_to_zero",
        "nearest_away",
    ),
)
IEEE_MODES = ROUNDING.cases[:4]
SIGNS = Enum("signedness", ("unsigned", "signed"))
SIGNEDNESS = Attribute("signedness", SIGNS)
OVERFLOWS = Enum("overflow", ("none", "no_signed_wrap", "no_unsigned_wrap", "no_wrap"))
OVERFLOW = Attribute("overflow", OVERFLOWS, "none")
FLUSH_TO_ZERO = flag("flush_to_zero")

ORDERS = Enum("memory_ordering_semantics", ("weak", "relaxed", "acquire", "release", "acq_rel"))
SCOPES = Enum("memory_scope", ("tl_blk", "device", "sys"))
SCOPE = Attribute("memory_scope", SCOPES)
OPTIONAL_SCOPE = Attribute("memory_scope", SCOPES, optional=True)
HINTS = Attribute("optimization_hints", Kind.HINTS, optional=True)
INPUT_TOKEN = Operand("token", TOKEN, optional=True)
RESULT_TOKEN = Result("result_token", TOKEN)

CONVERSION_TYPES = ": type($source) -> type($result)"

_ATTRIBUTE_SYNTAX = {
    "rounding_mode": "(rounding<$rounding_mode>)?",
    "rounding": "(rounding<$rounding>)?",
    "overflow": "(overflow<$overflow>)?",
    "signedness": "$signedness",
}


def rounding(*modes: str, since: tuple[int, int] = (13, 1)) -> Attribute:
    """The first mode is the default."""
    return Attribute("rounding_mode", ROUNDING.only(*modes), modes[0], since=since)


def ordering(*orders: str) -> Attribute:
    return Attribute("memory_ordering_semantics", ORDERS.only(*orders))


def token_ordered(*fields: Field) -> list[Field]:
    """The fields of a `_tko` op, with a token after its operands and another after its results."""
    inputs = [field for field in fields if not isinstance(field, Result)]
    return [*inputs, INPUT_TOKEN, *fields[len(inputs) :], RESULT_TOKEN]


def semantics(op: Op) -> tuple[str, str | None]:
    """The memory order and scope of an access."""
    return op.attributes["memory_ordering_semantics"], op.attributes["memory_scope"]


def overflows(wraps: Callable[..., Array]) -> Callable[[Op], Iterator[Hazard]]:
    """The hazards of an `overflow` flag. `wraps(result, *operands)` gets all as signed or all as unsigned."""

    def test(signed: bool, *tiles: Array) -> Array:
        return wraps(*(numerics.interpret(tile, signed) for tile in tiles))

    def hazards(op: Op) -> Iterator[Hazard]:
        promise = op.attributes["overflow"]
        for signed, what in (True, "a signed overflow"), (False, "an unsigned overflow"):
            if promise in ("no_wrap", "no_signed_wrap" if signed else "no_unsigned_wrap"):
                note = f"this `{op.name}` overflows, but promises {promise}"
                hint = "compute in a wider type, or drop the overflow flag if it is meant to wrap"
                yield Hazard(partial(test, signed), what, note, hint)

    return hazards


def attribute_syntax(attributes: Sequence[Attribute]) -> str:
    return " ".join(_ATTRIBUTE_SYNTAX.get(a.name, f"${a.name}") for a in attributes)


def declare_elementwise(
    family: Family,
    constraint: Constraint,
    name: str,
    opcode: int,
    operands: str,
    attributes: Sequence[Attribute],
    function: Callable[..., Array],
    summary: str,
    run: Callable[[Op, Callable[..., Array]], Run],
    fit: Callable[[Op, Formula], Formula],
    formula: Formula | None = None,
    cost: int = 2,
    **options: Any,
) -> None:
    """Declare an op whose `operands` (names, with spaces between) and result all have one type.

    `function` computes it, and `run(op, function)` fits that to one op's type and attributes. For native
    code, `formula` and `fit` do the same.
    """
    names = operands.split()
    fields: list[Field] = [
        *(Operand(n, constraint) for n in names),
        *attributes,
        Result("result", constraint),
    ]
    types = f": shared_type($result {' '.join(f'${n}' for n in names)})"
    parts = (", ".join(f"${n}" for n in names), attribute_syntax(attributes), types)
    options.setdefault("syntax", " ".join(filter(None, parts)))
    options["rules"] = [same_type(*names, "result"), *options.get("rules", ())]
    if constraint is FLOAT_TILE and attributes:
        options["rules"].append(partial(_modifiers_need_f32, default=attributes[0].default))
    options |= {"execute": lambda op: run(op, function), "summary": summary}
    if formula is not None:
        options["lower"] = lanewise(lambda op: fit(op, formula), cost)
    family.declare(name, fields, opcode=opcode, elementwise=True, **options)


def _modifiers_need_f32(op: Op, default: object) -> str | None:
    element, mode = op.results[0].tile.element, op.attributes.get("rounding_mode")
    if element is ir.F32:
        return None
    if op.attributes.get("flush_to_zero"):
        return f"flush_to_zero works only with f32, not {element}"
    # `full` is what exp and tanh do anyway, but for a division it is one more approximation.
    if mode in ("approx", "full") and mode != default:
        return f"rounding<{mode}> works only with f32, not {element}"
    return None


def arguments_problem(region: ir.Region, wanted: Sequence[ir.Type]) -> str | None:
    given = [argument.type for argument in region.arguments]
    if given == list(wanted) or not region.ops:
        return None
    return f"the region's arguments must be {type_list(wanted)}, not {type_list(given)}"


def is_power_of_two(number: int) -> bool:
    return number > 0 and not number & (number - 1)


def float_run(op: Op, function: Callable[..., Array]) -> Run:
    """Run `function` with the op's rounding mode and flushing."""
    mode = op.attributes.get("rounding_mode")
    directed = {"mode": mode} if mode in IEEE_MODES[1:] else {}
    if op.attributes.get("flush_to_zero"):
        return lambda context, *operands: numerics.flushing(function, *operands, **directed)
    return lambda context, *operands: function(*operands, **directed)


def float_formula(op: Op, formula: Formula, scaling: Sequence[int] = ()) -> Formula:
    """`formula` with the op's format and flushing. `scaling` is as for `formulas.flushing`."""
    if op.attributes.get("rounding_mode") in IEEE_MODES[1:]:
        raise NotImplementedError
    if op.attributes.get("flush_to_zero"):
        formula = numerics.formulas.flushing(formula, scaling)
    return numerics.formulas.in_format(formula, format_of(op.results[0].tile.element))


def intrinsic(name: str) -> Formula:
    return lambda *operands: operands[0].builder.intrinsic(name, *operands)


def lazy_constant(code: Code, tile: ir.TileType, data: bytes) -> LazyTile:
    """`data` has every element, or one for all."""
    b, kind, cell = code.builder, kind_of(tile.element), f"i{tile.element.bits}"
    bits = "i1" if kind == "i1" else cell
    if len(data) == tile.dtype.itemsize:
        return LazyTile.of(
            b.constant(bits, int.from_bytes(data, sys.byteorder, signed=True)).view(kind), tile.size
        )
    cells = b.data(data)
    return code.tile(
        tile.size,
        kind,
        lambda at: b.load(cells.at(at.start, cell), cell, at.lanes).resize(bits).view(kind),
        1,
    )


def is_signed(op: Op) -> bool:
    return bool(op.attributes["signedness"] == "signed")


def format_of(element: ir.ElementType) -> Any:
    return numerics.FORMATS[cast(ir.NumberType, element).name]


def index_of(values: Array, step: int = 1) -> Array:
    """An unsigned index or size, times `step`, as int64."""
    if values.size == 1 and 0 <= (number := values.item()) < 1 << 31:
        return np.array([number * step], np.int64)
    return np.multiply(numerics.interpret(values, signed=False), step, dtype=np.int64, casting="unsafe")
