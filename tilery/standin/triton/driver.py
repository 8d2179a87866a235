"""Triton's driver and timers."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from tilery import card
from tilery.standin import streams


class _Driver:
    """Answers what programs ask of `triton.runtime.driver.active`."""

    @property
    def utils(self) -> _Driver:
        return self

    def get_current_target(self) -> Any:
        properties = card.properties()
        target = import_module("triton.backends.compiler").GPUTarget
        return target("cuda", 10 * properties.major + properties.minor, properties.warp_size)

    def get_active_torch_device(self) -> Any:
        return import_module("torch").device("cuda", 0)

    def get_device_interface(self) -> Any:
        return import_module("torch").cuda

    def get_current_device(self) -> int:
        return 0

    def get_benchmarker(self) -> Callable[..., Any]:
        return _do_bench

    def get_device_properties(self, device: int) -> dict[str, int]:
        properties = card.properties()
        return {
            "max_shared_mem": properties.shared_memory_per_block_optin,
            "max_num_regs": properties.regs_per_multiprocessor,
            "multiprocessor_count": properties.multi_processor_count,
            "warpSize": properties.warp_size,
            "sm_clock_rate": properties.clock_rate,
            "mem_clock_rate": properties.memory_clock_rate,
            "mem_bus_width": properties.memory_bus_width,
        }


def _do_bench(
    fn: Callable[[], object],
    warmup: float = 0,
    rep: float = 0,
    grad_to_none: Sequence[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
) -> float | list[float]:
    """One call is enough: a VM's time says nothing of a GPU's."""
    for tensor in grad_to_none or ():
        tensor.grad = None
    start = time.perf_counter()
    fn()
    streams.synchronize_device()
    milliseconds = (time.perf_counter() - start) * 1000
    if quantiles is not None and len(quantiles) > 1:
        return [milliseconds] * len(quantiles)
    return [milliseconds] if quantiles is None and return_mode == "all" else milliseconds


def _do_bench_cudagraph(fn: Callable[[], object], rep: float = 0, *args: Any, **kwargs: Any) -> Any:
    return _do_bench(fn, 0, rep, *args, **kwargs)


def install() -> None:
    vars(import_module("triton.testing")).update(do_bench=_do_bench, do_bench_cudagraph=_do_bench_cudagraph)
    import_module("triton.runtime").driver.set_active(_Driver())
