"""Launching, warming up and tuning a kernel in Triton's interpreter."""

from __future__ import annotations

import inspect
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import triton.language as tl
from triton.runtime import autotuner, interpreter
from wrapt import wrap_function_wrapper

from tilery import settings
from tilery.standin import streams
from tilery.standin.triton import accesses
from tilery.stream_order import run_in_turn

# The interpreter keeps the block's index in a global, and patches `triton.language` while it runs.
_interpreting = threading.RLock()


class _CompiledKernel:
    """What a launch or a warm-up returns. Programs divide by its resources to size their grids."""

    n_regs, n_spills, n_max_threads = 32, 0, 1024

    def __init__(self, kernel: Any, args: Any, kwargs: dict[str, Any]) -> None:
        self._kernel = kernel
        self._parameters = inspect.signature(kernel.fn).parameters
        given = dict(zip(self._parameters, args)) | kwargs
        self._constants = {
            name: given.get(name, parameter.default)
            for name, parameter in self._parameters.items()
            if "constexpr" in str(parameter.annotation)
        }
        self.name = kernel.fn.__name__
        self.asm: dict[str, str] = {}
        options = {"num_warps": 4, "num_stages": 3, "num_ctas": 1}
        options |= {name: kwargs[name] for name in options.keys() & kwargs}
        self.metadata = SimpleNamespace(name=self.name, shared=1024, **options)

    def _init_handles(self) -> None:
        pass

    def __getitem__(self, grid: Any) -> Callable[..., None]:
        def launch(*args: Any, stream: object = None) -> None:
            # Older releases of Triton leave the constants out of this call.
            omitted = self._constants if len(args) < len(self._parameters) else {}
            names = [name for name in self._parameters if name not in omitted]
            self._kernel[tuple(grid)](**dict(zip(names, args)), **omitted)

        return launch


def _define(initialise: Callable[..., None], kernel: Any, args: Any, kwargs: Any) -> None:
    initialise(*args, **kwargs)
    launch = kernel.run  # a method in newer releases, an attribute in older ones

    def run(*args: Any, warmup: bool = False, **kwargs: Any) -> _CompiledKernel:
        if not warmup:
            launch(*args, warmup=False, **kwargs)
        return _CompiledKernel(kernel, args, kwargs)

    kernel.run, kernel.warmup = run, partial(run, warmup=True)


def _execute(interpret: Callable[..., None], executor: Any, args: Any, kwargs: Any) -> None:
    annotations = inspect.get_annotations(executor.fn)

    def typed(name: str, value: Any) -> Any:
        """A float argument is an f32, and widens what it meets. The interpreter takes it for a literal."""
        if not (isinstance(value, float) and annotations.get(name, float) in (float, "float", tl.float32)):
            return value
        return tl.tensor(interpreter.TensorHandle(np.array([value], np.float32), tl.float32), tl.float32)

    def launch() -> None:
        positional = [*map(typed, executor.arg_names, args), *args[len(executor.arg_names) :]]
        with _interpreting:
            interpret(*positional, **{name: typed(name, value) for name, value in kwargs.items()})

    torch = sys.modules.get("torch")
    stream = torch and torch.cuda.current_stream()
    if settings.strict():
        streams.submit_launch(
            stream, f"the launch of '{executor.fn.__name__}'", partial(accesses.watch, launch)
        )
    else:
        run_in_turn(stream, launch)


def _time(*args: Any, **kwargs: Any) -> list[float]:
    """The interpreter's times say nothing of a GPU's. All configurations tie, so only the first one runs."""
    streams.synchronize_device()
    return [1.0, 1.0, 1.0]


def _renew_lock() -> None:
    global _interpreting
    _interpreting = threading.RLock()


def install() -> None:
    wrap_function_wrapper(interpreter.InterpretedFunction, "__init__", _define)
    wrap_function_wrapper(interpreter.GridExecutor, "__call__", _execute)
    autotuner.Autotuner._bench = _time
    if settings.strict():
        accesses.install()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_renew_lock)
