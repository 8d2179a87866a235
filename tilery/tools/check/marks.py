"""Marks: the shadow that says which elements of a value are undefined, and where each became so."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from tilery.errors import FaultKind
from tilery.ir import Location, TokenType, Value
from tilery.plugin import MARKS, Access, Array, Context, OpSpec, along, any_of, first_lane, in_tile, per_block

Marks: TypeAlias = Array | None
"""For each element, a bit for each `Origin` that reaches it. None if all are defined.

Bit 0 is no origin's, so that a plugin's rule can give 1 for what its own op leaves undefined.
"""

_LAST_BIT = 63


@dataclass(frozen=True, slots=True)
class Origin:
    location: Location | None
    note: str
    """What happened there."""
    hint: str
    kind: FaultKind = "undefined-value"
    subject: str = "an undefined value"
    before: tuple[tuple[str, Location | None], ...] = ()
    """Notes on what led to it."""


def mark_of(context: Context, origin: Origin) -> Array:
    """In the narrowest type that holds it. Past 62 origins in a launch, the rest share a bit."""
    known = origins(context)
    mark = known.setdefault(origin, 1 << min(len(known) + 1, _LAST_BIT))
    return np.array(mark, np.min_scalar_type(mark))


def origins(context: Context) -> dict[Origin, int]:
    return context.launch.state.setdefault(Origin, {})


def marks_of(context: Context, values: Iterable[Value]) -> list[Marks]:
    return [context.shadow(MARKS, value) for value in values]


def add_marks(context: Context, result: Value, marks: Marks) -> None:
    """`marks` need only broadcast to the result's tile axes."""
    if marks is not None and not isinstance(result.type, TokenType):
        shape = result.shape
        if (earlier := context.shadow(MARKS, result)) is not None:
            marks = marks | earlier
        if marks.ndim <= len(shape) or marks.shape[marks.ndim - len(shape) :] != shape:
            marks = np.broadcast_to(marks, np.broadcast_shapes(marks.shape, (1, *shape)))
        context.set_shadow(MARKS, result, marks)


def add_cause(context: Context, result: Value, marks: Marks) -> None:
    """The same, but not where an operand was undefined already, since that is the real cause."""
    earlier = context.shadow(MARKS, result)
    add_marks(context, result, marks if earlier is None else where(earlier == 0, marks))


def joined(marks: Iterable[Marks]) -> Marks:
    present = [each for each in marks if each is not None]
    return any_of(*present) if present else None


def pruned(marks: Marks) -> Marks:
    return marks if marks is not None and marks.any() else None


def where(lanes: Array, marks: Marks) -> Marks:
    return None if marks is None else pruned(marks * lanes)


def spoiling(marks: Marks, rank: int, new_rank: int) -> Marks:
    """The marks of a tile of `new_rank` axes that depends on every element of one of `rank`."""
    return None if marks is None else per_block(along(marks, tuple(range(-rank, 0))), new_rank)


def spoiled_by(context: Context, values: Sequence[Value], rank: int) -> Marks:
    return joined(spoiling(context.shadow(MARKS, value), len(value.shape), rank) for value in values)


def by_default(context: Context, spec: OpSpec, data: Sequence[Value], shape: tuple[int, ...]) -> Marks:
    """The marks of a tile of `shape` that an op with no rule of its own makes from its data."""
    if spec.elementwise and all(value.shape == shape for value in data):
        return joined(marks_of(context, data))
    return spoiled_by(context, data, len(shape))


def misuse(context: Context, marks: Marks, rank: int, use: str, access: Access | None = None) -> None:
    """Report the first marked element, and if the launch goes on, the first that has other causes.

    `use` completes "an undefined value ...". The element of an `access` comes after it.
    """
    while marks is not None and marks.any():
        lane, block = first_lane(marks != 0, rank)
        found = {origin: mark for origin, mark in origins(context).items() if mark & int(marks[lane])}
        first = next(iter(found))
        found = {origin: mark for origin, mark in found.items() if origin.kind == first.kind}
        notes = [note for each in found for note in ((each.note, each.location), *each.before)]
        element = access.element_of(lane) if access else None
        message = f"{first.subject} {use}{f' {element}' if element else ''}{in_tile(lane, rank)}"
        context.report(context.fault(first.kind, message, block, notes=notes, hint=first.hint, at=element))
        causes = marks.dtype.type(sum(set(found.values())))
        marks = np.where(marks & causes == causes, marks & ~causes, marks)
