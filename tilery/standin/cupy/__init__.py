"""The `cupy` that programs import under the stand-in: NumPy, with CuPy's copies, streams and 0-d results.

It is loaded by that name, so imports within it are relative.
"""

from __future__ import annotations

import functools
import sys
from typing import Any

import numpy as np

from tilery.errors import Unsupported
from tilery.standin.answers import constant, nothing_to_do

from . import _methods, cuda, random, testing
from ._array import ndarray
from ._mirror import mirror, mirror_module
from ._transfers import array, asarray, ascontiguousarray, asfortranarray, asnumpy, from_dlpack

__all__ = [
    "array", "asanyarray", "asarray", "ascontiguousarray", "asfortranarray", "asnumpy", "cuda",
    "from_dlpack", "ndarray", "random", "testing",
]  # fmt: skip
__version__ = "14.0.0+tilery"
__getattr__ = mirror(__name__, "numpy")
_methods.install()

fft = mirror_module(f"{__name__}.fft", "numpy.fft")
linalg = mirror_module(f"{__name__}.linalg", "numpy.linalg")
lib = mirror_module(f"{__name__}.lib", "numpy.lib", "stride_tricks")

asanyarray = asarray
fromDlpack = from_dlpack
is_available = cuda.is_available
get_default_memory_pool = constant(cuda.memory.default_pool)
get_default_pinned_memory_pool = constant(cuda.PinnedMemoryPool())
memoize = constant(functools.cache)


def get_array_module(*arrays: object) -> Any:
    return sys.modules[__name__] if any(isinstance(array, ndarray) for array in arrays) else np


def fuse(function: Any = None, **options: Any) -> Any:
    return fuse if function is None else function


class _CudaC:
    """Making one is allowed, since modules do that as they are imported."""

    __init__ = nothing_to_do

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        raise Unsupported("tilery runs cuTile kernels, not the CUDA C++ of a CuPy kernel")

    def get_function(self, name: str) -> _CudaC:
        return self


ElementwiseKernel = RawKernel = RawModule = ReductionKernel = _CudaC
