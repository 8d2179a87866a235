"""torch's streams and events."""

from __future__ import annotations

import contextlib
from typing import Any

import torch

from tilery.standin import streams
from tilery.standin.answers import constant, nothing_to_do
from tilery.standin.torch.placement import CUDA, require_device


class Event(streams.Event):
    device = CUDA
    query = constant(True)
    wait = nothing_to_do

    def __init__(self, enable_timing: bool = False, *options: Any, **named_options: Any) -> None:
        self.cuda_event = streams.new_handle()


class Stream(streams.Stream):
    device = CUDA
    device_index = 0
    query = constant(True)
    wait_stream = nothing_to_do

    def __init__(self, device: Any = None, priority: int = 0, **options: Any) -> None:
        require_device(device)
        super().__init__(streams.new_handle())
        self.priority = priority

    @property
    def cuda_stream(self) -> int:
        return self._handle

    stream_id = native_handle = cuda_stream

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event


class ExternalStream(Stream):
    def __init__(self, stream_ptr: int, device: Any = None, **options: Any) -> None:
        super().__init__(device)
        self._handle = stream_ptr


class StreamContext(contextlib.ContextDecorator):
    def __init__(self, stream: Stream | None) -> None:
        self.stream = stream

    def __enter__(self) -> None:
        _current.stack.append(self.stream or _current.stack[-1])

    def __exit__(self, *exception: object) -> None:
        _current.stack.pop()


_DEFAULT_STREAM: Stream = ExternalStream(0)
_current = Stream._current = streams.Current(_DEFAULT_STREAM)


def _set_stream(stream: Stream | None) -> None:
    _current.stack[-1] = stream or _current.stack[-1]


# `device` puts these into `torch.cuda` and `torch.accelerator`.
REPLACEMENTS: dict[str, Any] = {
    "Event": Event,
    "ExternalStream": ExternalStream,
    "Stream": Stream,
    "StreamContext": StreamContext,
    "current_stream": lambda device=None: _current.stack[-1],
    "default_stream": constant(_DEFAULT_STREAM),
    "get_stream_from_external": ExternalStream,
    "set_stream": _set_stream,
    "stream": StreamContext,
    "synchronize": require_device,
}


def install() -> None:
    torch._C._cuda_getCurrentRawStream = lambda device: _current.stack[-1].cuda_stream
