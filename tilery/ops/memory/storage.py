"""Memory that belongs to the module or to a block."""

from __future__ import annotations

from collections.abc import Mapping
from typing import cast

from tilery.ops.common import is_power_of_two
from tilery.ops.memory.access_rules import pointer_type
from tilery.ops.memory.family import family
from tilery.plugin import POINTER_SCALAR, Attribute, Effects, Enum, Kind, Op, Result, Run, flag, ir


def is_flat_array(op: Op) -> str | None:
    tile, alignment = op.attributes["value"].type, op.attributes["alignment"]
    if tile.rank != 1:
        return f"the value must have rank 1, not be a {tile}"
    return f"'alignment' must not be negative, as {alignment} is" if alignment < 0 else None


family.declare(
    ir.GLOBAL,
    [
        Attribute("sym_name", Kind.SYMBOL),
        Attribute("value", Kind.DENSE),
        Attribute("alignment", Kind.INT, 0),
        flag("constant", (13, 3)),
        Attribute(
            "symbol_visibility", Enum("symbol_visibility", ("public", "private")), "public", since=(13, 3)
        ),
    ],
    opcode=49,
    syntax="($symbol_visibility)? $constant $sym_name (alignment = $alignment)? $value",
    rules=[is_flat_array],
    summary="An array that lives as long as the module.",
)


def points_to_global(op: Op, symbols: Mapping[str, Op]) -> str | None:
    name, pointer = op.attributes["name"], pointer_type(op.results[0])
    if name not in symbols or symbols[name].name != ir.GLOBAL:
        return f"there is no global @{name}"
    element = symbols[name].attributes["value"].type.element
    return (
        None if pointer.pointee == element else f"the result must point to {element}, as @{name} holds that"
    )


@family.op(
    "get_global",
    [Attribute("name", Kind.SYMBOL), Result("result", POINTER_SCALAR)],
    opcode=44,
    syntax="$name : type($result)",
    symbol_rule=points_to_global,
)
def get_global(op: Op) -> Run:
    """A pointer to a global."""
    return lambda context: context.global_pointer(op.attributes["name"])


def allocated_bytes(op: Op) -> int:
    pointee = pointer_type(op.results[0]).pointee
    return -(-op.attributes["num_elem"] * pointee.bits // 8)


def is_aligned_size(op: Op) -> str | None:
    count, alignment = op.attributes["num_elem"], op.attributes["alignment"]
    pointee = pointer_type(op.results[0]).pointee
    if count < 0 or alignment < 0:
        return f"'num_elem' and 'alignment' must not be negative, but are {count} and {alignment}"
    if not is_power_of_two(alignment):
        return f"'alignment' must be a power of two, not {alignment}"
    if alignment < (size := ir.value_bits(cast(ir.NumberType, pointee)) // 8):
        return f"'alignment' must be at least the {size} bytes of {pointee}, not {alignment}"
    return None


@family.op(
    "alloca",
    [
        Attribute("num_elem", Kind.INT),
        Attribute("alignment", Kind.INT),
        flag("global"),
        Result("result", POINTER_SCALAR),
    ],
    opcode=113,
    since=(13, 3),
    syntax="num_elem = $num_elem, alignment = $alignment $global : type($result)",
    rules=[is_aligned_size],
    effects=Effects.PER_BLOCK | Effects.MAY_FAULT,
    scratch_bytes=lambda op: allocated_bytes(op) + op.attributes["alignment"],
)
def alloca(op: Op) -> Run:
    """Scratch memory for the block."""
    return lambda context: context.allocate(allocated_bytes(op), op.attributes["alignment"])
