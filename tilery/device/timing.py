"""Benchmark helpers. Here they run the function once: a VM's time says nothing of a GPU's."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any


def seconds_for_one_call(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def replace_triton_timers() -> None:
    """cuTile projects commonly time their kernels with `triton.testing`."""
    testing: Any = sys.modules["triton.testing"]
    testing.do_bench = _do_bench
    testing.do_bench_cudagraph = _do_bench_cudagraph


def _do_bench(
    fn: Callable[[], object],
    warmup: float = 0,
    rep: float = 0,
    grad_to_none: Sequence[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
) -> float | list[float]:
    for tensor in grad_to_none or ():
        tensor.grad = None
    milliseconds = seconds_for_one_call(fn) * 1000
    if quantiles is not None and len(quantiles) > 1:
        return [milliseconds] * len(quantiles)
    return [milliseconds] if quantiles is None and return_mode == "all" else milliseconds


def _do_bench_cudagraph(
    fn: Callable[[], object], rep: float = 0, *args: Any, **kwargs: Any
) -> float | list[float]:
    return _do_bench(fn, 0, rep, *args, **kwargs)
