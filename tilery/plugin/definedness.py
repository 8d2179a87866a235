"""What a declaration says of undefined values: how they flow through an op, and when the op makes them.

Marks are an unsigned array, shaped like a value, with a bit for each cause that leaves an element undefined.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from tilery.ir import Op, Value
from tilery.plugin.fields import Array

if TYPE_CHECKING:
    from tilery.plugin.context import Context

MARKS = "undefined"
"""The name of the shadow that holds them."""

MarkRule: TypeAlias = Callable[[Op, Sequence[Any], Sequence[Any]], Any]
"""`rule(op, operands, marks)` gives the marks of the results, as `run` would give the results."""


@dataclass(frozen=True, slots=True)
class PassesOn:
    """Decorates a rule that makes no marks of its own, so that it is not asked while all is defined."""

    rule: MarkRule

    def __call__(self, op: Op, operands: Sequence[Any], marks: Sequence[Any]) -> Any:
        return self.rule(op, operands, marks)


@dataclass(frozen=True, slots=True)
class Hazard:
    """Operands that give an op no defined result. That is reported only where the result comes to matter."""

    test: Callable[..., Array]
    """`test(result, *operands)` is true for those elements."""
    what: str
    """Completes "the result of ..."."""
    note: str
    hint: str
    takes_ramps: bool = False
    """Whether `test` can take what the op's `affine` does, so that no ramp need be written out for it."""


def merging(marks: Array) -> np.ufunc:
    """What combines two marks. Those that follow a NaN are floats, of which the greater stands for both."""
    return np.maximum if marks.dtype.kind == "f" else np.bitwise_or


def any_of(*marks: Array) -> Array:
    """The marks of elements that depend on all of these."""
    return reduce(merging(marks[0]), marks)


def along(marks: Array, axis: int | tuple[int, ...], keepdims: bool = False) -> Array:
    """The marks of elements that each depend on a whole axis."""
    merged = merging(marks).reduce(marks, axis)
    return np.expand_dims(merged, axis) if keepdims else merged


def moved_by(execute: Callable[[Op], Callable[..., Array]]) -> PassesOn:
    """The rule of an op that only rearranges elements: it moves their marks too. Indices are variadic."""

    def rule(op: Op, operands: Sequence[Any], marks: Sequence[Any]) -> Array:
        indices = [mark for each in marks if isinstance(each, tuple) for mark in each]
        moved = execute(op)(None, *(o if isinstance(m, tuple) else m for o, m in zip(operands, marks)))
        return any_of(moved, *(mark[(..., *[None] * op.results[0].tile.rank)] for mark in indices))

    return PassesOn(rule)


def where_defined(context: Context, value: Value, lanes: Array) -> Array:
    """Those of `lanes` in which `value` is defined. In the others, a precondition has nothing to judge."""
    marks = context.shadow(MARKS, value)
    return lanes if marks is None else lanes & (marks == 0)
