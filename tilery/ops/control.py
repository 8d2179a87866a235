"""Kernels, branches, loops and the grid."""

from __future__ import annotations

import numpy as np

from tilery.ops.common import HINTS
from tilery.plugin import (
    INT_SCALAR,
    Array,
    Attribute,
    Branch,
    Context,
    Effects,
    Exit,
    Family,
    Kind,
    Op,
    Operand,
    Repeat,
    Requests,
    Result,
    Run,
    flag,
    ir,
    numerics,
    tile_of,
)

family = Family("control", effects=Effects.PURE, batched=True)

SYMBOL = Attribute("sym_name", Kind.SYMBOL)
CARRIED, FINAL = Operand("initValues", variadic=True), Result("resultValues", variadic=True)
I32_SCALAR = tile_of(ir.I32, scalar=True)

family.declare(
    "module",
    [SYMBOL, Attribute("producer", Kind.STRING, optional=True, since=(13, 3))],
    opcode=75,
    syntax="$sym_name $body",
    regions=["body"],
    summary="The outermost op. In a loaded program it is the `Module` itself.",
)
family.declare(
    ir.ENTRY,
    [
        SYMBOL,
        Attribute("arg_attrs", Kind.ARRAY, optional=True),
        Attribute("res_attrs", Kind.ARRAY, optional=True),
        HINTS,
    ],
    opcode=22,
    syntax="$sym_name (optimization_hints=$optimization_hints)? $body",
    regions=["body"],
    catches=[Exit.RETURN],
    summary="A kernel.",
)


@family.op(
    "if",
    [Operand("condition", tile_of(ir.I1, scalar=True)), Result("results", variadic=True)],
    opcode=50,
    syntax="$condition (-> '(' type($results) ')')? $thenRegion (else $elseRegion)?",
    regions=["thenRegion", "elseRegion"],
    catches=[Exit.YIELD],
)
def if_(op: Op) -> Run:
    """Run one region or the other."""

    def run(context: Context, condition: Array) -> Requests:
        return (yield Branch(condition))

    return run


@family.op(
    "for",
    [
        *(Operand(name, INT_SCALAR) for name in ("lowerBound", "upperBound", "step")),
        CARRIED,
        flag("unsignedCmp", (13, 2)),
        FINAL,
    ],
    opcode=41,
    syntax="$region",
    regions=["region"],
    catches=[Exit.CONTINUE],
    effects=Effects.MAY_FAULT,
)
def for_(op: Op) -> Run:
    """Count from a lower bound up to an upper bound."""
    signed = not op.attributes["unsignedCmp"]

    def run(context: Context, lower: Array, upper: Array, step: Array, carried: object) -> Requests:
        first, end, stride = (numerics.interpret(bound, signed) for bound in (lower, upper, step))
        enters = first < end
        if (stuck := enters & (stride <= 0)).any():
            raise context.fault("undefined-behavior", "the step of a `for` loop must be positive", stuck)
        distance = numerics.bits_of(end - first).astype(np.uint64)
        trips = np.where(enters, (distance - 1) // stride.astype(np.uint64) + 1, 0)
        return (yield Repeat(trips, lower, step))

    return run


@family.op(
    "loop",
    [CARRIED, FINAL],
    opcode=65,
    syntax="$region",
    regions=["region"],
    catches=[Exit.CONTINUE, Exit.BREAK],
)
def loop(op: Op) -> Run:
    """Repeat until a `break`."""

    def run(context: Context, carried: object) -> Requests:
        return (yield Repeat())

    return run


def terminator(exit: Exit, opcode: int, summary: str) -> None:
    family.declare(
        exit.value,
        [Operand("operands", variadic=True)],
        opcode=opcode,
        syntax="($operands : type($operands))?",
        exits=exit,
        execute=lambda op: lambda context, operands: None,
        summary=summary,
    )


terminator(Exit.YIELD, 109, "End a branch or a reduction's body with its results.")
terminator(Exit.CONTINUE, 17, "Go round the innermost loop again.")
terminator(Exit.BREAK, 10, "Leave the innermost `loop`.")
terminator(Exit.RETURN, 92, "End the block.")


@family.op(
    "get_tile_block_id",
    [Result(f"blockId_{axis}", I32_SCALAR) for axis in "xyz"],
    opcode=48,
    syntax=": shared_type($blockId_x $blockId_y $blockId_z)",
    effects=Effects.PER_BLOCK,
)
def get_tile_block_id(op: Op) -> Run:
    """The block's place in the grid."""
    return lambda context: context.block_ids


@family.op(
    "get_num_tile_blocks",
    [Result(f"gridSize_{axis}", I32_SCALAR) for axis in "xyz"],
    opcode=46,
    syntax=": shared_type($gridSize_x $gridSize_y $gridSize_z)",
)
def get_num_tile_blocks(op: Op) -> Run:
    """The size of the grid."""
    return lambda context: tuple(np.array([extent], np.int32) for extent in context.launch.grid)
