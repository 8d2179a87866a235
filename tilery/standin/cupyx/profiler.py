"""`cupyx.profiler`."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np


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
    """One call is enough: a VM's time says nothing of a GPU's."""
    name = options.get("name") or getattr(func, "__name__", repr(func))
    start = time.perf_counter()
    func(*args, **(kwargs or {}))
    return _Timing(name, time.perf_counter() - start)


@contextlib.contextmanager
def profile(*args: Any, **kwargs: Any) -> Iterator[None]:
    yield


time_range = profile
