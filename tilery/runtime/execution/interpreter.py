"""Running regions on blocks in lockstep. Each region runs on just the blocks that enter it.

Everything here is a generator, which yields only when its block waits for another.
"""

from __future__ import annotations

from collections.abc import Generator
from itertools import count
from typing import Any, TypeAlias, TypeVar

import numpy as np

from tilery.plugin import Apply, Array, Branch, Exit, Repeat, numerics
from tilery.runtime.execution.blocks import Blocks, Selection
from tilery.runtime.execution.bound import BoundOp, BoundRegion
from tilery.runtime.execution.context import BlockContext
from tilery.runtime.execution.frames import Frame, Outcome, merge, rank_of
from tilery.runtime.scheduling.waiting import LapWatch, Pause, courtesy, is_worth_watching

T = TypeVar("T")
Task: TypeAlias = Generator[Pause, None, T]


def run_body(context: BlockContext, body: BoundRegion, frame: Frame) -> Task[list[Outcome]]:
    """Returns the ways in which blocks left the body."""
    outcomes: list[Outcome] = []
    values = frame.values
    context.frame = frame
    for step in body.ops:
        context.op = step.op
        if frame.shadows:  # from the lap before
            for key in step.op.results:
                frame.shadows.pop(key, None)
        result = step.run(context, *step.fetch(values))
        if step.regions:
            remaining, result = yield from _serve(context, step, frame, result, outcomes)
            if remaining is None:
                return outcomes
            frame, values = remaining, remaining.values
        if step.spec.returns_tuple:
            values.update(zip(step.op.results, result))
        elif step.op.results:
            values[step.op.results[0]] = result
        del result
        for key in step.dead:
            del values[key]
        if frame.shadows:
            for key in step.dead:
                frame.shadows.pop(key, None)
    outcomes.append(frame.outcome(body.exit, body.handed_on))
    return outcomes


def _serve(
    context: BlockContext, step: BoundOp, frame: Frame, requests: Any, escaped: list[Outcome]
) -> Task[tuple[Frame | None, Any]]:
    """Answer a region op's requests. Returns the frame of the blocks that got past it, and its result."""
    reply = None
    while True:
        try:
            request = requests.send(reply)
        except StopIteration as stop:
            return frame, stop.value
        if isinstance(request, Apply):
            reply = yield from _apply(context, step.regions[0], frame, request)
        else:
            serve: Any = _branch if isinstance(request, Branch) else _repeat
            ended = yield from serve(context, step, frame, request, escaped)
            if not ended:
                requests.close()
                return None, None
            outcome = merge(frame.blocks, ended, step.op.results)
            if outcome.blocks is not frame.blocks:
                frame = frame.narrowed(outcome.blocks)
            frame.bind(step.op.results, outcome)
            reply = tuple(outcome.values)
        context.frame, context.op = frame, step.op


def _branch(
    context: BlockContext, step: BoundOp, frame: Frame, request: Branch, escaped: list[Outcome]
) -> Task[list[Outcome]]:
    condition = request.condition
    taken = np.count_nonzero(condition)
    if taken in (0, condition.size):
        sides = [(step.regions[0 if taken else 1], frame)]
    else:
        sides = [
            (body, frame.narrowed(frame.blocks.where(entering), body.captured))
            for body, entering in zip(step.regions, (condition, ~condition))
        ]
    ended: list[Outcome] = []
    for body, side in sides:
        for outcome in (yield from run_body(context, body, side)):
            (ended if outcome.exit is None or outcome.exit in step.spec.catches else escaped).append(outcome)
    return ended


def _repeat(
    context: BlockContext, step: BoundOp, frame: Frame, request: Repeat, escaped: list[Outcome]
) -> Task[list[Outcome]]:
    body = step.regions[0]
    counter = None if request.trips is None else _Counter(request, frame.blocks)
    slots = body.arguments[counter is not None :]
    carried = frame.outcome(Exit.CONTINUE, step.op.inputs()[len(step.op.inputs()) - len(slots) :])
    frame = frame.narrowed(frame.blocks, body.captured)
    ended: list[Outcome] = []
    if pause := courtesy(context, step):
        yield pause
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
        watch = (
            LapWatch(context, step, carried) if step.facts and is_worth_watching(step.facts, lap) else None
        )
        del carried
        continuing: list[Outcome] = []
        for outcome in (yield from run_body(context, body, frame)):
            caught = outcome.exit in step.spec.catches
            (continuing if outcome.exit is Exit.CONTINUE else ended if caught else escaped).append(outcome)
        if watch:
            watch.stop()
        if not continuing:
            if watch and (pause := watch.parting()):
                yield pause
            break
        carried = merge(frame.blocks, continuing, slots)
        if carried.blocks is not frame.blocks:
            frame = frame.narrowed(carried.blocks, body.captured)
        elif watch:
            context.frame = frame
            if pause := watch.verdict(carried):
                yield pause
    return ended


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


def _apply(context: BlockContext, body: BoundRegion, frame: Frame, request: Apply) -> Task[tuple[Array, ...]]:
    arguments = request.arguments
    shape = arguments[0].shape[arguments[0].ndim - request.rank :]
    inner = frame.narrowed(frame.blocks, body.captured)
    if body.lanewise:
        inner.values.update(zip(body.arguments, arguments))
        [outcome] = yield from run_body(context, body, inner)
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
    outcomes = yield from run_body(context, body, Frame(lanes, values, {}))
    return tuple(np.broadcast_to(value, lanes.shape).reshape(full) for value in outcomes[-1].values)


def _with_tile_shape(value: Array, shape: tuple[int, ...]) -> Array:
    """A body may yield a constant, which has no tile axes."""
    if value.ndim > len(shape) and value.shape[-len(shape) :] == shape:
        return value
    return np.broadcast_to(value.reshape(()), (1, *shape))
