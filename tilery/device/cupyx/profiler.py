"""`cupyx.profiler`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tilery.device.timing import seconds_for_one_call


class _Timing:
    def __init__(self, name: str, seconds: float) -> None:
        self.name = name
        self.cpu_times = np.array([seconds])
        self.gpu_times = np.array([[seconds]])

    def to_str(self, show_gpu: bool = False) -> str:
        return f"{self.name:<20}: {self.cpu_times[0] * 1e6:9.3f} us on tilery"

    __str__ = __repr__ = to_str


def benchmark(
    func: Callable[..., object], args: Any = (), kwargs: Any = None, *repeats: Any, **options: Any
) -> _Timing:
    name = options.get("name") or getattr(func, "__name__", repr(func))
    return _Timing(name, seconds_for_one_call(lambda: func(*args, **(kwargs or {}))))


@contextlib.contextmanager
def profile(*args: Any, **kwargs: Any) -> Iterator[None]:
    yield


time_range = profile
