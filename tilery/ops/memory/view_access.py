"""Loads and stores through views. The multimem ops act on a group of one device."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tilery.ops.common import HINTS, OPTIONAL_SCOPE, lazy_constant, semantics, token_ordered
from tilery.ops.memory.access_rules import through_view
from tilery.ops.memory.family import LOAD_ORDER, LOADS, ORDER, STORE_ORDER, STORES, family
from tilery.ops.memory.view_bounds import within_view
from tilery.ops.memory.views import LazyView, TensorView, Tiling
from tilery.plugin import (
    INT_TILE,
    TILE,
    TILE_VIEW,
    Array,
    Attribute,
    Code,
    Context,
    Enum,
    Kind,
    LazyTile,
    Op,
    Operand,
    Result,
    Role,
    Run,
    ir,
)

VIEW = Operand("view", TILE_VIEW, role=Role.ADDRESS)
INDEX = Operand("index", INT_TILE, variadic=True, role=Role.ADDRESS)
STORED_TILE = Operand("tile", TILE, role=Role.STORED)
REDUCED = Result("reduced_values", TILE)
REDUCTION = Attribute(
    "reduction",
    Enum("multimem_reduction_kind", ("add", "min", "max", "and", "or", "xor", "umin", "umax")),
    "add",
)

TOKEN_AND_BOUNDS = "(token = $token)? (inbounds = $inbounds)?"
TOKEN_HINTS_AND_BOUNDS = (
    "(token = $token)? (optimization_hints = $optimization_hints)? (inbounds = $inbounds)?"
)
VIEW_TYPES = "type($view) (, shared_type($index))?"
MULTIMEM_TYPES = "(, shared_type($index))? (, type($token))?"
MULTIMEM_WRITE_SYNTAX = (
    f"{ORDER} $view, $tile[$index] {TOKEN_AND_BOUNDS} "
    f": type($view), type($tile) {MULTIMEM_TYPES} -> type($result_token)"
)

PADDING = {"zero": 0.0, "neg_zero": -0.0, "nan": math.nan, "pos_inf": math.inf, "neg_inf": -math.inf}


def inbounds(since: tuple[int, int]) -> Attribute:
    """A promise for each axis that the tile does not overhang. Empty means none."""
    return Attribute("inbounds", Kind.BOOLS, (), since=since)


def padding_of(view: ir.TileViewType) -> Array | None:
    if view.padding_value is None:
        return None
    dtype = view.tensor.element.dtype
    if view.padding_value == "zero":
        return np.zeros((), dtype)
    return np.array(PADDING[view.padding_value]).astype(dtype)


def load(op: Op) -> Run:
    tiling, (order, scope) = Tiling(op), semantics(op)
    padding = padding_of(tiling.type)

    def run(context: Context, view: TensorView, index: tuple[Array, ...], token: None) -> tuple[Array, None]:
        return context.load(tiling.place(view, index), padding, order, scope), None

    return run


def lower_load(code: Code, view: LazyView, index: Sequence[LazyTile], token: None) -> tuple[LazyTile, None]:
    tiling, tile = Tiling(code.op), code.op.results[0].tile
    padding = padding_of(tiling.type)
    filler = None if padding is None else lazy_constant(code, tile, padding.tobytes())
    return code.load(tiling.lazy_place(code, view, index), filler), None


def store(op: Op) -> Run:
    tiling, (order, scope) = Tiling(op), semantics(op)

    def run(context: Context, tile: Array, view: TensorView, index: tuple[Array, ...], token: None) -> None:
        context.store(tiling.place(view, index), tile, order, scope)

    return run


def lower_store(code: Code, tile: LazyTile, view: LazyView, index: Sequence[LazyTile], token: None) -> None:
    code.store(Tiling(code.op).lazy_place(code, view, index), tile)


def multimem_store(op: Op) -> Run:
    run = store(op)
    return lambda context, view, tile, index, token: run(context, tile, view, index, token)


family.declare(
    "load_view_tko",
    token_ordered(LOAD_ORDER, OPTIONAL_SCOPE, HINTS, inbounds((13, 4)), VIEW, INDEX, Result("tile", TILE)),
    opcode=62,
    syntax=f"{ORDER} $view[$index] {TOKEN_HINTS_AND_BOUNDS} "
    f": {VIEW_TYPES} -> type($tile), type($result_token)",
    rules=through_view("result"),
    precondition=within_view,
    **LOADS,
    execute=load,
    lower=lower_load,
    summary="Load a tile. What overhangs is the view's padding value, or undefined without one.",
)
family.declare(
    "store_view_tko",
    token_ordered(STORE_ORDER, OPTIONAL_SCOPE, HINTS, inbounds((13, 4)), STORED_TILE, VIEW, INDEX),
    opcode=102,
    syntax=f"{ORDER} $tile, $view[$index] {TOKEN_HINTS_AND_BOUNDS} "
    f": type($tile), {VIEW_TYPES} -> type($result_token)",
    rules=through_view("tile"),
    precondition=within_view,
    **STORES,
    execute=store,
    lower=lower_store,
    summary="Store a tile, except what overhangs.",
)
family.declare(
    "multimem_load_reduce_view_tko",
    token_ordered(LOAD_ORDER, OPTIONAL_SCOPE, REDUCTION, inbounds((13, 5)), VIEW, INDEX, REDUCED),
    opcode=123,
    since=(13, 5),
    syntax=f"{ORDER} $view[$index] {TOKEN_AND_BOUNDS} "
    f": type($view) {MULTIMEM_TYPES} -> type($reduced_values), type($result_token)",
    rules=through_view("result", multimem=True),
    precondition=within_view,
    **LOADS,
    execute=load,
    summary="Load a tile reduced over the devices of a group.",
)
family.declare(
    "multimem_store_view_tko",
    token_ordered(STORE_ORDER, OPTIONAL_SCOPE, inbounds((13, 5)), VIEW, STORED_TILE, INDEX),
    opcode=125,
    since=(13, 5),
    syntax=MULTIMEM_WRITE_SYNTAX,
    rules=through_view("tile", multimem=True),
    precondition=within_view,
    **STORES,
    execute=multimem_store,
    summary="Store a tile on every device of a group.",
)
