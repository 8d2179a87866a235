"""Kernels, branches, loops and the grid."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tilery.ops.common import HINTS, arguments_problem
from tilery.ops.control_syntax import ENTRY_SYNTAX, FOR_SYNTAX, LOOP_SYNTAX
from tilery.plugin import (
    INT_SCALAR,
    Array,
    Attribute,
    Branch,
    Code,
    Context,
    Effects,
    Exit,
    Family,
    KernelFault,
    Kind,
    LazyTile,
    Op,
    Operand,
    Repeat,
    Requests,
    Result,
    Run,
    flag,
    ir,
    numerics,
    same_type,
    tile_of,
    type_list,
)

family = Family("control", effects=Effects.PURE, batched=True)

SYMBOL = Attribute("sym_name", Kind.SYMBOL)
CARRIED, FINAL = Operand("initValues", variadic=True), Result("resultValues", variadic=True)
I32_SCALAR = tile_of(ir.I32, scalar=True)


def parameters_are_scalars(op: Op) -> str | None:
    parameters, attributes = op.regions[0].arguments, op.attributes["arg_attrs"]
    for parameter in parameters:
        if isinstance(parameter.type, ir.TileType) and parameter.type.shape:
            return f"a parameter must be a scalar tile, not {parameter.type}"
    if attributes and (
        len(attributes) != len(parameters) or not all(isinstance(a, dict) for a in attributes)
    ):
        return "'arg_attrs' must have a dictionary for each parameter"
    return None


def only_tiles_and_tokens(op: Op) -> str | None:
    for value in (*op.inputs(), *op.results):
        if not isinstance(value.type, ir.TileType | ir.TokenType):
            return f"only tiles and tokens can be carried through a region, not {value.type}"
    return None


def branches_fit(op: Op) -> str | None:
    if op.results and not op.regions[1].ops:
        return "an 'if' with results must have an 'else'"
    return arguments_problem(op.regions[0], ()) or arguments_problem(op.regions[1], ())


def carried_types(op: Op) -> list[ir.Type]:
    return [value.type for value in op.variadic("initValues")]


def counts_and_carries(op: Op) -> str | None:
    carried, results = carried_types(op), [result.type for result in op.results]
    if results != carried:
        return f"the results must be the carried {type_list(carried)}, not {type_list(results)}"
    return arguments_problem(op.regions[0], [op.operand("step").type, *carried])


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
    syntax=ENTRY_SYNTAX,
    rules=[parameters_are_scalars],
    regions=["body"],
    catches=[Exit.RETURN],
    summary="A kernel.",
)


@family.op(
    "if",
    [Operand("condition", tile_of(ir.I1, scalar=True), decides="a branch"), Result("results", variadic=True)],
    opcode=50,
    syntax="$condition (-> '('type($results)')')? $thenRegion (else $elseRegion)?",
    regions=["thenRegion", "elseRegion"],
    catches=[Exit.YIELD],
    passes=[Exit.CONTINUE, Exit.BREAK, Exit.RETURN],
    rules=[only_tiles_and_tokens, branches_fit],
    lower=lambda code, condition: code.branch(condition.value),
    single_request=True,
)
def if_(op: Op) -> Run:
    """Run one region or the other."""

    def run(context: Context, condition: Array) -> Requests:
        return (yield Branch(condition))

    return run


def counter_fits(op: Op) -> Run:
    """On the card, a counter that steps past the end of its type wraps around and runs on."""
    counter, signed = op.operand("step").tile, not op.attributes["unsignedCmp"]
    greatest = numerics.integer_range(counter.dtype, signed)[1]

    def check(context: Context, *operands: Array) -> KernelFault | None:
        first, end, step = (numerics.interpret(bound, signed) for bound in operands[:3])
        if int(end.max()) - 1 + int(step.max()) > greatest:
            first, end, step = (bound.astype(object) for bound in (first, end, step))
            beyond = end + (first - end) % np.maximum(step, 1)
            if (wraps := (first < end) & (beyond > greatest)).any():
                message = f"the counter of this loop overflows {counter.element} on its last step"
                return context.fault("undefined-behavior", message, wraps, hint="count in a wider type")
        return None

    return check


def lower_for(
    code: Code, lower: LazyTile, upper: LazyTile, step: LazyTile, carried: Sequence[LazyTile]
) -> object:
    signed = not code.op.attributes["unsignedCmp"]
    first, end, stride = (bound.value.resize("i64", signed) for bound in (lower, upper, step))
    is_stuck = stride <= 0 if signed else stride.equals(0)
    code.give_up_if(is_stuck & ~first.equals(end))
    trips = (end - first - 1).apply("udiv", is_stuck.select(1, stride)) + 1
    enters = first.compare("slt" if signed else "ult", end)
    return code.repeat(carried, (enters.select(trips, 0), lower.value, step.value))


@family.op(
    "for",
    [
        *(
            Operand(name, INT_SCALAR, decides="how often a loop runs")
            for name in ("lowerBound", "upperBound", "step")
        ),
        CARRIED,
        flag("unsignedCmp", (13, 2)),
        FINAL,
    ],
    opcode=41,
    syntax=FOR_SYNTAX,
    rules=[same_type("lowerBound", "upperBound", "step"), only_tiles_and_tokens, counts_and_carries],
    regions=["region"],
    catches=[Exit.CONTINUE],
    effects=Effects.MAY_FAULT,
    precondition=counter_fits,
    lower=lower_for,
    single_request=True,
)
def for_(op: Op) -> Run:
    """Count from a lower bound up to an upper bound."""
    signed = not op.attributes["unsignedCmp"]

    def run(context: Context, lower: Array, upper: Array, step: Array, carried: object) -> Requests:
        first, end, stride = (numerics.interpret(bound, signed) for bound in (lower, upper, step))
        enters = first < end
        if (stuck := (first != end) & (stride <= 0)).any():
            message, hint = (
                "the step of a `for` loop must be positive",
                "count up, and subtract from the start",
            )
            raise context.fault("undefined-behavior", message, stuck, hint=hint)
        distance = numerics.bits_of(end - first).astype(np.uint64)
        trips = np.where(enters, (distance - 1) // stride.astype(np.uint64) + 1, 0)
        return (yield Repeat(trips, lower, step))

    return run


@family.op(
    "loop",
    [CARRIED, FINAL],
    opcode=65,
    syntax=LOOP_SYNTAX,
    rules=[only_tiles_and_tokens, lambda op: arguments_problem(op.regions[0], carried_types(op))],
    regions=["region"],
    catches=[Exit.CONTINUE, Exit.BREAK],
    passes=[Exit.RETURN],
    lower=lambda code, carried: code.repeat(carried),
    receives=lambda op, exit: carried_types(op) if exit is Exit.CONTINUE else [r.type for r in op.results],
    single_request=True,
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
    lower=lambda code: tuple(map(LazyTile.of, code.block_ids)),
)
def get_tile_block_id(op: Op) -> Run:
    """The block's place in the grid."""
    return lambda context: context.block_ids


@family.op(
    "get_num_tile_blocks",
    [Result(f"gridSize_{axis}", I32_SCALAR) for axis in "xyz"],
    opcode=46,
    syntax=": shared_type($gridSize_x $gridSize_y $gridSize_z)",
    lower=lambda code: tuple(map(LazyTile.of, code.grid)),
)
def get_num_tile_blocks(op: Op) -> Run:
    """The size of the grid."""
    return lambda context: tuple(np.array([extent], np.int32) for extent in context.launch.grid)
