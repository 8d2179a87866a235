"""Half precision: autocast, and matrix products at a usable speed."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import torch

from tilery.device.torch import placement

_HALVES = (torch.float16, torch.bfloat16)
_PRODUCTS = {
    torch.addmm, torch.baddbmm, torch.bmm, torch.einsum, torch.matmul, torch.mm,
    torch.Tensor.__matmul__, torch.Tensor.bmm, torch.Tensor.matmul, torch.Tensor.mm,
    torch.nn.functional.linear, torch.nn.functional.scaled_dot_product_attention,
}  # fmt: skip


def call(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Call `func`. A product of half-precision matrices on the device is computed in f32 and rounded once.

    That is what a GPU does, and on most CPUs it is a hundred times faster than torch's own kernel.
    """
    if func not in _PRODUCTS or "out" in kwargs or torch.is_autocast_enabled("cpu"):
        return func(*args, **kwargs)
    dtypes = {value.dtype for value in (*args, *kwargs.values()) if _is_numeric(value)}
    if len(dtypes) != 1 or (half := dtypes.pop()) not in _HALVES:
        return func(*args, **kwargs)
    if placement.common_side((*args, *kwargs.values())) is placement.Side.HOST:
        return func(*args, **kwargs)
    options = {name: _widened(value) for name, value in kwargs.items() if name != "out_dtype"}
    return func(*map(_widened, args), **options).to(kwargs.get("out_dtype") or half)


def _widened(value: Any) -> Any:
    return value.float() if _is_numeric(value) else value


def _is_numeric(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.dtype != torch.bool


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
            if dtype not in _HALVES:  # CUDA accepts f32, which amounts to no autocast.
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
    placement.tell_program(torch, "get_autocast_gpu_dtype", lambda: autocast_dtype("cpu"))
    for name in ("is_autocast_enabled", "get_autocast_dtype"):
        placement.tell_program(torch, name, _ask_about_cpu(getattr(torch, name)))
