"""Comparison and selection."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from tilery.ops.arith.family import family
from tilery.ops.common import SIGNEDNESS, format_of, is_signed
from tilery.plugin import (
    BOOL_TILE,
    FLOAT_TILE,
    INT_TILE,
    TILE,
    Array,
    Attribute,
    Context,
    Enum,
    Formula,
    Op,
    Operand,
    PassesOn,
    Register,
    Result,
    Run,
    any_of,
    ir,
    lanewise,
    numerics,
    same_type,
)

COMPARISONS: dict[str, np.ufunc] = {
    "equal": np.equal,
    "not_equal": np.not_equal,
    "less_than": np.less,
    "less_than_or_equal": np.less_equal,
    "greater_than": np.greater,
    "greater_than_or_equal": np.greater_equal,
}
PREDICATE = Attribute("comparison_predicate", Enum("comparison_predicate", tuple(COMPARISONS)))
ORDERING = Attribute("comparison_ordering", Enum("comparison_ordering", ("unordered", "ordered")))
LLVM_PREDICATES = dict(zip(COMPARISONS, ("eq", "ne", "lt", "le", "gt", "ge")))


@lanewise
def comparing_floats(op: Op) -> Formula:
    predicate = (
        op.attributes["comparison_ordering"][0] + LLVM_PREDICATES[op.attributes["comparison_predicate"]]
    )
    widen = partial(numerics.formulas.widen, source=format_of(op.operand("lhs").tile.element))
    return lambda lhs, rhs: widen(lhs).compare(predicate, widen(rhs))


@family.op(
    "cmpf",
    [
        PREDICATE,
        ORDERING,
        Operand("lhs", FLOAT_TILE),
        Operand("rhs", FLOAT_TILE),
        Result("result", BOOL_TILE),
    ],
    opcode=14,
    syntax="$comparison_predicate $comparison_ordering $lhs, $rhs : shared_type($lhs $rhs) -> type($result)",
    rules=[same_type("lhs", "rhs")],
    elementwise=True,
    lower=comparing_floats,
)
def cmpf(op: Op) -> Run:
    """Compare floats. With a NaN, an ordered comparison is false and an unordered one true."""
    compare = COMPARISONS[op.attributes["comparison_predicate"]]
    with_nan = op.attributes["comparison_ordering"] == "unordered"

    def run(context: Context, lhs: Array, rhs: Array) -> Array:
        lhs, rhs = numerics.widen(lhs), numerics.widen(rhs)
        if with_nan == (compare is np.not_equal):  # as NumPy has it
            return compare(lhs, rhs)
        return np.where(np.isnan(lhs) | np.isnan(rhs), with_nan, compare(lhs, rhs))

    return run


def comparing_ramps(op: Op, general: Run) -> Run:
    """A bounds check that the ends of both ramps pass needs no look at their elements."""
    shape, signed = op.results[0].shape, is_signed(op)
    compare = COMPARISONS[op.attributes["comparison_predicate"]]
    is_ordering, all_true = compare not in (np.equal, np.not_equal), np.broadcast_to(True, (1, *shape))

    def run(context: Context, lhs: Array | numerics.Ramp, rhs: Array | numerics.Ramp) -> Array:
        a, b = numerics.Ramp.of(lhs, shape), numerics.Ramp.of(rhs, shape)
        if is_ordering and (a is lhs or b is rhs):
            left, right = a.exact_bounds(signed), b.exact_bounds(signed)
            if left and right and compare(left, right[::-1]).all():
                return all_true
        return numerics.on_elements(partial(general, context), a, b)

    return run


@lanewise
def comparing_integers(op: Op) -> Formula:
    predicate = LLVM_PREDICATES[op.attributes["comparison_predicate"]]
    sign = "" if predicate in ("eq", "ne") else op.attributes["signedness"][0]
    return lambda lhs, rhs: lhs.compare(sign + predicate, rhs)


@family.op(
    "cmpi",
    [PREDICATE, SIGNEDNESS, Operand("lhs", INT_TILE), Operand("rhs", INT_TILE), Result("result", BOOL_TILE)],
    opcode=15,
    syntax="$comparison_predicate $lhs, $rhs, $signedness : shared_type($lhs $rhs) -> type($result)",
    rules=[same_type("lhs", "rhs")],
    elementwise=True,
    affine=comparing_ramps,
    lower=comparing_integers,
)
def cmpi(op: Op) -> Run:
    """Compare integers."""
    compare, signed = COMPARISONS[op.attributes["comparison_predicate"]], is_signed(op)
    return lambda context, lhs, rhs: compare(numerics.interpret(lhs, signed), numerics.interpret(rhs, signed))


def whole_bytes(op: Op) -> str | None:
    return "cannot select elements of f4E2M1FN" if op.results[0].tile.element is ir.F4E2M1FN else None


@PassesOn
def chosen_marks(op: Op, operands: Sequence[Array], marks: Sequence[Array]) -> Array:
    return any_of(marks[0], np.where(operands[0], marks[1], marks[2]))


@family.op(
    "select",
    [
        Operand("cond", BOOL_TILE),
        Operand("val_if_true", TILE),
        Operand("val_if_false", TILE),
        Result("result", TILE),
    ],
    opcode=95,
    syntax="$cond, $val_if_true, $val_if_false "
    ": type($cond), shared_type($result $val_if_true $val_if_false)",
    rules=[same_type("val_if_true", "val_if_false", "result"), whole_bytes],
    elementwise=True,
    undefined=chosen_marks,
    lower=lanewise(lambda op: Register.select),
)
def select(op: Op) -> Run:
    """Choose each element from one of two tiles."""
    return lambda context, cond, if_true, if_false: numerics.select(cond, if_true, if_false)
