"""Seeing the caller's arrays as NumPy arrays, without copying them."""

from __future__ import annotations

import ctypes
import sys
from functools import cache, lru_cache
from typing import Any

import numpy as np

from tilery.cutile import release
from tilery.cutile.state import backend
from tilery.dtypes import dtype_named
from tilery.errors import InvalidLaunch

# The name in cuda.tile, by DLPack's type code, bits and lanes.
_DLPACK_DTYPES = {
    **{(0, bits, 1): f"int{bits}" for bits in (8, 16, 32, 64)},
    **{(1, bits, 1): f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{(2, bits, 1): f"float{bits}" for bits in (16, 32, 64)},
    (4, 16, 1): "bfloat16",
    (6, 8, 1): "bool_",
    (10, 8, 1): "float8_e4m3fn",
    (12, 8, 1): "float8_e5m2",
    (14, 8, 1): "float8_e8m0fnu",
}
_PACKED_FLOAT4 = "float4_e2m1fn_x2"
if release.HAS_PACKED_FLOAT4:
    _DLPACK_DTYPES[17, 4, 2] = _PACKED_FLOAT4

_HOST_DEVICES = (1, 3)  # ordinary and pinned memory
_READ_ONLY = 1


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class NotOnHost(Exception):
    """An array that the CPU cannot reach. The argument is its name."""


class _Memory:
    """What NumPy needs to view an exported array. The views keep its owner alive."""

    __slots__ = ("__array_interface__", "owner")

    def __init__(self, owner: object, interface: dict[str, Any]) -> None:
        self.owner = owner
        self.__array_interface__ = interface


def is_array(value: object) -> bool:
    return not isinstance(value, type) and (
        hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__")
    )


def is_on_host(array: Any) -> bool:
    if isinstance(array, np.ndarray):
        return True
    if torch := _torch_of(array):
        return torch._C.TensorBase.is_cpu.__get__(array)  # the stand-in device changes what Tensor says
    if hasattr(array, "__dlpack_device__"):
        return array.__dlpack_device__()[0] in _HOST_DEVICES
    return not hasattr(array, "__cuda_array_interface__")


def view(array: Any, name: str) -> tuple[np.ndarray, str, int]:
    """The array in NumPy's form, the name of its dtype in cuda.tile, and its address."""
    if type(array) is not np.ndarray:
        if torch := _torch_of(array):
            # Unlike __dlpack__, this takes tensors that require a gradient. NVIDIA's dispatcher uses it too.
            if not is_on_host(array):
                raise NotOnHost(name)
            return _from_capsule(torch._C._to_dlpack(array), name)
        if isinstance(array, np.ndarray):
            array = np.asarray(array)
        elif hasattr(array, "__dlpack__"):
            return _from_capsule(_export(array, name), name)
        else:
            array = _from_cuda_interface(array, name)
    dtype = _name_of(array.dtype)
    if dtype is None:
        if not array.dtype.isnative:
            raise InvalidLaunch(f"argument '{name}' is byte-swapped. Only little-endian types are supported")
        raise TypeError("Unsupported array dtype")
    return array, dtype, array.ctypes.data


@lru_cache(maxsize=64)
def _name_of(dtype: np.dtype[Any]) -> str | None:
    name = "bool_" if dtype.kind == "b" else dtype.name
    return name if dtype.isnative and name in _DLPACK_DTYPES.values() else None


@cache
def _numpy_dtype(name: str) -> np.dtype[Any]:
    return dtype_named("uint8" if name == _PACKED_FLOAT4 else name)


def _torch_of(value: object) -> Any:
    torch: Any = sys.modules.get("torch")
    return torch if isinstance(value, getattr(torch, "Tensor", ())) else None


def _export(array: Any, name: str) -> object:
    if not is_on_host(array):
        raise NotOnHost(name)
    try:
        return array.__dlpack__(max_version=(1, 0), copy=False)
    except TypeError:  # an exporter from before DLPack 1.0
        return array.__dlpack__()


def _from_cuda_interface(array: Any, name: str) -> np.ndarray:
    """While the GPU is ignored, only the stand-in device can have made such an array."""
    if not backend.exclusive:
        raise NotOnHost(name)
    found = np.asarray(_Memory(array, {**array.__cuda_array_interface__, "version": 3}))
    return found.view(_numpy_dtype("bfloat16")) if found.dtype == "V2" else found


def _from_capsule(capsule: object, name: str) -> tuple[np.ndarray, str, int]:
    if _capsule_name(capsule) == b"dltensor_versioned":
        versioned = _VersionedTensor.from_address(_capsule_pointer(capsule, b"dltensor_versioned"))
        tensor, read_only = versioned.tensor, bool(versioned.flags & _READ_ONLY)
    else:
        tensor, read_only = _Tensor.from_address(_capsule_pointer(capsule, b"dltensor")), False
    if tensor.device_type not in _HOST_DEVICES:
        raise NotOnHost(name)
    dtype_name = _DLPACK_DTYPES.get((tensor.code, tensor.bits, tensor.lanes))
    if dtype_name is None:
        if tensor.lanes != 1:
            raise TypeError("Array dtypes with multiple lanes are not supported")
        raise TypeError("Unsupported array dtype")
    dtype = _numpy_dtype(dtype_name)
    rank, itemsize = tensor.ndim, dtype.itemsize
    shape = tuple(tensor.shape[:rank])
    strides = tuple(stride * itemsize for stride in tensor.strides[:rank]) if tensor.strides else None
    address = tensor.data + tensor.byte_offset
    if not address:
        if all(shape):
            raise InvalidLaunch(f"argument '{name}' has no memory")
        empty = np.ndarray(shape, dtype, bytearray(itemsize), strides=strides)
        return empty, dtype_name, empty.ctypes.data
    interface = {
        "version": 3,
        "data": (address, read_only),
        "shape": shape,
        "strides": strides,
        "typestr": f"<u{itemsize}",
    }
    return np.asarray(_Memory(capsule, interface)).view(dtype), dtype_name, address
