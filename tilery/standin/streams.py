"""Streams, events and graphs, as torch and CuPy share them. Work is done when it is submitted."""

from __future__ import annotations

import itertools
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

from tilery.standin.answers import nothing_to_do
from tilery.stream_order import run_in_turn

Work: TypeAlias = Callable[[], object]

_Stream = TypeVar("_Stream")

# Handles 0 to 2 are CUDA's default streams.
_handles = itertools.count(0x1000, 0x10)


class _Capture(threading.local):
    graph: Graph | None = None


_capture = _Capture()


def new_handle() -> int:
    return next(_handles)


def capturing() -> bool:
    return _capture.graph is not None


def submit(work: Work) -> None:
    """Do `work` now, or add it to the graph that this thread is capturing."""
    if _capture.graph is None:
        work()
    else:
        _capture.graph.recorded.append(work)


def submit_launch(launch: Work, stream: object) -> None:
    """A graph's launches are inside the launch of the graph, so they follow the stream of its replay."""
    submit(partial(run_in_turn, stream, launch))


class Graph:
    def __init__(self) -> None:
        self.recorded: list[Work] = []

    def begin_capture(self) -> None:
        if capturing():
            raise RuntimeError("a graph is already being captured in this thread")
        _capture.graph = self

    def end_capture(self) -> None:
        if _capture.graph is not self:
            raise RuntimeError("this graph is not being captured in this thread")
        _capture.graph = None

    def replay(self, stream: object) -> None:
        recorded = tuple(self.recorded)
        submit_launch(lambda: [work() for work in recorded], stream)


class Stream:
    _current: ClassVar[Current[Any]]
    synchronize = wait_event = nothing_to_do

    def __init__(self, handle: int) -> None:
        self._handle = handle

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
        return capturing()


class Current(threading.local, Generic[_Stream]):
    """A library's current stream in each thread: the last of `stack`."""

    def __init__(self, default: _Stream) -> None:
        self.stack = [default]


class Event:
    """Notes the host's clock when it is recorded."""

    _seconds: float | None = None
    synchronize = nothing_to_do

    def record(self, stream: object = None) -> None:
        submit(self._note_time)

    def _note_time(self) -> None:
        self._seconds = time.perf_counter()

    def elapsed_time(self, end_event: Event) -> float:
        """Milliseconds from this event to `end_event`."""
        if self._seconds is None or end_event._seconds is None:
            raise ValueError("Both events must be recorded before calculating elapsed time.")
        return (end_event._seconds - self._seconds) * 1000
