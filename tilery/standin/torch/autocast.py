"""Autocast and loss scaling for "cuda".

Outside strict mode autocast is the CPU's, whose lists of ops differ. In strict mode it is CUDA's own switch,
with kernels of ours behind it, since torch's pass over every tensor that is not on a real GPU.
"""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from tilery import settings
from tilery.standin.torch import patching, placement
from tilery.standin.torch.placement import Side
from tilery.standin.torch.precision import HALVES

_KEY = torch._C.DispatchKey.AutocastCUDA
# The dispatcher knows which ops autocast on CUDA, but not to what. Those not named here go to f32.
_TO_LOW = """
    _convolution _scaled_dot_product_flash_attention _thnn_fused_gru_cell _thnn_fused_lstm_cell addbmm addmm
    addmv addr baddbmm bmm chain_matmul conv1d conv2d conv3d conv_tbc conv_transpose1d conv_transpose2d
    conv_transpose3d convolution cudnn_convolution cudnn_convolution_transpose einsum gru_cell
    linalg_multi_dot linalg_vecdot linear lstm_cell matmul mm mv prelu rnn_relu_cell rnn_tanh_cell
    scaled_dot_product_attention
""".split()  # noqa: SIM905
_TO_WIDEST = """
    addcdiv addcmul atan2 bilinear cross dot grid_sampler index_put scatter_add tensordot vdot
""".split()  # noqa: SIM905
_TO_F32_UNLESS_TOLD = """
    cumprod cumsum linalg_matrix_norm linalg_vector_norm log_softmax prod softmax sum
""".split()  # noqa: SIM905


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


def _start_cuda_autocast(start: Any, self: Any, device_type: Any, *args: Any, **kwargs: Any) -> None:
    if isinstance(device_type, str) and device_type.partition(":")[0] == "cuda":
        device_type = "cuda"
        _register_kernels()
    start(self, device_type, *args, **kwargs)


@cache
def _register_kernels() -> Any:
    library = torch.library.Library("aten", "IMPL")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that a kernel is overridden
        for qualified in torch._C._dispatch_get_registrations_for_dispatch_key(_KEY.name):
            name, _, overload = qualified.removeprefix("aten::").partition(".")
            op = getattr(getattr(torch.ops.aten, name), overload or "default")
            library.impl(op, partial(_run, op, name), _KEY.name)
    return library  # The kernels last as long as it does.


def _run(op: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    with torch._C._ExcludeDispatchKeyGuard(torch._C.DispatchKeySet(_KEY)), torch._C.DisableTorchFunction():
        eligible = [each for each in placement.tensors_in((*args, *kwargs.values())) if _is_eligible(each)]
        if not eligible:
            return op(*args, **kwargs)
        if name == "binary_cross_entropy":
            raise RuntimeError(
                "torch.nn.functional.binary_cross_entropy and torch.nn.BCELoss are unsafe to autocast. "
                "Use binary_cross_entropy_with_logits or BCEWithLogitsLoss."
            )
        low = torch.get_autocast_dtype("cuda")
        if name in _TO_F32_UNLESS_TOLD and any(
            isinstance(each, torch.dtype) for each in (*args, *kwargs.values())
        ):
            return op(*args, **kwargs)
        is_low = name in _TO_LOW or (name in _TO_WIDEST and all(each.dtype == low for each in eligible))
        args, kwargs = _cast((args, kwargs), "cuda", low if is_low else torch.float32)
        return op(*args, **kwargs)


def _is_eligible(tensor: Any) -> bool:
    return (
        tensor.is_floating_point()
        and tensor.dtype != torch.float64
        and placement.side_of(tensor) is not Side.HOST
    )


def _cast(values: Any, device_type: str, dtype: Any) -> Any:
    return tree_map_only(torch.Tensor, lambda each: each.to(dtype) if _is_eligible(each) else each, values)


def _cast_inputs(cast: Callable[..., Any], values: Any, device_type: str, dtype: Any) -> Any:
    """For `custom_fwd` and `register_autocast`."""
    return (_cast if device_type == "cuda" else cast)(values, device_type, dtype)


def for_side(side: Side | None) -> Any:
    """A context in which the CPU's autocast leaves an op on the device alone."""
    if side is Side.DEVICE and torch.is_autocast_enabled("cpu"):
        return torch._C._ExcludeDispatchKeyGuard(torch._C.DispatchKeySet(torch._C.DispatchKey.AutocastCPU))
    return contextlib.nullcontext()


def start_thread() -> None:
    """No tensor here carries the key. It stays excluded, and so idle, until autocast is switched on."""
    torch._C._dispatch_tls_set_dispatch_key_included(_KEY, True)


def install() -> None:
    patching.wrap(torch.amp.GradScaler, "__init__", _start_scaler)
    if settings.strict():
        torch.cuda.amp.common.amp_definitely_not_available = lambda: False
        patching.wrap(torch.autocast, "__init__", _start_cuda_autocast)
        patching.wrap(torch.amp.autocast_mode, "_cast", _cast_inputs)
        start_thread()
        return
    patching.wrap(torch.autocast, "__init__", _start_autocast)
    patching.wrap(torch.amp, "custom_fwd", _decorate_for_cpu)
    patching.wrap(torch.amp, "custom_bwd", _decorate_for_cpu)
    patching.tell_program(torch, "get_autocast_gpu_dtype", lambda: torch.get_autocast_dtype("cpu"))
    for name in ("is_autocast_enabled", "get_autocast_dtype"):
        patching.tell_program(torch, name, partial(_ask_about_cpu, getattr(torch, name)))
