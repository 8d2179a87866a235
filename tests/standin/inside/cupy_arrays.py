"""The expectations are CuPy's documented behaviour."""

import gc
import pickle
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import cuda.tile as ct
import cupy as cp
import cupyx
import numpy as np
import pytest
from cupy.cuda import runtime
from cupy.lib.stride_tricks import as_strided
from cupyx.profiler import benchmark

import tilery
from tilery import settings


@ct.kernel
def increment(x):
    ct.store(x, (0,), ct.load(x, (0,), (4,)) + 1)


def launch(x):
    ct.launch(cp.cuda.get_current_stream(), (1,), increment, (x,))
    return x


def test_crossing_copies_and_staying_does_not():
    host = np.zeros(4, np.float32)
    device = cp.asarray(host)
    copies = [device.get(), cp.asnumpy(device), cp.array(device)]
    launch(device)
    assert device.tolist() == [1] * 4 and not host.any() and not any(copy.any() for copy in copies)
    assert cp.asarray(device) is device and cp.ascontiguousarray(device) is device
    assert type(device.get()) is np.ndarray and cp.asnumpy(host) is host
    device.set(host)
    assert not device.any()
    with pytest.raises(TypeError):
        device.set(np.zeros(4))


@pytest.mark.parametrize(
    "compute",
    [
        lambda xp, x: x.sum(),
        lambda xp, x: x[0, 1],
        lambda xp, x: x.mean(),
        lambda xp, x: xp.allclose(x, x),
        lambda xp, x: x.argmax(),
        lambda xp, x: x.T @ x,
        lambda xp, x: x[x > 2],
        lambda xp, x: x.astype(xp.int8).reshape(-1).cumsum(),
        lambda xp, x: xp.max(xp.abs(x - 1)),
        lambda xp, x: xp.concatenate([x, x]),
        lambda xp, x: np.concatenate([x, x]),
        lambda xp, x: xp.split(x, 2)[1],
        lambda xp, x: xp.where(x > 1, x, -xp.inf),
        lambda xp, x: xp.linalg.norm(x),
        lambda xp, x: xp.linalg.qr(x).R,
        lambda xp, x: xp.fft.fft(x),
        lambda xp, x: xp.add.reduce(x),
        lambda xp, x: xp.einsum("ij,kj", x.astype("f2"), x.astype("f2")),
        lambda xp, x: xp.zeros_like(x, dtype=xp.float16),
        lambda xp, x: xp.array([x.min(), x.max()]),
        lambda xp, x: pickle.loads(pickle.dumps(x)),
    ],
)
def test_results_are_device_arrays_with_numpys_values(compute):
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    result = compute(cp, cp.asarray(x))
    assert type(result) is cp.ndarray
    np.testing.assert_array_equal(result.get(), compute(np, x), strict=True)


def test_in_place_ops_and_views():
    x = same = cp.zeros(8)
    x += 1
    assert x is same and cp.add(x, 1, out=x) is x
    launch(as_strided(x, (4,), (16,)))
    cupyx.scatter_add(x, cp.array([1, 1]), 1)
    assert x.tolist() == [3, 4, 3, 2, 3, 2, 3, 2]
    assert cp.ndarray((2,), x.dtype, x.data + 8).tolist() == [4, 3]
    assert (repr(x[:2]), f"{x.max():.1f}") == ("array([3., 4.])", "4.0")


def test_overflow_is_silent():
    with warnings.catch_warnings(action="error"):
        assert cp.isinf(cp.exp(cp.full(1, 1e9)) / 0).all()


def test_random_numbers():
    def draw(seed):
        cp.random.seed(seed)
        return cp.random.randn(2, 3, dtype=cp.float32)

    assert draw(2**40).tolist() == draw(2**40).tolist() != draw(2).tolist()
    rng = cp.random.default_rng(0)
    for x in (draw(1), rng.uniform(0, 1, (2, 3), dtype=cp.float32), cp.random.random((2, 3), cp.float32)):
        assert (type(x), x.dtype, x.shape) == (cp.ndarray, np.float32, (2, 3))
    assert cp.random.randint(0, 5, 3, dtype=cp.int32).dtype == np.int32


def test_assertions_fail():
    cp.testing.assert_allclose(cp.ones(2), np.ones(2))
    with pytest.raises(AssertionError):
        cp.testing.assert_allclose(cp.ones(2), cp.zeros(2))
    with pytest.raises(AssertionError):
        cp.testing.assert_array_equal(cp.ones(2), cp.zeros(2))


def test_streams_events_and_graphs():
    x = cp.zeros(4)
    with cp.cuda.Stream(non_blocking=True) as stream:
        assert cp.cuda.get_current_stream() is stream
        start = stream.record()
        stream.begin_capture()
        launch(x)
        graph = stream.end_capture()
    assert cp.cuda.get_current_stream() == cp.cuda.Stream.null and not x.any()
    graph.launch()
    stream.wait_event(cp.cuda.Stream.null.record())
    graph.launch(stream)
    stream.synchronize()
    assert x.tolist() == [2] * 4
    assert cp.cuda.get_elapsed_time(start, stream.record()) > 0
    assert benchmark(launch, (x,), n_repeat=1000).gpu_times.mean() > 0 and x.tolist() == [3] * 4


def test_the_device():
    assert cp.cuda.Device(0).compute_capability == "100" and cp.zeros(1).device.id == 0
    assert runtime.getDeviceProperties(0)["multiProcessorCount"] == 148
    assert cp.cuda.Device().attributes["MultiProcessorCount"] == 148


def test_what_is_missing_says_so():
    kernel = cp.RawKernel("__global__ void f() {}", "f")
    with pytest.raises(tilery.Unsupported, match="CUDA C"):
        kernel((1,), (1,), ())
    with pytest.raises(AttributeError, match="stand-in"):
        cp.no_such_function  # noqa: B018


def test_grids_are_device_arrays():
    rows, columns = cp.ogrid[:2, :3]
    assert (rows + columns).get().tolist() == cp.mgrid[:2, :3].get().sum(0).tolist() == [[0, 1, 2], [1, 2, 3]]
    assert cp.r_[0:2].get().tolist() == [0, 1]


def test_annotations():
    from cupy.typing import NDArray

    assert NDArray[cp.float32] == np.typing.NDArray[np.float32]


def test_launches_and_graphs_on_one_stream_take_turns():
    x, stream = cp.zeros(4), cp.cuda.Stream()
    with cp.cuda.Stream() as capturing:
        capturing.begin_capture()
        launch(x)
        graph = capturing.end_capture()

    def repeat(work):
        with stream:
            for _ in range(500):
                work()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(repeat, [graph.launch, lambda: launch(x)] * 2))
    finally:
        sys.setswitchinterval(interval)
    assert x.tolist() == [2000] * 4


def test_the_pool_counts_whole_blocks():
    pool = cp.get_default_memory_pool()
    gc.collect()
    pool.free_all_blocks()
    before = pool.used_bytes()
    x = cp.empty(1000, "f")
    view, total = x[1:], cp.ones(1, "f")
    assert pool.used_bytes() - before == 4096 + 512 and x.data.ptr % 512 == total.data.ptr % 512 == 0
    del x
    assert pool.free_bytes() == 0
    del view
    assert (pool.used_bytes() - before, pool.total_bytes() - before, pool.n_free_blocks()) == (512, 4608, 1)


def test_empty_memory_holds_poison_on_request(monkeypatch):
    monkeypatch.setenv("TILERY_UNDEFINED", "poison")
    for floats in cp.empty(2, "f"), cp.ndarray(2, "f"), np.empty_like(cp.ones(2, "f")):
        assert np.isnan(np.frombuffer(floats.tobytes(), "f")).all()
    assert cp.empty((2, 2), "i2", "F").tobytes() == b"\xab" * 8


@pytest.mark.skipif(settings.strict(), reason="CuPy refuses all this")
def test_outside_strict_mode_an_array_is_also_numpys():
    x = cp.zeros(4)
    np.asarray(x)[0] = 1
    x[1:] = [2, 3, 4]
    assert isinstance(x, np.ndarray) and memoryview(x).tolist() == (x + np.zeros(4)).tolist() == [1, 2, 3, 4]
    with pytest.raises(AssertionError):
        np.testing.assert_array_equal(cp.ones(2), cp.zeros(2))


def test_a_generator_fills_an_output_of_single_precision():
    out = cp.empty(8, "f")
    cp.random.default_rng(0).random(8, dtype="f", out=out)
    assert 0 <= out.min() < out.max() < 1
