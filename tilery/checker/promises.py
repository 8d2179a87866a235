"""Undefined behavior that is reported on the spot: a false `assume`, a bad slice, a counter that wraps."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tilery import ir
from tilery.checker.lanes import array_name, first_lane, in_tile
from tilery.checker.marks import SHADOW, marks_of, shape_of
from tilery.plugin import Array, Context, Op, Run, Value, axis_range, numerics


def assuming(op: Op, run: Run) -> Run:
    subject, predicate = op.operand("value"), op.attributes["predicate"]
    shape = shape_of(subject)
    is_pointer = not isinstance(subject.type, ir.TileType) or isinstance(subject.type.element, ir.PointerType)
    leaders = _group_leaders(predicate, shape)
    broken, claim = _claim(predicate, subject, leaders)

    def checked(context: Context, value: Any) -> Any:
        numbers = numerics.interpret(value if isinstance(value, np.ndarray) else value.base, signed=True)
        if is_pointer and getattr(predicate, "divisor", 0) > 1 << 12:  # a pointer keeps only its low bits
            numbers = context.addresses_of(numbers)
        if (false := broken(numbers)).any():
            if (marks := context.shadow(SHADOW, subject)) is not None:
                false = false & (marks == 0) & (marks[leaders] == 0)
            if false.any():
                raise fault(context, np.broadcast_to(numbers, false.shape), false)
        return run(context, value)

    def fault(context: Context, numbers: Array, false: Array) -> Exception:
        lane, block = first_lane(false, len(shape))
        number = int(numbers[lane])
        shown = f"an address in {array_name(context, number)}" if is_pointer else number
        return context.fault(
            "undefined-behavior",
            f"false assumption: {shown}{in_tile(lane, len(shape))} is not {claim}",
            block,
            hint="the compiler relies on this promise, so drop it or make it hold for every launch",
        )

    return checked


def _group_leaders(predicate: object, shape: tuple[int, ...]) -> tuple[Any, ...]:
    """The index that replaces each element of a tile with the first of its group."""
    sizes = [1] * len(shape)
    if isinstance(predicate, ir.SameElements):
        sizes = list(predicate.values)
    elif isinstance(predicate, ir.DivBy) and predicate.every and predicate.along is not None:
        sizes[predicate.along] = predicate.every
    if all(size <= 1 for size in sizes):
        return (...,)
    return (
        ...,
        *(
            axis_range(shape, axis) // max(size, 1) * size if size else axis_range(shape, axis)
            for axis, size in enumerate(sizes)
        ),
    )


def _claim(predicate: Any, subject: Value, leaders: tuple[Any, ...]) -> tuple[Callable[[Array], Array], str]:
    """The test for the elements that break a predicate, and what it says of them."""
    if isinstance(predicate, ir.SameElements):
        return (
            lambda tile: tile != tile[leaders],
            f"the same as the rest of its {list(predicate.values)} group",
        )
    if isinstance(predicate, ir.Bounded):
        lower = -(1 << 63) if predicate.lower is None else predicate.lower
        upper = (1 << 63) - 1 if predicate.upper is None else predicate.upper
        bounds = (("at least", predicate.lower), ("at most", predicate.upper))
        claim = " and ".join(f"{words} {bound}" for words, bound in bounds if bound is not None)
        return lambda tile: (tile < lower) | (tile > upper), claim
    low_bits = np.int64(predicate.divisor - 1)
    if leaders == (...,):
        return lambda tile: tile & low_bits != 0, f"divisible by {predicate.divisor}"
    element = subject.tile.element
    step = max(element.pointee.bits // 8, 1) if isinstance(element, ir.PointerType) else 1
    rise = axis_range(subject.tile.shape, predicate.along) % predicate.every * step
    return (
        lambda tile: (tile[leaders] & low_bits != 0) | (tile != tile[leaders] + rise),
        f"part of a run of {predicate.every} that counts up from a multiple of {predicate.divisor}",
    )


def slicing(op: Op, run: Run) -> Run:
    """For `extract` and `insert`."""
    part, whole = op.operand("source").tile.shape, op.results[0].tile.shape
    if op.name == "extract":
        part, whole = whole, part
    values = op.variadic("indices")

    def checked(context: Context, *operands: Any) -> Any:
        for axis, (index, marks) in enumerate(zip(operands[-1], marks_of(context, values))):
            count = whole[axis] // part[axis]
            outside = (index < 0) | (index >= count)
            if (outside := outside if marks is None else outside & (marks == 0)).any():
                wanted = np.broadcast_to(index, outside.shape)[outside][0]
                raise context.fault(
                    "undefined-behavior",
                    f"{op.name} of slice {wanted} along axis {axis}, "
                    f"where a tile of shape {list(whole)} has only {count} of shape {list(part)}",
                    outside,
                    hint="the index counts slices, not elements",
                )
        return run(context, *operands)

    return checked


def counting(op: Op, run: Run) -> Run:
    """For `for`. On the card, a counter that steps past the end of its type wraps around and runs on."""
    counter, signed = op.operand("step").tile, not op.attributes["unsignedCmp"]
    greatest = numerics.integer_range(counter.dtype, signed)[1]

    def checked(context: Context, *operands: Any) -> Any:
        first, end, step = (numerics.interpret(bound, signed) for bound in operands[:3])
        if int(end.max()) - 1 + int(step.max()) > greatest:
            first, end, step = (bound.astype(object) for bound in (first, end, step))
            beyond = end + (first - end) % np.maximum(step, 1)
            if (wraps := (first < end) & (beyond > greatest)).any():
                message = f"the counter of this loop overflows {counter.element} on its last step"
                raise context.fault("undefined-behavior", message, wraps, hint="count in a wider type")
        return run(context, *operands)

    return checked
