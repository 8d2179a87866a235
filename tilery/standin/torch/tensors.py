"""Making, moving and asking about tensors.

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

from tilery import host_arrays, settings
from tilery.standin.torch import patching, placement, precision
from tilery.standin.torch.accesses import calls
from tilery.standin.torch.placement import CPU, CUDA, CUDA_IN_DISGUISE, Side

_Base = torch._C.TensorBase
_STRICT = settings.strict()

_FACTORIES = """
    arange as_tensor asarray bartlett_window blackman_window empty empty_like empty_permuted empty_strided eye
    full full_like hamming_window hann_window kaiser_window linspace logspace normal ones ones_like rand
    rand_like randint randint_like randn randn_like randperm range scalar_tensor sparse_coo_tensor
    sparse_csr_tensor tensor tril_indices triu_indices zeros zeros_like
""".split()  # noqa: SIM905
_METHODS = """
    cpu cuda is_pinned new_empty new_empty_strided new_full new_ones new_tensor new_zeros pin_memory
    record_stream to type_as
""".split()  # noqa: SIM905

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
        return _pinned(_call(func, args, {**kwargs, "pin_memory": False}))
    if handler := _HANDLERS.get(func):
        return handler(*args, **kwargs)
    if "device" in kwargs:
        return _make(func, args, kwargs)
    return _compute(func, args, kwargs)


_MODE = _StandIn()


def _compute(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Call `func`, and leave its results on the side of its operands."""
    if _STRICT:
        side = placement.common_side((*args, *kwargs.values()))
        result = placement.call_on(side, precision.call, (func, args, kwargs), {})
    else:
        result = precision.call(func, args, kwargs)
    results = result if isinstance(result, (tuple, list)) else (result,)
    if results and isinstance(results[0], torch.Tensor):
        side = placement.common_side((*args, *kwargs.values()))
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


def _pinned(tensor: Any) -> Any:
    if placement.side_of(tensor) is not Side.DEVICE:
        placement.pin(tensor)
    elif _STRICT:
        raise RuntimeError("Only dense CPU tensors can be pinned")
    return tensor


def _pin_memory(tensor: Any, device: Any = None) -> Any:
    if _STRICT and placement.side_of(tensor) is Side.DEVICE:
        raise RuntimeError(f"cannot pin '{tensor.type()}' only dense CPU tensors can be pinned")
    return _pinned(_to(tensor, CPU, copy=not (_STRICT and placement.is_pinned(tensor))))


def _side_of_array(array: Any) -> Side:
    return Side.DEVICE if hasattr(array, "__cuda_array_interface__") else Side.HOST


def _to(tensor: Any, *args: Any, **kwargs: Any) -> Any:
    if args and isinstance(other := args[0], torch.Tensor):
        args = (other.device, other.dtype, *args[1:])
    if side := placement.side_named(args[0] if args else None):
        args = (CPU, *args[1:])
    elif side := placement.side_named(kwargs.get("device")):
        kwargs["device"] = CPU
    else:
        return _compute(_Base.to, (tensor, *args), kwargs)
    result = placement.call_on(side, _Base.to, (tensor, *args), kwargs, named=True)
    origin = placement.side_of(tensor)
    if origin is not side:
        if placement.storage_of(result) is placement.storage_of(tensor):
            waits = not kwargs.get("non_blocking", next((each for each in args if type(each) is bool), False))
            result = _copy_to(side, result, non_blocking=not waits)
        if _STRICT and origin and result.grad_fn and not placement.is_traced():
            result.grad_fn.register_hook(partial(_send_back, origin))
    placement.mark(result, side)
    return result


def _copy_to(side: Side, tensor: Any, non_blocking: bool = False) -> Any:
    options = {"copy": True, "non_blocking": non_blocking}
    return placement.call_on(side, _Base.to, (tensor, CPU), options, named=True)


def _send_back(origin: Side, gradients: Any, incoming: Any) -> Any:
    """Autograd sees one device, and would leave a gradient where the copy went."""
    return tuple(
        each if each is None else _to(each, CUDA if origin is Side.DEVICE else CPU) for each in gradients
    )


def _cuda(tensor: Any, device: Any = None, non_blocking: bool = False, **layout: Any) -> Any:
    if device is not None and placement.side_named(device) is not Side.DEVICE:
        raise RuntimeError(f"Invalid device, must be cuda device, not {device}")
    return _to(tensor, CUDA, non_blocking=non_blocking, **layout)


def _convert(convert: Callable[..., Any], source_keyword: str, /, *args: Any, **kwargs: Any) -> Any:
    """For the functions that take a list or another library's array, and may share its memory."""
    source, *rest = args or [kwargs.pop(source_keyword, None)]
    is_tensor = isinstance(source, torch.Tensor)
    shared = None if is_tensor else host_arrays.from_cuda_interface(source)
    origin = placement.side_of(source) if is_tensor else _side_of_array(source)
    args = (source if shared is None else shared, *rest)
    if side := placement.side_named(kwargs.get("device")):
        kwargs["device"] = CPU
    result = placement.call_on(origin, convert, args, kwargs)
    if origin:
        placement.mark(result, origin, overwrite=False)
    if side is None or side is origin:
        return result
    if result.requires_grad and result is not source and result.is_leaf:
        return _to(result.detach(), CUDA if side is Side.DEVICE else CPU).requires_grad_()
    return _to(result, CUDA if side is Side.DEVICE else CPU)


def _parse(parse: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """For the functions that only read a device. A build without CUDA would refuse a bare ordinal."""

    def named(device: Any) -> Any:
        return f"cuda:{device}" if type(device) is int and device >= 0 else device

    if "device" in kwargs:
        kwargs["device"] = named(kwargs["device"])
    return parse(*map(named, args[:1]), *args[1:], **kwargs)


_HANDLERS: dict[Any, Callable[..., Any]] = {
    **{parse: partial(_parse, parse) for parse in (torch.device, torch._C._nn._parse_to)},
    _Base.to: _to,
    _Base.cuda: _cuda,
    _Base.cpu: lambda tensor, **layout: _to(tensor, CPU, **layout),
    _Base.type_as: lambda tensor, other: _to(tensor, other),
    _Base.pin_memory: _pin_memory,
    _Base.is_pinned: lambda tensor, device=None: placement.is_pinned(tensor),
    _Base.record_stream: lambda tensor, stream: None,
    torch.as_tensor: partial(_convert, torch.as_tensor, "data"),
    torch.tensor: partial(_convert, torch.tensor, "data"),
    torch.asarray: partial(_convert, torch.asarray, "obj"),
}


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


def _on_device(tensor: Any) -> bool:
    return _truth(_Base.is_cpu.__get__, tensor) and placement.side_of(tensor) is not Side.HOST


def _truth(query: Callable[[Any], Any], tensor: Any) -> Any:
    with torch._C.DisableTorchFunction():
        return query(tensor)


def _query(truth: Callable[[Any], Any], for_program: object, for_torch: object) -> Callable[[Any], Any]:
    """A question about a tensor, with the two answers that a tensor on the device gives."""

    def query(tensor: Any) -> Any:
        if not _on_device(tensor):
            return _truth(truth, tensor)
        return for_program if patching.called_by_program() else for_torch

    return query


def _cuda_array_interface(tensor: Any) -> dict[str, Any]:
    if not _on_device(tensor):
        raise AttributeError("Can't get __cuda_array_interface__ on non-CUDA tensor")
    opaque = tensor.dtype == torch.bfloat16
    interface = (tensor.view(torch.int16) if opaque else tensor).numpy().__array_interface__
    return {**interface, "version": 2, "typestr": "<V2" if opaque else interface["typestr"]}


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


def _mark_converted(convert: Callable[..., Any], array: Any, *args: Any, **kwargs: Any) -> Any:
    """For the functions that share an array's memory, and that no mode sees."""
    tensor = placement.call_on(None, convert, (array, *args), kwargs)
    placement.mark(tensor, _side_of_array(array))
    return tensor


def _keep_sides_in_files() -> None:
    def location(storage: Any) -> str | None:
        return str(CUDA) if placement.side_of_storage(storage) is Side.DEVICE else None

    def restore(storage: Any, location: str) -> Any:
        side = {"cpu": Side.HOST, "cuda": Side.DEVICE}.get(location.partition(":")[0])
        if side is None:
            return None
        placement.mark_storage(storage, side)
        return storage

    torch.serialization.register_package(0, location, restore)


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
    patching.wrap(torch, "from_numpy", _mark_converted)
    torch.Tensor.device = property(_query(_Base.device.__get__, CUDA, CUDA_IN_DISGUISE))
    torch.Tensor.is_cuda = property(_query(_Base.is_cuda.__get__, True, False))
    torch.Tensor.is_cpu = property(_query(_Base.is_cpu.__get__, False, True))
    torch.Tensor.get_device = _query(_Base.get_device, 0, -1)
    torch.Tensor.__cuda_array_interface__ = property(_cuda_array_interface)
    _keep_sides_in_files()
    _carry_mode(torch._C._nn, "_parse_to")
    _carry_mode(threading.Thread, "_bootstrap_inner")
    if hasattr(torch.autograd, "_engine_run_backward"):
        _carry_mode(torch.autograd, "_engine_run_backward")
    _MODE.__enter__()
