"""The CUDA array interface, by which libraries share device arrays. Here its addresses are the host's."""

from __future__ import annotations

from typing import Any

import ml_dtypes
import numpy as np


class _Exporter:
    def __init__(self, owner: object, interface: dict[str, Any]) -> None:
        self._owner = owner
        self.__array_interface__ = interface


def view(owner: object, address: int, shape: Any, dtype: Any, strides: Any) -> np.ndarray[Any, Any]:
    """The array at `address`, which keeps `owner` alive."""
    dtype = np.dtype(dtype)
    if 0 in shape:
        return np.empty(shape, dtype)
    interface = {"data": (address, False), "shape": tuple(shape), "strides": strides and tuple(strides)}
    return np.asarray(_Exporter(owner, {**interface, "typestr": f"|V{dtype.itemsize}", "version": 3})).view(
        dtype
    )


def device_array(value: object) -> np.ndarray[Any, Any] | None:
    """A view of `value`, if it says that it is on the device."""
    found = getattr(value, "__cuda_array_interface__", None)
    if found is None:
        return None
    # The interface has no name for bf16, and libraries agree on this one.
    dtype = ml_dtypes.bfloat16 if found["typestr"] == "<V2" else found["typestr"]
    return view(value, found["data"][0], found["shape"], dtype, found.get("strides"))
