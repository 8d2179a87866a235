"""Blocks that wait on one another, on grids of several chunks."""

import numpy as np
import pytest
from support.kernels import ct, line_of, run

import tilery

pytestmark = pytest.mark.usefixtures("small_chunks")
BLOCKS = 200


def zeros(count):
    return np.zeros(count, np.int32)


@ct.kernel
def locked_sum(lock, total):
    for _ in range(2):
        while ct.atomic_cas(lock, 0, 0, 1) == 1:
            pass
        ct.scatter(total, 0, ct.gather(total, 0) + ct.bid(0))
        ct.atomic_xchg(lock, 0, 0)


def test_a_lock_excludes():
    total = zeros(1)
    run(locked_sum, BLOCKS, zeros(1), total)
    assert total[0] == 2 * sum(range(BLOCKS))


@ct.kernel
def rotate_with_barriers(arrived, data):
    me, blocks = ct.bid(0), ct.num_blocks(0)
    for phase in range(3):
        ct.scatter(data, (phase + 1, me), ct.gather(data, (phase, (me + 1) % blocks)))
        ct.atomic_add(arrived, 0, 1)
        while ct.atomic_add(arrived, 0, 0) < (phase + 1) * blocks:
            pass


def test_grid_barriers():
    data = zeros((4, BLOCKS))
    data[0] = np.arange(BLOCKS)
    run(rotate_with_barriers, BLOCKS, zeros(1), data)
    assert np.array_equal(data[3], np.roll(data[0], -3))


@ct.kernel
def relay(waits_for, depth):
    other = ct.gather(waits_for, ct.bid(0))
    seen = 0
    if other >= 0:
        while seen == 0:
            seen = ct.atomic_add(depth, other, 0)
    ct.atomic_xchg(depth, ct.bid(0), seen + 1)


@pytest.mark.parametrize("order", [np.arange(BLOCKS)[::-1], np.random.default_rng(0).permutation(BLOCKS)])
def test_a_chain_of_waits_in_any_order(order):
    waits_for, depth = zeros(BLOCKS), zeros(BLOCKS)
    waits_for[order] = [-1, *order[:-1]]
    run(relay, BLOCKS, waits_for, depth)
    assert np.array_equal(depth[order], np.arange(1, BLOCKS + 1))


@ct.kernel
def never_released(lock, out):
    tries = 0
    while ct.atomic_xchg(lock, 0, 1) == 1:  # spins here
        if tries < 5:
            tries += 2
        else:
            tries += 1
    ct.scatter(out, ct.bid(0), tries)


def test_a_counter_that_feeds_no_exit_does_not_hide_a_deadlock():
    with pytest.raises(tilery.KernelFault, match=line_of("spins here")) as caught:
        run(never_released, BLOCKS, zeros(1), zeros(BLOCKS))
    assert (caught.value.kind, caught.value.block) == ("deadlock", (1, 0, 0))


@ct.kernel
def gives_up(flag, out):
    tries = 0
    while ct.atomic_add(flag, 0, 0) == 0:
        tries += 1
        if tries == 20:
            break
    ct.scatter(out, ct.bid(0), tries)


def test_a_wait_with_a_time_out_is_no_deadlock():
    out = zeros(BLOCKS)
    run(gives_up, BLOCKS, zeros(1), out)
    assert (out == 20).all()


@ct.kernel
def asserts_patience(flag):
    tries = 0
    while ct.atomic_add(flag, 0, 0) == 0:
        tries += 1
        ct.assert_(tries < 100)


def test_a_wait_that_an_assertion_ends_is_no_deadlock():
    with pytest.raises(tilery.KernelFault) as caught:
        run(asserts_patience, 2, zeros(1))
    assert caught.value.kind == "assertion"


@ct.kernel
def follow_links(links, out):
    node = ct.bid(0)
    while node >= 0:
        node = ct.gather(links, node)
    ct.scatter(out, ct.bid(0), node)


def test_a_loop_that_stands_still_without_waiting_is_reported():
    links, out = np.arange(-1, BLOCKS - 1, dtype=np.int32), zeros(BLOCKS)
    run(follow_links, BLOCKS, links, out)
    assert (out == -1).all()
    links[150] = 150
    with pytest.raises(tilery.KernelFault) as caught:
        run(follow_links, BLOCKS, links, out)
    assert (caught.value.kind, caught.value.block) == ("deadlock", (150, 0, 0))


@ct.kernel
def search(data, found):
    i = ct.bid(0)
    while ct.atomic_add(found, 0, 0) == 0:
        if ct.gather(data, i) == 7:
            ct.atomic_xchg(found, 0, i + 1)
        i += ct.num_blocks(0)


def test_a_counter_that_feeds_the_exit_through_memory_is_progress():
    data, found = zeros(5 * BLOCKS), zeros(1)
    data[841] = 7
    run(search, BLOCKS, data, found)
    assert found[0] == 842


@ct.kernel
def condition_wait(lock, item, out):
    while ct.atomic_cas(lock, 0, 0, 1) != 0:
        pass
    if ct.bid(0) == ct.num_blocks(0) - 1:
        ct.scatter(item, 0, 5)
    while ct.gather(item, 0) == 0:
        ct.atomic_xchg(lock, 0, 0)
        while ct.atomic_cas(lock, 0, 0, 1) != 0:
            pass
    ct.scatter(out, ct.bid(0), ct.gather(item, 0))
    ct.atomic_xchg(lock, 0, 0)


def test_a_lock_that_is_dropped_and_retaken_goes_to_others_in_between():
    out = zeros(70)
    run(condition_wait, 70, zeros(1), zeros(1), out)
    assert (out == 5).all()


@ct.kernel
def plain_barrier(flags, out):
    ct.scatter(flags, ct.bid(0), 1)
    i = 0
    while i < ct.num_blocks(0):
        i += ct.gather(flags, i)
    ct.scatter(out, ct.bid(0), i)


def test_a_wait_on_plain_loads_that_move_on():
    out = zeros(70)
    run(plain_barrier, 70, zeros(70), out)
    assert (out == 70).all()


@ct.kernel
def backs_off(flag):
    tries = 0
    while ct.atomic_add(flag, 0, 0) == 0:
        tries += 1
        if tries % 4 != 0:
            continue
        ct.printf("")


def test_a_back_off_does_not_hide_a_deadlock():
    with pytest.raises(tilery.KernelFault, match="deadlock"):
        run(backs_off, BLOCKS, zeros(1))


@ct.kernel
def drain(counters, active, most_active):
    ct.atomic_max(most_active, 0, ct.atomic_add(active, 0, 1))
    while ct.atomic_add(counters, ct.bid(0), 1) < 5:
        pass
    ct.atomic_add(active, 0, -1)


def test_blocks_that_need_no_other_do_not_pile_up():
    counters, most_active = zeros(BLOCKS), zeros(1)
    run(drain, BLOCKS, counters, zeros(1), most_active)
    assert (counters == 6).all()
    assert most_active[0] < BLOCKS / 4
