"""`tilery.record()`: writers, counts, and what it keeps."""

import gc
import inspect
import tracemalloc

import numpy as np
import pytest
from support.pages import launches_in, painted

import tilery
from tilery.tools.record import album, observer

ct = pytest.importorskip("cuda.tile")


@pytest.fixture(autouse=True)
def backend():
    import tilery.cpu

    tilery.cpu.enable()


def line_of(function, text):
    lines, first = inspect.getsourcelines(getattr(function, "_pyfunc", function))
    return first + next(number for number, line in enumerate(lines) if text in line)


def tile_of(array, row, column):
    return ct.load(array, (row, column), (16, 16), padding_mode=ct.PaddingMode.ZERO)


@ct.kernel
def matmul(a, b, c):
    acc = ct.zeros((16, 16), ct.float32)
    for k in range(ct.cdiv(a.shape[1], 16)):
        x = tile_of(a, ct.bid(0), k)
        acc = ct.mma(x, tile_of(b, k, ct.bid(1)), acc)
    ct.store(c, (ct.bid(0), ct.bid(1)), acc)


@ct.kernel
def fill(out):
    ct.store(out, (ct.bid(0),), ct.full((4,), 1, out.dtype))


@ct.kernel
def shuffle(x, index, out):
    ct.scatter(out, ct.load(index, (ct.bid(0),), (256,)), ct.load(x, (ct.bid(0),), (256,)))


def matrices(m, k, n):
    return np.ones((m, k), np.float32), np.ones((k, n), np.float32), np.zeros((m, n), np.float32)


def test_traffic_is_counted_for_each_block_by_argument_and_by_line():
    with tilery.record() as run:
        ct.launch(None, (3, 2), matmul, matrices(40, 20, 30))
    [launch] = run.launches
    assert (launch.kernel, launch.grid, launch.mma_flops) == ("matmul", (3, 2, 1), 6 * 2 * 2 * 16**3)
    assert launch.bytes_read == {"a": 2 * 40 * 20 * 4, "b": 3 * 20 * 30 * 4}
    assert launch.bytes_written == {"c": 40 * 30 * 4} and launch.bytes_written["a"] == 0
    assert {line: (t.bytes_read, t.bytes_written, t.mma_flops) for (_, line), t in launch.lines.items()} == {
        line_of(tile_of, "load"): (6400 + 7200, 0, 0),
        line_of(matmul, "x = "): (6400, 0, 0),
        line_of(matmul, "mma"): (7200, 0, launch.mma_flops),
        line_of(matmul, "store"): (0, 4800, 0),
    }


def test_a_product_that_all_blocks_share_counts_for_each_that_runs_it():
    @ct.kernel
    def kernel(out):
        if ct.bid(0) > 1:
            ones = ct.full((2, 16, 16), 1, ct.int8)
            ct.store(out, (ct.bid(0), 0, 0), ct.mma(ones, ones, ct.zeros((2, 16, 16), ct.int32)))

    with tilery.record() as run:
        ct.launch(None, (5,), kernel, (np.zeros((10, 16, 16), np.int32),))
    assert run.launches[0].mma_flops == 3 * 2 * 2 * 16**3


def test_the_writer_is_found_through_any_view():
    a, b, c = matrices(40, 16, 30)
    with tilery.record() as run:
        ct.launch(None, (2, 2), matmul, (a, b, c))
        ct.launch(None, (2,), fill, (c[:, 3],))
    strided = np.lib.stride_tricks.as_strided(c, (3,), (4 * (20 * 30 + 5),))
    views = [(c, (20, 5)), (c.T, [5, 20]), (c[::-1], (-21, 5)), (c.ravel(), 605), (strided, 1)]
    views += [(c.view(np.uint8), (20, 22)), (c.view(np.float64), (20, 2)), (c[20, 5, ...], ())]
    views += [(c, np.argwhere(c)[605]), (c, np.unravel_index(605, c.shape))]
    [writer] = {run.writer(*each) for each in views}
    assert (writer.kernel, writer.block, writer.launch) == ("matmul", (1, 0, 0), 0)
    assert writer.location.line == line_of(matmul, "store")
    assert (run.writer(c, (7, 3)).kernel, run.writer(c, (8, 3)).kernel) == ("fill", "matmul")
    assert run.writer(c, (32, 0)) is run.writer(a, (0, 0)) is run.writer(c.copy(), (0, 0)) is None


def test_a_kernel_that_has_run_as_native_code_is_still_recorded(monkeypatch):
    monkeypatch.setenv("TILERY_NATIVE", "always")
    ct.launch(None, (2,), fill, (out := np.zeros(8, np.float32),))
    with tilery.record() as run:
        for _ in range(3):
            ct.launch(None, (2,), fill, (out,))
    assert [launch.bytes_written["out"] for launch in run.launches] == [32] * 3
    assert run.writer(out, 7).launch == 2


def test_torch_and_numpy_see_each_others_writers():
    torch = pytest.importorskip("torch")
    tensor, array = torch.zeros(3, 8, dtype=torch.bfloat16, requires_grad=True), np.zeros(8, np.float32)
    with tilery.record() as run:
        ct.launch(None, (2,), fill, (tensor[1],))
        ct.launch(None, (2,), fill, (torch.from_numpy(array),))
    gc.collect()
    assert run.writer(tensor.T, (5, 1)).block == run.writer(array, 5).block == (1, 0, 0)
    assert run.writer(tensor.detach().view(torch.int16).numpy(), (1, 5)).block == (1, 0, 0)
    assert run.writer(tensor, (0, 5)) is None
    assert run.writer(tensor, tensor.nonzero()[5]).block == (1, 0, 0)


def test_a_new_array_at_a_freed_address_has_no_writer():
    with tilery.record() as run:
        addresses = []
        for _ in range(20):
            out = np.zeros(4, np.float32)
            assert run.writer(out, 0) is None
            ct.launch(None, (1,), fill, (out,))
            addresses.append(out.ctypes.data)
            del out
    assert len(set(addresses)) < len(addresses)


@pytest.mark.parametrize(
    ("array", "index", "error", "message"),
    [
        (np.zeros((2, 3)), (2, 0), IndexError, "out of bounds for axis 0"),
        (np.zeros((2, 3)), 1, IndexError, r"one element of an array of shape \(2, 3\)"),
        (np.zeros(0), 0, IndexError, "out of bounds"),
        ([1, 2], 0, TypeError, "not list"),
    ],
)
def test_what_is_no_element_is_refused(array, index, error, message):
    with tilery.record() as run, pytest.raises(error, match=message):
        run.writer(array, index)


def test_stores_that_meet_stand_out_and_atomics_do_not(pictures):
    @ct.kernel
    def kernel(flag, total):
        ct.scatter(flag, 1, 1)
        ct.atomic_add(total, 0, 1)

    flag, total = np.zeros(3, np.int32), np.zeros(1, np.int32)
    with tilery.record() as run:
        ct.launch(None, (3, 2), kernel, (flag, total))
    arrays = pictures(run)[0]["arrays"]
    assert painted(arrays["flag"], "rewritten").tolist() == [0, 1, 0]
    assert arrays["total"]["elements"] == {"unwritten": 0, "rewritten": 0}
    assert run.writer(flag, 1).block == run.writer(total, 0).block == (2, 1, 0)
    assert run.launches[0].bytes_read == {"total": 24}
    assert run.launches[0].bytes_written == {"flag": 24, "total": 24}


def test_a_launch_that_faults_is_recorded_with_its_finding(pictures, monkeypatch):
    monkeypatch.setenv("TILERY_CHECK", "1")
    with tilery.record() as outer:
        ct.launch(None, (1,), fill, (np.zeros(4, np.float32),))
        with pytest.raises(tilery.KernelFault), tilery.record() as inner:
            ct.launch(None, (2,), fill, (np.zeros(4, np.float32),))
    clean, faulty = pictures(outer)
    assert clean["isComplete"] and not clean["findings"] and not faulty["isComplete"]
    assert [(each["kind"], each["block"]) for each in faulty["findings"]] == [("out-of-bounds", [1, 0, 0])]
    assert pictures(inner)[0]["findings"] == faulty["findings"]


def test_code_that_runs_only_for_the_trace_has_no_finding_and_no_traffic(pictures, monkeypatch):
    monkeypatch.setenv("TILERY_CHECK", "1")

    @ct.kernel
    def kernel(x):
        unused = ct.load(x, (9,), (4,))  # noqa: F841
        square = ct.load(x, (0,), (4,)).reshape((2, 2))
        square = ct.mma(square, square, square)
        ct.store(x, (0,), ct.ones((4,), ct.float32))

    with tilery.record() as run, tilery.trace(callback=(steps := []).append):
        ct.launch(None, (1,), kernel, (np.zeros(4, np.float32),))
    assert "unused" in steps[0].tiles and pictures(run)[0]["findings"] == []
    [launch] = run.launches
    assert (launch.bytes_read, launch.bytes_written, launch.mma_flops) == ({}, {"x": 16}, 0)


def test_a_loop_over_neighbouring_tiles_is_one_box(pictures):
    with tilery.record() as run:
        ct.launch(None, (2, 2), matmul, matrices(32, 16 * 50, 32))
    reads = pictures(run)[0]["arrays"]["b"]["layers"]["reads"]
    assert reads[:, 3:].tolist() == [[0, 0, 800, 16]] * 2 + [[0, 16, 800, 32]] * 2


def scattered(size):
    return np.ones(size, np.float32), np.random.default_rng(0).permutation(size), np.zeros(size, np.float32)


def test_scattered_writes_are_left_out_of_the_map_but_not_of_the_answers(pictures, monkeypatch):
    monkeypatch.setattr(observer, "_BOXES", 300)
    _, index, out = arguments = scattered(1024)
    with tilery.record() as run:
        ct.launch(None, (4,), shuffle, arguments)
    arrays = pictures(run)[0]["arrays"]
    assert (arrays["out"]["leftOut"], arrays["out"]["elements"], arrays["x"]["leftOut"]) == (
        ["writes"],
        {},
        [],
    )
    assert len(arrays["out"]["layers"]["writes"]) == 100
    assert run.writer(out, index[-1]).block == (3, 0, 0) and run.launches[0].bytes_written["out"] == 4096


@pytest.mark.parametrize("launches", [4, 40])
def test_memory_is_eight_bytes_for_each_element_that_lives(launches):
    arguments = scattered(1 << 16)
    arguments[1].sort()
    with tilery.record():
        ct.launch(None, (256,), shuffle, tuple(each.copy() for each in arguments))
        tracemalloc.start()
        for _ in range(launches):
            ct.launch(None, (256,), shuffle, arguments)
        gc.collect()
        kept = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
    assert 0 < kept - 8 * 2**16 < 50_000 + 5000 * launches


def test_a_full_page_keeps_the_latest_launches_and_those_with_findings(tmp_path, monkeypatch):
    monkeypatch.setenv("TILERY_CHECK", "1")
    monkeypatch.setattr(album, "_MOST_PICTURES", 3)
    with tilery.record() as run:
        with pytest.raises(tilery.KernelFault):
            ct.launch(None, (2,), fill, (np.zeros(4, np.float32),))
        for _ in range(5):
            ct.launch(None, (1,), fill, (np.zeros(4, np.float32),))
    run.save_html(tmp_path / "run.html")
    total, kept = launches_in(tmp_path / "run.html")
    assert (len(run.launches), total, [each["number"] for each in kept]) == (6, 6, [0, 4, 5])
