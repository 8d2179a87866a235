"""The ways into a device array and out of it."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from tilery import host_arrays
from tilery.standin import streams

from . import _shadow, cuda
from ._array import STRICT, elements_of, ndarray, shared, wrap
from ._calls import call
from ._flows import leaves
from ._host_copies import HostCopy

_DLPACK_HOST = (1, 0)


def read(array: ndarray, use: str | None = None, stream: object = None) -> Any:
    """The elements, once the host has waited for them. A `use` needs them all to be written."""
    __tracebackhide__ = True
    elements = elements_of(array)
    if STRICT and elements.size:
        stream = stream or cuda.get_current_stream()
        _shadow.apply(stream, "get", copied=[_shadow.Part(elements)])
        streams.synchronize(stream)
        if use:
            _shadow.require_written(_shadow.Part(elements), use)
    return elements


def asnumpy(a: Any, stream: Any = None, order: Any = "C", out: Any = None, blocking: bool = True) -> Any:
    __tracebackhide__ = True
    if not isinstance(a := shared(a), ndarray):
        return a if isinstance(a, HostCopy) and a.flags.c_contiguous else np.asarray(a, order=order)
    if out is None:
        copy = read(a, stream=stream).copy(order)
        numbers = _shadow.numbers_in(elements_of(a)) if STRICT else None
        return copy if numbers is None else HostCopy.of(copy, numbers)
    if STRICT:
        _require_match(a, out, "obtained from")
    if STRICT and not blocking and streams.capturing(stream := stream or cuda.get_current_stream()):
        streams.submit(stream, lambda: np.copyto(out, elements_of(a)))
    else:
        np.copyto(out, read(a, stream=stream), casting="no")
    return out


def set_from_host(array: ndarray, arr: Any, stream: Any = None) -> None:
    __tracebackhide__ = True
    _require_match(array, arr, "set to")
    if STRICT and not array.flags.forc:
        raise RuntimeError("Cannot set to non-contiguous array")
    with stream if isinstance(stream, cuda.Stream) else cuda.get_current_stream():
        call(np.ndarray.__setitem__, (array, ..., arr), {})


def _require_match(array: ndarray, host: Any, relation: str) -> None:
    if STRICT and not isinstance(host, np.ndarray):
        raise TypeError(f"Only numpy.ndarray can be {relation} cupy.ndarray")
    if array.dtype != host.dtype:
        raise TypeError(f"{host.dtype} array cannot be {relation} {array.dtype} array")
    if array.shape != host.shape:
        raise ValueError(f"Shape mismatch. Old shape: {array.shape}, new shape: {host.shape}")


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
    __tracebackhide__ = True
    is_on_device = isinstance(obj := shared(obj), ndarray)
    options: Any = {"copy": (copy or None) if is_on_device else True, "order": order or "K", "ndmin": ndmin}

    def convert(source: Any) -> Any:
        result = np.array(source, dtype, **options)
        if result.dtype.kind in "OSU":
            raise ValueError(f"Unsupported dtype {result.dtype}")
        return result if is_on_device or result.flags.forc else np.ascontiguousarray(result)

    if not isinstance(next(leaves(obj), None), (ndarray, np.ndarray)):
        obj = np.asarray(obj, dtype)  # saves looking at each number of a list again
    result = call(convert, (obj,), {}, "array")
    if blocking:
        streams.synchronize(cuda.get_current_stream())
    return result


def asarray(a: Any, dtype: Any = None, order: Any = None, **options: Any) -> ndarray:
    return array(a, dtype, options.get("copy"), order, blocking=options.get("blocking", False))


def ascontiguousarray(a: Any, dtype: Any = None) -> ndarray:
    return array(a, dtype, None, "C", ndmin=1)


def asfortranarray(a: Any, dtype: Any = None) -> ndarray:
    return array(a, dtype, None, "F", ndmin=1)


def from_dlpack(source: Any, **options: Any) -> ndarray:
    if isinstance(source, ndarray):
        return wrap(elements_of(source), base=source)
    if isinstance(found := shared(source), ndarray):
        torch = sys.modules.get("torch")
        if STRICT and torch and isinstance(source, torch.Tensor):
            _hand_over(torch.cuda.current_stream(), cuda.get_current_stream())
        return found
    if STRICT and hasattr(source, "__dlpack_device__"):
        raise TypeError("CPU arrays cannot be directly imported to CuPy. Use `cupy.array` instead.")
    return wrap(host_arrays.from_dlpack(source)[0])


def to_dlpack(array: ndarray, *, stream: int | None = None, **options: Any) -> Any:
    """Strict mode's `__dlpack__`. The capsule names the host, as the stand-in's torch needs."""
    if options.get("dl_device") == _DLPACK_HOST:
        if options.get("copy") is False:
            raise ValueError("GPU memory cannot be exported to CPU without copy.")
        return asnumpy(array).__dlpack__(max_version=options.get("max_version"))
    # That is how NumPy asks, which then refuses what it gets. A library of the device names a stream.
    if stream is None and options.get("dl_device", ...) is None:
        raise BufferError("Unsupported device in DLTensor: the array is on the device. Use `.get()`")
    if stream != -1:
        _hand_over(cuda.get_current_stream(), stream)
    return elements_of(array).__dlpack__(max_version=options.get("max_version"))


def _hand_over(producer: object, consumer: object) -> None:
    if not streams.capturing(producer) or streams.capturing(consumer):
        event = streams.Event()
        event.record(producer)
        event.hold_back(consumer)
