"""The detectors against the definition of a race, on random programs whose blocks run in lockstep."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.checking import reported, zeros
from support.kernels import ct, run

import tilery
from tilery.tools.check.races.clocks import first_ahead, height_for, join, single, time_of

BLOCKS, CELLS, IDLE = 3, 3, -1
ACCESSES = [
    *[("load", "weak"), ("store", "weak")] * 2,
    *[("update", "acq_rel device")] * 3,
    ("load", "relaxed device"), ("load", "acquire device"),
    ("store", "relaxed sys"), ("store", "release device"),
    ("update", "relaxed device"), ("update", "acquire sys"), ("update", "release device"),
    ("update", "acq_rel tl_blk"),
]  # fmt: skip
STATEMENTS = {
    "load": "%v{n}, %t{n} = load_ptr_tko {how} %p{n}, %m{n} {after} : {types}, tile<i1> -> tile<i32>, token",
    "store": "%t{n} = store_ptr_tko {how} %p{n}, %x, %m{n} {after} : {types}, tile<i32>, tile<i1> -> token",
    "update": "%v{n}, %t{n} = atomic_rmw_tko {how} %p{n}, add, %x, %m{n} {after} : {types}, tile<i32>,"
    " tile<i1> -> tile<i32>, token",
}


def program(accesses, waits_for=None):
    """Each step of a block touches the cell that a table names, or none. By default it waits for the last."""
    lines = [
        "entry @k(%cells: tile<ptr<i32>>, %table: tile<ptr<i32>>) {",
        "%x, %y, %z = get_tile_block_id : tile<i32>",
        f"%blocks = constant <i32: {BLOCKS}> : tile<i32>",
        "%root = make_token : token",
        "%row0 = offset %table, %x : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>",
    ]
    for n, (kind, how) in enumerate(accesses):
        earlier = "".join(f", %t{m}" for m in (waits_for[n] if waits_for else range(n)[-1:]))
        lines += [
            f"%after{n} = join_tokens %root, %root{earlier} : token",
            f"%cell{n}, %u{n} = load_ptr_tko weak %row{n} : tile<ptr<i32>> -> tile<i32>, token",
            f"%row{n + 1} = offset %row{n}, %blocks : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>",
            f"%m{n} = cmpi greater_than_or_equal %cell{n}, %y, signed : tile<i32> -> tile<i1>",
            f"%p{n} = offset %cells, %cell{n} : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>",
            STATEMENTS[kind].format(n=n, how=how, after=f"token=%after{n}", types="tile<ptr<i32>>"),
        ]
        if kind != "store":  # an acquire whose result is never used orders nothing
            lines.append(f"%used{n} = absi %v{n} : tile<i32>")
    return tilery.load("\n".join([*lines, "return", "}"]))


def has_race(accesses, table):
    """Keeps, for each block and cell, the whole set of accesses that it has come to follow."""
    past = [set() for _ in range(BLOCKS)]
    released, releaser, events = [set() for _ in range(CELLS)], [None] * CELLS, []
    for ((kind, how), row), block in itertools.product(zip(accesses, table), range(BLOCKS)):
        if (cell := row[block]) == IDLE:
            continue
        atomic = how != "weak" and "tl_blk" not in how
        if atomic and how.startswith("acq"):
            past[block] |= released[cell]
        for number, (other_cell, other_kind, other_atomic) in enumerate(events):
            conflicts = (
                other_cell == cell and {kind, other_kind} != {"load"} and not (atomic and other_atomic)
            )
            if conflicts and number not in past[block]:
                return True
        past[block].add(len(events))
        events.append((cell, kind, atomic))
        if atomic and how.startswith(("release", "acq_rel")):
            released[cell] = past[block] | (released[cell] if kind == "update" else set())
            releaser[cell] = block
        elif kind == "store" and not (atomic and releaser[cell] == block):
            released[cell] = set()
    return False


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(ACCESSES), min_size=2, max_size=6), st.integers(0, 2**32))
def test_a_race_is_reported_exactly_when_there_is_one(accesses, seed):
    module, random = program(accesses), np.random.default_rng(seed)
    for _ in range(20):
        table = np.maximum(random.integers(-2, CELLS, (len(accesses), BLOCKS)), IDLE).astype(np.int32)
        try:
            tilery.launch(module, (BLOCKS,), (np.zeros(CELLS, np.int32), table))
            kind = None
        except tilery.KernelFault as fault:
            kind = fault.kind
        assert kind == ("data-race" if has_race(accesses, table.tolist()) else None), table


def lacks_a_token(accesses, waits_for, cells):
    """Whether a step of one block is not ordered after the last write to its cell."""
    follows, writer = [], {}
    for n, ((kind, how), cell) in enumerate(zip(accesses, cells)):
        follows.append(set(waits_for[n]).union(*(follows[m] for m in waits_for[n])))
        if cell in writer and writer[cell] not in follows[n] and "weak" in (how, accesses[writer[cell]][1]):
            return True
        if kind != "load" and cell != IDLE:
            writer[cell] = n
    return False


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(ACCESSES[:5]), min_size=2, max_size=6), st.integers(0, 2**32))
def test_a_missing_token_is_reported_exactly_when_there_is_one(accesses, seed):
    random = np.random.default_rng(seed)
    waits_for = [np.flatnonzero(random.random(n) < 0.5).tolist() for n in range(len(accesses))]
    module = program(accesses, waits_for)
    for _ in range(10):
        own = random.integers(IDLE, 2, (len(accesses), BLOCKS))
        table = np.where(own == IDLE, IDLE, own + 2 * np.arange(BLOCKS)).astype(np.int32)
        launch = tilery.launch, module, (BLOCKS,), (zeros(2 * BLOCKS), table)
        if any(lacks_a_token(accesses, waits_for, cells) for cells in own.T.tolist()):
            assert "own write" in reported("data-race", *launch).message
        else:
            launch[0](*launch[1:])


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 299), st.integers(1, 5), st.integers(0), st.integers(0)), max_size=30)
)
def test_clocks_behave_as_plain_vectors(steps):
    clocks = [(None, np.zeros(300, int))]
    for block, time, left, right in steps:
        clocks.append((single(block, time, height_for(300)), time * (np.arange(300) == block)))
        (a, a_times), (b, b_times) = clocks[left % len(clocks)], clocks[right % len(clocks)]
        assert first_ahead(a, b) == next(iter(np.flatnonzero(a_times > b_times)), None)
        clocks.append((join(a, b), np.maximum(a_times, b_times)))
    for clock, times in clocks[-3:]:
        assert [time_of(clock, block) for block in range(300)] == times.tolist()


@ct.kernel
def move_tiles(table, x, flags, synchronises: ct.Constant[bool]):
    row = ct.bid(1) * ct.num_blocks(0) + ct.bid(0)
    at = ct.gather(table, (row, 0)), ct.gather(table, (row, 1))
    total = ct.sum(ct.load(x, at, (2, 4), padding_mode=ct.PaddingMode.ZERO))
    if synchronises:  # with itself alone
        total += ct.atomic_add(flags, row, 1)
    if ct.gather(table, (row, 2)) >= 0:
        ct.store(
            x, (ct.gather(table, (row, 2)), ct.gather(table, (row, 3))), ct.full((4, 2), total, ct.int32)
        )


@pytest.mark.parametrize("synchronises", [False, True])
def test_ragged_tiles_race_exactly_when_they_share_an_element(synchronises):
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(100):
        table = random.integers([0, 0, -2, 0], [5, 3, 3, 5], (4, 4)).astype(np.int32)
        reads, writes = np.zeros((2, 4, 9, 9), bool)
        for block, (i, j, k, m) in enumerate(table):
            reads[block, 2 * i : 2 * i + 2, 4 * j : 4 * j + 4] = True
            writes[block, 4 * k : 4 * k + 4, 2 * m : 2 * m + 2] = k >= 0
        races = (writes.any(0) & ((reads | writes).sum(0) > 1)).any()
        launch = move_tiles, (2, 2), table, zeros(9, 12)[:, 3:], zeros(4), synchronises
        reported("data-race", run, *launch) if races else run(*launch)
        outcomes.add(races)
    assert outcomes == {False, True}
