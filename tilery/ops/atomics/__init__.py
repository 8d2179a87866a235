"""Atomic operations. They take effect in the order of the blocks, and within a tile in row-major order."""

from __future__ import annotations

import numpy as np

from tilery.ops.atomics.changes import compare_and_swap, modification
from tilery.ops.common import INPUT_TOKEN, RESULT_TOKEN, SCOPE, ordering, semantics
from tilery.ops.memory.pointers import MASK
from tilery.ops.memory.view_access import INDEX, REDUCTION, TOKEN_AND_BOUNDS, VIEW, VIEW_TYPES, inbounds
from tilery.ops.memory.views import Tensor, Tiling
from tilery.plugin import (
    POINTER_TILE,
    TILE,
    Array,
    Attribute,
    Context,
    Effects,
    Enum,
    Family,
    Lanes,
    Op,
    Operand,
    Result,
    Run,
)

family = Family(
    "atomics", effects=Effects.READS | Effects.WRITES | Effects.ATOMIC | Effects.MAY_FAULT, batched=True
)

MODES = Enum("mode", ("and", "or", "xor", "add", "addf", "max", "min", "umax", "umin", "xchg"))
ANY_ORDER = ordering("relaxed", "acquire", "release", "acq_rel")
POINTERS, OLD = Operand("pointers", POINTER_TILE), Result("result", TILE)
ORDER = "$memory_ordering_semantics $memory_scope"
RESULT_TYPES = "(, type($mask))? -> type($result), type($result_token)"


@family.op(
    "atomic_rmw_tko",
    [
        ANY_ORDER,
        SCOPE,
        Attribute("mode", MODES),
        POINTERS,
        Operand("arg", TILE),
        MASK,
        INPUT_TOKEN,
        OLD,
        RESULT_TOKEN,
    ],
    opcode=8,
    syntax=f"{ORDER} $pointers, $mode, $arg (, $mask)? (token=$token)? : type($pointers), type($arg) {RESULT_TYPES}",
)
def atomic_rmw_tko(op: Op) -> Run:
    """Read, modify and write, and return what was read."""
    tile, (order, scope) = op.results[0].tile, semantics(op)

    def run(
        context: Context, pointers: Array, arg: Array, mask: Array | None, token: None
    ) -> tuple[Array | None, None]:
        change = modification(op.attributes["mode"], tile.element.is_float, context.is_used(op.results[0]))
        return context.update(
            Lanes(tile.element, tile.shape, pointers, mask), change, [arg], order, scope
        ), None

    return run


@family.op(
    "atomic_cas_tko",
    [
        ANY_ORDER,
        SCOPE,
        POINTERS,
        Operand("cmp", TILE),
        Operand("val", TILE),
        MASK,
        INPUT_TOKEN,
        OLD,
        RESULT_TOKEN,
    ],
    opcode=7,
    syntax=f"{ORDER} $pointers, $cmp, $val (, $mask)? (token=$token)? : type($pointers), type($val) {RESULT_TYPES}",
)
def atomic_cas_tko(op: Op) -> Run:
    """Write `val` where memory has the bits of `cmp`, and return what was there."""
    tile, (order, scope) = op.results[0].tile, semantics(op)

    def run(
        context: Context, pointers: Array, cmp: Array, val: Array, mask: Array | None, token: None
    ) -> tuple[Array | None, None]:
        old = context.update(
            Lanes(tile.element, tile.shape, pointers, mask), compare_and_swap, [cmp, val], order, scope
        )
        return old if mask is None or old is None else np.where(mask, old, cmp), None

    return run


def reduce_into_view(op: Op, mode: str) -> Run:
    tiling, (order, scope) = Tiling(op), semantics(op)
    change = modification(mode, tiling.type.tensor.element.is_float, wants_old=False)

    def run(context: Context, view: Tensor, index: tuple[Array, ...], value: Array, token: None) -> None:
        context.update(tiling.place(view, index), change, [value], order, scope)

    return run


@family.op(
    "atomic_red_view_tko",
    [
        ordering("relaxed"),
        SCOPE,
        Attribute("mode", MODES.only(*MODES.cases[:-1])),
        inbounds((13, 5)),
        VIEW,
        INDEX,
        Operand("value", TILE),
        INPUT_TOKEN,
        RESULT_TOKEN,
    ],
    opcode=117,
    since=(13, 3),
    syntax=f"{ORDER} $view[$index], $mode, $value {TOKEN_AND_BOUNDS} : type($value), {VIEW_TYPES} -> type($result_token)",
)
def atomic_red_view_tko(op: Op) -> Run:
    """Combine a tile into a view."""
    return reduce_into_view(op, op.attributes["mode"])


@family.op(
    "multimem_reduce_view_tko",
    [
        ordering("relaxed", "release"),
        SCOPE,
        REDUCTION,
        inbounds((13, 5)),
        VIEW,
        Operand("tile", TILE),
        INDEX,
        INPUT_TOKEN,
        RESULT_TOKEN,
    ],
    opcode=124,
    since=(13, 5),
    syntax=f"{ORDER} $reduction $tile, $view[$index] {TOKEN_AND_BOUNDS} : type($tile), {VIEW_TYPES} -> type($result_token)",
)
def multimem_reduce_view_tko(op: Op) -> Run:
    """Combine a tile into a view on every device of a group, which here is one."""
    run = reduce_into_view(op, op.attributes["reduction"])
    return lambda context, view, tile, index, token: run(context, view, index, tile, token)
