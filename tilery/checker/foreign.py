"""Marks at the ops of other plugins, from what their declarations say and the accesses that they make."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from tilery.checker.accesses import stored_undefined, unfilled
from tilery.checker.lanes import block_numbers
from tilery.checker.marks import (
    MARK,
    Marks,
    Origin,
    forbid,
    is_known,
    joined,
    mark_of,
    marks_of,
    or_zeros,
    pruned,
    set_marks,
    shape_of,
    spoiling,
    where,
)
from tilery.checker.watcher import Seen, Watcher
from tilery.errors import Error, PluginError
from tilery.plugin import Apply, Array, Branch, Context, Op, OpSpec, Requests, Run, Value, per_block


def guarding(op: Op, spec: OpSpec, run: Run) -> Run:
    if op.regions:
        return _guarding_regions(op, run)
    inputs = op.inputs()

    def checked(context: Context, *operands: Any) -> Any:
        with Watcher.of(context).recording() as seen:
            value = run(context, *operands)
        marks = marks_of(context, inputs)
        for each in seen:
            if each.access.kind != "load" and any(own is not None for own in marks):
                _check_write(context, spec, each, marks)
        if spec.undefined is not None:
            flowed = _ask(context, op, spec, operands, marks)
        else:
            flowed = [joined(marks) if spec.elementwise else spoiling(inputs, marks, r) for r in op.results]
        for result, given in zip(op.results, flowed):
            set_marks(context, result, joined([given, *(_loaded(context, each, result) for each in seen)]))
        return value

    return checked


def _among(context: Context, seen: Seen, rank: int) -> Array:
    """The blocks that made an access: all, or one if the op is not batched."""
    return per_block(np.isin(block_numbers(context), seen.blocks), rank)


def _check_write(context: Context, spec: OpSpec, seen: Seen, marks: list[Marks]) -> None:
    inputs, shape = context.op.inputs(), seen.access.place.shape
    if spec.elementwise and all(
        shape_of(value) == shape for value, own in zip(inputs, marks) if own is not None
    ):
        written = joined(marks)
    else:
        written = spoiling(inputs, marks, Value(_tile_of(seen)))
    if fault := stored_undefined(context, seen.access, where(_among(context, seen, len(shape)), written)):
        raise fault


def _tile_of(seen: Seen) -> Any:
    from tilery.ir import TileType

    return TileType(seen.access.place.shape, seen.access.place.element)


def _loaded(context: Context, seen: Seen, result: Value) -> Marks:
    """What a result gets from a read that has undefined lanes."""
    access, marks = seen.access, seen.unwritten
    if access.found is not None and not access.padded and not access.footprint.is_whole:
        marks = joined([marks, unfilled(context, access)])
    if marks is None:
        return None
    if access.place.shape != shape_of(result):
        marks = spoiling([Value(_tile_of(seen))], [marks], result)
    return where(_among(context, seen, len(shape_of(result))), marks)


def _ask(context: Context, op: Op, spec: OpSpec, operands: Sequence[Any], marks: list[Marks]) -> list[Marks]:
    """The results' marks by the op's own `undefined` rule, which is called as its `run` is."""
    rule, inputs = spec.undefined, op.inputs()
    assert rule is not None
    flat = [item for operand in operands for item in (operand if isinstance(operand, tuple) else (operand,))]
    keys = [
        key for field in op.operands.values() for key in (field if isinstance(field, tuple) else (field,))
    ]
    values = [item for key, item in zip(keys, flat) if key is not None]
    filled = list(map(or_zeros, marks, inputs))

    def call(values: Sequence[Any], marks: Sequence[Array]) -> list[Array]:
        answer = rule(op, _grouped(op, iter(values)), _grouped(op, iter(marks)))
        answers = answer if spec.returns_tuple else [answer] * len(op.results)
        return [np.asarray(0 if each is None else each) for each, _ in zip(answers, op.results, strict=True)]

    try:
        batch = context.batch
        answers = [np.zeros(batch + shape_of(result), MARK) for result in op.results]
        for block in [...] if spec.batched else np.ndindex(batch):
            own = [
                [
                    item if block is ... else _of_block(item, key, batch, block)
                    for item, key in zip(items, inputs)
                ]
                for items in (values, filled)
            ]
            for answer, given in zip(answers, call(*own)):
                answer[block] = given
    except Error:
        raise
    except Exception as error:
        raise PluginError(
            f"the `undefined` rule of '{op.name}' failed: {type(error).__name__}: {error}"
        ) from error
    return [_adopted(context, op, answer, joined(marks_of(context, ()))) for answer in answers]


def _adopted(context: Context, op: Op, marks: Array, _: Marks) -> Marks:
    """A mark that came from no operand is the op's own."""
    if pruned(marks) is None:
        return None
    strange = (marks != 0) & ~is_known(context, marks)
    if not strange.any():
        return marks
    note, hint = f"it comes from this `{op.name}`", "replace the undefined lanes with a select"
    return np.where(strange, mark_of(context, Origin(op, "undefined-value", note, hint)), marks)


def _grouped(op: Op, items: Iterator[Any]) -> list[Any]:
    """One entry for each declared operand, from one for each of `op.inputs()`."""
    return [
        tuple(islice(items, len(field)))
        if isinstance(field, tuple)
        else None
        if field is None
        else next(items)
        for field in op.operands.values()
    ]


def _of_block(item: Any, key: Value, batch: tuple[int, ...], block: Any) -> Any:
    def take(array: Array, shape: tuple[int, ...] = ()) -> Array:
        return np.broadcast_to(array, batch + shape)[(*block, ...)]

    return take(item, shape_of(key)) if isinstance(item, np.ndarray) else item and item.map_blocks(take)


def _guarding_regions(op: Op, run: Run) -> Run:
    """An operand that goes into a request decides control flow. What `Apply` computes is spoiled by any."""
    inputs = op.inputs()

    def checked(context: Context, *operands: Any) -> Requests:
        requests, reply, carried = run(context, *operands), None, False
        while True:
            try:
                request = requests.send(reply)
            except StopIteration as stop:
                for result in () if carried else op.results:
                    set_marks(context, result, spoiling(inputs, marks_of(context, inputs), result))
                return stop.value
            if not isinstance(request, Apply):
                carried = True
                slots = (
                    0
                    if isinstance(request, Branch)
                    else len(op.regions[0].arguments) - (request.trips is not None)
                )
                for value in inputs[: len(inputs) - slots]:
                    forbid(context, value, "decides a branch")
            reply = yield request

    return checked
