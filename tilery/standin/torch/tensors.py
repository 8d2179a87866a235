"""Making tensors, and computing with them on one side.

A torch function mode does the work. We carry it into new threads and `backward`. It is still off in custom
ops and older threads, so each function that takes a device is also wrapped to switch it on.
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import torch
from torch.overrides import TorchFunctionMode, _get_current_function_mode_stack
from torch.utils._device import DeviceContext, _device_constructors

from tilery import settings
from tilery.standin import oversize
from tilery.standin.torch import (
    autocast,
    lengths,
    mixing,
    moving,
    patching,
    placement,
    precision,
    seeds,
    sizes,
)
from tilery.standin.torch.accesses import calls
from tilery.standin.torch.placement import CPU, CUDA, CUDA_IN_DISGUISE, Side

_STRICT = settings.strict()

_FACTORIES = """
    arange as_tensor asarray bartlett_window blackman_window empty empty_like empty_permuted empty_strided eye
    full full_like hamming_window hann_window kaiser_window linspace logspace normal ones ones_like rand
    rand_like randint randint_like randn randn_like randperm range scalar_tensor sparse_coo_tensor
    sparse_csr_tensor tensor tril_indices triu_indices zeros zeros_like
""".split()  # noqa: SIM905
_METHODS = """
    cpu cuda is_pinned new_empty new_empty_strided new_full new_ones new_tensor new_zeros pin_memory
    to type type_as
""".split()  # noqa: SIM905
# These read a tensor among their arguments as a number.
_FROM_NUMBERS = {
    torch.arange, torch.empty, torch.empty_strided, torch.eye, torch.full, torch.ones, torch.rand,
    torch.randint, torch.randn, torch.randperm, torch.scalar_tensor, torch.tril_indices, torch.triu_indices,
    torch.zeros,
}  # fmt: skip

_originals: dict[Any, Any] = {}


class _StandIn(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if torch.compiler.is_dynamo_compiling():
            return func(*args, **kwargs)
        func = _originals.get(func, func)
        if around := calls.AROUND.get(func):
            return around(args, kwargs, partial(_call, func, args, kwargs))
        return _call(func, args, kwargs)


def _call(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    if kwargs.get("pin_memory"):
        return moving.pinned(_call(func, args, {**kwargs, "pin_memory": False}))
    if handler := moving.HANDLERS.get(func):
        return handler(*args, **kwargs)
    if oversize.watcher:
        sizes.announce(func, args, kwargs)
    if _STRICT and (handler := lengths.HANDLERS.get(func)):
        return handler(partial(_compute, func), *args, **kwargs)
    if _STRICT and kwargs.get("generator") is not None:
        device = kwargs.get("device")
        side = _side_of_call(func, args, kwargs) if device is None else placement.side_named(device)
        seeds.require_side(kwargs["generator"], side)
    if "device" in kwargs:
        return _make(func, args, kwargs)
    return _compute(func, args, kwargs)


_MODE = _StandIn()


def _side_of_call(func: Any, args: Any, kwargs: dict[str, Any]) -> Side | None:
    is_from_numbers = _STRICT and func in _FROM_NUMBERS
    return placement.common_side([kwargs.get("out")] if is_from_numbers else (*args, *kwargs.values()))


def _compute(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Call `func`, and leave its results on the side of its operands."""
    if _STRICT:
        if check := mixing.CALL_CHECKS.get(func):
            check(*args, **kwargs)
        side = _side_of_call(func, args, kwargs)
        with autocast.for_side(side):
            result = placement.call_on(side, precision.call, (func, args, kwargs), {})
        if not placement.is_traced():
            return result  # The dispatcher has placed it.
    else:
        result = precision.call(func, args, kwargs)
    results = result if isinstance(result, (tuple, list)) else (result,)
    if results and isinstance(results[0], torch.Tensor):
        side = _side_of_call(func, args, kwargs)
        for tensor in results:
            if side and isinstance(tensor, torch.Tensor):
                placement.mark(tensor, side, overwrite=False)
    return result


def _make(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    side = placement.side_named(kwargs["device"])
    if side is None:
        return _compute(func, args, kwargs)
    result = placement.call_on(side, func, args, {**kwargs, "device": CPU}, named=True)
    if isinstance(result, torch.Tensor):
        placement.mark(result, side)
    return result


def in_mode() -> contextlib.AbstractContextManager[Any]:
    return contextlib.nullcontext() if _MODE in _get_current_function_mode_stack() else _MODE


def _call_in_mode(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    if torch.compiler.is_dynamo_compiling():
        return function(*args, **kwargs)
    if not torch._C._is_torch_function_all_disabled():
        with in_mode():
            return function(*args, **kwargs)
    return _MODE.__torch_function__(function, (), args, kwargs)


def _carry_mode(owner: Any, name: str) -> Callable[..., Any]:
    """Make the function `owner.name` switch the mode on."""
    original = getattr(owner, name)

    @wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return _call_in_mode(original, args, kwargs)

    _originals[wrapper] = original
    setattr(owner, name, wrapper)
    return wrapper


def _follow_default_device() -> None:
    """`set_default_device` and `with torch.device(...)` are a mode that runs after ours has."""
    constructors = _device_constructors()  # Cached, and it must hold the originals.
    original = DeviceContext.__torch_function__

    def with_default(self: Any, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in constructors and (kwargs or {}).get("device") is None:
            return _call_in_mode(func, args, {**(kwargs or {}), "device": self.device})
        return original(self, func, types, args, kwargs)

    DeviceContext.__torch_function__ = with_default
    default_device = torch.get_default_device

    def told() -> Any:
        device = default_device()
        return CUDA if device is CUDA_IN_DISGUISE else device

    patching.tell_program(torch, "get_default_device", told)


def install() -> None:
    _follow_default_device()
    for name in filter(vars(torch).__contains__, _FACTORIES):
        builtin = torch.jit._builtins._find_builtin(getattr(torch, name))
        wrapper = _carry_mode(torch, name)
        wrapper.__module__, wrapper.__qualname__ = "torch", name  # pickle finds a function by these
        if builtin:
            torch.jit._builtins._register_builtin(wrapper, builtin)
    for name in _METHODS:
        wrapper = _carry_mode(torch.Tensor, name)
        wrapper.__module__, wrapper.__qualname__ = "torch", f"Tensor.{name}"
    _carry_mode(torch._C._nn, "_parse_to")
    _carry_mode(threading.Thread, "_bootstrap_inner")
    if hasattr(torch.autograd, "_engine_run_backward"):
        _carry_mode(torch.autograd, "_engine_run_backward")
    _MODE.__enter__()
