"""The calls that take a tensor from one side to the other, or bring in another library's memory."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from multiprocessing.reduction import ForkingPickler
from typing import Any

import numpy as np
import torch

from tilery import host_arrays, settings
from tilery.standin import oversize
from tilery.standin.torch import allocations, patching, placement
from tilery.standin.torch.placement import CPU, CUDA, CUDA_IN_DISGUISE, DEVICES, Side

_Base = torch._C.TensorBase
_STRICT = settings.strict()


def to(tensor: Any, *args: Any, **kwargs: Any) -> Any:
    if args and isinstance(other := args[0], torch.Tensor):
        args = (other.device, other.dtype, *args[1:])
    origin = placement.side_of(tensor)
    if side := placement.side_named(args[0] if args else None):
        args = (CPU, *args[1:])
    elif side := placement.side_named(kwargs.get("device")):
        kwargs["device"] = CPU
    elif (side := origin) is None:
        return _Base.to(tensor, *args, **kwargs)
    if side is Side.DEVICE and origin is Side.HOST:
        oversize.asked_for(tensor.shape)
    result = placement.call_on(side, _Base.to, (tensor, *args), kwargs, named=True)
    # A graph that is traced without sides has only one.
    if origin is not side and (origin or not placement.is_traced()):
        if placement.storage_of(result) is placement.storage_of(tensor):
            non_blocking = kwargs.get(
                "non_blocking", next((each for each in args if type(each) is bool), False)
            )
            options = {"copy": True, "non_blocking": non_blocking}
            result = placement.call_on(side, _Base.to, (result, CPU), options, named=True)
        if _STRICT and origin and result.grad_fn and not placement.is_traced():
            result.grad_fn.register_hook(
                lambda gradients, _: tuple(sent_to(origin, each) for each in gradients)
            )
    placement.mark(result, side)
    return result


def sent_to(side: Side, gradient: Any) -> Any:
    """Autograd sees one device, and would leave a gradient on the side that computed it."""
    return gradient if gradient is None else to(gradient, DEVICES[side])


def _cuda(tensor: Any, device: Any = None, non_blocking: bool = False, **layout: Any) -> Any:
    if device is not None and placement.side_named(device) is not Side.DEVICE:
        raise RuntimeError(f"Invalid device, must be cuda device, not {device}")
    return to(tensor, CUDA, non_blocking=non_blocking, **layout)


def pinned(tensor: Any) -> Any:
    if placement.side_of(tensor) is not Side.DEVICE:
        placement.pin(tensor)
    elif _STRICT:
        raise RuntimeError("Only dense CPU tensors can be pinned")
    return tensor


def _pin_memory(tensor: Any, device: Any = None) -> Any:
    if _STRICT and placement.side_of(tensor) is Side.DEVICE:
        raise RuntimeError(f"cannot pin '{_type(tensor)}' only dense CPU tensors can be pinned")
    return pinned(to(tensor, CPU, copy=not (_STRICT and placement.is_pinned(tensor))))


def _numpy(tensor: Any, *, force: bool = False) -> Any:
    if placement.side_of(tensor) is Side.DEVICE:
        if not force:
            raise TypeError(
                f"can't convert {CUDA} device type tensor to numpy. "
                "Use Tensor.cpu() to copy the tensor to host memory first."
            )
        tensor = to(tensor.detach(), CPU)
    return _Base.numpy(tensor, force=force)


def _as_array(as_array: Callable[..., Any], tensor: Any, *args: Any, **kwargs: Any) -> Any:
    if placement.side_of(tensor) is Side.DEVICE:
        _numpy(tensor)
    return as_array(tensor, *args, **kwargs)


class _CudaTensorType(type):
    """`torch.cuda.FloatTensor` and its relatives."""

    on_host: Any
    dtype: Any
    is_cuda = True

    def __call__(cls, *args: Any, device: Any = None) -> Any:
        if len(args) == 1 and isinstance(args[0], torch.Tensor):
            return to(args[0], CUDA, cls.dtype)
        return to(placement.call_on(Side.HOST, cls.on_host, args, {}), CUDA)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls.on_host) and placement.side_of(instance) is not Side.HOST


def _type(tensor: Any, dtype: Any = None, non_blocking: bool = False, **options: Any) -> Any:
    side = placement.side_of(tensor)
    if dtype is None:
        name = _Base.type(tensor)
        return name.replace("torch.", "torch.cuda.") if side is Side.DEVICE else name
    if isinstance(dtype, str) and dtype.startswith("torch.cuda."):
        dtype = getattr(torch.cuda, dtype.removeprefix("torch.cuda."), dtype)
    if isinstance(dtype, _CudaTensorType):
        return to(tensor, CUDA, dtype.dtype, non_blocking, **options)
    result = placement.call_on(side, _Base.type, (tensor, dtype, non_blocking), options)
    if side:
        placement.mark(result, side)
    return to(result, CPU) if _STRICT and not isinstance(dtype, torch.dtype) else result


def _convert(convert: Callable[..., Any], source_keyword: str, /, *args: Any, **kwargs: Any) -> Any:
    """For the functions that take a list or another library's array, and may share its memory."""
    source, *rest = args or [kwargs.pop(source_keyword, None)]
    is_tensor = isinstance(source, torch.Tensor)
    shared = None if is_tensor else host_arrays.from_cuda_interface(source)
    origin = _side_of_array(source) or (None if is_tensor else Side.HOST)
    args = (source if shared is None else shared, *rest)
    if side := placement.side_named(kwargs.get("device")):
        kwargs["device"] = CPU
    result = placement.call_on(origin, convert, args, kwargs)
    if origin:
        placement.mark(result, origin, overwrite=False)
    if side is None or side is origin:
        return result
    if result.requires_grad and result is not source and result.is_leaf:
        return to(result.detach(), DEVICES[side]).requires_grad_()
    return to(result, DEVICES[side])


def _new_tensor(tensor: Any, *args: Any, device: Any = None, dtype: Any = None, **kwargs: Any) -> Any:
    device = tensor.device if device is None else device
    return _convert(partial(_Base.new_tensor, tensor), "data", *args, device=device, dtype=dtype, **kwargs)


def _side_of_array(array: Any) -> Side | None:
    if isinstance(array, torch.Tensor):
        return placement.side_of(array)
    if hasattr(array, "__cuda_array_interface__"):
        return Side.DEVICE
    return Side.HOST if isinstance(array, np.ndarray) else None


def _share(default: Side | None, convert: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """For the functions that share an array's memory, and that no mode sees."""
    tensor = placement.call_on(None, convert, args, kwargs)
    if side := _side_of_array(args[0] if args else None) or default:
        placement.mark(tensor, side)
    return tensor


def _parse(parse: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """For the functions that only read a device. A build without CUDA would refuse a bare ordinal."""

    def named(device: Any) -> Any:
        return f"cuda:{device}" if type(device) is int and device >= 0 else device

    first = args[0] if args else kwargs.get("device")
    if "device" in kwargs:
        kwargs["device"] = named(kwargs["device"])
    parsed = parse(*map(named, args[:1]), *args[1:], **kwargs)
    if (first.device if isinstance(first, torch.Tensor) else first) is CUDA_IN_DISGUISE:
        return (CUDA_IN_DISGUISE, *parsed[1:]) if isinstance(parsed, tuple) else CUDA_IN_DISGUISE
    return parsed


def _group_by_device(group: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Optimizers and gradient clipping move tensors to the device of their group."""

    def device_of(found: Any, lists: Any) -> Any:
        is_on_device = found == CPU and placement.common_side(lists[0]) is Side.DEVICE
        return CUDA_IN_DISGUISE if is_on_device else found

    groups = group(*args, **kwargs)
    return {(device_of(device, each[0]), dtype): each for (device, dtype), each in groups.items()}


def _location(storage: Any) -> str | None:
    return str(CUDA) if placement.side_of_storage(storage) is Side.DEVICE else None


def _restore(storage: Any, location: str) -> Any:
    side = {"cpu": Side.HOST, "cuda": Side.DEVICE}.get(location.partition(":")[0])
    return side and _arrived(storage, side)


def _arrived(storage: Any, side: Side | None) -> Any:
    """A storage that came out of a file, a copy or another process."""
    if side:
        placement.mark_storage(storage, side)
    if _STRICT and side is Side.DEVICE:
        allocations.allocated(storage)
    return storage


def _clone_storage(storage: Any) -> Any:
    copy = _arrived(
        type(storage)(storage.nbytes(), device=storage.device), placement.side_of_storage(storage)
    )
    return copy.copy_(storage)


def _send_storage(storage: Any) -> Any:
    return _receive_storage, (
        *torch.multiprocessing.reductions.reduce_storage(storage),
        placement.side_of_storage(storage),
    )


def _receive_storage(rebuild: Callable[..., Any], args: Any, side: Side | None) -> Any:
    return _arrived(rebuild(*args), side)


HANDLERS: dict[Any, Callable[..., Any]] = {
    **{parse: partial(_parse, parse) for parse in (torch.device, torch._C._nn._parse_to)},
    _Base.to: to,
    _Base.cuda: _cuda,
    _Base.cpu: lambda tensor, **layout: to(tensor, CPU, **layout),
    _Base.type: _type,
    _Base.type_as: lambda tensor, other: to(tensor, other),
    _Base.new_tensor: _new_tensor,
    _Base.pin_memory: _pin_memory,
    _Base.is_pinned: lambda tensor, device=None: placement.is_pinned(tensor),
    torch.as_tensor: partial(_convert, torch.as_tensor, "data"),
    torch.tensor: partial(_convert, torch.tensor, "data"),
    torch.asarray: partial(_convert, torch.asarray, "obj"),
}
"""What the function mode does in place of each of these."""
if _STRICT:
    HANDLERS |= {_Base.numpy: _numpy, torch.Tensor.__array__: partial(_as_array, torch.Tensor.__array__)}


def install() -> None:
    for name, on_host in list(vars(torch).items()):
        if (
            isinstance(on_host, type(torch.FloatTensor))
            and hasattr(on_host, "dtype")
            and hasattr(torch.cuda, name)
        ):
            fields = {"on_host": on_host, "dtype": on_host.dtype, "__module__": "torch.cuda"}
            setattr(torch.cuda, name, _CudaTensorType(name, (), fields))
    for name in ("from_numpy", "frombuffer"):
        patching.wrap(torch, name, partial(_share, Side.HOST))
    torch.serialization.register_package(0, _location, _restore)
    if _STRICT:
        for module in (torch, torch.utils.dlpack):
            patching.wrap(module, "from_dlpack", partial(_share, None))
        patching.wrap(torch._C, "_group_tensors_by_device_and_dtype", _group_by_device)
        torch.UntypedStorage.clone = _clone_storage
        ForkingPickler.register(torch.UntypedStorage, _send_storage)
