"""`cupy.ndarray` as a place for elements. `_methods` gives it what it can do."""

from __future__ import annotations

from typing import Any

import numpy as np

from tilery import host_arrays, settings
from tilery.standin import oversize

from . import cuda
from .cuda import memory

STRICT = settings.strict()

# NumPy takes any instance of its own class as it is. Only one that is none can refuse to be converted.
_Base: Any = np.lib.mixins.NDArrayOperatorsMixin if STRICT else np.ndarray


class ndarray(_Base):  # type: ignore[misc]
    __module__ = "cupy"

    def __new__(
        cls, shape: Any, dtype: Any = float, memptr: Any = None, strides: Any = None, order: Any = "C"
    ) -> Any:
        oversize.asked_for(shape)
        layout = np.empty(shape, dtype, order)
        if memptr is None:
            return wrap(memory.uninitialized_like(layout), cls)
        view = host_arrays.at_address(
            memptr, memptr.ptr, layout.shape, layout.dtype, strides or layout.strides
        )
        return wrap(view, cls)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        interface = elements_of(self).__array_interface__
        stream = cuda.get_current_stream().ptr or 1
        return {**interface, "data": (interface["data"][0], False), "version": 3, "stream": stream}

    @property
    def data(self) -> Any:
        return cuda.MemoryPointer(cuda.UnownedMemory(elements_of(self).ctypes.data, self.nbytes, self), 0)

    @property
    def device(self) -> Any:
        return cuda.Device()


def wrap(elements: Any, cls: Any = ndarray, base: ndarray | None = None) -> ndarray:
    """A device array of these very elements. They may be a view of `base`."""
    if not STRICT:
        return elements.view(cls)
    array = object.__new__(cls)
    array._elements, array.base = elements, base if base is None or base.base is None else base.base
    return array


def elements_of(array: ndarray) -> Any:
    """The array's memory as NumPy sees it, out of strict mode's sight."""
    return array._elements if STRICT else np.ndarray.view(array, np.ndarray)


def shared(value: Any) -> Any:
    """Another library's device array as one of ours. Anything else stays as it is."""
    if isinstance(value, (ndarray, type)) or (elements := host_arrays.from_cuda_interface(value)) is None:
        return value
    if stream := value.__cuda_array_interface__.get("stream"):
        cuda.runtime.streamSynchronize(stream)
    return wrap(elements)
