"""Blocks that wait on one another, on grids of several chunks."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.growth import peak_bytes
from support.kernels import Bystander, ct, line_of, run

import tilery
from tilery.plugin import hookimpl

pytestmark = pytest.mark.usefixtures("small_chunks", "either_tier")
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
    links[150:] = np.concatenate([np.roll(part, 1) for part in np.split(np.arange(150, BLOCKS), [7, 18, 31])])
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
    counters, most_active = zeros(1000), zeros(1)
    run(drain, 1000, counters, zeros(1), most_active)
    assert (counters == 6).all()
    assert most_active[0] < 64  # one chunk


@ct.kernel
def signal_until_heard(flag, done):
    if ct.bid(0) == 0:
        while ct.atomic_add(done, 0, 0) == 0:
            ct.store(flag, 0, 1, memory_order=ct.MemoryOrder.RELEASE, memory_scope=ct.MemoryScope.DEVICE)
    else:
        for _ in range(3):
            while ct.atomic_xchg(flag, 0, 0) == 0:
                pass
        ct.atomic_xchg(done, 0, 1)


def test_a_waiter_whose_store_was_overwritten_goes_on():
    run(signal_until_heard, 2, zeros(1), done := zeros(1))
    assert done[0] == 1


@ct.kernel
def marks_a_cycle(following, visited):
    i = 0
    while i >= 0:
        ct.scatter(visited, i, 1)
        i = ct.gather(following, i)


@ct.kernel
def flag_under_lock(lock, flag):
    ready = 0
    while ready == 0:
        while ct.atomic_cas(lock, 0, 0, 1) == 1:
            pass
        ready = ct.gather(flag, 0)
        ct.atomic_xchg(lock, 0, 0)


@ct.kernel
def empty_semaphore(free, unused):
    while ct.atomic_add(free, 0, -1) <= 0:
        ct.atomic_add(free, 0, 1)


@ct.kernel
def counts_its_tries_in_memory(flag, tries):
    while ct.atomic_add(flag, 0, 0) == 0:
        ct.atomic_add(tries, 0, 1)


@pytest.mark.parametrize("blocks", [1, 3, 70])
@pytest.mark.parametrize(
    "kernel", [marks_a_cycle, flag_under_lock, empty_semaphore, counts_its_tries_in_memory]
)
def test_a_loop_that_writes_and_never_ends_is_reported(kernel, blocks):
    first = np.int32([1, 2, 0]) if kernel is marks_a_cycle else zeros(1)
    with pytest.raises(tilery.KernelFault, match="deadlock"):
        run(kernel, blocks, first, zeros(3))


@ct.kernel
def counts_through_memory(count, out):
    while ct.gather(count, ct.bid(0)) < 300:
        ct.scatter(count, ct.bid(0), ct.gather(count, ct.bid(0)) + 1)


def test_progress_in_memory_alone_is_no_deadlock():
    run(counts_through_memory, 70, count := zeros(70), zeros(1))
    assert (count == 300).all()


@ct.kernel
def two_forks(forks, meals):
    left, right = ct.bid(0), (ct.bid(0) + 1) % ct.num_blocks(0)
    hungry = True
    while hungry:
        if ct.atomic_cas(forks, left, 0, 1) == 0:
            if ct.atomic_cas(forks, right, 0, 1) == 0:
                ct.atomic_add(meals, 0, 1)
                ct.atomic_xchg(forks, right, 0)
                hungry = False
            ct.atomic_xchg(forks, left, 0)


def test_blocks_that_foil_each_other_only_in_lockstep_get_through():
    run(two_forks, 5, zeros(5), meals := zeros(1))
    assert meals[0] == 5


@ct.kernel
def backs_off_within_a_lap(flags, total):
    me = ct.bid(0)
    for _ in range(3):
        ct.atomic_xchg(flags, me, 1)
        while ct.atomic_add(flags, 1 - me, 0) == 1:
            ct.atomic_xchg(flags, me, 0)
            ct.atomic_xchg(flags, me, 1)
        ct.scatter(total, 0, ct.gather(total, 0) + 1)
        ct.atomic_xchg(flags, me, 0)


def test_blocks_that_get_through_only_at_uneven_speeds_do():
    run(backs_off_within_a_lap, 2, zeros(2), total := zeros(1))
    assert total[0] == 6


@ct.kernel
def waits_under_a_lock(lock, turn, speaks: ct.Constant[bool]):
    mine = ct.num_blocks(0) - 1 - ct.bid(0)
    while ct.atomic_cas(lock, 0, 0, 1) == 1:
        pass
    while ct.gather(turn, 0) != mine:
        ct.atomic_xchg(lock, 0, 0)
        while ct.atomic_cas(lock, 0, 0, 1) == 1:
            pass
    if speaks:
        ct.printf("%d ", mine)
    ct.scatter(turn, 0, mine + 1)
    ct.atomic_xchg(lock, 0, 0)


def test_no_block_is_starved_of_a_lock():
    with tilery.using(batches := Batches()):
        run(waits_under_a_lock, 20, zeros(1), zeros(1), False)
    assert len(batches.sizes["turn"]) < 20 * 20


def test_what_blocks_print_in_their_turns_comes_in_that_order(capsys):
    run(waits_under_a_lock, 6, zeros(1), zeros(1), True)
    assert capsys.readouterr().out == "0 1 2 3 4 5 "


@ct.kernel
def diverging(locks, sums, out, seed):
    """Takes a lock in one branch and drops it in another, in a loop that blocks leave at different times."""
    me = ct.bid(1) * ct.num_blocks(0) + ct.bid(0)
    lanes = me * 4 + ct.arange(4, dtype=ct.int32)
    own = lanes * seed
    if (me + seed) % 7 == 0:
        return
    for lap in range(me % 3, (me * seed) % 5, 1 + me % 2):
        slot, takes = (me + lap) % locks.shape[0], (me + lap + seed) % 3 != 0
        if takes:
            while ct.atomic_cas(locks, slot, 0, 1) == 1:
                pass
            ct.store(sums, (slot,), ct.load(sums, (slot,), (4,)) + own)
        own += lap
        if takes:
            ct.atomic_xchg(locks, slot, 0)
    ct.scatter(out, lanes, own)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.integers(1, 12), st.integers(1, 4), st.integers(1, 5), st.integers(2, 50), st.booleans())
def test_blocks_part_and_meet_again_with_their_own_values(width, height, locks, seed, one_at_a_time):
    sums, out = np.zeros((2, locks, 4), np.int32), np.zeros((2, width * height, 4), np.int32)
    for me in (me for me in range(width * height) if (me + seed) % 7):
        own = (me * 4 + np.arange(4, dtype=np.int32)) * seed
        for lap in range(me % 3, (me * seed) % 5, 1 + me % 2):
            sums[1, (me + lap) % locks] += own * ((me + lap + seed) % 3 != 0)
            own += lap
        out[1, me] = own
    with tilery.using(*[Bystander()] * one_at_a_time):
        run(diverging, (width, height), zeros(locks), sums[0].ravel(), out[0].ravel(), seed)
    assert np.array_equal(*sums) and np.array_equal(*out)


class Batches:
    def __init__(self):
        self.sizes = defaultdict(list)

    @hookimpl
    def tilery_observe(self):
        return self

    def access(self, context, access):
        self.sizes[access.footprint.pieces[0].allocation.argument].append(access.blocks)


@ct.kernel
def around_a_lock(before, locks, inside, after):
    slot = ct.gather(before, ct.bid(0)) % locks.shape[0]
    while ct.atomic_cas(locks, slot, 0, 1) == 1:
        pass
    ct.scatter(inside, slot, 1)
    ct.atomic_xchg(locks, slot, 0)
    ct.scatter(after, ct.bid(0), slot)


def test_blocks_run_in_lockstep_before_a_wait_after_it_and_under_different_locks():
    with tilery.using(batches := Batches()):
        run(around_a_lock, 60, np.arange(60, dtype=np.int32), zeros(4), zeros(4), zeros(60))
    assert [batches.sizes[name] for name in ("before", "inside", "after")] == [[60], [4] * 15, [60]]


@ct.kernel
def in_turn(turns, counter):
    while ct.atomic_add(counter, 0, 0) != ct.gather(turns, ct.bid(0)):
        pass
    ct.atomic_add(counter, 0, 1)


def chain_of(order):
    waits_for = zeros(len(order))
    waits_for[order] = [-1, *order[:-1]]
    return relay, waits_for, zeros(len(order))


WAITS = {
    "lock": lambda n: (locked_sum, zeros(1), zeros(1)),
    "barriers": lambda n: (rotate_with_barriers, zeros(1), zeros((4, n))),
    "tickets": lambda n: (in_turn, np.arange(n, dtype=np.int32), zeros(1)),
    "tickets backwards": lambda n: (in_turn, np.arange(n, dtype=np.int32)[::-1].copy(), zeros(1)),
    "shuffled chain": lambda n: chain_of(np.random.default_rng(0).permutation(n)),
}


@pytest.mark.parametrize("checked", ["0", "1"])
@pytest.mark.parametrize("wait", WAITS)
@pytest.mark.parametrize("either_tier", ["never"], indirect=True)
def test_the_accesses_of_a_wait_grow_as_the_grid_does(wait, checked, monkeypatch):
    monkeypatch.setenv("TILERY_CHECK", checked)

    def accesses(blocks):
        kernel, *arguments = WAITS[wait](blocks)
        with tilery.using(batches := Batches()):
            run(kernel, blocks, *arguments)
        return sum(map(sum, batches.sizes.values()))

    assert accesses(1300) < 13 * accesses(130)


@ct.kernel
def work_queue(taken, x, out, trips):
    while ct.atomic_add(taken, 0, 1) < 2:
        total = ct.zeros((16384,), ct.int32)
        for k in range(trips):
            total += ct.load(x, k % 4, 16384)
        ct.store(out, 0, total)


def test_a_lap_keeps_no_copy_of_what_it_loads():
    x, out = zeros(4 * 16384), zeros(16384)
    run(work_queue, 1, zeros(1), x, out, 1)
    assert peak_bytes(run, work_queue, 1, zeros(1), x, out, 500) < 4 * x.nbytes
