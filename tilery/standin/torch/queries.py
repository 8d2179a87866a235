"""What a tensor or a storage answers when it is asked where it is."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.utils.dlpack import DLDeviceType

from tilery import settings
from tilery.standin.torch import patching, placement
from tilery.standin.torch.placement import CUDA, CUDA_IN_DISGUISE, Side

_Base = torch._C.TensorBase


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


def _storage_query(truth: Callable[[Any], Any], for_program: object) -> property:
    def query(storage: Any) -> Any:
        on_device = placement.side_of_storage(storage) is Side.DEVICE
        return for_program if on_device and patching.called_by_program() else truth(storage)

    return property(query)


def _cuda_array_interface(tensor: Any) -> dict[str, Any]:
    if not _on_device(tensor):
        raise AttributeError("Can't get __cuda_array_interface__ on non-CUDA tensor")
    opaque = tensor.dtype == torch.bfloat16
    interface = _truth(_Base.numpy, tensor.view(torch.int16) if opaque else tensor).__array_interface__
    return {**interface, "version": 2, "typestr": "<V2" if opaque else interface["typestr"]}


def install() -> None:
    torch.Tensor.device = property(_query(_Base.device.__get__, CUDA, CUDA_IN_DISGUISE))
    torch.Tensor.is_cuda = property(_query(_Base.is_cuda.__get__, True, False))
    torch.Tensor.is_cpu = property(_query(_Base.is_cpu.__get__, False, True))
    torch.Tensor.get_device = _query(_Base.get_device, 0, -1)
    torch.Tensor.__cuda_array_interface__ = property(_cuda_array_interface)
    storage = torch.UntypedStorage
    storage.device = _storage_query(storage.device.__get__, CUDA)
    storage.is_cuda = _storage_query(storage.is_cuda.__get__, True)
    if settings.strict():  # Libraries without a stand-in, such as JAX, would look for a GPU.
        on_device, on_host = (DLDeviceType.kDLCUDA, 0), (DLDeviceType.kDLCPU, 0)
        torch.Tensor.__dlpack_device__ = _query(torch.Tensor.__dlpack_device__, on_device, on_host)
