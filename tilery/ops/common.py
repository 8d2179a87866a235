"""Attributes and helpers that several families share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tilery.plugin import (
    TOKEN,
    Array,
    Attribute,
    Constraint,
    Enum,
    Family,
    Kind,
    Op,
    Operand,
    Result,
    Run,
    flag,
    ir,
    numerics,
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


def semantics(op: Op) -> tuple[str, str | None]:
    """The memory order and scope of an access."""
    return op.attributes["memory_ordering_semantics"], op.attributes["memory_scope"]


def attribute_syntax(attributes: Sequence[Attribute]) -> str:
    return " ".join(_ATTRIBUTE_SYNTAX.get(a.name, f"(${a.name})?") for a in attributes)


def declare_elementwise(
    family: Family,
    name: str,
    opcode: int,
    operands: str,
    constraint: Constraint,
    attributes: Sequence[Attribute],
    **options: Any,
) -> None:
    """Declare an op whose `operands` (names, with spaces between) and result all have one type."""
    names = operands.split()
    fields = [*(Operand(n, constraint) for n in names), *attributes, Result("result", constraint)]
    parts = (", ".join(f"${n}" for n in names), attribute_syntax(attributes), ": type($result)")
    options.setdefault("syntax", " ".join(filter(None, parts)))
    family.declare(name, fields, opcode=opcode, elementwise=True, **options)


def float_run(op: Op, function: Callable[..., Array]) -> Run:
    """Run `function` with the op's rounding mode and flushing. The approximate modes get exact results."""
    mode = op.attributes.get("rounding_mode")
    directed = {"mode": mode} if mode in IEEE_MODES[1:] else {}
    if op.attributes.get("flush_to_zero") and op.results[0].tile.element is ir.F32:
        flush = numerics.flush_subnormals
        return lambda context, *operands: flush(function(*map(flush, operands), **directed))
    return lambda context, *operands: function(*operands, **directed)


def is_signed(op: Op) -> bool:
    return bool(op.attributes["signedness"] == "signed")


def format_of(element: ir.ElementType) -> Any:
    return numerics.FORMATS[str(element)]


def index_of(values: Array) -> Array:
    """An unsigned index or size as int64."""
    return numerics.interpret(values, signed=False).astype("int64")
