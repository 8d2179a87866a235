"""The boxes on the page are the elements that were touched, whatever the layout and the kind of access."""

import math
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.pages import painted
from support.seeds import seeds

import tilery
from parity.random_kernels import generate, module_text
from tilery.optests.case import find_cases
from tilery.optests.running import problems
from tilery.plugin import hookimpl
from tilery.tools.record import boxes

quickly = settings(
    max_examples=40,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


class LaneByLane:
    """The slow way to the same: for each launch, counts by argument, layer and block."""

    def __init__(self):
        self.launches = []

    @hookimpl
    def tilery_observe(self, launch):
        self.launches.append(defaultdict(int))
        return self

    def access(self, context, access):
        shape, bits = context.batch + access.shape, access.element.bits
        layer = "reads" if access.kind == "load" else "writes"
        for piece in access.footprint.pieces:
            home, cells = piece.allocation, np.full(access.footprint.shape, -1)
            cells[piece.target] = piece.cell_indices()
            offsets = sum(at * stride for at, stride in zip(np.indices(home.array.shape), home.array.strides))
            per_block = np.broadcast_to(cells, shape).reshape(math.prod(context.batch), -1)
            for block, own in zip(context.block_numbers.ravel(), per_block):
                starts = np.sort(own[own >= 0]) * bits + home.first_bit(access.element)
                hits = np.searchsorted(starts, 8 * offsets, "right")
                hits -= np.searchsorted(starts + bits, 8 * offsets, "right")
                if home.argument is not None:
                    self.launches[-1][home.argument, layer, block] += hits


def assert_agree(reference, shown):
    assert len(shown) == len(reference.launches)
    for counts, launch in zip(reference.launches, shown):
        totals = defaultdict(int)
        for (argument, layer, block), want in counts.items():
            assert np.array_equal(painted(launch["arrays"][argument], layer, block), np.atleast_1d(want))
            totals[argument, layer] += want
        for argument, array in launch["arrays"].items():
            for layer in ("reads", "writes") if argument is not None else ():
                assert (painted(array, layer) == totals[argument, layer]).all()
            if np.any(writes := totals[argument, "writes"]):
                assert (painted(array, "unwritten") == (writes == 0)).all()
                assert array["elements"]["unwritten"] == np.sum(writes == 0)


@pytest.mark.parametrize("seed", seeds(15))
def test_a_random_kernel(seed, pictures):
    kernel = generate(seed)
    module, plain, recorded = tilery.load(module_text([kernel])), *(kernel.fresh_arguments() for _ in "ab")
    tilery.launch(module, kernel.grid, plain)
    with tilery.using(reference := LaneByLane()), tilery.record() as run:
        tilery.launch(module, kernel.grid, recorded)
    assert_agree(reference, pictures(run))
    assert [each.tobytes() for each in recorded] == [each.tobytes() for each in plain]


@pytest.mark.parametrize(
    "case", find_cases(Path(__file__).parents[2] / "optests" / "memory"), ids=lambda case: case.path.stem
)
def test_an_optest_of_memory(case, pictures):
    with tilery.using(reference := LaneByLane()), tilery.record() as run:
        assert problems(case) == []
    assert_agree(reference, pictures(run))


@st.composite
def layouts(draw):
    """A view of three axes: in any order, with gaps and an offset."""
    shape = draw(st.tuples(*[st.integers(1, 9)] * 3))
    steps, order = draw(st.tuples(*[st.integers(1, 2)] * 3)), draw(st.permutations(range(3)))
    whole = np.full([shape[axis] * steps[axis] + 1 for axis in order], -1, np.int32)
    return whole.transpose(np.argsort(order))[tuple(slice(1, None, step) for step in steps)]


@pytest.fixture(scope="module")
def signing():
    ct = pytest.importorskip("cuda.tile")
    import tilery.cpu

    @ct.kernel
    def sign(out, BY_INDEX: ct.Constant[bool]):
        x, y, z = ct.bid(0), ct.bid(1), ct.bid(2)
        number = ct.full((2, 4, 4), x + ct.num_blocks(0) * (y + ct.num_blocks(1) * z), ct.int32)
        if BY_INDEX:
            two, four = ct.arange(2, dtype=ct.int32), ct.arange(4, dtype=ct.int32)
            index = (2 * x + two[:, None, None], 4 * y + four[None, :, None], 4 * z + four[None, None, :])
            ct.scatter(out, index, number)
        else:
            ct.store(out, (x, y, z), number)

    tilery.cpu.enable()
    return lambda grid, *args: ct.launch(None, grid, sign, args)


@quickly
@given(layouts(), st.booleans(), st.data())
def test_blocks_that_store_their_own_numbers(signing, pictures, out, by_index, data):
    out[...] = -1
    grid = tuple(data.draw(st.integers(1, -(-extent // tile))) for extent, tile in zip(out.shape, (2, 4, 4)))
    with tilery.record() as run:
        signing(grid, out, by_index)
    array = pictures(run)[0]["arrays"]["out"]
    blocks = {number: block[::-1] for number, block in enumerate(np.ndindex(grid[::-1]))}
    for number in blocks:
        assert (painted(array, "writes", number) == (out == number)).all()
    assert (painted(array, "unwritten") == (out < 0)).all() and array["elements"]["rewritten"] == 0
    assert set(array["layers"]["overhangs"][:, 1]) == {n for n in blocks if np.sum(out == n) < 32}
    for index in list(np.ndindex(out.shape))[::7]:
        writer = run.writer(out, index)
        assert (writer and writer.block) == blocks.get(out[index])


@quickly
@given(st.lists(st.integers(1, 6), min_size=1, max_size=4), st.data())
def test_overlaps_are_counted_as_by_painting(shape, data):
    sides = [st.lists(st.integers(0, n), min_size=2, max_size=2, unique=True).map(sorted) for n in shape]
    drawn = np.array(data.draw(st.lists(st.tuples(*sides), min_size=1, max_size=8)))
    want = np.zeros(shape, int)
    for box in drawn:
        want[tuple(slice(*side) for side in box)] += 1
    table = boxes.joined(boxes.table(0, drawn[..., 0].T, drawn[..., 1].T))
    sums, edges = boxes.overlaps(table, table[boxes.TIMES], tuple(shape))
    twice, elements = boxes.covering(sums > 1, edges, 1000)
    got = painted({"shape": shape, "layers": {"twice": twice[boxes.SITE :].T}}, "twice")
    assert (got == (want > 1)).all() and elements == np.sum(want > 1)
