"""Which values each predicate of `assume` can be about, and whether it holds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tilery.ops.common import is_power_of_two
from tilery.plugin import (
    Array,
    Context,
    KernelFault,
    Op,
    Run,
    Value,
    axis_range,
    first_lane,
    in_tile,
    ir,
    numerics,
    where_defined,
)

_LARGEST_DIVISOR = 1 << 62


def predicate_suits_value(op: Op) -> str | None:
    predicate, subject = op.attributes["predicate"], op.operand("value").type
    tile = subject if isinstance(subject, ir.TileType) and not subject.element.is_float else None
    if isinstance(predicate, ir.DivBy):
        if tile is None and not isinstance(subject, ir.TensorViewType):
            return f"div_by applies only to a tile of integers or pointers or a tensor_view, not {subject}"
        return _divisor_problem(predicate, tile.shape if tile else ())
    if isinstance(predicate, ir.Bounded):
        if tile is None or not isinstance(tile.element, ir.NumberType):
            return f"bounded applies only to a tile of integers, not {subject}"
        return _bounds_problem(predicate, tile.element)
    if tile is None:
        return f"same_elements applies only to a tile of integers or pointers, not {subject}"
    if len(predicate.values) != tile.rank:
        return f"same_elements needs a size for each of the {tile.rank} axes, not {len(predicate.values)}"
    if not all(0 <= run <= size for run, size in zip(predicate.values, tile.shape)):
        return f"same_elements sizes {list(predicate.values)} are out of range for {tile}"
    return None


def _divisor_problem(predicate: ir.DivBy, shape: tuple[int, ...]) -> str | None:
    if not is_power_of_two(predicate.divisor) or predicate.divisor > _LARGEST_DIVISOR:
        return f"the divisor must be a power of two up to 2^62, not {predicate.divisor}"
    every, along = predicate.every, predicate.along
    if every is None or along is None:
        return None if every is along else "div_by needs both 'every' and 'along', or neither"
    if not shape:
        return "'every' and 'along' apply only to a tile with axes"
    if not 0 <= along < len(shape) or not 0 <= every <= shape[along]:
        return f"every {every} along {along} is out of range for the shape {list(shape)}"
    return None


def _bounds_problem(predicate: ir.Bounded, element: ir.NumberType) -> str | None:
    half = 1 << (ir.value_bits(element) - 1)
    bounds = [bound for bound in (predicate.lower, predicate.upper) if bound is not None]
    for bound in bounds:
        if not -half <= bound < half:
            return f"the bound {bound} is out of range for {element}"
    return None if bounds == sorted(bounds) else "the lower bound must not exceed the upper bound"


def predicate_holds(op: Op) -> Run:
    subject, predicate = op.operand("value"), op.attributes["predicate"]
    rank = len(subject.shape)
    is_pointer = not isinstance(subject.type, ir.TileType) or isinstance(subject.type.element, ir.PointerType)
    leaders = _group_leaders(predicate, subject.shape)
    broken, claim = _claim(predicate, subject, leaders)

    def check(context: Context, value: Any) -> KernelFault | None:
        given = numbers = numerics.interpret(value if isinstance(value, np.ndarray) else value.base, True)
        if is_pointer and getattr(predicate, "divisor", 0) > 1 << 12:  # a pointer keeps only its low bits
            numbers = context.addresses_of(numbers)
        if not (false := broken(numbers)).any():
            return None
        defined = where_defined(context, subject, np.ones(false.shape, bool))
        if not (false := false & defined & defined[leaders]).any():
            return None
        lane, block = first_lane(false, rank)
        number = int(np.broadcast_to(given, false.shape)[lane])
        home = context.launch.allocation_at(number)
        shown = f"an address in {home.name if home else 'its array'}" if is_pointer else number
        message = f"false assumption: {shown}{in_tile(lane, rank)} is not {claim}"
        hint = "the compiler relies on this promise, so drop it or make it hold for every launch"
        return context.fault("undefined-behavior", message, block, hint=hint)

    return check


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
