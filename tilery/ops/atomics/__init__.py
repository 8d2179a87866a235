"""Atomic operations. Outside strict mode they take effect block by block, each tile in row-major order."""

from __future__ import annotations

import numpy as np

from tilery.ops.atomics.changes import compare_and_swap, modification, modification_formula, swap_formula
from tilery.ops.common import SCOPE, SCOPES, ordering, semantics, token_ordered
from tilery.ops.memory.access_rules import through_pointers, through_view, view_of
from tilery.ops.memory.pointers import MASK, VALUE, lazy_lanes
from tilery.ops.memory.view_access import (
    INDEX,
    MULTIMEM_WRITE_SYNTAX,
    REDUCTION,
    STORED_TILE,
    TOKEN_AND_BOUNDS,
    VIEW,
    VIEW_TYPES,
    inbounds,
)
from tilery.ops.memory.view_bounds import within_view
from tilery.ops.memory.views import LazyView, TensorView, Tiling
from tilery.plugin import (
    POINTER_TILE,
    TILE,
    Array,
    Attribute,
    Code,
    Context,
    Effects,
    Enum,
    Family,
    Lanes,
    LazyTile,
    Op,
    Operand,
    Register,
    Result,
    Role,
    Run,
    ir,
    same_type,
)

UPDATES = Effects.READS | Effects.WRITES | Effects.ATOMIC | Effects.MAY_FAULT
family = Family("atomics", effects=UPDATES, ordering=semantics, batched=True)

MODES = Enum("mode", ("and", "or", "xor", "add", "addf", "max", "min", "umax", "umin", "xchg"))
WORDS = (ir.I32, ir.I64, ir.F32, ir.F64)
ELEMENTS_OF_MODE = {"addf": (ir.F16, ir.BF16, ir.F32, ir.F64), "xchg": WORDS, "cas": WORDS}
ANY_ORDER = ordering("relaxed", "acquire", "release", "acq_rel")
POINTERS, OLD = Operand("pointers", POINTER_TILE, role=Role.ADDRESS), Result("result", TILE)
ARG, VAL = Operand("arg", TILE, role=Role.STORED), Operand("val", TILE, role=Role.STORED)
CMP = Operand("cmp", TILE, role=Role.STORED | Role.PADDING)
DEVICE_SCOPE = Attribute("memory_scope", SCOPES.only("tl_blk", "device"))
COMBINING_MODE = Attribute("mode", MODES.only(*MODES.cases[:-1]))
ORDER = "$memory_ordering_semantics $memory_scope"
RESULT_TYPES = "(, type($mask))? -> type($result), type($result_token)"


def mode_problem(mode: str, element: ir.ElementType) -> str | None:
    allowed = ELEMENTS_OF_MODE.get(mode, (ir.I32, ir.I64))
    return (
        None
        if element in allowed
        else f"'{mode}' works only with {', '.join(map(str, allowed))}, not {element}"
    )


def reduces_into_plain_view(op: Op) -> str | None:
    view = view_of(op)
    if view.sparse_dim is not None:
        return "the view must not be a gather_scatter_view"
    if view.padding_value:
        return "the view must not have a padding_value"
    return mode_problem(op.attributes["mode"], view.tensor.element)


def lower_rmw(code: Code, pointers: LazyTile, arg: LazyTile, mask: LazyTile | None, token: None) -> object:
    old = code.op.results[0]
    change = modification_formula(code.op.attributes["mode"], old.tile.element)
    return code.update(lazy_lanes(code, pointers, mask), change, arg, wants_old=code.is_used(old)), None


@family.op(
    "atomic_rmw_tko",
    token_ordered(ANY_ORDER, SCOPE, Attribute("mode", MODES), POINTERS, ARG, MASK, OLD),
    opcode=8,
    syntax=f"{ORDER} $pointers, $mode, $arg (, $mask)? (token=$token)? "
    f": type($pointers), type($arg) {RESULT_TYPES}",
    rules=[
        *through_pointers("pointers", "arg"),
        same_type("arg", "result"),
        lambda op: mode_problem(op.attributes["mode"], op.results[0].tile.element),
    ],
    lower=lower_rmw,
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


def lower_cas(
    code: Code, pointers: LazyTile, cmp: LazyTile, val: LazyTile, mask: LazyTile | None, token: None
) -> object:
    old = code.update(lazy_lanes(code, pointers, mask), swap_formula, cmp, val)
    return old if mask is None else code.map(old.kind, Register.select, mask, old, cmp), None


@family.op(
    "atomic_cas_tko",
    token_ordered(ANY_ORDER, SCOPE, POINTERS, CMP, VAL, MASK, OLD),
    opcode=7,
    syntax=f"{ORDER} $pointers, $cmp, $val (, $mask)? (token=$token)? "
    f": type($pointers), shared_type($val $cmp) {RESULT_TYPES}",
    rules=[
        *through_pointers("pointers", "val"),
        same_type("cmp", "val", "result"),
        lambda op: mode_problem("cas", op.results[0].tile.element),
    ],
    lower=lower_cas,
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

    def run(context: Context, view: TensorView, index: tuple[Array, ...], value: Array, token: None) -> None:
        context.update(tiling.place(view, index), change, [value], order, scope)

    return run


def lower_reduction(
    code: Code, view: LazyView, index: tuple[LazyTile, ...], value: LazyTile, token: None
) -> None:
    change = modification_formula(code.op.attributes["mode"], code.op.operand("value").tile.element)
    code.update(Tiling(code.op).lazy_place(code, view, index), change, value, wants_old=False)


@family.op(
    "atomic_red_view_tko",
    token_ordered(ordering("relaxed"), DEVICE_SCOPE, COMBINING_MODE, inbounds((13, 5)), VIEW, INDEX, VALUE),
    opcode=117,
    since=(13, 3),
    syntax=f"{ORDER} $view[$index], $mode, $value {TOKEN_AND_BOUNDS} "
    f": type($value), {VIEW_TYPES} -> type($result_token)",
    rules=[reduces_into_plain_view, *through_view("value")],
    precondition=within_view,
    lower=lower_reduction,
)
def atomic_red_view_tko(op: Op) -> Run:
    """Combine a tile into a view."""
    return reduce_into_view(op, op.attributes["mode"])


@family.op(
    "multimem_reduce_view_tko",
    token_ordered(
        ordering("relaxed", "release"), SCOPE, REDUCTION, inbounds((13, 5)), VIEW, STORED_TILE, INDEX
    ),
    opcode=124,
    since=(13, 5),
    syntax=MULTIMEM_WRITE_SYNTAX,
    rules=through_view("tile", multimem=True),
    precondition=within_view,
)
def multimem_reduce_view_tko(op: Op) -> Run:
    """Combine a tile into a view on every device of a group, which here is one."""
    run = reduce_into_view(op, op.attributes["reduction"])
    return lambda context, view, tile, index, token: run(context, view, index, tile, token)
