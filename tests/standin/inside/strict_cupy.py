"""CuPy in strict mode. What it refuses and how it indexes are from CuPy 14.2 on an H100 and its source."""

import copy
import pickle

import cuda.tile as ct
import cupy as cp
import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilery


@ct.kernel
def fill(x):
    ct.store(x, (ct.bid(0),), ct.ones((4,), x.dtype))


def half_written(dtype="f"):
    x = cp.empty(8, dtype)
    ct.launch(cp.cuda.get_current_stream(), (1,), fill, (x,))
    return x


def reports(kind):
    return pytest.RaisesExc(tilery.KernelFault, check=lambda fault: fault.kind == kind)


def unwritten(x):
    found = []
    for index, element in enumerate(x.ravel()):
        try:
            element.item()
        except tilery.KernelFault:
            found.append(index)
    return found


def run(code, **names):
    exec(code, {"cp": cp, "np": np, "copy": copy, "pickle": pickle, **names})


@pytest.fixture(autouse=True)
def idle_device():
    cp.cuda.Device().synchronize()


@pytest.mark.parametrize(
    ("code", "error"),
    [
        *((code, TypeError) for code in ("c + h", "c + [1]", "c < h", "memoryview(c)")),
        *(
            (f"cp.{code}", TypeError)
            for code in ("sin(h)", "add(c, 1, h)", "where(c, c, h)", "from_dlpack(h)")
        ),
        ("np.asarray([c[0]])", TypeError),
        ("cp.copyto(c, h)", ValueError),
    ],
)
def test_what_cupy_refuses(code, error):
    with pytest.raises(error):
        run(code, c=cp.ones(4), h=np.ones(4))


@pytest.mark.parametrize(
    "code",
    [
        "assert np.allclose(c, h) and type(np.float32(2) * c) is cp.ndarray",
        "assert (c == np.array(1)).all() and cp.hstack([c, h]).shape == (8,)",
        "c[[0, 1]] = h[:2] + 1; c[2] = np.array(3); assert c[np.array([0, 2])].tolist() == [2, 3]",
        "c[cp.array([6])] = 5; assert c[[-6, 10]].tolist() == c.take([2, 6]).tolist() == [5, 5]",
        "assert cp.arange(6).reshape(2, 3)[..., [4]].tolist() == [[1], [4]]",
        "first = c[0]; c += 1; assert first == 2 and first.base is c and c.base is None",
        "assert c[: c.sum().astype(int) - 1].shape == (3,) and [int(x) for x in c] == [1] * 4",
        "c.shape = 2, 2; c.flat[1] = 7; assert c.T[1, 0] == c.flat[1] == 7",
        "z = c * 1j; z.real = 2; assert complex(z[0]) == 2 + 1j and c.view('i8')[0] == h.view('i8')[0]",
        "assert (np.from_dlpack(c, device='cpu') == h).all() and cp.from_dlpack(c).data.ptr == c.data.ptr",
        "assert copy.deepcopy(c).data.ptr != c.data.ptr and pickle.loads(pickle.dumps(c)).sum() == 4",
        "assert cp.vectorize(lambda x: x + 1)(c).sum() == 8 and cp.zeros((0, 3)).sum(1).tolist() == []",
        "assert {x.data.ptr % 512 for x in (c, c + 1, c.copy(), c[c > 0], cp.asarray(h))} == {0}",
    ],
)
def test_what_cupy_allows(code):
    run(code, c=cp.ones(4), h=np.ones(4))


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, bool])
def test_a_kernel_sees_the_dtype(dtype):
    assert half_written(dtype)[:4].astype("f").tolist() == [1] * 4


@pytest.mark.parametrize(
    "use",
    [
        *("x.sum()", "x + 1", "x == x", "x @ x", "np.max(x)", "cp.linalg.norm(x)", "cp.einsum('i->', x)"),
        *(
            "repr(x)",
            "f'{x[-1]}'",
            "float(x[-1])",
            "x.tolist()",
            "x.copy().sort()",
            "cp.arange(9)[x.astype(int)]",
        ),
        *("cp.testing.assert_allclose(x, 1)", "cp.add.at(x, [-1], 1)", "cp.allclose(x, np.ones(len(x)))"),
        *(
            "np.testing.assert_allclose(x.get(), 1)",
            "x.get().sum()",
            "str(x.get())",
            "cp.asarray(x.get()) + 1",
        ),
    ],
)
def test_using_an_unwritten_element_is_reported(use):
    x = half_written()
    run(use, x=x[:4])
    with reports("undefined-value") as caught:
        run(use, x=x)
    assert f"strict_cupy.py:{half_written.__code__.co_firstlineno + 1}" in str(caught.value)


MOVES = [
    *(
        "x = x.copy()",
        "x = x.astype('d')",
        "x = xp.array(x[::-1])",
        "x = xp.roll(x, 3)",
        "x = x[[7, 0, 5, 1] * 2]",
    ),
    *("x = xp.concatenate([x[5:], y[:5]])", "x = xp.where(m, x, y)", "x = xp.where(m, 0, x)", "x, y = y, x"),
    *("x = x.reshape(2, 4).T.ravel()", "x = xp.triu(x.reshape(2, 4)).ravel()", "x = xp.tile(x[m], 2)"),
    *("x = xp.array([x[6], x[1]] * 4)", "x = xp.stack([x[:4], y[4:]], 1).flatten()", "x = x.repeat(2)[3:11]"),
    *("x[m] = 0", "x[m] = y[:4]", "x[[1, 6]] = y[6:]", "x[2:5] = y[1:4]", "x[5] = 1", "x[::-3].fill(2)"),
    *("xp.copyto(x, y, where=m)", "xp.put(x, [0, 7], 1)", "xp.putmask(x, m, y)", "x.flat[::5] = 1"),
    *("xp.fill_diagonal(x.reshape(2, 4), 1)", "xp.add(m[:3], 1, out=x[4:7])", "xp.add(m[:2], 1, x[6:])"),
    *(
        "m.sum(0, None, x[7, ...])",
        "xp.take(y, [0, 7], 0, x[:2])",
        "xp.concatenate([y[:1], y[7:]], out=x[3:5])",
    ),
]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(MOVES), min_size=1, max_size=4))
def test_unwritten_elements_go_where_numpy_takes_nans(moves):
    mask, model = np.array([1, 0, 0, 1, 1, 0, 1, 0], bool), np.array([1] * 4 + [np.nan] * 4, "f")
    host = {"xp": np, "x": model, "y": np.full(8, np.nan, "f"), "m": mask}
    device = {"xp": cp, "x": cp.empty(8, "f"), "y": cp.ndarray(8, "f"), "m": cp.asarray(mask)}
    device["x"][:4] = 1
    for names in host, device:
        exec("\n".join(f"{move}; x = x.astype('f', copy=False)" for move in moves), names)
    assert unwritten(device["x"]) == np.flatnonzero(np.isnan(host["x"])).tolist()


def test_silence_where_nothing_unwritten_is_used_or_the_flow_is_unknown():
    x = half_written()
    assert cp.zeros_like(x).sum() == 0 and cp.shape(x) == (8,) and x.reshape(2, 4)[:, :1].trace() == 1
    assert cp.einsum("ii", x[:1].reshape(1, 1)) == 1 and cp.pad(x, 1)[:5].sum() == 4
    host = x.get()
    assert host[:4].sum() == 4
    np.asarray(host)[4:] = 0
    assert host.sum() == cp.asarray(host).sum() == 4 and type(x[:4].get()) is np.ndarray


@pytest.mark.parametrize(
    "order",
    [
        "side.synchronize()",
        "cp.cuda.Device().synchronize()",
        "cp.cuda.runtime.deviceSynchronize()",
        "cp.cuda.runtime.streamSynchronize(side.ptr)",
        "cp.cuda.get_current_stream().wait_event(side.record())",
        "event = cp.cuda.Event()\nwith side: event.record()\nevent.synchronize()",
        "assert side.done",
        "x.get(side)",
        "with side: float(x[0])",
        "with side: x[x > 0]",
        "with side: x.__dlpack__(stream=1)",
    ],
)
@pytest.mark.parametrize("use", ["x + 1", "x.get()", "x[[1]] = 0"])
def test_work_on_a_non_blocking_stream_must_be_waited_for(order, use):
    def program(side, order):
        with side:
            x = cp.ones(4)
        run(f"{order}\n{use}", x=x, side=side)

    program(cp.cuda.Stream(), "")
    program(cp.cuda.Stream(non_blocking=True), order)
    with reports("data-race"):
        program(cp.cuda.Stream(non_blocking=True), "")


def test_streams_race_only_on_the_same_elements():
    x, first, second = cp.zeros(8), cp.cuda.Stream(), cp.cuda.Stream()
    with first:
        x[::-1][[7, 5]] = 1
        x[4:6] += 1
    with second:
        x[[1, 3]] = x[[6, 7]]
        assert x.reshape(2, 4).T.shape == cp.empty_like(x).reshape(4, 2).shape
        with reports("data-race"):
            x[[2]]


def test_a_capture_takes_its_own_streams_ops_and_refuses_a_host_read():
    x, y, stream = cp.zeros(4), cp.zeros(4), cp.cuda.Stream(non_blocking=True)
    cp.cuda.Device().synchronize()
    with stream:
        stream.begin_capture()
        x += 1
        doubled = x * 2
        with cp.cuda.Stream(non_blocking=True):
            y += 1
        with pytest.raises(RuntimeError, match="capturing"):
            x.get()
        graph = stream.end_capture()
    cp.cuda.Device().synchronize()
    assert not x.any() and unwritten(doubled) == [0, 1, 2, 3]
    graph.launch()
    graph.launch()
    assert (x[0], y[0], doubled[0]) == (2, 1, 4)


def test_a_pool_has_a_limit():
    pool = cp.cuda.MemoryPool()
    pool.set_limit(1024)
    kept = pool.malloc(1000)
    with pytest.raises(cp.cuda.memory.OutOfMemoryError):
        pool.malloc(1)
    assert kept.ptr % 512 == 0
