"""Running regions on blocks in lockstep. Each region runs on just the blocks that enter it."""

from __future__ import annotations

from itertools import count
from typing import Any

import numpy as np

from tilery.plugin import Apply, Array, Branch, Exit, Repeat, numerics
from tilery.runtime.execution.blocks import Blocks, Selection
from tilery.runtime.execution.bound import BoundOp, BoundRegion
from tilery.runtime.execution.context import BlockContext
from tilery.runtime.execution.frames import Frame, Outcome, merge, rank_of
from tilery.runtime.execution.recurrence import FEWEST_LAPS, Recurrence, deadlock


def run_region(context: BlockContext, body: BoundRegion, frame: Frame) -> list[Outcome]:
    """Returns the ways in which blocks left the region."""
    outcomes: list[Outcome] = []
    values = frame.values
    context.frame = frame
    for bound in body.ops:
        context.op = bound.op
        if frame.shadows:  # from the lap before
            for key in bound.op.results:
                frame.shadows.pop(key, None)
        result = bound.run(context, *bound.fetch(values))
        if bound.regions:
            remaining, result = _serve(context, bound, frame, result, outcomes)
            if remaining is None:
                return outcomes
            frame, values = remaining, remaining.values
        if bound.spec.returns_tuple:
            values.update(zip(bound.op.results, result))
        elif bound.op.results:
            values[bound.op.results[0]] = result
        del result
        for key in bound.dead:
            del values[key]
        if frame.shadows:
            for key in bound.dead:
                frame.shadows.pop(key, None)
    outcomes.append(frame.outcome(body.exit, body.handed_on))
    return outcomes


def _serve(
    context: BlockContext, bound: BoundOp, frame: Frame, requests: Any, escaped: list[Outcome]
) -> tuple[Frame | None, Any]:
    """Answer a region op's requests. Returns the frame of the blocks that got past it, and its result."""
    reply = None
    while True:
        try:
            request = requests.send(reply)
        except StopIteration as stop:
            return frame, stop.value
        if isinstance(request, Apply):
            reply = apply(context, bound, frame, request)
        else:
            serve: Any = _branch if isinstance(request, Branch) else _repeat
            ended = serve(context, bound, frame, request, escaped)
            if not ended:
                requests.close()
                return None, None
            outcome = merge(frame.blocks, ended, bound.op.results)
            if outcome.blocks is not frame.blocks:
                frame = frame.narrowed(outcome.blocks)
            frame.bind(bound.op.results, outcome)
            reply = tuple(outcome.values)
            context.frame, context.op = frame, bound.op


def _branch(
    context: BlockContext, bound: BoundOp, frame: Frame, request: Branch, escaped: list[Outcome]
) -> list[Outcome]:
    ended: list[Outcome] = []
    for body, side in zip(
        bound.regions, frame.split(request.condition, [each.captured for each in bound.regions])
    ):
        for outcome in run_region(context, body, side) if side else ():
            (ended if outcome.exit is None or outcome.exit in bound.spec.catches else escaped).append(outcome)
    return ended


def _repeat(
    context: BlockContext, bound: BoundOp, frame: Frame, request: Repeat, escaped: list[Outcome]
) -> list[Outcome]:
    body = bound.regions[0]
    counter = None if request.trips is None else _Counter(request, frame.blocks)
    slots = body.arguments[counter is not None :]
    carried = frame.outcome(Exit.CONTINUE, bound.op.inputs()[len(bound.op.inputs()) - len(slots) :])
    frame = frame.narrowed(frame.blocks, body.captured)
    ended: list[Outcome] = []
    recurrence = None
    for lap in count():
        frame.bind(slots, carried)
        if counter is not None:
            counter.follow(frame.blocks)
            if lap >= counter.most:
                return [*ended, carried]
            if lap >= counter.fewest:
                done = counter.trips <= lap
                ended.append(frame.narrowed(frame.blocks.where(done), slots).outcome(None, slots))
                frame = frame.narrowed(frame.blocks.where(~done), (*body.captured, *slots))
                counter.follow(frame.blocks)
            frame.values[body.arguments[0]] = counter.value(lap)
        context.heartbeat()
        if bound.facts and counter is None and lap >= FEWEST_LAPS:
            recurrence = recurrence or Recurrence(context.launch, [bound.facts])
            if lap % recurrence.interval == 0 and recurrence.repeats(_first_state(bound, frame)):
                context.frame = frame
                raise deadlock(context, bound)
        del carried
        continuing: list[Outcome] = []
        for outcome in run_region(context, body, frame):
            caught = outcome.exit in bound.spec.catches
            (continuing if outcome.exit is Exit.CONTINUE else ended if caught else escaped).append(outcome)
        if not continuing:
            break
        carried = merge(frame.blocks, continuing, slots)
        if carried.blocks is not frame.blocks:
            frame = frame.narrowed(carried.blocks, body.captured)
    return ended


def _first_state(loop: BoundOp, frame: Frame) -> list[Any]:
    """One block at a time is judged, since all their cycles together may take ages to repeat."""
    assert loop.facts is not None
    keys = [key for key in loop.regions[0].arguments if key in loop.facts.feeding]
    first = frame.narrowed(next(frame.blocks.each()), keys)
    return [first.blocks.numbers(), frame.blocks.count, *first.values.values()]


class _Counter:
    """The induction variable of a counted loop, for the blocks that are still in it."""

    def __init__(self, request: Repeat, blocks: Blocks) -> None:
        assert request.trips is not None and request.start is not None and request.step is not None
        self._blocks, self._dtype = blocks, request.start.dtype
        self._start, self._step = (
            numerics.interpret(v, True).astype(np.int64) for v in (request.start, request.step)
        )
        self._set_trips(request.trips)

    def follow(self, blocks: Blocks) -> None:
        if blocks is not self._blocks:
            take = Selection(self._blocks, blocks).take
            self._blocks, self._start, self._step = blocks, take(self._start, 0), take(self._step, 0)
            self._set_trips(take(self.trips, 0))

    def value(self, lap: int) -> Array:
        return numerics.wrap(self._start + lap * self._step, self._dtype)

    def _set_trips(self, trips: Array) -> None:
        self.trips, self.fewest, self.most = trips, int(trips.min()), int(trips.max())


def apply(context: BlockContext, bound: BoundOp, frame: Frame, request: Apply) -> tuple[Array, ...]:
    arguments, body = request.arguments, bound.regions[0]
    shape = arguments[0].shape[arguments[0].ndim - request.rank :]
    inner = frame.narrowed(frame.blocks, body.captured)
    if body.lanewise:
        inner.values.update(zip(body.arguments, arguments))
        [outcome] = run_region(context, body, inner)
        context.frame, context.op = frame, bound.op
        return tuple(_with_tile_shape(value, shape) for value in outcome.values)

    # In general each element runs as a block of its own, which lets the body branch and loop.
    full = frame.blocks.shape + shape

    def spread(value: Array, rank: int = 0) -> Array:
        batch, tile = value.shape[: value.ndim - rank], value.shape[value.ndim - rank :]
        if all(size == 1 for size in batch):
            return value
        return np.broadcast_to(value.reshape(batch + (1,) * len(shape) + tile), full + tile).reshape(
            -1, *tile
        )

    values = {
        key: spread(value, rank_of(key))
        if isinstance(value, np.ndarray)
        else value and value.map_blocks(spread)
        for key, value in inner.values.items()
    }
    values.update(
        (key, np.broadcast_to(value, full).ravel()) for key, value in zip(body.arguments, arguments)
    )
    lanes = frame.blocks.elements(shape)
    outcomes = run_region(context, body, Frame(lanes, values, {}))
    context.frame, context.op = frame, bound.op
    return tuple(np.broadcast_to(value, lanes.shape).reshape(full) for value in outcomes[-1].values)


def _with_tile_shape(value: Array, shape: tuple[int, ...]) -> Array:
    """A body may yield a constant, which has no tile axes."""
    if value.ndim > len(shape) and value.shape[-len(shape) :] == shape:
        return value
    return np.broadcast_to(value.reshape(()), (1, *shape))
