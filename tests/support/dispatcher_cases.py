"""Holds tilery's signatures and refusals against NVIDIA's real dispatcher. It runs in a process of its own.

Each case is launched twice: with arrays that claim to be on a GPU, through NVIDIA's `launch`, and with the
same arrays on the host, through ours.
"""

import collections
import dataclasses
import enum
import itertools
import random
import types
from functools import partial
from typing import Annotated

import cuda.tile as ct
import ml_dtypes
import numpy as np
from support import fake_driver
from support.fake_driver import Exported, OnGpu

from tilery.cutile import arrays, frontend, release
from tilery.cutile.state import backend

fake_driver.install()
_MEMORY = np.zeros(1 << 20, np.uint8)


class Color(enum.Enum):
    RED = 1


class Level(enum.IntEnum):
    LOW = 1


class Handle(types.SimpleNamespace):
    pass


class Text(str):
    pass


@dataclasses.dataclass(frozen=True)
class Box:
    content: object


Named = collections.namedtuple("Named", "content")


def on_gpu(value):
    if isinstance(value, np.ndarray):
        return OnGpu(value)
    if isinstance(value, Exported):
        return OnGpu(value.array, value.dlpack_type)
    if type(value) in (tuple, list):
        return type(value)(map(on_gpu, value))
    return Box(on_gpu(value.content)) if isinstance(value, Box) else value


def kernel_of(annotation):
    def function(x):
        pass

    function.__annotations__ = {} if annotation is None else {"x": annotation}
    return ct.kernel(function)


def outcome(launch, signatures):
    try:
        launch()
    except Exception as error:
        return type(error), str(error).replace("'OnGpu'", "'numpy.ndarray'")
    [signature] = signatures
    return signature.calling_convention.code, repr(signature.parameters)


def compare(annotation=None, value=1, call=lambda kernel, x: (0, (1,), kernel, (x,)), **options):
    kernel = kernel_of(annotation)
    theirs = outcome(
        lambda: backend.originals["launch"](*call(kernel, on_gpu(value)), **options),
        fake_driver.record_signatures(kernel),
    )
    signatures = []
    frontend.compile_to_bytecode = lambda kernel, signature, *_: signatures.append(signature) or _EMPTY
    ours = outcome(lambda: ct.launch(*call(kernel, value), **options), signatures)
    assert ours == theirs, f"{annotation}, {options}\nours:   {ours}\ntheirs: {theirs}"
    return theirs


def random_array(rng, dtype, rank):
    shape = [rng.choice([0, 1, 1, 2, 3, 16, 32]) for _ in range(rank)]
    strides = [rng.choice([0, 1, 1, 2, 3, 4, 8, 16, 32, 48, 512]) for _ in range(rank)]
    itemsize = np.dtype(dtype).itemsize
    offset = rng.choice([0, 1, 2, 16]) * itemsize
    return np.ndarray(shape, dtype, _MEMORY, offset, [stride * itemsize for stride in strides])


def random_annotation(rng, rank):
    options = {"index_dtype": rng.choice([ct.int32, ct.int64])}
    for field in {"static_shape_dims", "static_stride_dims"} & set(ct.ArrayAnnotation.__dataclass_fields__):
        axes = rng.sample(range(rank), rng.randint(0, min(rank, 2)))
        options[field] = tuple(axis - rng.choice([0, rank]) for axis in axes)
    return ct.ArrayAnnotation(**options)


def check_layouts():
    rng = random.Random(0)
    seen = set()
    for _ in range(1000):
        dtype, rank = rng.choice(["?", "i1", "u2", "f2", "i4", "f4", "u8", "f8"]), rng.randint(0, 6)
        array, annotation = random_array(rng, dtype, rank), random_annotation(rng, rank)
        seen.add(compare(None, array))
        seen.add(compare(Annotated[ct.Array, annotation], Exported(array)))
        items = [array, *(random_array(rng, dtype, rank) for _ in range(rng.randint(0, 2)))]
        seen.add(compare(rng.choice([None, Annotated[list, ct.ListAnnotation(element=annotation)]]), items))
    assert len(seen) > 1000, "the layouts are too much alike"
    for huge in (((2**31,), (0,)), ((1,), (2**31,)), ((2**31 - 1,), (0,))):
        for annotation in (None, ct.IndexedWithInt64):
            compare(annotation, np.lib.stride_tricks.as_strided(_MEMORY, *huge))


def check_dtypes():
    narrow = [(code, 8, 1) for code in range(6, 15)]
    for dlpack_type in [*narrow, (17, 4, 2), (17, 4, 1), (15, 6, 1), (0, 8, 2)]:
        compare(None, Exported(np.zeros((4, 16), "u1"), dlpack_type))
    compare(None, Exported(np.zeros((4, 8), "u2"), (4, 16, 1)))
    compare(None, np.zeros(4, np.complex64))


def check_values():
    array = np.zeros((1, 16), np.float32)
    values = [
        *(True, 0, -1, 2**31 - 1, 2**31, -(2**31), 2**63, 2**64, -(2**63) - 1, Level.LOW),
        *(0.0, -0.0, 1e300, float("nan"), np.float64(2), np.float32(2), np.int32(2), 1j),
        *(None, "text", Text("text"), b"bytes", Color.RED, {}, Box, Named(1)),
        *(ct.float32, np.float32, np.dtype("f2"), ml_dtypes.bfloat16, np.complex64),
        *(
            array,
            [array],
            [],
            [1],
            [None],
            [(1,)],
            [array, None],
            [array, array[0]],
            [array, array.view("i4")],
        ),
        *((), (1, 2.0), (array, (1, [array])), (1, (None,)), (1, 2, 3), Box(1), Box((array, None))),
    ]
    annotations = [None, ct.Constant, ct.Constant[int], ct.ScalarInt64, ct.IndexedWithInt64]
    for annotation, value in itertools.product(annotations, values):
        compare(annotation, value)
    # Not all values: of two faults in one argument, releases differ in which they report.
    annotations = [tuple[int, ct.Constant[float]], tuple[ct.Constant, ...], ct.Constant[tuple[int, float]]]
    for annotation, value in itertools.product(annotations, [1, array, (), (1, 2.0), (1, 2, 3), (1, (2,))]):
        compare(annotation, value)
    nested = 1
    for _ in range(66):
        compare(None, nested := (nested,))
    if release.NUMBER >= (1, 6):  # 1.5 aborts the process on these
        for field, axes in itertools.product(["shape", "stride"], [(2,), (-3,), (1, -1)]):
            compare(Annotated[ct.Array, ct.ArrayAnnotation(**{f"static_{field}_dims": axes})], array)


def check_calls():
    array = np.zeros(4)
    for stream in (7, -1, 1.0, "default", object()):
        compare(None, array, lambda kernel, x, stream=stream: (stream, (1,), kernel, (x,)))
    entries = [0, -1, True, 1.0, np.int32(1), 2**24 - 1, 2**24, 2**32, 2**64]
    for grid in [(), [1], 1, (1, 2, 3), (1, 1, 1, 1), (1, 65535), (1, 65536), *((n,) for n in entries)]:
        compare(None, array, lambda kernel, x, grid=grid: (0, grid, kernel, (x,)))
    for call in (
        lambda kernel, x: (0, (1,), kernel),
        lambda kernel, x: (0, (1,), len, (x,)),
        lambda kernel, x: (0, (1,), kernel, [x]),
        lambda kernel, x: (0, (1,), kernel, (x, x)),
        lambda kernel, x: (0, (1,), kernel, Named(x)),
    ):
        compare(None, array, call)
    compare(None, array, blocking=True)
    compare(None, array, programmatic_dependent_launch=True)
    compare(None, array, programmatic_dependent_launch=1)


def check_strict_mode():
    host = np.zeros(4)
    device = host.view(arrays.DeviceArray)
    backend.is_on_device = lambda array: False
    for value in (
        lambda _: host,
        lambda _: host.astype(np.complex64),
        lambda _: [host],
        lambda on_device: [on_device, host],
        lambda on_device: (on_device, (1, host)),
        lambda on_device: [on_device, on_device],
    ):
        kernel = kernel_of(None)
        signatures = fake_driver.record_signatures(kernel)
        theirs = outcome(
            partial(backend.originals["launch"], 0, (1,), kernel, (value(OnGpu(host)),)), signatures
        )
        frontend.compile_to_bytecode = lambda *_: _EMPTY
        ours = outcome(partial(ct.launch, 0, (1,), kernel, (value(device),)), signatures)
        assert ours == theirs, f"ours:   {ours}\ntheirs: {theirs}"
    handles = {"cuda_stream": 0, "ptr": 0, "handle": 0, "__cuda_stream__": lambda: (0, 0)}
    for stream in (None, 0, True, *(Handle(**{name: each}) for name, each in handles.items())):
        compare(None, 1, lambda kernel, x, stream=stream: (stream, (1,), kernel, (x,)))


def check_from_kernel_args():
    for code in ["t1", "t2"] if release.HAS_TUPLES else ["t1"]:
        convention = ct.compilation.CallingConvention.from_code(code)
        array = np.zeros((1, 16), np.float32)
        ours, theirs = (
            ct.compilation.KernelSignature.from_kernel_args(kernel_of(None), (x,), convention)
            for x in (array, OnGpu(array))
        )
        assert ours == theirs


def check_gpu_arrays_go_to_the_gpu():
    array, on_tilery = np.zeros(4), []
    backend.interceptor = lambda stream, launch: on_tilery.append(launch)
    for value in (OnGpu(array), [OnGpu(array)], 5):
        kernel = kernel_of(None)
        fake_driver.record_signatures(kernel)
        fake_driver.grids.clear()
        ct.launch(0, (3,), kernel, (value,))
        assert fake_driver.grids == [(3, 1, 1)]
    assert not on_tilery
    assert ct._cext.get_compute_capability() == (8, 9)


_EMPTY = "cuda_tile.module @empty { entry @kernel() { return } }"


def main():
    check_gpu_arrays_go_to_the_gpu()
    check_from_kernel_args()
    backend.interceptor = lambda stream, launch: None
    backend.exclusive = True  # launches with no array are ours too
    for check in (check_calls, check_values, check_dtypes, check_layouts, check_strict_mode):
        check()
    print(f"agreed with cuda-tile {release.VERSION}")


if __name__ == "__main__":
    main()
