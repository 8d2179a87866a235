"""`cupy.ndarray`, and the ways in and out of it."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from tilery import host_arrays

from . import cuda

_PRODUCTS: tuple[object, ...] = (np.matmul, np.dot, np.tensordot, np.einsum)
_GIVE_PYTHON_SCALARS: tuple[object, ...] = (np.allclose, np.array_equal, np.array_equiv, np.count_nonzero)


def on_device(function: Callable[..., Any]) -> Callable[..., Any]:
    """A NumPy function as CuPy has it: its results are device arrays, and it never warns of overflow."""

    @wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return _call(function, args, kwargs)

    return wrapper


def _call(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    operands = _unwrapped(args)
    options = {name: _unwrapped(value) for name, value in kwargs.items()}
    with np.errstate(all="ignore"):
        if function in _PRODUCTS and not kwargs and _all_f16(operands):
            # NumPy's own f16 product also sums in f32, but is a hundred times slower.
            widened = [x.astype(np.float32) if isinstance(x, np.ndarray) else x for x in operands]
            result = function(*widened).astype(np.float16)
        else:
            result = function(*operands, **options)
    if function in _GIVE_PYTHON_SCALARS:
        result = np.asarray(result)
    out = kwargs.get("out")
    out = out[0] if isinstance(out, tuple) and len(out) == 1 else out
    return out if isinstance(out, ndarray) else _wrapped(result)


def _all_f16(operands: Any) -> bool:
    return {x.dtype for x in operands if isinstance(x, np.ndarray)} == {np.dtype(np.float16)}


def _unwrapped(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_unwrapped, value))
    return value.view(np.ndarray) if isinstance(value, ndarray) else value


def _wrapped(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return getattr(value, "_make", type(value))(map(_wrapped, value))
    return np.asarray(value).view(ndarray) if isinstance(value, (np.ndarray, np.generic)) else value


class ndarray(np.ndarray[Any, Any]):
    __module__ = "cupy"

    def __new__(
        cls, shape: Any, dtype: Any = float, memptr: Any = None, strides: Any = None, order: Any = "C"
    ) -> Any:
        if memptr is None:
            return super().__new__(cls, shape, dtype, order=order)
        layout = np.empty(shape, dtype, order)
        view = host_arrays.at_address(
            memptr, memptr.ptr, layout.shape, layout.dtype, strides or layout.strides
        )
        return view.view(cls)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return _call(ufunc if method == "__call__" else getattr(ufunc, method), inputs, kwargs)

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return _call(func._implementation, args, dict(kwargs))

    def __getitem__(self, key: Any) -> Any:
        return _wrapped(super().__getitem__(key))

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))

    def __str__(self) -> str:
        return str(self.view(np.ndarray))

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {**self.__array_interface__, "data": (self.ctypes.data, False), "version": 3, "stream": None}

    @property
    def data(self) -> Any:
        return cuda.MemoryPointer(cuda.UnownedMemory(self.ctypes.data, self.nbytes, self), 0)

    @property
    def device(self) -> Any:
        return cuda.Device()

    def get(self, stream: Any = None, order: Any = "C", out: Any = None, blocking: bool = True) -> Any:
        return asnumpy(self, stream, order, out)

    def toDlpack(self) -> Any:
        return self.__dlpack__()

    def set(self, arr: Any, stream: Any = None) -> None:
        if self.dtype != arr.dtype:
            raise TypeError(f"{arr.dtype} array cannot be set to {self.dtype} array")
        if self.shape != arr.shape:
            raise ValueError(f"Shape mismatch. Old shape: {self.shape}, new shape: {arr.shape}")
        self[...] = arr


for _name in ("argmax", "argmin", "dot", "mean", "nonzero", "searchsorted", "std", "take", "trace", "var"):
    setattr(ndarray, _name, on_device(getattr(np.ndarray, _name)))


def asnumpy(a: Any, stream: Any = None, order: Any = "C", out: Any = None, blocking: bool = True) -> Any:
    shared = _device_memory(a)
    if shared is None:
        return np.asarray(a, order=order)
    if out is None:
        return shared.copy(order)
    np.copyto(out, shared, casting="no")
    return out


def _device_memory(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, ndarray) else host_arrays.from_cuda_interface(value)


def array(
    obj: Any,
    dtype: Any = None,
    copy: bool | None = True,
    order: Any = "K",
    subok: bool = False,
    ndmin: int = 0,
    *,
    blocking: bool = False,
) -> ndarray:
    shared = _device_memory(obj)
    source, copy = (np.asarray(obj, dtype), True) if shared is None else (shared, copy or None)
    result = np.array(source, dtype, copy=copy, order=order or "K", ndmin=ndmin)
    if result.dtype.kind in "OSU":
        raise ValueError(f"Unsupported dtype {result.dtype}")
    if shared is None and not result.flags.forc:
        result = np.ascontiguousarray(result)
    return obj if result is shared and isinstance(obj, ndarray) else result.view(ndarray)


def asarray(a: Any, dtype: Any = None, order: Any = None, **options: Any) -> ndarray:
    return array(a, dtype, options.get("copy"), order)


asanyarray = asarray


def from_dlpack(source: Any, **options: Any) -> ndarray:
    shared = _device_memory(source)
    return (host_arrays.from_dlpack(source)[0] if shared is None else shared).view(ndarray)


def ascontiguousarray(a: Any, dtype: Any = None) -> ndarray:
    return array(a, dtype, None, "C", ndmin=1)


def asfortranarray(a: Any, dtype: Any = None) -> ndarray:
    return array(a, dtype, None, "F", ndmin=1)
