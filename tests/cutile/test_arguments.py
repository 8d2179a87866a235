import dataclasses
import enum
import gc
import weakref
from typing import Annotated

import ml_dtypes
import numpy as np
import pytest
from support.cutile_kernels import copy, copy_matrix, ct, since
from support.fake_driver import Exported, OnGpu

import tilery
from tilery.cutile import dispatch
from tilery.launching import find_entry
from tilery.runtime.arguments import Signature

DTYPES = [
    *("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"),
    *(ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.float8_e8m0fnu),
]


@ct.kernel
def put(out, value):
    ct.scatter(out, 0, value)


@ct.kernel
def put_constant(out, value: ct.Constant):
    ct.scatter(out, 0, value)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_is_copied_bit_for_bit(dtype):
    source, target = np.arange(1, 9).astype(dtype), np.zeros(8, dtype)
    ct.launch(None, (2,), copy, (source, target, 4))
    assert target.tobytes() == source.tobytes()


@pytest.mark.parametrize(
    "view",
    [np.transpose, lambda x: x[1::2, 3:], lambda x: np.broadcast_to(x[0], (3, 8)), lambda x: x[2:3][::-1]],
)
def test_views_are_read_and_written_in_place(view):
    source = view(np.arange(64, dtype=np.float32).reshape(8, 8))
    whole, expected = np.zeros((2, 17, 17), np.float32)
    window = np.s_[1 : 1 + 2 * source.shape[0] : 2, : source.shape[1]]
    ct.launch(None, (1,), copy_matrix, (source, whole[window]))
    expected[window] = source
    np.testing.assert_array_equal(whole, expected)


def test_an_empty_array_is_accepted():
    @ct.kernel
    def length(x, out):
        ct.scatter(out, 0, x.shape[0])

    out = np.ones(1, np.int32)
    ct.launch(None, (1,), length, (np.zeros((0, 4)), out))
    assert out[0] == 0


def test_dlpack_exporters_and_subclasses_are_not_copied():
    source, target = np.arange(8), np.zeros(8, int)
    ct.launch(None, (1,), copy, (source.view(np.recarray), Exported(target[::2]), 4))
    assert target.tolist() == [0, 0, 1, 0, 2, 0, 3, 0]


def test_a_read_only_dlpack_array_is_never_written():
    class Versioned(Exported):
        def __dlpack__(self, **options):
            return self.array.__dlpack__(**options)

    frozen, target = np.arange(4), np.zeros(4, int)
    frozen.flags.writeable = False
    ct.launch(None, (1,), copy, (Versioned(frozen), target, 4))
    with pytest.raises(tilery.Error):
        ct.launch(None, (1,), copy, (target + 1, Versioned(frozen), 4))
    assert frozen.tolist() == target.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("wrap", [np.asarray, Exported])
def test_a_launch_keeps_no_array_alive(wrap):
    source = np.arange(4)
    reference = weakref.ref(source)
    ct.launch(None, (1,), copy, (wrap(source), np.zeros(4, int), 4))
    del source
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.arange(4, dtype="f4")[::-1], "negative"),
        (np.arange(4, dtype=">f4"), "byte-swapped"),
        (np.zeros(4, "f4,u1")["f0"], "whole number"),
    ],
)
def test_layouts_that_no_gpu_array_has_are_refused_by_name(source, cause):
    target = np.ones(4, np.float32)
    with pytest.raises(tilery.InvalidLaunch, match=f"'source'.*{cause}"):
        ct.launch(None, (1,), copy, (source, target, 4))
    assert target.all()


def test_host_and_gpu_arrays_do_not_mix():
    with pytest.raises(ValueError, match="not on a CUDA device"):
        ct.launch(None, (1,), copy, (np.zeros(4), OnGpu(np.zeros(4)), 4))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (True, np.True_),
        (-(2**31), np.int32(-(2**31))),
        (0.1, np.float32(0.1)),
        (-1e300, np.float32("-inf")),
        (3.4028235e38, np.finfo("f4").max),
        (-0.0, np.float32(-0.0)),
        (1e-45, np.finfo("f4").smallest_subnormal),
        (float("nan"), np.float32("nan")),
    ],
)
def test_scalars(value, expected):
    out = np.zeros(1, expected.dtype)
    ct.launch(None, (1,), put, (out, value))
    assert out.tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", DTYPES)
def test_arguments_that_are_not_checked_again_would_pass_unchanged(dtype):
    launch = dispatch.prepare(None, (1,), copy, (np.zeros(8, dtype), np.zeros(17, dtype)[1::2], 4))
    signature = Signature(find_entry(launch.module.body, None))
    assert signature.raw(launch.arguments)[0] == signature.raw(list(launch.arguments))[0]


def test_constants_that_compare_equal_are_kept_apart():
    out = np.zeros(1, np.float32)
    for value in (0, 0.0, -0.0, False, 0.0):
        ct.launch(None, (1,), put_constant, (out, value))
        assert out.tobytes() == np.float32(value).tobytes()
    assert len(dispatch.host_kernel(put_constant).modules) == 4


def test_wide_scalars_and_indices():
    @ct.kernel
    def measure(x: ct.IndexedWithInt64, n: ct.ScalarInt64, out):
        ct.scatter(out, 0, x.shape[0] + n)

    out = np.zeros(1, np.int64)
    ct.launch(None, (1,), measure, (np.broadcast_to(np.int8(0), 2**33), 2**40, out))
    assert out[0] == 2**33 + 2**40


def test_a_list_of_arrays_is_read_and_written():
    @ct.kernel
    def double_each(arrays):
        x = arrays[ct.bid(0)]
        ct.store(x, 0, ct.load(x, 0, 8, padding_mode=ct.PaddingMode.ZERO) * 2)

    whole = np.arange(12, dtype=np.float32)
    ct.launch(None, (3,), double_each, ([whole[:3], whole[4:8:2], Exported(whole[9:])],))
    assert whole.tolist() == [0, 2, 4, 3, 8, 5, 12, 7, 8, 18, 20, 22]


@since(1, 5)
def test_tuples_and_static_shapes():
    @ct.kernel
    def scale(
        x: Annotated[ct.Array, ct.ArrayAnnotation(static_shape_dims=(0,))],
        rest: tuple[ct.Array, tuple[int, ct.Constant[int]]],
    ):
        ct.store(rest[0], 0, ct.load(x, 0, x.shape[0]) * rest[1][0] + rest[1][1])

    for length in (2, 4):
        out = np.zeros(length, np.int32)
        ct.launch(None, (1,), scale, (np.ones(length, np.int32), (out, (3, 4))))
        assert out.tolist() == [7] * length


class Sign(enum.Enum):
    PLUS = 1
    MINUS = 2


@dataclasses.dataclass(frozen=True)
class Job:
    out: np.ndarray
    value: float


@since(1, 9)
def test_dataclasses_and_constant_objects():
    @ct.kernel
    def fill(job, sign: ct.Constant, dtype: ct.Constant, label: ct.Constant, nothing: ct.Constant):
        if label == "fill" and nothing is None:
            value = job.value if sign == Sign.PLUS else -job.value
            ct.scatter(job.out, 0, ct.astype(ct.astype(value, dtype), ct.float32))

    job = Job(np.zeros(1, np.float32), 2.5)
    ct.launch(None, (1,), fill, (job, Sign.MINUS, np.int32, "fill", None))
    assert job.out[0] == -2
    ct.launch(None, (1,), fill, (job, Sign.PLUS, ct.float16, "fill", None))
    assert job.out[0] == 2.5
