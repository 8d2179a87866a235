"""Marks at the ops of other plugins, from what their declarations say and the accesses that they make."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from tilery.checker.accesses import stored_undefined, unfilled
from tilery.checker.lanes import block_numbers
from tilery.checker.marks import (
    Marks,
    Origin,
    by_default,
    forbid,
    joined,
    known_bits,
    mark_of,
    marks_of,
    of_blocks,
    or_zeros,
    pruned,
    set_marks,
    shape_of,
    spoiling,
    where,
)
from tilery.checker.watcher import Seen, Watcher
from tilery.errors import Error, PluginError
from tilery.plugin import Array, Branch, Context, Op, OpSpec, Repeat, Requests, Run, Value, per_block


def guarding(op: Op, spec: OpSpec, run: Run) -> Run:
    if op.regions:
        return _guarding_regions(op, run)
    inputs = op.inputs()

    def checked(context: Context, *operands: Any) -> Any:
        with Watcher.of(context).recording() as accesses:
            value = run(context, *operands)
        marks = marks_of(context, inputs)
        for seen in accesses:
            if seen.access.kind != "load":
                shape = seen.access.place.shape
                written = _among(context, seen, by_default(spec, inputs, marks, shape), len(shape))
                if fault := stored_undefined(context, seen.access, written):
                    raise fault
        if spec.undefined is None:
            flowed = [by_default(spec, inputs, marks, shape_of(result)) for result in op.results]
        else:
            flowed = [_adopted(context, each) for each in _ask(context, spec, operands, marks)]
        for result, given in zip(op.results, flowed):
            loaded = (_loaded(context, seen, shape_of(result)) for seen in accesses)
            set_marks(context, result, joined([given, *loaded]))
        return value

    return checked


def _among(context: Context, seen: Seen, marks: Marks, rank: int) -> Marks:
    """The marks of the blocks that made an access: all, or one if the op is not batched."""
    if marks is None:
        return None
    return where(per_block(np.isin(block_numbers(context), seen.blocks), rank), marks)


def _loaded(context: Context, seen: Seen, shape: tuple[int, ...]) -> Marks:
    """What a result of `shape` gets from a read that has undefined lanes."""
    access, marks = seen.access, seen.unwritten
    if access.found is not None and not access.padded and not access.footprint.is_whole:
        marks = joined([marks, unfilled(context, access)])
    if access.place.shape != shape and (marks := of_blocks(marks, len(access.place.shape))) is not None:
        marks = per_block(marks, len(shape))
    return _among(context, seen, marks, len(shape))


def _ask(context: Context, spec: OpSpec, operands: Sequence[Any], marks: list[Marks]) -> list[Array]:
    """The results' marks by the op's own `undefined` rule, which is called as its `run` is."""
    op, batch, inputs = context.op, context.batch, context.op.inputs()
    assert spec.undefined is not None
    present = [operand for operand, field in zip(operands, op.operands.values()) if field is not None]
    values = [item for operand in present for item in (operand if isinstance(operand, tuple) else [operand])]
    filled = [or_zeros(each, value).astype(np.uint64) for each, value in zip(marks, inputs)]
    results = [np.zeros(batch + shape_of(result), np.uint64) for result in op.results]
    try:
        for block in [()] if spec.batched else np.ndindex(batch):
            own = (
                _grouped(op, (_of_block(item, key, batch, block) for item, key in zip(items, inputs)))
                for items in (values, filled)
            )
            answer = spec.undefined(op, *own)
            for result, given in zip(results, answer if spec.returns_tuple else [answer], strict=True):
                result[block] = 0 if given is None else given
    except Error:
        raise
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
        raise PluginError(f"the `undefined` rule of '{op.name}' failed: {problem}") from error
    return results


def _adopted(context: Context, marks: Array) -> Marks:
    """A mark that came from no operand is the op's own."""
    strange = marks & ~known_bits(context) != 0
    if not strange.any():
        return pruned(marks)
    note, hint = f"it comes from this `{context.op.name}`", "replace the undefined lanes with a select"
    return np.where(
        strange, mark_of(context, Origin(context.op.location, "undefined-value", note, hint)), marks
    )


def _grouped(op: Op, items: Iterator[Any]) -> list[Any]:
    """One entry for each declared operand, from one for each of `op.inputs()`."""
    return [
        tuple(islice(items, len(field))) if isinstance(field, tuple) else field and next(items)
        for field in op.operands.values()
    ]


def _of_block(item: Any, key: Value, batch: tuple[int, ...], block: tuple[int, ...]) -> Any:
    """One block's share of a value, or with no `block` all of it."""

    def take(array: Array, shape: tuple[int, ...] = ()) -> Array:
        return np.asarray(np.broadcast_to(array, batch + shape)[block])

    if item is None or not block:
        return item
    return take(item, shape_of(key)) if isinstance(item, np.ndarray) else item.map_blocks(take)


def _guarding_regions(op: Op, run: Run) -> Run:
    """Any operand that a branch or loop does not carry decides it. Any spoils what `Apply` computes."""
    inputs = op.inputs()

    def checked(context: Context, *operands: Any) -> Requests:
        requests, reply, branched = run(context, *operands), None, False
        while True:
            try:
                request = requests.send(reply)
            except StopIteration as stop:
                for result in () if branched else op.results:
                    set_marks(
                        context, result, spoiling(inputs, marks_of(context, inputs), len(shape_of(result)))
                    )
                return stop.value
            if isinstance(request, Branch | Repeat):
                branched, carried = True, 0
                if isinstance(request, Repeat):
                    carried = len(op.regions[0].arguments) - (request.trips is not None)
                for value in inputs[: len(inputs) - carried]:
                    forbid(context, value, "decides a branch")
            reply = yield request

    return checked
