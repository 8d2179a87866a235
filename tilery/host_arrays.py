"""NumPy views of other libraries' memory, by DLPack and by the CUDA array interface.

NumPy's own reader of DLPack knows neither bfloat16 nor the 8-bit floats.
"""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilery.dtypes import dtype_named

HOST_DEVICES = (1, 3)
"""DLPack's numbers for ordinary and pinned memory."""
PACKED_FLOAT4 = "float4_e2m1fn_x2"

_GPU_ALIGNMENT = 256
_WORD = ctypes.sizeof(ctypes.c_size_t)
_READ_ONLY = 1
_USER_DEFINED = 2
# By DLPack's type code, bits and lanes.
_DTYPES = {
    **{(0, bits, 1): f"int{bits}" for bits in (8, 16, 32, 64)},
    **{(1, bits, 1): f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{(2, bits, 1): f"float{bits}" for bits in (16, 32, 64)},
    **{(5, bits, 1): f"complex{bits}" for bits in (64, 128)},
    (4, 16, 1): "bfloat16",
    (6, 8, 1): "bool_",
    (10, 8, 1): "float8_e4m3fn",
    (12, 8, 1): "float8_e5m2",
    (14, 8, 1): "float8_e8m0fnu",
    (17, 4, 2): PACKED_FLOAT4,
}
DTYPE_NAMES = frozenset(_DTYPES.values())


class _DLTensor(ctypes.Structure):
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


class _DLManagedTensorVersioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _DLTensor),
    )


_behind_header = ctypes.cast(object.__basicsize__, ctypes.POINTER(ctypes.c_size_t))
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class NotOnHost(BufferError):
    """An array that the CPU cannot reach."""


class NoMemory(BufferError):
    """An array with elements but no address."""


def address_of(array: NDArray[Any]) -> int:
    """`array.ctypes.data` in a tenth of the time. NumPy's ABI has it right behind the object's header."""
    return _behind_header[id(array) // _WORD]


def allocate(size: int, alignment: int = 1) -> NDArray[np.uint8]:
    """Zeroed bytes, aligned as a GPU's allocations are. Compilers let kernels assume that."""
    alignment = max(alignment, _GPU_ALIGNMENT)
    block = np.zeros(size + alignment, np.uint8)
    return block[-address_of(block) % alignment :][:size]


def at_address(
    owner: object,
    address: int,
    shape: Sequence[int],
    dtype: np.dtype[Any],
    strides: Sequence[int] | None,
    read_only: bool = False,
) -> NDArray[Any]:
    """A view that keeps `owner` alive. Strides are in bytes."""
    if not address:
        if all(shape):
            raise NoMemory("it has no memory")
        return np.ndarray(shape, dtype, allocate(dtype.itemsize), strides=strides)
    interface = {
        "version": 3,
        "data": (address, read_only),
        "shape": tuple(shape),
        "strides": tuple(strides) if strides else None,
        "typestr": f"|V{dtype.itemsize}",
    }
    return np.asarray(SimpleNamespace(owner=owner, __array_interface__=interface)).view(dtype)


def from_cuda_interface(value: object) -> NDArray[Any] | None:
    """A view of `value`, if it says that it is on a GPU. Only the stand-in's addresses can be followed."""
    found = getattr(value, "__cuda_array_interface__", None)
    if found is None:
        return None
    # The interface has no names for the narrow floats. For bf16, libraries agree on two opaque bytes.
    dtype, code = getattr(value, "dtype", None), found["typestr"]
    if not (isinstance(dtype, np.dtype) and dtype.str == code and dtype.isbuiltin == _USER_DEFINED):
        dtype = dtype_named("bfloat16") if code[1:] == "V2" else np.dtype(code)
    address, read_only = found["data"]
    return at_address(value, address, found["shape"], dtype, found.get("strides"), read_only)


def from_dlpack(source: Any) -> tuple[NDArray[Any], str]:
    """A view of an exporter or a capsule, and the name of its dtype, which tells packed floats from bytes."""
    capsule = _export(source) if hasattr(source, "__dlpack__") else source
    if _capsule_name(capsule) == b"dltensor_versioned":
        versioned = _DLManagedTensorVersioned.from_address(_capsule_pointer(capsule, b"dltensor_versioned"))
        tensor, read_only = versioned.tensor, bool(versioned.flags & _READ_ONLY)
    else:
        tensor, read_only = _DLTensor.from_address(_capsule_pointer(capsule, b"dltensor")), False
    if tensor.device_type not in HOST_DEVICES:
        raise NotOnHost("it is not in host memory")
    name = _DTYPES.get((tensor.code, tensor.bits, tensor.lanes))
    if name is None:
        raise unsupported_dtype(tensor.lanes)
    dtype = dtype_named("uint8" if name == PACKED_FLOAT4 else name)
    shape = tensor.shape[: tensor.ndim]
    strides = [stride * dtype.itemsize for stride in tensor.strides[: len(shape)]] if tensor.strides else None
    return at_address(capsule, tensor.data + tensor.byte_offset, shape, dtype, strides, read_only), name


def unsupported_dtype(lanes: int) -> TypeError:
    """In the words of NVIDIA's dispatcher."""
    if lanes == 1:
        return TypeError("Unsupported array dtype")
    return TypeError("Array dtypes with multiple lanes are not supported")


def _export(array: Any) -> object:
    try:
        return array.__dlpack__(max_version=(1, 0), copy=False)
    except TypeError:  # an exporter from before DLPack 1.0
        return array.__dlpack__()
