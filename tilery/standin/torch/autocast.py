"""Autocast and loss scaling for "cuda" are the CPU's."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from tilery.standin.torch import patching
from tilery.standin.torch.precision import HALVES


def _as_cpu(device_type: Any) -> Any:
    return "cpu" if device_type == "cuda" else device_type


def _ask_about_cpu(query: Callable[..., Any], device_type: Any = "cuda") -> Any:
    return query(_as_cpu(device_type))


def _start_autocast(
    start: Any, self: Any, device_type: Any, dtype: Any = None, *args: Any, **kwargs: Any
) -> None:
    if isinstance(device_type, str) and device_type.partition(":")[0] == "cuda":
        nested = torch.is_autocast_enabled("cpu")
        device_type, dtype = "cpu", dtype or torch.get_autocast_dtype("cpu" if nested else "cuda")
        if dtype not in HALVES:  # CUDA accepts f32, which amounts to no autocast.
            args, kwargs = (), {"enabled": False}
    start(self, device_type, dtype, *args, **kwargs)


def _start_scaler(start: Any, self: Any, device: str = "cuda", *args: Any, **kwargs: Any) -> None:
    start(self, _as_cpu(device), *args, **kwargs)


def _decorate_for_cpu(decorator: Callable[..., Any], *args: Any, device_type: str, **kwargs: Any) -> Any:
    return decorator(*args, device_type=_as_cpu(device_type), **kwargs)


def install() -> None:
    patching.wrap(torch.autocast, "__init__", _start_autocast)
    patching.wrap(torch.amp.GradScaler, "__init__", _start_scaler)
    patching.wrap(torch.amp, "custom_fwd", _decorate_for_cpu)
    patching.wrap(torch.amp, "custom_bwd", _decorate_for_cpu)
    patching.tell_program(torch, "get_autocast_gpu_dtype", lambda: torch.get_autocast_dtype("cpu"))
    for name in ("is_autocast_enabled", "get_autocast_dtype"):
        patching.tell_program(torch, name, partial(_ask_about_cpu, getattr(torch, name)))
