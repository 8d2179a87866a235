"""torch's streams and events."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

import torch

from tilery import settings
from tilery.standin import streams
from tilery.standin.answers import constant
from tilery.standin.torch import patching
from tilery.standin.torch.placement import CUDA, Side, require_device, side_named, side_of

_LEAST_PRIORITY, _GREATEST_PRIORITY = 0, -3


class Event(streams.Event):
    device = CUDA

    def __init__(self, enable_timing: bool = False, *options: Any, **named_options: Any) -> None:
        self.cuda_event = self.event_id = streams.new_handle()
        self._is_timed = enable_timing

    def record(self, stream: object = None) -> None:
        super().record(stream or current())

    def wait(self, stream: object = None) -> None:
        self.hold_back(stream or current())

    def elapsed_time(self, end_event: Any) -> float:
        if settings.strict() and not (self._is_timed and end_event._is_timed):
            raise ValueError("Both events must be created with argument 'enable_timing=True'.")
        milliseconds = super().elapsed_time(end_event)
        if not end_event.is_awaited:
            raise RuntimeError("Both events must be completed before calculating elapsed time.")
        return milliseconds


class Stream(streams.Stream):
    device = CUDA
    device_index = 0
    priority_range = staticmethod(constant((_LEAST_PRIORITY, _GREATEST_PRIORITY)))

    def __init__(self, device: Any = None, priority: int = 0, **options: Any) -> None:
        require_device(device)
        super().__init__(options.get("stream_ptr", options.get("stream_id")))
        self.priority = min(max(priority, _GREATEST_PRIORITY), _LEAST_PRIORITY)

    @property
    def cuda_stream(self) -> int:
        return self._handle

    stream_id = native_handle = cuda_stream

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    def wait_stream(self, stream: object) -> None:
        _wait(self, stream)


class ExternalStream(Stream):
    def __init__(self, stream_ptr: int, device: Any = None, **options: Any) -> None:
        super().__init__(device, stream_ptr=stream_ptr)


class StreamContext(contextlib.ContextDecorator):
    def __init__(self, stream: Stream | None) -> None:
        self.stream = stream

    def __enter__(self) -> None:
        _current.stack.append(self.stream or _current.stack[-1])

    def __exit__(self, *exception: object) -> None:
        _current.stack.pop()


_DEFAULT_STREAM: Stream = ExternalStream(0)
_current = Stream._current = streams.Current(_DEFAULT_STREAM)
_were_current: set[int] = set()


def current() -> Stream:
    stream = _current.stack[-1]
    _were_current.add(stream.cuda_stream)
    return stream


def _set_stream(stream: Stream | None) -> None:
    _current.stack[-1] = stream or _current.stack[-1]


def _synchronize(device: Any = None) -> None:
    require_device(device)
    streams.synchronize_device()


def _record_stream(tensor: Any, stream: object) -> None:
    """The original takes none but torch's own streams. No memory is reused too early here."""
    if settings.strict() and side_of(tensor) is Side.HOST:
        raise NotImplementedError("Could not run 'aten::record_stream' with arguments from the 'CPU' backend")


def _wait(later: object, earlier: object) -> None:
    if settings.strict():
        event = streams.Event()
        event.record(earlier)
        event.hold_back(later)


def _run_backward(run: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """On a GPU each step of `backward` runs on the stream of its forward step, and autograd adds the waits.

    Here all of it runs on the caller's stream, so it is ordered with every stream that might have been one.
    """
    caller = current().cuda_stream
    is_captured = streams.capturing(caller)
    others = [each for each in _were_current - {caller} if streams.capturing(each) == is_captured]
    for other in others:
        _wait(caller, other)
    try:
        return run(*args, **kwargs)
    finally:
        for other in others:
            _wait(other, caller)


def _for_any_device(original: Any, ours: type, make: Callable[..., Any]) -> type:
    """In the place of `torch.Stream` or `torch.Event`, which are for the accelerator by default."""

    class Either(type(original)):  # type: ignore[misc]
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            if cls is not either:
                return super().__call__(*args, **kwargs)
            device = args[0] if args else kwargs.get("device")
            is_named = device is not None and len(args) < 3 and side_named(device) is Side.DEVICE
            is_implied = device is None and "device_type" not in kwargs and patching.called_by_program()
            return (make if is_named or is_implied else original)(*args, **kwargs)

        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, (original, ours)) if cls is either else super().__instancecheck__(value)

        def __subclasscheck__(cls, kind: type) -> bool:
            return issubclass(kind, (original, ours)) if cls is either else super().__subclasscheck__(kind)

    either: type = Either(original.__name__, (original,), {"__module__": "torch"})
    return either


# `device` puts these into `torch.cuda` and `torch.accelerator`.
REPLACEMENTS: dict[str, Any] = {
    "Event": Event,
    "ExternalStream": ExternalStream,
    "Stream": Stream,
    "StreamContext": StreamContext,
    "current_stream": lambda device=None: current(),
    "default_stream": constant(_DEFAULT_STREAM),
    "get_stream_from_external": ExternalStream,
    "set_stream": _set_stream,
    "stream": StreamContext,
    "synchronize": _synchronize,
}


def install() -> None:
    torch._C._cuda_getCurrentRawStream = lambda device: current().cuda_stream
    torch.Tensor.record_stream = _record_stream
    torch.Stream = _for_any_device(torch.Stream, Stream, Stream)
    if hasattr(torch, "Event"):
        torch.Event = _for_any_device(torch.Event, Event, lambda device=None, **options: Event(**options))
    if settings.strict() and hasattr(torch.autograd, "_engine_run_backward"):
        patching.wrap(torch.autograd, "_engine_run_backward", _run_backward)
