"""The order of work on streams, as vector clocks, and races between work that nothing orders.

Work is done when it is submitted. These clocks say what a GPU would have been free to do otherwise.
All the host's threads count as one: what any of them has waited for is over for them all.
"""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from tilery.ir import ElementType, Location
from tilery.plugin import Array, Piece, piece_of
from tilery.tools.strict.buffers import Buffer, buffers
from tilery.tools.strict.host import program_line, report_on_host
from tilery.tools.strict.touched import TouchedBytes

Clock: TypeAlias = dict[int, int]
"""For each timeline, the time of its last work that is known to be over."""
Touch: TypeAlias = Literal["reads", "writes", "updates"]
"""`updates` is atomic, so that two of them never race."""

_MOST_USES = 32
"""Of one buffer by one stream."""
_HINT = (
    "make the later stream wait first, with `wait_stream` or with an event recorded after the earlier work, "
    "or synchronize the earlier stream"
)

_numbers, _times = itertools.count(), itertools.count(1)
_latest: Clock = {}
"""The work that the host has not waited for yet."""
_over: Clock = {}
_blocking: weakref.WeakSet[Timeline] = weakref.WeakSet()


class Timeline:
    """One stream's work. If `is_blocking`, that and the default stream's wait for each other."""

    def __init__(self, name: str, is_blocking: bool = False) -> None:
        self.name, self.number, self.is_blocking = name, next(_numbers), is_blocking
        self._clock: Clock = {}
        if is_blocking:
            _blocking.add(self)

    def record(self) -> Clock:
        """What an event that is recorded now stands for."""
        with buffers.lock:
            for other in list(_blocking) if self is DEFAULT else [DEFAULT] * self.is_blocking:
                self.wait_for(other._clock)
            return dict(self._clock)

    def wait_for(self, event: Clock) -> None:
        with buffers.lock:
            _advance(self._clock, event)

    def tick(self) -> Clock:
        with buffers.lock:
            self._clock[self.number] = _latest[self.number] = next(_times)
            return self.record()


DEFAULT = Timeline("the default stream")


def synchronize(event: Clock | None = None) -> None:
    """The host has waited for an event, or without one for the whole device."""
    with buffers.lock:
        _advance(_over, _latest if event is None else event)
        if event is None:
            _latest.clear()


def is_over(event: Clock) -> bool:
    return all(time <= _over.get(number, 0) for number, time in event.items())


def _advance(clock: Clock, other: Clock) -> None:
    for number, time in other.items():
        if time > clock.get(number, 0) and time > _over.get(number, 0):
            clock[number] = time


class Use(NamedTuple):
    """What one piece of work did to one buffer."""

    timeline: Timeline | None
    time: int
    touch: Touch
    touched: TouchedBytes
    what: str
    line: Location | None


class Work:
    """Gathers what a launch, a library's op or the host touches."""

    def __init__(self) -> None:
        self.touched: dict[tuple[Buffer, Touch], TouchedBytes] = {}

    def add(self, buffer: Buffer, touch: Touch, view: Array, chosen: Array | None = None) -> None:
        """`chosen` is a mask of the view's elements."""
        if view.size and chosen is None:
            self._bytes_of(buffer, touch).add_view(view)
        elif chosen is not None and view.size and chosen.any():
            piece, forwards = piece_of(view)
            cells = np.broadcast_to(piece.cell_indices().reshape(piece.shape), view.shape)[forwards][chosen]
            self.add_piece(buffer, touch, replace(piece, first=cells, shape=(1,), strides=(1,), span=0))

    def add_piece(
        self, buffer: Buffer, touch: Touch, piece: Piece, element: ElementType | None = None
    ) -> None:
        self._bytes_of(buffer, touch).add_piece(piece, element)

    def _bytes_of(self, buffer: Buffer, touch: Touch) -> TouchedBytes:
        if (found := self.touched.get((buffer, touch))) is None:
            found = self.touched[buffer, touch] = TouchedBytes(buffer)
        return found


current_work: ContextVar[Work | None] = ContextVar("tilery.strict.work", default=None)
"""Launches add what they touch to this."""


@contextmanager
def working(timeline: Timeline | None, what: str, line: Location | None = None) -> Iterator[Work]:
    """One piece of work on a stream, or with None by the host itself, such as "the launch of 'scale'"."""
    token = current_work.set(work := Work())
    try:
        yield work
    finally:
        current_work.reset(token)
    line, races = line or program_line(), []
    with buffers.lock:
        clock = timeline.tick() if timeline else {}
        for (buffer, touch), touched in work.touched.items():
            touched.close()
            use = Use(timeline, clock[timeline.number] if timeline else 0, touch, touched, what, line)
            races += _admit(buffer, use, clock)
    first_by_line = {race[0].line: race for race in reversed(races)}
    for earlier, later, offset in (race for race in races if first_by_line[race[0].line] is race):
        streams = [use.timeline.name if use.timeline else "the host" for use in (earlier, later)]
        message = (
            f"{later.what} on {streams[1]} {later.touch} memory that {earlier.what} on {streams[0]} "
            f"{earlier.touch} (from byte {offset} of the allocation), and nothing makes it wait for that"
        )
        report_on_host("data-race", message, line, [(f"{earlier.what} is here", earlier.line)], _HINT)


def _admit(buffer: Buffer, use: Use, clock: Clock) -> list[tuple[Use, Use, int]]:
    """Note a use of a buffer. Returns its races, each with the first byte that is shared."""
    uses = buffer.uses
    # A stream cannot race with itself, so its uses are only thinned out now and then.
    if (
        use.timeline is not None
        and use.timeline is buffer.only_timeline
        and 0 < len(uses) < 3 * _MOST_USES
        and uses[0].time > _over.get(use.timeline.number, 0)
    ):
        uses.append(use)
        return []
    races, kept, own = [], [use] if use.timeline else [], 0
    for earlier in reversed(uses):
        assert earlier.timeline is not None
        own += earlier.timeline is use.timeline
        if earlier.time <= _over.get(earlier.timeline.number, 0):
            continue
        conflicts = earlier.touch != use.touch or use.touch == "writes"
        is_ordered = earlier.time <= clock.get(earlier.timeline.number, 0)
        if conflicts and not is_ordered and (offset := earlier.touched.first_shared(use.touched)) is not None:
            races.append((earlier, use, offset))
        elif (
            earlier.timeline is not use.timeline
            or own < _MOST_USES
            or (earlier.touch != "reads" and own < 2 * _MOST_USES)
        ):
            kept.append(earlier)
    buffer.uses = kept[::-1]
    buffer.only_timeline = use.timeline if all(each.timeline is use.timeline for each in kept) else None
    return races
