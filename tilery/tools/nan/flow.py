"""Where an op makes a non-finite element, and where it only passes one on.

Which operands an element depends on is what the op's declaration says for undefined values.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from tilery.ir import PointerType, TileType
from tilery.plugin import (
    MARKS,
    Array,
    Context,
    Effects,
    Op,
    OpSpec,
    PassesOn,
    Requests,
    Run,
    Value,
    any_of,
    numerics,
    per_block,
)
from tilery.tools.check.flow import by_rule, data_of
from tilery.tools.check.marks import spoiling
from tilery.tools.nan.births import BIRTHS, FIRST_NUMBER, BirthRecord, Births, Cause, is_float
from tilery.tools.nan.loops import Counters, overheard

_INFINITE, _NAN = 1, 3
"""Grades of an element, of which 0 is finite. Merged as marks are, they give the worst."""
_NAN_FIRST = 2 * FIRST_NUMBER
"""Added to a NaN's number, so that it goes before any infinity's."""


def following(op: Op, spec: OpSpec, run: Run) -> Run:
    data = [value for value in data_of(op, spec) if _is_number(value)]
    computes = data and Effects.READS not in spec.effects_of(op) and (spec.pure_regions or not op.regions)
    if not (computes and any(map(is_float, op.results))):
        return run
    # What comes of rearranging the bits of integers was there already.
    can_make = spec.elementwise or any(map(is_float, data))

    def follow(context: Context, operands: Sequence[Any], returned: Any, may_make: bool) -> None:
        for position, tile in enumerate(returned if spec.returns_tuple else [returned]):
            if tile is not None and is_float(op.results[position]) and not is_finite(tile).all():
                _Step(context, spec, data, operands, position).follow(tile, may_make)

    def plain(context: Context, *operands: Any) -> Any:
        returned = run(context, *operands)
        follow(context, operands, returned, can_make)
        return returned

    def with_region(context: Context, *operands: Any) -> Requests:
        """A body may also bring in a constant or a value from outside, and then it has made nothing."""
        births, requests = context.launch.state[Births], list[object]()
        before = births.count
        returned = yield from overheard(run(context, *operands), requests.append)
        follow(context, operands, returned, not requests or births.count > before)
        return returned

    return with_region if op.regions else plain


def is_finite(tile: Array) -> Array:
    """Broadcasts to the tile's shape."""
    return np.isfinite(numerics.widen(numerics.compact(tile)))


class _Step:
    """One result of one run of an op."""

    def __init__(
        self, context: Context, spec: OpSpec, data: list[Value], operands: Sequence[Any], position: int
    ) -> None:
        self._context, self._spec, self._operands, self._position = context, spec, operands, position
        self._op = op = context.op
        self._result = op.results[position]
        given = (tile for each in operands for tile in (each if isinstance(each, tuple) else [each]))
        declared = (v for each in op.operands.values() for v in (each if isinstance(each, tuple) else [each]))
        tiles = dict(zip(declared, given))
        self._data = [(value, tiles[value]) for value in data]
        self._is_elementwise = spec.elementwise and all(v.shape == self._result.shape for v in data)

    def follow(self, tile: Array, may_make: bool) -> None:
        context, grade = self._context, _grades(tile)
        grades = {value: _grades(operand) for value, operand in self._data if is_float(value)}
        numbers = self._inherited(grade, grades)
        is_worse = may_make and (grade > self._merged(grades, np.uint8)) & ~self._is_same_bits(tile)
        if np.any(is_worse) and (born := is_worse & self._is_defined()).any():
            numbers = self._number(tile, born, np.zeros(()) if numbers is None else numbers)
        if numbers is not None and numbers.any():
            shape = np.broadcast_shapes(numbers.shape, (1, *self._result.shape))
            context.set_shadow(BIRTHS, self._result, np.broadcast_to(numbers, shape))

    def _inherited(self, grade: Array, grades: dict[Value, Array]) -> Array | None:
        shadows = {value: self._context.shadow(BIRTHS, value) for value in grades}
        if all(shadow is None for shadow in shadows.values()):
            return None
        ranks = {
            value: (grades[value] == _NAN) * _NAN_FIRST + (0 if shadow is None else shadow)
            for value, shadow in shadows.items()
        }
        merged = self._merged(ranks, np.float64)
        from_nan = merged >= _NAN_FIRST  # a maximum drops a NaN, and so may be an infinity for another reason
        return (merged - from_nan * _NAN_FIRST) * np.where(from_nan, grade == _NAN, grade != 0)

    def _merged(self, marks: dict[Value, Array], dtype: Any) -> Array:
        """For each element of the result, the greatest of `marks` among those that it depends on."""
        if isinstance(self._spec.undefined, PassesOn):
            with suppress(TypeError):  # a rule that merges with `|` does not take floats
                return by_rule(self._context, self._spec, self._operands, marks, np.dtype(dtype))[
                    self._position
                ]
        rank = len(self._result.shape)
        reaching: list[Any] = [
            each if self._is_elementwise else spoiling(each, len(value.shape), rank)
            for value, each in marks.items()
        ]
        return any_of(np.zeros((), dtype), *reaching)

    def _is_defined(self) -> Array:
        """What is made from an undefined element is checked mode's to report."""
        shadows = ((value, self._context.shadow(MARKS, value), tile) for value, tile in self._data)
        undefined = {
            value: np.zeros(tile.shape, np.uint8) | (marks is not None and marks != 0)
            for value, marks, tile in shadows
        }
        return self._merged(undefined, np.uint8) == 0

    def _is_same_bits(self, tile: Array) -> Any:
        """A bit cast makes nothing."""
        source = self._data[0][1]
        if len(self._data) > 1 or not self._is_elementwise or source.itemsize != tile.itemsize:
            return np.False_
        return numerics.bits_of(source) == numerics.bits_of(tile)

    def _number(self, tile: Array, born: Array, inherited: Array) -> Array:
        """A NaN that is born of an infinity has that one's number in `inherited`, as its parent."""
        context, rank = self._context, len(self._result.shape)
        births, counters = (
            context.launch.state[Births],
            context.launch.state[Counters].around(context, self._op),
        )
        counters = [(words, per_block(values, rank)) for words, values in counters]
        shape = np.broadcast_shapes(born.shape, inherited.shape, *(values.shape for _, values in counters))
        numbers, born = np.broadcast_to(inherited, shape).copy(), np.broadcast_to(born, shape)
        operands = [self._shown(value, operand) for value, operand in self._data]
        places = np.flatnonzero(born)
        for parent, among in births.by_cause(numbers.take(places)):
            lanes = places[among]

            def at_lanes(values: Array, lanes: Array = lanes) -> Array:
                return np.broadcast_to(values, shape).flat[lanes]

            record = BirthRecord(
                lanes,
                shape,
                at_lanes(tile),
                [tuple(map(at_lanes, each)) for each in operands],
                [(words, at_lanes(values)) for words, values in counters],
                numbers.take(lanes),
            )
            numbers.put(lanes, births.add(Cause(self._op, parent), record))
        return numbers

    def _shown(self, value: Value, tile: Array) -> tuple[Array, ...]:
        if self._op.attributes.get("signedness") == "unsigned":
            tile = numerics.interpret(tile, False)
        if self._is_elementwise:
            return (tile,)
        tile, axes = numerics.widen(tile) if is_float(value) else tile, tuple(range(-len(value.shape), 0))
        return tuple(per_block(end.reduce(tile, axes), len(self._result.shape)) for end in (np.fmin, np.fmax))


def _is_number(value: Value) -> bool:
    return isinstance(value.type, TileType) and not isinstance(value.type.element, PointerType)


def _grades(tile: Array) -> Array:
    wide = numerics.widen(numerics.compact(tile))
    grades = np.isinf(wide) * np.uint8(_INFINITE) | np.isnan(wide) * np.uint8(_NAN)
    return np.broadcast_to(grades, tile.shape)
