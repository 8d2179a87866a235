"""Marks: the shadow that says which elements of a value are undefined, and where each became so."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, TypeAlias, cast

import numpy as np

from tilery.checker.lanes import first_lane, in_tile
from tilery.errors import FaultKind, KernelFault
from tilery.ir import Location, TileType, TokenType, Value
from tilery.plugin import Array, Context, OpSpec, per_block

if TYPE_CHECKING:
    from tilery.runtime.context import BlockContext

SHADOW = "undefined"

Marks: TypeAlias = Array | None
"""For each element, a bit for each `Origin` that reaches it. None if all are defined.

Bit 0 is no origin's, so that a plugin's rule can give 1 for what its own op leaves undefined.
"""

_LAST_BIT = 63


@dataclass(frozen=True, slots=True)
class Origin:
    location: Location | None
    kind: FaultKind
    note: str
    """What happened there."""
    hint: str
    subject: str = "an undefined value"


def mark_of(context: Context, origin: Origin) -> Array:
    """In the narrowest type that holds it. Past 62 origins in a launch, the rest share a bit."""
    origins = _origins(context)
    mark = origins.setdefault(origin, 1 << min(len(origins) + 1, _LAST_BIT))
    return np.array(mark, np.min_scalar_type(mark))


def known_bits(context: Context) -> np.uint64:
    return np.uint64(sum(set(_origins(context).values())))


def _origins(context: Context) -> dict[Origin, int]:
    return context.launch.state.setdefault(Origin, {})


def shape_of(value: Value) -> tuple[int, ...]:
    return value.type.shape if isinstance(value.type, TileType) else ()


def nothing_is_marked(context: Context) -> bool:
    """Whether no live value has a shadow, which is the usual case and the quickest to see."""
    return not cast("BlockContext", context).frame.shadows


def marks_of(context: Context, values: Iterable[Value]) -> list[Marks]:
    return [context.shadow(SHADOW, value) for value in values]


def set_marks(context: Context, result: Value, marks: Marks) -> None:
    """`marks` need only broadcast to the result's tile axes."""
    if marks is not None:
        shape = shape_of(result)
        if isinstance(result.type, TokenType):
            marks = None
        elif marks.ndim <= len(shape) or marks.shape[marks.ndim - len(shape) :] != shape:
            marks = np.broadcast_to(marks, np.broadcast_shapes(marks.shape, (1, *shape)))
    context.set_shadow(SHADOW, result, marks)


def joined(marks: Iterable[Marks]) -> Marks:
    present = [each for each in marks if each is not None]
    return reduce(np.bitwise_or, present) if present else None


def pruned(marks: Marks) -> Marks:
    return marks if marks is not None and marks.any() else None


def where(lanes: Array, marks: Marks) -> Marks:
    return None if marks is None else pruned(marks * lanes)


def or_zeros(marks: Marks, value: Value) -> Array:
    return np.broadcast_to(np.uint8(0), (1, *shape_of(value))) if marks is None else marks


def along(marks: Marks, axis: int | tuple[int, ...], keepdims: bool = False) -> Marks:
    if marks is None:
        return None
    merged = np.bitwise_or.reduce(marks, axis)
    return np.expand_dims(merged, axis) if keepdims else merged


def of_blocks(marks: Marks, rank: int) -> Marks:
    """One mark for each block, from a tile of `rank` axes."""
    return along(marks, tuple(range(-rank, 0)))


def spoiling(values: Sequence[Value], marks: Sequence[Marks], rank: int) -> Marks:
    """The marks of a tile of `rank` axes that depends on every element of `values`."""
    found = joined(of_blocks(each, len(shape_of(value))) for value, each in zip(values, marks))
    return None if found is None else per_block(found, rank)


def by_default(
    spec: OpSpec, inputs: Sequence[Value], marks: Sequence[Marks], shape: tuple[int, ...]
) -> Marks:
    """The marks of a tile of `shape` that an op makes, by its declaration alone."""
    if spec.elementwise and all(shape_of(value) == shape for value in inputs):
        return joined(marks)
    return spoiling(inputs, marks, len(shape))


def misuse(context: Context, marks: Array, rank: int, use: str) -> KernelFault:
    """The fault for the first marked element. `use` completes "an undefined value ..."."""
    lane, block = first_lane(marks != 0, rank)
    origins = [origin for origin, mark in _origins(context).items() if mark & int(marks[lane])]
    origin = origins[0]
    return context.fault(
        origin.kind,
        f"{origin.subject} {use}{in_tile(lane, rank)}",
        block,
        notes=[(each.note, each.location) for each in origins],
        hint=origin.hint,
    )


def forbid(context: Context, value: Value, use: str) -> None:
    if (marks := pruned(context.shadow(SHADOW, value))) is not None:
        raise misuse(context, marks, len(shape_of(value)), use)
