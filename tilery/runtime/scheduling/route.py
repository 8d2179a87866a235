"""The way through a kernel whose blocks wait, as stations where they can part, stop and meet again.

Only the branches and loops that have a wait inside are laid out. All else runs between two stations, as in
any kernel. Blocks at a station are a frame with all their live values, and nothing more.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from tilery.ir import I64, TileType, Value
from tilery.plugin import Apply, Branch, Effects, Exit, Repeat, numerics
from tilery.runtime.execution.bound import BoundOp, BoundRegion
from tilery.runtime.execution.context import BlockContext
from tilery.runtime.execution.frames import Frame, Outcome
from tilery.runtime.execution.interpreter import apply, run_region

Move: TypeAlias = tuple["Station | None", Frame]
"""Where some blocks go next. None is the end of the kernel."""


@dataclass(eq=False, slots=True)
class Station:
    order: int
    """Blocks at a lower one may yet come to a higher one without going round a loop."""
    run: Callable[[BlockContext, Frame], list[Move]]
    loop: BoundOp | None = None
    """Set where a loop with no bound starts a lap. Blocks that come here let the others have a turn."""
    entrance: Station | None = None
    """Unless they come from this one."""
    state: frozenset[Value] = frozenset()
    """The values that decide whether the loops around it end."""
    watched: Sequence[Value] | None = None
    """If `run` is a whole lap, as it is for blocks in step: the values in which laps can differ."""


class _Destination(NamedTuple):
    """Where an exit leads. Its values go to the last of the receivers."""

    station: Station | None
    receivers: Sequence[Value] = ()
    unfinished: tuple[BoundOp, ...] = ()


Destinations: TypeAlias = dict[Exit | None, _Destination]


class Route:
    def __init__(self, body: BoundRegion, whole_ops: bool) -> None:
        """With `whole_ops` a chunk is one block, and an op's `run` hears what became of its requests."""
        self.whole_ops, self._made = whole_ops, 0
        self.start = self.lay_out(body, dict.fromkeys((None, Exit.RETURN), _Destination(None)), frozenset())

    def station(self, run: Callable[[BlockContext, Frame], list[Move]]) -> Station:
        """They are made from the last to the first."""
        self._made += 1
        return Station(-self._made, run)

    def lay_out(self, region: BoundRegion, destinations: Destinations, state: frozenset[Value]) -> Station:
        ops, end, following = region.ops, len(region.ops), destinations[None]
        # There is a station after each write too, where those that waited for it can catch up.
        stops = [at for at, bound in enumerate(ops) if bound.waits or _writes(bound)]
        for stop in reversed([-1, *stops]):
            stretch = replace(region, ops=ops[stop + 1 : end])
            station = self.station(partial(_run_stretch, stretch, destinations | {None: following}))
            region, end = replace(region, exit=None, handed_on=()), stop + 1
            if stop >= 0 and ops[stop].waits:
                station, end = _WaitingOp(self, ops[stop], station, destinations, state).entrance, stop
            following = _Destination(station)
        return station


def _writes(bound: BoundOp) -> bool:
    inside = (inner for region in bound.regions for inner in region.walk())
    return any(Effects.WRITES in each.spec.effects_of(each.op) for each in (bound, *inside))


def _run_stretch(
    stretch: BoundRegion, destinations: Destinations, context: BlockContext, frame: Frame
) -> list[Move]:
    outcomes = run_region(context, stretch, frame)
    return [_move(context, frame if each.exit else context.frame, each, destinations) for each in outcomes]


def _move(context: BlockContext, frame: Frame, outcome: Outcome, destinations: Destinations) -> Move:
    station, receivers, unfinished = destinations[outcome.exit]
    for bound in unfinished:
        if requests := context.suspended.pop(bound, None):
            requests.close()
    if station is None:
        return None, Frame(outcome.blocks, {}, {})
    frame = frame if outcome.blocks is frame.blocks else frame.narrowed(outcome.blocks)
    frame.bind(receivers[len(receivers) - len(outcome.values) :], outcome)
    return station, frame


class _WaitingOp:
    """The stations of a branch or a loop that has a wait inside, or is one."""

    def __init__(
        self, route: Route, bound: BoundOp, following: Station, outer: Destinations, state: frozenset[Value]
    ) -> None:
        self._bound, self._following, self._whole = bound, following, route.whole_ops
        self._counter = [Value(TileType((), I64)) for _ in ("laps left", "next value", "step")]
        body, facts = bound.regions[0], bound.facts
        ending = _Destination(route.station(self._leave), bound.op.results)
        self._head = route.station(self._lap)
        self._destinations = {
            exit: to._replace(unfinished=(*to.unfinished, bound)) for exit, to in outer.items()
        }
        self._destinations |= dict.fromkeys((None, *bound.spec.catches), ending)
        inner_state = state
        if Exit.CONTINUE in bound.spec.catches:
            self._destinations[Exit.CONTINUE] = _Destination(self._head, body.arguments)
            inner_state = self._head.state = state | {*self._counter, *(facts.feeding if facts else ())}
        if facts and not any(inner.waits for inner in body.ops):
            self._head.watched = [each for each in (*body.arguments, *self._counter) if each in inner_state]
        self._starts = [route.lay_out(each, self._destinations, inner_state) for each in bound.regions[::-1]]
        self._starts.reverse()
        self.entrance = route.station(partial(self._ask, None))
        # A block that has dropped a lock to take it again gives the others their only chance here.
        self._head.loop, self._head.entrance = bound if facts else None, None if state else self.entrance

    def _ask(self, reply: tuple[Any, ...] | None, context: BlockContext, frame: Frame) -> list[Move]:
        """Start the op's `run`, or with a `reply` go on with it, up to its next branch or loop."""
        bound = self._bound
        context.frame, context.op = frame, bound.op
        requests = (
            bound.run(context, *bound.fetch(frame.values)) if reply is None else context.suspended.pop(bound)
        )
        try:
            while isinstance(request := requests.send(reply), Apply):
                reply = apply(context, bound, frame, request)
        except StopIteration as stop:
            frame.values.update(
                zip(bound.op.results, stop.value if bound.spec.returns_tuple else [stop.value])
            )
            return self._go_on(frame)
        if self._whole:
            context.suspended[bound] = requests
        return self._branch(frame, request) if isinstance(request, Branch) else self._repeat(frame, request)

    def _branch(self, frame: Frame, request: Branch) -> list[Move]:
        return [(start, side) for start, side in zip(self._starts, frame.split(request.condition)) if side]

    def _repeat(self, frame: Frame, request: Repeat) -> list[Move]:
        inputs, slots = self._bound.op.inputs(), self._bound.regions[0].arguments[request.trips is not None :]
        frame.bind(slots, frame.outcome(None, inputs[len(inputs) - len(slots) :]))
        if request.trips is not None:
            frame.values.update(zip(self._counter, (request.trips, request.start, request.step)))
        return [(self._head, frame)]

    def _lap(self, context: BlockContext, frame: Frame) -> list[Move]:
        context.heartbeat()
        moves, body = [], self._bound.regions[0]
        if self._counter[0] in frame.values:
            going, done = frame.split(frame.values[self._counter[0]] > 0)
            if done:
                moves.append(_move(context, done, done.outcome(None, body.arguments[1:]), self._destinations))
            if going is None:
                return moves
            frame = going
            left, value, step = (frame.values[key] for key in self._counter)
            after = numerics.wrap(
                numerics.interpret(value, True) + numerics.interpret(step, True), value.dtype
            )
            frame.values.update(
                {body.arguments[0]: value, self._counter[0]: left - 1, self._counter[1]: after}
            )
        if self._head.watched is None or context.is_stepwise:
            return [*moves, (self._starts[0], frame)]
        outcomes = run_region(context, body, frame.narrowed(frame.blocks))
        return moves + [_move(context, frame, outcome, self._destinations) for outcome in outcomes]

    def _leave(self, context: BlockContext, frame: Frame) -> list[Move]:
        for key in (*self._counter, *self._bound.regions[0].arguments):
            frame.drop(key)
        if not self._whole:
            return self._go_on(frame)
        return self._ask(tuple(frame.values[result] for result in self._bound.op.results), context, frame)

    def _go_on(self, frame: Frame) -> list[Move]:
        for key in self._bound.dead:
            frame.drop(key)
        return [(self._following, frame)]
