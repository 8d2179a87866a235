"""Streams, events and graphs, as torch and CuPy share them. Work is done when it is submitted.

Strict mode also keeps the order that a GPU would be bound to. A `stream` is anything that a launch takes.
"""

from __future__ import annotations

import itertools
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

from tilery import settings, toolchain
from tilery.plugin import Array
from tilery.stream_order import LEGACY, PER_THREAD, handle_of, run_in_turn
from tilery.tools.strict import streams as order
from tilery.tools.strict.buffers import Buffer
from tilery.tools.strict.host import program_line
from tilery.tools.strict.streams import Clock, Timeline

Job: TypeAlias = Callable[[], object]
Views: TypeAlias = Iterable[tuple[Buffer, Array] | tuple[Buffer, Array, Array]]
"""The third is a mask, where only some of the view's elements are meant."""

_Stream = TypeVar("_Stream")

# Handles 0 to 2 are CUDA's default streams.
_handles = itertools.count(0x1000, 0x10)
_timelines = {LEGACY: order.DEFAULT}
_captures: dict[Timeline, Graph] = {}


class _Thread(threading.local):
    def __init__(self) -> None:
        self.graph: Graph | None = None
        self.timeline = Timeline("a per-thread stream", is_blocking=True)
        self.replaying: dict[Timeline, Timeline] = {}
        """For each stream of a graph's capture, where its work goes in the replay that is running."""


_thread = _Thread()


def new_handle() -> int:
    return next(_handles)


def timeline_of(stream: object) -> Timeline:
    if isinstance(stream, Timeline):
        return stream
    handle = handle_of(stream) or LEGACY
    if handle == PER_THREAD:
        return _thread.timeline
    # A stream that was made out of our sight counts as blocking, which orders the most.
    return _timelines.get(handle) or _timelines.setdefault(handle, Timeline(f"stream {handle:#x}", True))


def _graph_of(stream: object) -> Graph | None:
    return _captures.get(timeline_of(stream)) if _captures else _thread.graph


def capturing(stream: object) -> bool:
    return _graph_of(stream) is not None


def submit(stream: object, work: Job, *, only_orders: bool = False) -> None:
    """Do `work` now, or add it to the graph that is capturing the stream."""
    if graph := _graph_of(stream):
        graph.recorded.append(work)
        if settings.strict() and not only_orders:
            timeline = timeline_of(stream)
            graph.follows[timeline][timeline] = len(graph.recorded)
    else:
        work()


def submit_launch(stream: object, what: str, launch: Job) -> None:
    """A graph's launches are inside the launch of the graph, so they follow the stream of its replay."""
    work = _in_order(stream, what, lambda _: launch()) if settings.strict() else launch
    submit(stream, partial(run_in_turn, stream, work))


def submit_op(stream: object, what: str, reads: Views = (), writes: Views = (), updates: Views = ()) -> None:
    """Tell strict mode what a library's op, such as "`add`", touches. A host read then synchronizes."""
    touches: dict[order.Touch, Views] = {"reads": [*reads], "writes": [*writes], "updates": [*updates]}

    def touch(work: order.Work) -> None:
        for kind, views in touches.items():
            for buffer, view, *chosen in views:
                work.add(buffer, kind, view, *chosen)

    submit(stream, _in_order(stream, what, touch))


def _in_order(stream: object, what: str, run: Callable[[order.Work], object]) -> Job:
    timeline, line = timeline_of(stream), program_line()

    def work() -> None:
        with order.working(_as_replayed(timeline), what, line) as touched:
            run(touched)

    return work


def _as_replayed(timeline: Timeline) -> Timeline:
    return _thread.replaying.get(timeline, timeline)


def synchronize(stream: object) -> None:
    if settings.strict():
        _refuse_if(capturing(stream))
        order.synchronize(timeline_of(stream).record())
        toolchain.raise_late_refusal()


def synchronize_device() -> None:
    if settings.strict():
        _refuse_if(_thread.graph is not None)
        order.synchronize()
        toolchain.raise_late_refusal(wait=True)


def _refuse_if(is_captured: bool) -> None:
    if is_captured:
        raise RuntimeError(
            "CUDA error: operation not permitted when stream is capturing "
            "(the host cannot wait for work that is only being recorded into a graph, nor read its results)"
        )


class Graph:
    def __init__(self) -> None:
        self.recorded: list[Job] = []
        self.follows: defaultdict[Timeline, dict[Timeline, int]] = defaultdict(dict)
        """For each stream, the last recorded work of each stream that it comes after."""
        self._timelines: list[Timeline] = []
        """In strict mode, the stream that began the capture and then those that events joined to it."""

    def begin_capture(self, stream: object) -> None:
        if _thread.graph is not None:
            raise RuntimeError("a graph is already being captured in this thread")
        _thread.graph = self
        if settings.strict():
            self.join(timeline_of(stream), {})

    def join(self, timeline: Timeline, after: dict[Timeline, int]) -> None:
        known = self.follows[timeline]
        known |= {other: max(last, known.get(other, 0)) for other, last in after.items()}
        if timeline not in _captures:
            _captures[timeline] = self
            self._timelines.append(timeline)

    @property
    def is_being_captured(self) -> bool:
        return _thread.graph is self

    def end_capture(self) -> None:
        if not self.is_being_captured:
            raise RuntimeError("this graph is not being captured in this thread")
        _thread.graph = None
        for timeline in self._timelines:
            del _captures[timeline]
        for branch in self._timelines[1:]:
            if self.follows[self._timelines[0]].get(branch) != self.follows[branch].get(branch):
                raise RuntimeError(
                    "CUDA error: capturing stream has unjoined work "
                    f"(the stream that began the capture must wait for {branch.name} before it ends)"
                )

    def replay(self, stream: object) -> None:
        submit(stream, partial(run_in_turn, stream, partial(self._run, tuple(self.recorded), stream)))

    def _run(self, recorded: tuple[Job, ...], stream: object) -> None:
        outer, main = _thread.replaying, _as_replayed(timeline_of(stream))
        branches = [Timeline(f"a graph's branch from {each.name}") for each in self._timelines[1:]]
        _thread.replaying = dict(zip(self._timelines, [main, *branches]))
        try:
            for work in recorded:
                work()
        finally:
            _thread.replaying = outer
            for branch in branches:
                main.wait_for(branch.record())


class Stream:
    _current: ClassVar[Current[Any]]

    def __init__(self, handle: int | None = None, is_blocking: bool = False) -> None:
        """Without a handle, a new stream. A blocking one and the default stream wait for each other."""
        self._handle = new_handle() if handle is None else handle
        if handle is None and settings.strict():
            _timelines[self._handle] = Timeline(f"stream {self._handle:#x}", is_blocking)
            if is_blocking:  # each one that is kept slows the default stream
                weakref.finalize(self, _timelines.pop, self._handle)

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self._handle

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._handle == other._handle

    def __hash__(self) -> int:
        return hash(self._handle)

    def __repr__(self) -> str:
        return f"<tilery stand-in stream {self._handle:#x}>"

    def __enter__(self) -> Self:
        self._current.stack.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        self._current.stack.pop()

    def is_capturing(self) -> bool:
        return capturing(self)

    def synchronize(self) -> None:
        synchronize(self)

    def query(self) -> bool:
        """A program that is told that the work is over may count on it."""
        self.synchronize()
        return True

    def wait_event(self, event: Event) -> None:
        if isinstance(event, Event):
            event.hold_back(self)


class Current(threading.local, Generic[_Stream]):
    """A library's current stream in each thread: the last of `stack`."""

    def __init__(self, default: _Stream) -> None:
        self.stack = [default]


class Event:
    """Notes the host's clock, and in strict mode its stream's, when it is recorded."""

    _seconds: float | None = None
    _clock: Clock | None = None
    _graph: Graph | None = None
    _follows: dict[Timeline, int]

    def record(self, stream: object = None) -> None:
        """On the default stream if none is given: a library's own event puts in its current one."""
        # Each record has a clock of its own, since a graph may hold waits for several.
        self._clock, self._graph = {}, _graph_of(stream)
        timeline = timeline_of(stream) if settings.strict() else order.DEFAULT
        self._follows = dict(self._graph.follows[timeline]) if self._graph else {}
        submit(stream, partial(self._note, timeline, self._clock), only_orders=True)

    def _note(self, timeline: Timeline, clock: Clock) -> None:
        self._seconds = time.perf_counter()
        clock.update(_as_replayed(timeline).record())

    def hold_back(self, stream: object) -> None:
        """Make the stream's later work wait for this event."""
        if settings.strict() and (clock := self._clock) is not None:
            timeline = timeline_of(stream)
            if self._graph and self._graph in _captures.values():
                self._graph.join(timeline, self._follows)
            submit(stream, lambda: _as_replayed(timeline).wait_for(clock), only_orders=True)

    def synchronize(self) -> None:
        _refuse_if(self._graph in _captures.values())
        order.synchronize(self._clock or {})

    def query(self) -> bool:
        self.synchronize()
        return True

    @property
    def is_awaited(self) -> bool:
        """Whether the host may count on the work before it being over."""
        return order.is_over(self._clock or {})

    def elapsed_time(self, end_event: Event) -> float:
        """Milliseconds from this event to `end_event`."""
        if self._seconds is None or end_event._seconds is None:
            raise ValueError("Both events must be recorded before calculating elapsed time.")
        return (end_event._seconds - self._seconds) * 1000
