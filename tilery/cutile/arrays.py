"""Seeing the caller's arrays as NumPy arrays, without copying them."""

from __future__ import annotations

import sys
from functools import lru_cache
from typing import Any

import numpy as np

from tilery import host_arrays
from tilery.cutile import release
from tilery.cutile.state import backend
from tilery.errors import InvalidLaunch

_DTYPES = host_arrays.DTYPE_NAMES - {"complex64", "complex128"}
if not release.HAS_PACKED_FLOAT4:
    _DTYPES -= {host_arrays.PACKED_FLOAT4}


class DeviceArray(np.ndarray):
    """Our own copy of an array that would be on the GPU."""


def is_array(value: object) -> bool:
    return not isinstance(value, type) and (
        hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__")
    )


def is_on_host(array: Any) -> bool:
    if isinstance(array, np.ndarray):
        return True
    if torch := _torch_of(array):
        with torch._C.DisableTorchFunction():  # the stand-in device changes what Tensor says
            return torch._C.TensorBase.is_cpu.__get__(array)
    if hasattr(array, "__dlpack_device__"):
        return array.__dlpack_device__()[0] in host_arrays.HOST_DEVICES
    return not hasattr(array, "__cuda_array_interface__")


def view(array: Any, name: str) -> tuple[np.ndarray, str]:
    """The array in NumPy's form, and the name of its dtype in cuda.tile."""
    if backend.is_on_device and _shows_its_side(array) and not backend.is_on_device(array):
        raise _not_on_device(array, name)
    if type(array) is np.ndarray and (dtype := _accepted_name(array.dtype)):
        return array, dtype
    try:
        found, dtype = _read(array)
    except host_arrays.NotOnHost:
        raise _not_on_host(name) from None
    except host_arrays.NoMemory:
        raise InvalidLaunch(f"argument '{name}' has no memory") from None
    if not found.dtype.isnative:
        raise InvalidLaunch(f"argument '{name}' is byte-swapped. Only little-endian types are supported")
    if dtype not in _DTYPES:
        raise host_arrays.unsupported_dtype(lanes=2 if dtype == host_arrays.PACKED_FLOAT4 else 1)
    return found, dtype


def _shows_its_side(array: Any) -> bool:
    """JAX's arrays, and any wrapper, say that they are on the host even where they stand for the GPU's."""
    return not isinstance(array, DeviceArray) if isinstance(array, np.ndarray) else bool(_torch_of(array))


def _not_on_device(array: Any, name: str) -> Exception:
    error: Exception = ValueError("Input array is not on a CUDA device")
    try:
        if isinstance(array, np.ndarray):  # NumPy itself refuses the way in which NVIDIA's dispatcher asks
            array.__dlpack__(stream=-1)
    except (RuntimeError, ValueError) as refusal:
        error = refusal
    error.add_note(f"Argument '{name}' is not on a CUDA device, but in host memory.")
    return error


def _read(array: Any) -> tuple[np.ndarray, str]:
    if isinstance(array, np.ndarray):
        return np.asarray(array), _name_of(array.dtype)
    if hasattr(array, "__dlpack__") and is_on_host(array):
        # Unlike __dlpack__, torch's function takes tensors that require a gradient. NVIDIA uses it too.
        torch = _torch_of(array)
        return host_arrays.from_dlpack(torch._C._to_dlpack(array) if torch else array)
    # While the GPU is ignored, only the stand-in device can have made such an array.
    may_be_ours = backend.exclusive and (_is_stand_ins(array) or not hasattr(array, "__dlpack__"))
    if may_be_ours and (found := host_arrays.from_cuda_interface(array)) is not None:
        return found, _name_of(found.dtype)
    raise host_arrays.NotOnHost


def _is_stand_ins(array: object) -> bool:
    cupy: Any = sys.modules.get("cupy")
    return isinstance(array, getattr(cupy, "ndarray", ())) and cupy.__version__.endswith("+tilery")


def _not_on_host(name: str) -> Exception:
    if backend.exclusive:
        return InvalidLaunch(f"argument '{name}' is not in host memory, and no GPU is in use")
    # A host array came before it, and that is the one NVIDIA's dispatcher refuses.
    return ValueError("Input array is not on a CUDA device")


@lru_cache(maxsize=64)
def _accepted_name(dtype: np.dtype[Any]) -> str | None:
    return _name_of(dtype) if dtype.isnative and _name_of(dtype) in _DTYPES else None


@lru_cache(maxsize=64)
def _name_of(dtype: np.dtype[Any]) -> str:
    return "bool_" if dtype.kind == "b" else dtype.name


def _torch_of(value: object) -> Any:
    torch: Any = sys.modules.get("torch")
    return torch if isinstance(value, getattr(torch, "Tensor", ())) else None
