"""How marks flow through the ops that touch no memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from tilery.checker.marks import (
    Marks,
    along,
    by_default,
    joined,
    marks_of,
    nothing_is_marked,
    or_zeros,
    pruned,
    set_marks,
    shape_of,
    spoiling,
    where,
)
from tilery.plugin import Array, Context, Op, OpSpec, Run

Flow: TypeAlias = Callable[[Context, Sequence[Any], list[Marks]], Marks]
"""`flow(context, operands, marks)` gives the result's marks from those of `op.inputs()`, if any has some."""


def propagating(op: Op, spec: OpSpec, run: Run) -> Run:
    inputs, results = op.inputs(), op.results
    if not inputs or not results:
        return run
    exact = _FLOWS[op.name](op, run) if op.name in _FLOWS else None

    def checked(context: Context, *operands: Any) -> Any:
        if nothing_is_marked(context):
            return run(context, *operands)
        value, marks = run(context, *operands), marks_of(context, inputs)
        defined = all(each is None for each in marks)
        for result in results:
            if defined:
                set_marks(context, result, None)
            elif exact:
                set_marks(context, result, exact(context, operands, marks))
            else:
                set_marks(context, result, by_default(spec, inputs, marks, shape_of(result)))
        return value

    return checked


def _select(op: Op, run: Run) -> Flow:
    def flow(context: Context, operands: Sequence[Any], marks: list[Marks]) -> Marks:
        condition = operands[0]
        return joined([marks[0], where(condition, marks[1]), where(~condition, marks[2])])

    return flow


def _absorbing(absorbs: Callable[[Array], Array]) -> Callable[[Op, Run], Flow]:
    """For an op whose result one defined operand can settle alone, as false does for `and`."""

    def flow(context: Context, operands: Sequence[Any], marks: list[Marks]) -> Marks:
        result = joined(marks)
        for operand, own in zip(operands, marks):
            settles = absorbs(operand) if own is None else absorbs(operand) & (own == 0)
            result = where(~settles, result)
        return result

    return lambda op, run: flow


def _rearranging(op: Op, run: Run) -> Flow:
    """The op itself moves the marks as it moves the elements. Its indices, if any, come last."""
    inputs = op.inputs()
    tiles = len(inputs) - len(op.operands.get("indices") or ())  # type: ignore[arg-type]

    def flow(context: Context, operands: Sequence[Any], marks: list[Marks]) -> Marks:
        filled = list(map(or_zeros, marks[:tiles], inputs))
        widest = np.result_type(*filled)
        moved = run(context, *(each.astype(widest, copy=False) for each in filled), *operands[tiles:])
        if tiles == len(inputs):
            return moved
        return pruned(joined([moved, spoiling(inputs[tiles:], marks[tiles:], op.results[0].tile.rank)]))

    return flow


def _repacking(op: Op, run: Run) -> Flow:
    before, after = op.inputs()[0].tile.size, op.results[0].tile.size

    def flow(context: Context, operands: Sequence[Any], marks: list[Marks]) -> Marks:
        source = or_zeros(marks[0], op.inputs()[0])
        if after >= before:
            return source.repeat(after // before, axis=-1)
        return along(source.reshape(*source.shape[:-1], after, -1), -1)

    return flow


def _product(op: Op, run: Run) -> Flow:
    """An undefined factor or scale spoils its own row or column, even where the other factor is zero."""
    inner_axes = [{"lhs": -1, "rhs": -2}.get(name[:3]) for name in op.operands]

    def flow(context: Context, operands: Sequence[Any], marks: list[Marks]) -> Marks:
        return joined(
            each if axis is None else along(each, axis, keepdims=True)
            for each, axis in zip(marks, inner_axes)
        )

    return flow


_FLOWS: dict[str, Callable[[Op, Run], Flow]] = {
    "select": _select,
    "andi": _absorbing(lambda tile: tile == 0),
    "ori": _absorbing(lambda tile: ~tile == 0),
    **dict.fromkeys(("reshape", "broadcast", "permute", "cat", "extract", "insert"), _rearranging),
    **dict.fromkeys(("pack", "unpack"), _repacking),
    **dict.fromkeys(("mmaf", "mmai", "mmaf_scaled"), _product),
}
