"""`cupy.cuda`: the device, its streams, events, graphs and memory."""

from __future__ import annotations

import contextlib
import sys
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tilery import card
from tilery.standin import streams
from tilery.standin.answers import constant, nothing_to_do

from . import memory, nvtx, profiler, runtime
from .memory import MemoryPointer, MemoryPool, UnownedMemory, alloc, set_allocator

__all__ = [
    "MemoryPointer",
    "MemoryPool",
    "UnownedMemory",
    "alloc",
    "memory",
    "nvtx",
    "profiler",
    "runtime",
    "set_allocator",
]

is_available = constant(True)
get_device_id = constant(0)
set_pinned_memory_allocator = nothing_to_do


@dataclass(unsafe_hash=True)  # With no fields, all are equal.
class Device(contextlib.AbstractContextManager["Device"]):
    id = 0
    pci_bus_id = "0000:00:00.0"
    __int__ = constant(0)
    __exit__ = nothing_to_do

    def __init__(self, device: Any = None) -> None:
        card.require_ordinal(None if device is None else int(device))

    def __repr__(self) -> str:
        return "<CUDA Device 0>"

    def use(self) -> Device:
        return self

    def synchronize(self) -> None:
        streams.synchronize_device()

    @property
    def compute_capability(self) -> str:
        return f"{card.properties().major}{card.properties().minor}"

    @property
    def mem_info(self) -> tuple[int, int]:
        return runtime.memGetInfo()

    @property
    def attributes(self) -> dict[str, int]:
        return runtime.attributes()


class Event(streams.Event):
    done = property(streams.Event.query)

    def __init__(self, *options: Any, **named_options: Any) -> None:
        self.ptr = streams.new_handle()

    def record(self, stream: object = None) -> None:
        super().record(stream or get_current_stream())


def get_elapsed_time(start_event: Event, end_event: Event) -> float:
    return start_event.elapsed_time(end_event)


class Graph(streams.Graph):
    upload = nothing_to_do

    def launch(self, stream: object = None) -> None:
        self.replay(stream or get_current_stream())


class Stream(streams.Stream):
    null: ClassVar[Stream]
    ptds: ClassVar[Stream]
    done = property(streams.Stream.query)
    device_id = 0

    def __init__(
        self, null: bool = False, non_blocking: bool = False, ptds: bool = False, **options: Any
    ) -> None:
        super().__init__(0 if null else 2 if ptds else None, is_blocking=not non_blocking)
        self._graph = Graph()
        self.is_non_blocking = non_blocking

    @classmethod
    def from_external(cls, stream: Any) -> Stream:
        return ExternalStream(stream.__cuda_stream__()[1])

    @property
    def ptr(self) -> int:
        return self._handle

    def use(self) -> Stream:
        _current.stack[-1] = self
        return self

    def record(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    def begin_capture(self, mode: object = None) -> None:
        graph = Graph()
        graph.begin_capture(self)
        self._graph = graph

    def end_capture(self) -> Graph:
        self._graph.end_capture()
        return self._graph


class ExternalStream(Stream):
    def __init__(self, ptr: int, device_id: int = -1) -> None:
        super().__init__(null=True)
        self._handle = ptr


Stream.null = Stream(null=True)
Stream.ptds = Stream(ptds=True)
_current = Stream._current = streams.Current(Stream.null)


def get_current_stream(device_id: int = -1) -> Stream:
    return _current.stack[-1]


def alloc_pinned_memory(size: int) -> Any:
    return np.empty(size, np.uint8).data


PinnedMemoryPool = MemoryPool
# CuPy has these names in submodules as well.
device = stream = sys.modules[__name__]
sys.modules[f"{__name__}.device"] = sys.modules[f"{__name__}.stream"] = device
