"""Autocast and loss scaling for "cuda" are the CPU's."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import torch

from tilery.standin.torch import patching
from tilery.standin.torch.precision import HALVES


def _as_cpu(device_type: Any) -> Any:
    return "cpu" if device_type == "cuda" else device_type


def _ask_about_cpu(query: Callable[..., Any]) -> Callable[..., Any]:
    return lambda device_type="cuda": query(_as_cpu(device_type))


def install() -> None:
    start_autocast = torch.autocast.__init__
    start_scaler = torch.amp.GradScaler.__init__
    autocast_dtype = torch.get_autocast_dtype

    @wraps(start_autocast)
    def autocast(self: Any, device_type: Any, dtype: Any = None, *args: Any, **kwargs: Any) -> None:
        if isinstance(device_type, str) and device_type.partition(":")[0] == "cuda":
            nested = torch.is_autocast_enabled("cpu")
            device_type, dtype = "cpu", dtype or autocast_dtype("cpu" if nested else "cuda")
            if dtype not in HALVES:  # CUDA accepts f32, which amounts to no autocast.
                args, kwargs = (), {"enabled": False}
        start_autocast(self, device_type, dtype, *args, **kwargs)

    @wraps(start_scaler)
    def scaler(self: Any, device: str = "cuda", *args: Any, **kwargs: Any) -> None:
        start_scaler(self, _as_cpu(device), *args, **kwargs)

    def for_cpu(decorator: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(decorator)
        def decorate(*args: Any, device_type: str, **kwargs: Any) -> Any:
            return decorator(*args, device_type=_as_cpu(device_type), **kwargs)

        return decorate

    torch.autocast.__init__ = autocast
    torch.amp.GradScaler.__init__ = scaler
    torch.amp.custom_fwd = for_cpu(torch.amp.custom_fwd)
    torch.amp.custom_bwd = for_cpu(torch.amp.custom_bwd)
    patching.tell_program(torch, "get_autocast_gpu_dtype", lambda: autocast_dtype("cpu"))
    for name in ("is_autocast_enabled", "get_autocast_dtype"):
        patching.tell_program(torch, name, _ask_about_cpu(getattr(torch, name)))
