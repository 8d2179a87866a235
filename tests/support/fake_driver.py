"""Just enough of libcuda for NVIDIA's real dispatcher to run without a GPU.

The extension module keeps the driver for good, so use this in a process of its own.
"""

import ctypes
import sys
import types
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_uint, c_void_p

import numpy as np

_INVALID_VALUE = 1
_MAX_GRID = (2**31 - 1, 65535, 65535)
_ATTRIBUTES = {5: _MAX_GRID[0], 6: _MAX_GRID[1], 7: _MAX_GRID[2], 75: 8, 76: 9}
_DLPACK_CUDA = 2

grids = []
"""The grid of each launch that reached the driver."""
_kept = []


def _answer(pointer, value):
    pointer[0] = value
    return 0


def _allocate(pointer, size):
    _kept.append(ctypes.create_string_buffer(size))
    return _answer(pointer, ctypes.addressof(_kept[-1]))


def _launch(*grid):
    if not all(0 < blocks <= most for blocks, most in zip(grid, _MAX_GRID)):
        return _INVALID_VALUE
    grids.append(grid)
    return 0


def _attribute(pointer, key):
    return _answer(pointer, _ATTRIBUTES.get(key, 0))


def _error_text(_, pointer):
    return _answer(pointer, b"invalid argument")


_INT, _ADDRESS = POINTER(c_int), POINTER(c_void_p)
_FUNCTIONS = {
    b"cuDriverGetVersion": CFUNCTYPE(c_int, _INT)(lambda out: _answer(out, 13050)),
    b"cuDeviceGetCount": CFUNCTYPE(c_int, _INT)(lambda out: _answer(out, 1)),
    b"cuDeviceGetAttribute": CFUNCTYPE(c_int, _INT, c_int)(_attribute),
    b"cuGetErrorString": CFUNCTYPE(c_int, c_int, POINTER(c_char_p))(_error_text),
    b"cuLaunchKernel": CFUNCTYPE(c_int, c_void_p, c_uint, c_uint, c_uint)(lambda _, *grid: _launch(*grid)),
    b"cuLaunchKernelEx": CFUNCTYPE(c_int, POINTER(c_uint))(lambda config: _launch(*config[:3])),
    b"cuStreamIsCapturing": CFUNCTYPE(c_int, c_void_p, _INT)(lambda _, out: _answer(out, 0)),
    b"cuStreamGetDevice": CFUNCTYPE(c_int, c_void_p, _INT)(lambda _, out: _answer(out, 0)),
    b"cuPointerGetAttribute": CFUNCTYPE(c_int, _INT)(lambda out: _answer(out, 0)),
    **dict.fromkeys([b"cuDeviceGet", b"cuCtxGetDevice"], CFUNCTYPE(c_int, _INT)(lambda out: _answer(out, 0))),
    **dict.fromkeys([b"cuMemAlloc", b"cuMemAllocHost"], CFUNCTYPE(c_int, _ADDRESS, c_size_t)(_allocate)),
    **dict.fromkeys(
        [b"cuCtxGetCurrent", b"cuDevicePrimaryCtxRetain", b"cuEventCreate", b"cuLibraryGetKernel"],
        CFUNCTYPE(c_int, _ADDRESS)(lambda out: _answer(out, 1)),
    ),
}  # fmt: skip
_SUCCEED = CFUNCTYPE(c_int)(lambda: 0)


@CFUNCTYPE(c_int, c_char_p, _ADDRESS)
def _get_proc_address(name, out):
    return _answer(out, ctypes.cast(_FUNCTIONS.get(name, _SUCCEED), c_void_p).value)


def install():
    """From here on cuda.tile finds one GPU, of compute capability 8.9."""
    loader = sys.modules["cuda.tile._load_libcuda"] = types.ModuleType("cuda.tile._load_libcuda")
    loader.cuGetProcAddress_v2_ptrptr = ctypes.addressof(_get_proc_address)


def record_signatures(kernel):
    """The signatures that the real dispatcher asks `kernel` to compile. Nothing is compiled."""
    signatures = []

    def compile_nothing(signature, *_):
        signatures.append(signature)
        return b"", "kernel", None, ([] if _wants_a_list() else ())

    kernel._compile = compile_nothing
    return signatures


def _wants_a_list():
    from cuda.tile import __version__

    return __version__.startswith(("1.4.", "1.5.", "1.6."))


class Exported:
    """A NumPy array seen through DLPack alone, optionally as another (type code, bits, lanes)."""

    device = 1

    def __init__(self, array, dlpack_type=None):
        self.array = array
        self.dlpack_type = dlpack_type

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, *, stream=None):
        capsule = self.array.__dlpack__()
        pointer_of = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)
        tensor = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        c_int.from_address(tensor + 8).value = self.device
        if self.dlpack_type:
            ctypes.memmove(tensor + 20, np.uint8([*self.dlpack_type, 0]).tobytes(), 4)
        return capsule


class OnGpu(Exported):
    """A NumPy array that claims to be in a GPU's memory."""

    device = _DLPACK_CUDA
