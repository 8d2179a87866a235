"""`cuda.tile.jax.cutile_call` on JAX's CPU device, as a callback that launches on copies of the inputs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax.interpreters import mlir

from tilery import host_arrays, stream_order
from tilery.cutile import arrays, dispatch
from tilery.cutile.state import backend


def register(primitive: Any) -> None:
    mlir.register_lowering(primitive, mlir.lower_fun(_call, multiple_results=True), platform="cpu")


def _call(*inputs: Any, **call: Any) -> Any:
    if not backend.enabled:
        raise NotImplementedError("cutile_call cannot run on the CPU while tilery.cpu is disabled")
    # Compile now: an error raised inside a callback would lose its type.
    _prepare([_allocate(x) for x in inputs], **call)

    def run(*given: Any) -> list[np.ndarray]:
        copies = [_allocate(array) for array in given]  # JAX's own arrays must never change
        for copy, array in zip(copies, given):
            copy[...] = array
        launch, outputs = _prepare(copies, **call)
        launch.submit(stream_order.PER_THREAD)  # no other launch can see these arrays
        return list(map(np.asarray, outputs))

    return jax.pure_callback(run, list(call["output_shape_dtypes"]), *inputs)


def _prepare(
    inputs: Sequence[np.ndarray],
    *,
    kernel: Any,
    grid: tuple[int, ...],
    roles: Sequence[Any],
    constants: Sequence[Any],
    scalars: Sequence[Any],
    output_shape_dtypes: Sequence[Any],
    **_: object,
) -> tuple[dispatch.PreparedLaunch, list[np.ndarray]]:
    """A role says which list an argument comes from: input, output, both, scalar or constant."""
    sources = {
        "i": iter(inputs),
        "c": iter(constants),
        "s": (int(x) if isinstance(x, bool) else x for x in scalars),  # cutile_call has no bool scalars
    }
    outputs: list[np.ndarray] = []

    def argument(role: Any) -> Any:
        if isinstance(role, tuple):
            return tuple(map(argument, role))
        if role in sources:
            return next(sources[role])
        outputs.append(next(sources["i"]) if role == "io" else _allocate(output_shape_dtypes[len(outputs)]))
        return outputs[-1]

    return dispatch.prepare(0, grid, kernel, argument(tuple(roles))), outputs


def _allocate(like: Any) -> np.ndarray:
    memory = host_arrays.allocate(math.prod(like.shape) * like.dtype.itemsize)
    return memory.view(like.dtype).reshape(like.shape).view(arrays.DeviceArray)
