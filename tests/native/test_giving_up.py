"""Native code leaves a block that faults or waits to the interpreter, with memory as before that block."""

import _thread
import io
import sys
import threading

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.kernels import ct, line_of, run

import tilery
from tilery.native import workspace
from tilery.runtime.scheduling import progress


def zeros(*shape):
    return np.zeros(shape, np.int32)


@ct.kernel
def count_then_stray(counts, places, out, TILE: ct.Constant[int]):
    at = (ct.bid(0),)
    ct.store(counts, at, ct.load(counts, at, (TILE,)) + 1)
    ct.scatter(out, ct.load(places, at, (TILE,)), 7, check_bounds=False)  # strays


@settings(derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from([1, 2, 16]),
    st.integers(0, 39),
    st.sampled_from([-1, 640, 641, -(2**31), 2**31 - 1]),
    st.sampled_from("13"),
)
def test_a_stray_store_is_the_same_fault_and_lands_nowhere(monkeypatch, native, tile, block, place, threads):
    monkeypatch.setenv("TILERY_THREADS", threads)
    places, faults, before = np.arange(40 * tile, dtype=np.int32), [], native["began"]
    places[(block + 1) * tile - 1] = place
    for tier in "never", "always":
        monkeypatch.setenv("TILERY_NATIVE", tier)
        counts, guarded = zeros(40 * tile), zeros(3, 640)
        with pytest.raises(tilery.KernelFault, match=line_of("# strays")) as caught:
            run(count_then_stray, 40, counts, places, guarded[1], tile)
        faults.append((caught.value.kind, caught.value.block, str(caught.value)))
        assert counts.max() == 1 and counts[: (block + 1) * tile].all() and not guarded[::2].any()
    assert faults[0] == faults[1] and faults[0][1] == (block, 0, 0)
    assert native["began"] == before + 1


@ct.kernel
def wait_for_the_last(flag, tiles, lanes, sums):
    me, spread = ct.bid(0), ct.arange(8, dtype=ct.int32)
    for _ in range(2):
        ct.store(tiles, (me, 0), ct.load(tiles, (me, 0), (4, 8)) + 1)
        ct.scatter(lanes, me * 8 + spread, ct.gather(lanes, me * 8 + spread) + 1)
        ct.atomic_add(sums, spread // 3, 1)
    if me == ct.num_blocks(0) - 1:
        ct.atomic_xchg(flag, 0, 1)
    while ct.atomic_add(flag, 0, 0) == 0:
        pass


@pytest.mark.parametrize("tiles", [zeros(20, 8), zeros(19, 7), zeros(8, 20).T, zeros(20, 16)[:, ::2]])
def test_all_that_a_waiting_block_wrote_is_undone(native, tiles):
    lanes, sums = zeros(37), zeros(3)
    run(wait_for_the_last, 5, zeros(1), tiles, lanes, sums)
    assert native == {"began": 1}
    assert (tiles == 2).all() and (lanes == 2).all() and sums.tolist() == [30, 30, 20]


@ct.kernel
def copy_then_wait(flag, source, target):
    ct.store(target, (ct.bid(0),), ct.load(source, (ct.bid(0),), (8,)) + 1)
    if ct.bid(0) == 1:
        ct.atomic_xchg(flag, 0, 1)
    while ct.atomic_add(flag, 0, 0) == 0:
        pass


def test_a_write_is_undone_if_another_argument_reads_it(native):
    both = zeros(16)
    run(copy_then_wait, 2, zeros(1), both, both)
    assert native == {"began": 1} and (both == 1).all()


@ct.kernel
def count_often(counts, laps):
    for _ in range(laps):
        ct.store(counts, (0,), ct.load(counts, (0,), (65536,)) + 1)


def test_a_block_that_outgrows_the_log_is_interpreted(native):
    counts, laps = zeros(65536), (workspace.SIZE - workspace.LOG) // 65536 // 4 + 1
    run(count_often, 1, counts, laps)
    assert native == {"began": 1} and (counts == laps).all()


def test_a_read_only_array_is_not_written(native):
    counts = zeros(65536)
    counts.flags.writeable = False
    with pytest.raises(tilery.KernelFault, match="read-only"):
        run(count_often, 1, counts, 1)
    assert not native and not counts.any()


@ct.kernel
def locked_sum(lock, total):
    while ct.atomic_cas(lock, 0, 0, 1) == 1:
        pass
    ct.scatter(total, 0, ct.gather(total, 0) + ct.bid(0))
    ct.atomic_xchg(lock, 0, 0)


def test_a_lock_that_is_always_released_stays_native(native):
    total = zeros(1)
    run(locked_sum, 500, zeros(1), total)
    assert native == {"finished": 1} and total[0] == sum(range(500))


@ct.kernel
def churn(out, laps):
    total = ct.zeros((16,), ct.int32)
    for i in range(laps):
        for j in range(laps):
            total = total * 3 + (i ^ j)
    ct.store(out, (ct.bid(0),), total)


def test_ctrl_c_stops_a_kernel_that_used_to_be_brief(native, ctrl_c):
    for _ in range(3):
        run(churn, 1, zeros(16), 1)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, _thread.interrupt_main).start()
        run(churn, 1, zeros(16), 2**31 - 1)
    assert native == {"finished": 3}


def test_a_long_launch_shows_progress(native, monkeypatch):
    stderr = io.StringIO()
    stderr.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    run(churn, 2, zeros(32), 1000)
    assert native == {"finished": 1} and "churn" in stderr.getvalue()


@ct.kernel
def claim_then_meet(tickets, arrivals, claims):
    ticket = ct.atomic_add(tickets, 0, 1)
    while ticket < claims.shape[1]:
        ct.scatter(claims, (ct.bid(0), ticket), 1)
        ticket = ct.atomic_add(tickets, 0, 1)
    ct.atomic_add(arrivals, 0, 1)
    while ct.atomic_add(arrivals, 0, 0) < ct.num_blocks(0):
        pass


def test_a_write_is_undone_if_the_order_of_blocks_decides_its_place(native):
    claims = zeros(4, 12)
    run(claim_then_meet, 4, zeros(1), zeros(1), claims)
    assert native == {"began": 1} and claims.sum(axis=0).tolist() == [1] * 12


@pytest.mark.parametrize("spare", [0, 1])
def test_a_thread_without_room_leaves_its_blocks_to_the_interpreter(native, monkeypatch, spare):
    monkeypatch.setenv("TILERY_THREADS", "3")
    monkeypatch.setattr(workspace, "idle", [workspace.Workspace() for _ in range(spare)])
    monkeypatch.setattr(workspace, "SIZE", 1 << 60)
    source, target = np.arange(1 << 20, dtype=np.int32), zeros(1 << 20)
    run(add_one, 1 << 10, source, target)
    assert native.total() == 1 and np.array_equal(target, source + 1)


@ct.kernel
def add_one(source, target):
    ct.store(target, (ct.bid(0),), ct.load(source, (ct.bid(0),), (1024,)) + 1)


@ct.kernel
def square_often(matrix, laps):
    factor, total = ct.load(matrix, (0, 0), (1024, 1024)), ct.zeros((1024, 1024), ct.float32)
    for _ in range(laps):
        total = ct.mma(factor, factor, total)
    ct.store(matrix, (0, 0), total)


def test_python_gets_a_turn_between_any_two_large_products(native, monkeypatch):
    turns = []
    monkeypatch.setattr(progress.Progress, "refresh", lambda self: turns.append(1))
    run(square_often, 1, np.zeros((1024, 1024), np.float32), 6)
    assert native == {"finished": 1} and len(turns) >= 6


FAR_APART = """
!tensor = tensor_view<?xi32, strides=[?]>
!view = partition_view<tile=(LENGTH), !tensor>
entry @fill(%data: tile<ptr<i32>>, %extent: tile<i64>, %stride: tile<i64>, %index: tile<i64>) {
  %tensor = make_tensor_view %data, shape = [%extent], strides = [%stride] : tile<i64> -> !tensor
  %view = make_partition_view %tensor : !view
  %ones = constant <i32: 1> : tile<LENGTHxi32>
  %t = store_view_tko weak %ones, %view[%index] : tile<LENGTHxi32>, !view, tile<i64> -> token
  return
}"""


@pytest.mark.parametrize("length", [1, 4])
@pytest.mark.parametrize("start, stride", [(4, 2**60), (2**62, 1), (2**31, 2**31)])
def test_an_offset_that_would_wrap_around_into_the_array_is_a_fault(length, start, stride):
    module, data = tilery.load(FAR_APART.replace("LENGTH", str(length))), zeros(8)
    with pytest.raises(tilery.KernelFault, match="out-of-bounds"):
        tilery.launch(module, (1,), [data, start + 1, stride, start // length])
    assert not data.any()
