"""`cuda.tile.tune` on the CPU. The tuner asks for up to 1000 timings of a configuration; one is taken."""

from __future__ import annotations

import ctypes
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any

from tilery import settings, toolchain
from tilery.cutile import dispatch, frontend
from tilery.cutile.state import backend
from tilery.errors import KernelFault
from tilery.plugin import is_timed
from tilery.runtime.arrays import NamedArray

_TIMEOUT_FACTOR = 10
"""A timeout is there to stop a kernel that never ends, and was chosen with a GPU in mind."""


@dataclass
class _Trial:
    stream: object
    launch: dispatch.PreparedLaunch
    timings: dict[object, float]

    @property
    def _key(self) -> object:
        # The tuner may pass fresh copies of the arrays each time.
        numbers = [argument for argument in self.launch.arguments if not isinstance(argument, NamedArray)]
        return self.launch.module, self.launch.grid, *numbers

    def recall(self) -> float:
        """Microseconds that this configuration took, now or earlier."""
        return self.timings[self._key] if self._key in self.timings else self.measure()

    def measure(self) -> float:
        start, token = time.perf_counter(), is_timed.set(True)
        try:
            self.launch.submit(self.stream)
        finally:
            is_timed.reset(token)
        if backend.synchronize:
            backend.synchronize(self.stream)
        self.timings[self._key] = (time.perf_counter() - start) * 1e6
        return self.timings[self._key]


class _Escaping(BaseException):
    """Carries a fault past the tuner, which drops a configuration on any `Exception`."""


_is_searching = ContextVar("tilery.is_searching", default=False)


def searching(search: Callable[..., Any]) -> Callable[..., Any]:
    """NVIDIA's `exhaustive_search`, from which a fault can escape."""

    @wraps(search)
    def call(*args: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        toolchain.raise_late_refusal(wait=True)  # inside, it would pass for a configuration's
        token = _is_searching.set(True)
        try:
            return search(*args, **options)
        except _Escaping as escaping:
            [fault] = escaping.args
        finally:
            _is_searching.reset(token)
        raise fault.with_traceback(None)

    return call


@contextmanager
def _showing_faults() -> Iterator[None]:
    """A tuner drops a failing configuration quietly, and a bug must not go unseen."""
    try:
        yield
    except KernelFault as fault:
        if settings.strict() and _is_searching.get():
            raise _Escaping(fault) from None
        warnings.warn(f"a configuration faulted during tuning: {fault}", stacklevel=1)
        raise


def _timing(hook: str, use: Callable[[_Trial], object]) -> Callable[..., Any]:
    """Our version of one of NVIDIA's functions that take a launch to time."""

    def timed(stream: object, grid: Any, kernel: Any, values: Any, /, *options: Any) -> object:
        if dispatch.is_for_gpu(stream, values):
            return backend.originals[hook](stream, grid, kernel, values, *options)
        launch = dispatch.prepare(stream, grid, kernel, values)
        if settings.strict():  # A GPU's tuner drops what does not compile, so this one must know in time.
            toolchain.require(launch.module, wait=True)
        with _showing_faults():
            return use(_Trial(stream, launch, dispatch.host_kernel(kernel).timings))

    return timed


benchmark = _timing("benchmark", _Trial.measure)
# The tuner, unlike other callers of `benchmark`, has no use for the kernel's results.
sample = _timing("benchmark", _Trial.recall)
# With a timeout, the tuner packs a launch for a worker process that it can kill. Ours stay here.
export_benchmark = _timing("export_benchmark", lambda trial: trial)


def run_exported(worker: object, payload: object, seconds: float) -> tuple[float, float]:
    """The launch's time in microseconds, and the wall time in seconds."""
    if not isinstance(payload, _Trial):
        return backend.originals["timed_run"](worker, payload, seconds)
    with _showing_faults():
        microseconds = _measure_within(payload, seconds)
    return microseconds, microseconds / 1e6


def _measure_within(trial: _Trial, seconds: float) -> float:
    """Who sets a timeout expects kernels that never end, so here a deadlock is no fault."""
    try:
        with _time_limit(seconds * _TIMEOUT_FACTOR):
            return trial.measure()
    except _OutOfTime:
        raise frontend.timeout_error(
            f"CUDA kernel launch exceeded timeout {seconds} sec ({_TIMEOUT_FACTOR} times that on the CPU)"
        ) from None
    except KernelFault as fault:
        if fault.kind != "deadlock":
            raise
        raise frontend.timeout_error(f"CUDA kernel launch exceeded timeout {seconds} sec: {fault}") from None


class _OutOfTime(BaseException):
    """Stops a launch the way Ctrl-C does."""


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Unlike an alarm signal, this works in every thread and on every platform."""
    thread = ctypes.c_ulong(threading.get_ident())
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    timer = threading.Timer(seconds, interrupt, (thread, ctypes.py_object(_OutOfTime)))
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
