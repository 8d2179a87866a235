"""Memory that belongs to the module or to a block."""

from __future__ import annotations

from typing import cast

from tilery.ops.memory.family import family
from tilery.plugin import POINTER_SCALAR, Attribute, Effects, Enum, Kind, Op, Result, Run, flag, ir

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
    syntax="($symbol_visibility)? ($constant)? $sym_name (alignment = $alignment)? $value",
    summary="An array that lives as long as the module.",
)


@family.op(
    "get_global",
    [Attribute("name", Kind.SYMBOL), Result("result", POINTER_SCALAR)],
    opcode=44,
    syntax="$name : type($result)",
)
def get_global(op: Op) -> Run:
    """A pointer to a global."""
    return lambda context: context.global_pointer(op.attributes["name"])


def allocated_bytes(op: Op) -> int:
    pointee = cast(ir.PointerType, op.results[0].tile.element).pointee
    return -(-op.attributes["num_elem"] * pointee.bits // 8)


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
    syntax="num_elem = $num_elem, alignment = $alignment ($global)? : type($result)",
    effects=Effects.PER_BLOCK | Effects.MAY_FAULT,
    scratch_bytes=lambda op: allocated_bytes(op) + op.attributes["alignment"],
)
def alloca(op: Op) -> Run:
    """Scratch memory for the block."""
    return lambda context: context.allocate(allocated_bytes(op), op.attributes["alignment"])
