"""Wrapping an op in the checks that its declaration asks for. One path serves every op of every plugin."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tilery.errors import Error, PluginError
from tilery.ir import TokenType
from tilery.plugin import (
    MARKS,
    Apply,
    Array,
    Context,
    Exit,
    Op,
    OpSpec,
    PassesOn,
    Repeat,
    Requests,
    Role,
    Run,
    Value,
    along,
    numerics,
)
from tilery.tools.check.marks import (
    Marks,
    Origin,
    add_cause,
    add_marks,
    by_default,
    joined,
    mark_of,
    marks_of,
    misuse,
    origins,
    pruned,
    spoiled_by,
    where,
)

_YIELDED = "tilery.check.yielded"


def checked(op: Op, spec: OpSpec, run: Run) -> Run:
    """From the inside out: what follows the op comes first here."""
    if spec.exits is not None:
        run = _yielding(op, run) if spec.exits is Exit.YIELD else run
    else:
        run = _through_regions(op, spec, run) if op.regions else _flowing(op, spec, run)
    for wrap in _marking_hazards, _requiring, _deciding:
        run = wrap(op, spec, run)
    return run


def _deciding(op: Op, spec: OpSpec, run: Run) -> Run:
    """Addresses, masks and decisions must be defined."""
    masks, fields = spec.values_of(op, Role.MASK), list(op.operands.values())
    uses = [
        (value, "an address", [fields.index(mask) for mask in masks if mask.shape == value.shape])
        for value in spec.values_of(op, Role.ADDRESS)
    ]
    uses += [(mask, "a mask", []) for mask in masks]
    uses += [
        (v, field.decides, []) for field in spec.operands if field.decides for v in op.values(field.name)
    ]

    def deciding(context: Context, *operands: Any) -> Any:
        for value, what, masked_by in uses:
            if (marks := context.shadow(MARKS, value)) is not None:
                for position in masked_by:
                    marks = where(operands[position], marks)
                misuse(context, marks, len(value.shape), f"decides {what}")
        return run(context, *operands)

    return deciding if uses else run


def _requiring(op: Op, spec: OpSpec, run: Run) -> Run:
    if spec.precondition is None:
        return run
    broken = _asking(op, "precondition", _asking(op, "precondition", spec.precondition)(op))

    def requiring(context: Context, *operands: Any) -> Any:
        if (fault := broken(context, *_written_out(operands))) is not None:
            context.report(fault)
        return run(context, *operands)

    return requiring


def _marking_hazards(op: Op, spec: OpSpec, run: Run) -> Run:
    hazards = [
        (
            _asking(op, "hazards", each.test),
            tuple if each.takes_ramps else _written_out,
            Origin(op.location, each.note, each.hint, "undefined-behavior", f"the result of {each.what}"),
        )
        for each in _asking(op, "hazards", lambda: list(spec.hazards(op) if spec.hazards else ()))()
    ]

    def marking(context: Context, *operands: Any) -> Any:
        value = run(context, *operands)
        for test, prepared, origin in hazards:
            if (bad := test(*prepared((value, *operands)))).any():
                add_cause(context, op.results[0], mark_of(context, origin) * bad)
        return value

    return marking if hazards else run


def _flowing(op: Op, spec: OpSpec, run: Run) -> Run:
    data = data_of(op, spec)
    makes_marks = spec.undefined is not None and not isinstance(spec.undefined, PassesOn)

    def flowing(context: Context, *operands: Any) -> Any:
        value = run(context, *operands)
        given = marks_of(context, data)
        if makes_marks or any(each is not None for each in given):
            for result, marks in zip(op.results, _flow(context, spec, data, operands, given)):
                add_marks(context, result, marks)
        return value

    return flowing if op.results and (data or makes_marks) else run


def data_of(op: Op, spec: OpSpec) -> list[Value]:
    return [value for value in spec.values_of(op, Role.DATA) if not isinstance(value.type, TokenType)]


def _flow(
    context: Context, spec: OpSpec, data: list[Value], operands: Sequence[Any], marks: list[Marks]
) -> list[Marks]:
    """The marks of the results, from those of the data."""
    op = context.op
    if spec.undefined is None:
        return [by_default(context, spec, data, result.shape) for result in op.results]
    given = {value: each for value, each in zip(data, marks) if each is not None}
    passes_on = isinstance(spec.undefined, PassesOn)
    if passes_on and not given:
        return [None] * len(op.results)
    dtype = np.result_type(*given.values()) if passes_on else np.dtype(np.uint64)
    answers = _asking(op, "undefined", by_rule)(context, spec, operands, given, dtype)
    return [pruned(each) if passes_on else _adopted(context, each) for each in answers]


def by_rule(
    context: Context, spec: OpSpec, operands: Sequence[Any], given: dict[Value, Array], dtype: np.dtype[Any]
) -> list[Array]:
    """What the op's rule says. It is called as `run` is: for all blocks at once, or for each."""
    op, batch, rule = context.op, context.batch, spec.undefined
    assert rule is not None

    def filled(value: Value) -> Array:
        if value in given:
            return given[value].astype(dtype, copy=not isinstance(rule, PassesOn))
        return np.zeros((1, *value.shape), dtype)

    def ask(operands: Sequence[Any], marks: Sequence[Any]) -> list[Array]:
        answer = rule(op, operands, marks)
        pairs = zip(op.results, answer if spec.returns_tuple else [answer], strict=True)
        return [np.asarray(0 if each is None else each).astype(dtype, copy=False) for _, each in pairs]

    def share(item: Any, field: Any, block: tuple[int, ...]) -> Any:
        if isinstance(item, tuple):
            return tuple(share(each, value, block) for each, value in zip(item, field))
        if isinstance(item, np.ndarray):
            return np.asarray(np.broadcast_to(item, batch + field.shape)[block])
        return item and item.map_blocks(lambda scalar: np.asarray(np.broadcast_to(scalar, batch)[block]))

    operands, marks = _written_out(operands), _each_operand(op, filled)
    if spec.batched:
        answers = zip(op.results, ask(operands, marks))
        return [np.broadcast_to(a, np.broadcast_shapes(a.shape, (1, *r.shape))) for r, a in answers]
    results = [np.zeros(batch + result.shape, dtype) for result in op.results]
    for block in np.ndindex(batch):
        own = (
            [share(*pair, block) for pair in zip(items, op.operands.values())] for items in (operands, marks)
        )
        for result, answer in zip(results, ask(*own)):
            result[block] = answer
    return results


def _written_out(operands: Sequence[Any]) -> tuple[Any, ...]:
    """A declaration's rules take arrays, and not ramps."""
    return tuple(
        _written_out(each) if type(each) is tuple else numerics.materialize(each) for each in operands
    )


def _each_operand(op: Op, make: Callable[[Value], Array]) -> list[Any]:
    return [
        tuple(map(make, each)) if isinstance(each, tuple) else each and make(each)
        for each in op.operands.values()
    ]


def _adopted(context: Context, marks: Array) -> Marks:
    """A mark that came from no operand is the op's own."""
    strange = marks & ~np.uint64(sum(set(origins(context).values()))) != 0
    if not strange.any():
        return pruned(marks)
    note, hint = f"it comes from this `{context.op.name}`", "replace the undefined lanes with ct.where"
    return np.where(strange, mark_of(context, Origin(context.op.location, note, hint)), marks)


def _yielding(op: Op, run: Run) -> Run:
    """Tell `_through_regions` of the marks that arose inside a region of scalars."""
    scalars = [value for value in op.inputs() if not value.shape]

    def yielding(context: Context, *operands: Any) -> Any:
        context.launch.state[_YIELDED] = joined(marks_of(context, scalars))
        return run(context, *operands)

    return yielding


def _through_regions(op: Op, spec: OpSpec, run: Run) -> Run:
    """The runtime carries marks through a branch or a loop, which any operand that it does not carry decides.

    What `Apply` computes follows the op's rule, and is spoiled by what the region takes from outside.
    """
    data, inputs = data_of(op, spec), op.inputs()
    declared = {value for field in spec.operands if field.decides for value in op.values(field.name)}
    captured = op.regions[0].captured() if spec.pure_regions else []

    def through_regions(context: Context, *operands: Any) -> Requests:
        requests, reply, is_carried = run(context, *operands), None, False
        arisen: list[Marks] = [None] * len(data)
        while True:
            try:
                request = requests.send(reply)
            except StopIteration as stop:
                returned = stop.value
                break
            if not isinstance(request, Apply):
                is_carried = True
                carried = (
                    len(op.regions[0].arguments) - (request.trips is not None)
                    if isinstance(request, Repeat)
                    else 0
                )
                for value in inputs[: len(inputs) - carried]:
                    if value not in declared:
                        misuse(context, context.shadow(MARKS, value), len(value.shape), "decides a branch")
            reply = yield request
            if (
                isinstance(request, Apply)
                and (yielded := context.launch.state.pop(_YIELDED, None)) is not None
            ):
                lanes = _as_lanes(context, request, yielded)
                arisen = [joined([old, _onto(lanes, request.rank, v)]) for old, v in zip(arisen, data)]
        if not is_carried:
            for result, marks in zip(
                op.results, _flow(context, spec, data, operands, marks_of(context, data))
            ):
                add_marks(context, result, joined([marks, spoiled_by(context, captured, len(result.shape))]))
            if spec.undefined is not None:
                for result, marks in zip(op.results, _flow(context, spec, data, operands, arisen)):
                    add_cause(context, result, marks)
        return returned

    return through_regions


def _as_lanes(context: Context, request: Apply, yielded: Array) -> Array:
    """The region ran with a block for each element."""
    first = request.arguments[0]
    shape = context.batch + first.shape[first.ndim - request.rank :]
    return np.broadcast_to(yielded.ravel(), math.prod(shape)).reshape(shape)


def _onto(lanes: Array, rank: int, operand: Value) -> Marks:
    """Blame an operand's elements for marks that arose from them, and its whole axis where that was cut."""
    if len(operand.shape) != rank:
        return None
    cut = tuple(axis for axis in range(-rank, 0) if lanes.shape[axis] != operand.shape[axis])
    return np.broadcast_to(along(lanes, cut, keepdims=True), lanes.shape[: lanes.ndim - rank] + operand.shape)


def _asking(op: Op, part: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, with the name of that part of the declaration on any exception."""

    def ask(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except Error:
            raise
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            raise PluginError(f"the `{part}` rule of '{op.name}' failed: {problem}") from error

    return ask
