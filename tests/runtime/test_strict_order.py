"""In strict mode nothing goes in the order that a test might lean on, and all that is correct still works."""

import os
import subprocess
import sys

import numpy as np
import pytest
from support.checking import reported, zeros
from support.kernels import ct, run

RESIDENT = 132 * 32


@pytest.fixture(autouse=True)
def strict_mode(monkeypatch):
    monkeypatch.setenv("TILERY_STRICT", "1")
    monkeypatch.setenv("TILERY_ARCH", "sm_90")


@ct.kernel
def take_slots(count, slots, lanes: ct.Constant[int]):
    at = ct.bid(0) * lanes + ct.arange(lanes, dtype=ct.int32)
    ct.scatter(slots, at, ct.atomic_add(count, ct.where(at < slots.shape[0], 0, 1), 1))


def slots_of(blocks, lanes, spare=0):
    run(take_slots, blocks, zeros(1), slots := zeros(blocks * lanes - spare), lanes)
    return slots


@pytest.mark.parametrize("blocks, lanes, spare", [(300, 1, 0), (1, 64, 0), (3, 64, 5), (10_000, 1, 0)])
def test_blocks_and_lanes_take_their_slots_in_another_order_at_each_launch(blocks, lanes, spare):
    first, second = (slots_of(blocks, lanes, spare) for _ in range(2))
    assert sorted(first) == sorted(second) == list(range(len(first)))
    assert (first != second).mean() > 0.8 and (first != np.arange(len(first))).mean() > 0.8


@pytest.mark.usefixtures("small_chunks")
def test_no_block_runs_before_it_is_resident():
    slots = slots_of(3 * RESIDENT, 1)
    assert (np.arange(len(slots)) - slots).max() in range(RESIDENT // 2, RESIDENT)


def test_a_run_repeats_and_another_seed_differs():
    script = "from runtime.test_strict_order import *; print(slots_of(20, 1), slots_of(20, 1))"
    outputs = [
        subprocess.check_output(
            [sys.executable, "-c", script],
            env=os.environ | {"TILERY_SEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        for seed in ("", "0", "1")
    ]
    assert outputs[0] == outputs[1] != outputs[2]


@ct.kernel
def reductions(x, first, total, position):
    tile = ct.load(x, (0,), (1024,))
    ct.scatter(first, ct.bid(0), ct.reduce(tile, 0, lambda a, b: ct.where(a != 0, a, b), 0))
    ct.scatter(total, ct.bid(0), ct.sum(tile))
    ct.scatter(position, ct.bid(0), ct.argmax(ct.minimum(tile, 0.5)))


def test_a_reduction_has_an_order_of_its_own_that_is_the_same_each_time():
    x, results = np.random.default_rng(0).random(1024, np.float32), []
    for _ in range(2):
        results.append((np.zeros(3, np.float32), np.zeros(3, np.float32), zeros(3)))
        run(reductions, 3, x, *results[-1])
    first, total, position = (set(np.concatenate(pair)) for pair in zip(*results))
    assert len(first) == len(total) == 1 and first < set(x[1:])
    assert total.pop() == pytest.approx(x.sum(dtype=float), rel=1e-6) and position == {(x >= 0.5).argmax()}


@ct.kernel
def barrier(count):
    ct.atomic_add(count, 0, 1)
    while ct.atomic_add(count, 0, 0) < ct.num_blocks(0) * ct.num_blocks(1):
        pass


def test_a_barrier_needs_all_its_blocks_resident():
    run(barrier, (132, 32), zeros(1))
    assert f"at most {RESIDENT} blocks" in reported("deadlock", run, barrier, RESIDENT + 1, zeros(1)).hint


@ct.kernel
def looks_back(depth, distance):
    other, seen = ct.bid(0) - distance, 0
    if other >= 0 and other < ct.num_blocks(0):
        while seen == 0:
            seen = ct.atomic_add(depth, other, 0)
    ct.atomic_xchg(depth, ct.bid(0), seen + 1)


def test_a_wait_for_a_lower_id_works_on_any_grid():
    run(looks_back, RESIDENT + 500, depth := zeros(RESIDENT + 500), 100)
    assert np.array_equal(depth, np.arange(len(depth)) // 100 + 1)
    reported("deadlock", run, looks_back, 2 * RESIDENT, zeros(2 * RESIDENT), -RESIDENT)


@ct.kernel
def queue_up(counters, order):
    mine = ct.atomic_add(counters, 0, 1)
    while ct.atomic_add(counters, 1, 0) != mine:
        pass
    ct.scatter(order, ct.gather(order, 0) + 1, ct.bid(0))
    ct.scatter(order, 0, mine + 1)
    ct.atomic_add(counters, 1, 1)


@ct.kernel
def last_one_sums(arrived, parts, out):
    ct.scatter(parts, ct.bid(0), ct.bid(0))
    if ct.atomic_add(arrived, 0, 1) == ct.num_blocks(0) - 1:
        ct.scatter(out, 0, ct.sum(ct.load(parts, (0,), (256,), padding_mode=ct.PaddingMode.ZERO)))


@pytest.mark.usefixtures("small_chunks")
def test_the_race_detector_follows_the_order_that_the_atomics_had():
    run(queue_up, 200, zeros(2), order := zeros(201))
    assert sorted(order[1:]) == list(range(200)) != order[1:].tolist()


def test_the_last_block_to_arrive_may_be_any():
    run(last_one_sums, 200, zeros(1), zeros(200), out := zeros(1))
    assert out[0] == sum(range(200))
