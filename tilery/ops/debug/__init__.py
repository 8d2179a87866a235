"""Printing, assertions and assumptions."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence

import numpy as np

from tilery.ops.debug.assume import predicate_holds, predicate_suits_value
from tilery.ops.debug.printf import parse_format
from tilery.plugin import (
    BOOL_TILE,
    TILE,
    TOKEN,
    Array,
    Attribute,
    Context,
    Effects,
    Family,
    Kind,
    Op,
    Operand,
    Result,
    Run,
    forwarding,
    ir,
    same_type,
)

family = Family("debug", batched=True)

_UNFINISHED = re.compile(r"%[^diuoxXeEfFgGaAcsSpn%]*+\Z")


def by_block(context: Context, tile: Array, shape: Sequence[int]) -> Array:
    """The tile with one batch axis that has an entry for every block."""
    return np.broadcast_to(tile, (*context.batch, *shape)).reshape(-1, *shape)


def one_argument_per_directive(op: Op) -> str | None:
    if _UNFINISHED.search(op.attributes["str"].replace("%%", "")):
        return "the format string ends in a '%' with no conversion"
    wanted, given = len(parse_format(op.attributes["str"])[1]), len(op.variadic("args"))
    return (
        None if wanted == given else f"the format string asks for {wanted} arguments, but there are {given}"
    )


@family.op(
    "print_tko",
    [
        Attribute("str", Kind.STRING),
        Operand("args", TILE, variadic=True),
        Operand("token", TOKEN, optional=True, since=(13, 2)),
        Result("result_token", TOKEN, since=(13, 2)),
    ],
    opcode=85,
    aliases=["print"],
    syntax="$str (, $args)? (token=$token)? (: type($args))? (-> type($result_token))?",
    rules=[one_argument_per_directive],
    effects=Effects.SERIAL,
)
def print_tko(op: Op) -> Run:
    """Print tiles through a C format string."""
    literals, directives = parse_format(op.attributes["str"])
    shapes = [argument.tile.shape for argument in op.variadic("args")]
    are_pointers = [isinstance(argument.tile.element, ir.PointerType) for argument in op.variadic("args")]

    def run(context: Context, args: tuple[Array, ...], token: None) -> None:
        shown = (context.addresses_of(tile) if points else tile for tile, points in zip(args, are_pointers))
        columns = [by_block(context, tile, shape) for tile, shape in zip(shown, shapes)]
        texts = []
        for block in range(int(np.prod(context.batch))):
            fields = (
                directive.tile(column[block : block + 1]) for directive, column in zip(directives, columns)
            )
            texts.append(
                literals[0] + "".join(field + literal for field, literal in zip(fields, literals[1:]))
            )
        context.print(texts)

    return run


@family.op(
    "assert",
    [Operand("condition", BOOL_TILE, decides="an assertion"), Attribute("message", Kind.STRING)],
    opcode=5,
    syntax="$condition, $message : type($condition)",
    effects=Effects.MAY_FAULT,
    lower=lambda code, condition: code.give_up_if(code.any(code.map("i1", operator.invert, condition))),
)
def assert_(op: Op) -> Run:
    """Print a line for each false element, and then fault."""
    shape, message = op.operand("condition").tile.shape, op.attributes["message"]
    place = f"{op.location or '(unknown):0'}: "

    def run(context: Context, condition: Array) -> None:
        if condition.all():
            return
        false = ~by_block(context, condition, shape)
        blocks = np.stack([by_block(context, ids, ()) for ids in context.block_ids], axis=1).tolist()
        context.print(
            [
                "".join(
                    f"{place}tile block: {block}, position: {at}: {message}\n"
                    for at in np.argwhere(tile).tolist()
                )
                for block, tile in zip(blocks, false)
            ]
        )
        failed = np.asarray(false.reshape(*context.batch, -1).any(axis=-1))
        raise context.fault("assertion", message or "assertion failed", failed)

    return run


family.declare(
    "assume",
    [Operand("value"), Attribute("predicate", Kind.PREDICATE), Result("result")],
    opcode=6,
    syntax="$predicate, $value : shared_type($result $value)",
    rules=[same_type("value", "result"), predicate_suits_value],
    effects=Effects.PURE,
    elementwise=True,
    execute=forwarding,
    precondition=predicate_holds,
    summary="Promise the compiler something about a value. Checked mode holds the kernel to it.",
)
