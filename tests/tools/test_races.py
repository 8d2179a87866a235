import numpy as np
import pytest
from support.checking import ints, lines_of, reported, run_text, zeros
from support.growth import peak_bytes
from support.kernels import ct, run

pytestmark = pytest.mark.usefixtures("whoever_declares_the_ops")
KIND = "data-race"
Order, Scope = ct.MemoryOrder, ct.MemoryScope


@ct.kernel
def shift(source, target, distance, size: ct.Constant[int]):
    tile = ct.load(source, ((ct.bid(0) + distance) % ct.num_blocks(0),), (size,))  # read
    ct.store(target, (ct.bid(0),), tile)  # write


@pytest.mark.parametrize("distance", [1, 3])
@pytest.mark.parametrize("size", [4, 1 << 18], ids=["one chunk", "a chunk for each block"])
def test_a_neighbour_in_place(distance, size):
    x = ints(4 * size)
    run(shift, 4, x, zeros(4 * size), distance, size)
    run(shift, 4, x, x, 0, size)
    fault = reported(KIND, run, shift, 4, x, x, distance, size)
    assert sorted(line.split()[-1] for line in lines_of(fault)) == ["read", "write"]


def test_a_report_names_both_blocks_and_the_element_of_overlapping_arguments():
    x = ints(17)
    fault = reported(KIND, run, shift, 4, x[:16], x[1:], 0, 4)
    assert fault.block == (0, 0, 0)
    assert fault.message == "store to argument 'target' at index [3] races with a read by block (1, 0, 0)"


@ct.kernel
def two_widths(wide, narrow, step):
    ct.scatter(narrow, ct.bid(0) * step + 1, ct.gather(wide, ct.bid(0)).astype(ct.int8))


def test_aliases_of_different_widths():
    x = zeros(4)
    run(two_widths, 4, x, x.view(np.int8), 4)
    assert "'narrow' at index [3]" in reported(KIND, run, two_widths, 4, x, x.view(np.int8), 2).message


@ct.kernel
def mark_rows(out):
    ct.store(out, (ct.bid(0), 0), ct.ones((1, 4), ct.int32))


def test_blocks_that_store_the_same_value_race():
    run(mark_rows, 3, zeros(3, 4))
    assert reported(KIND, run, mark_rows, (3, 2), zeros(3, 4)).block == (0, 1, 0)
    reported(KIND, run, mark_rows, 3, np.lib.stride_tricks.as_strided(zeros(8), (3, 4), (8, 4)))


@ct.kernel
def interleave(even, odd):
    ct.scatter(even, ct.bid(0), 1)
    ct.scatter(odd, 3 - ct.bid(0), 2)


def test_interleaved_arguments_share_no_element():
    x = zeros(8)
    run(interleave, 4, x[::2], x[1::2])
    assert x.tolist() == [1, 2] * 4


def test_halves_of_a_byte_are_distinct_elements():
    body = """
        %x, %y, %z = get_tile_block_id : tile<i32>
        %at = divi %x, %n signed : tile<i32>
        %tv = make_tensor_view %p, shape = [8], strides = [1] : tensor_view<8xf4E2M1FN, strides=[1]>
        %v = make_partition_view %tv : partition_view<tile=(2), tensor_view<8xf4E2M1FN, strides=[1]>>
        %c = constant <f4E2M1FN: 1.0> : tile<2xf4E2M1FN>
        %t = store_view_tko weak %c, %v[%at] : tile<2xf4E2M1FN>,
            partition_view<tile=(2), tensor_view<8xf4E2M1FN, strides=[1]>>, tile<i32> -> token"""
    program = "%p: tile<ptr<f4E2M1FN>>, %n: tile<i32>", body, np.zeros(4, np.uint8)
    run_text(*program, 1, grid=4)
    reported(KIND, run_text, *program, 2, grid=4)


@ct.kernel
def clear_then_add(total):
    if ct.bid(0) == 0:
        ct.scatter(total, 0, 0)
    ct.atomic_add(total, 0, 1, memory_order=Order.RELAXED)


def test_an_atomic_races_with_a_plain_access():
    assert "both accesses atomic" in reported(KIND, run, clear_then_add, 3, zeros(1)).hint


@ct.kernel
def count(total, scope: ct.Constant):
    ct.atomic_add(total, 0, 1, memory_scope=scope)


def test_atomics_need_a_scope_that_has_both_blocks():
    run(count, 3, zeros(1), Scope.DEVICE)
    run(count, 3, zeros(1), Scope.SYS)
    assert "scope" in reported(KIND, run, count, 3, zeros(1), Scope.BLOCK).hint


@ct.kernel
def locked(lock, total, take: ct.Constant, give: ct.Constant, scope: ct.Constant, late: ct.Constant[bool]):
    while ct.atomic_cas(lock, 0, 0, 1, memory_order=take, memory_scope=scope) == 1:
        pass
    value = ct.gather(total, 0) + 1
    if not late:
        ct.scatter(total, 0, value)
    ct.atomic_xchg(lock, 0, 0, memory_order=give, memory_scope=scope)
    if late:
        ct.scatter(total, 0, value)


@pytest.mark.parametrize(
    "flaw",
    [
        (Order.RELAXED, Order.RELEASE, Scope.DEVICE, False),
        (Order.ACQUIRE, Order.RELAXED, Scope.DEVICE, False),
        (Order.RELEASE, Order.ACQUIRE, Scope.DEVICE, False),
        (Order.ACQUIRE, Order.RELEASE, Scope.BLOCK, False),
        (Order.ACQUIRE, Order.RELEASE, Scope.DEVICE, True),
    ],
)
def test_a_lock(flaw):
    run(locked, 20, zeros(1), total := zeros(1), Order.ACQUIRE, Order.RELEASE, Scope.DEVICE, False)
    assert total[0] == 20
    reported(KIND, run, locked, 20, zeros(1), zeros(1), *flaw)


@ct.kernel
def last_one_sums(arrived, parts, out, order: ct.Constant, missing):
    ct.scatter(parts, ct.bid(0), ct.bid(0))
    if ct.atomic_add(arrived, 0, 1, memory_order=order) == ct.num_blocks(0) - 1 - missing:
        ct.scatter(out, 0, ct.sum(ct.load(parts, (0,), (64,), padding_mode=ct.PaddingMode.ZERO)))
        ct.scatter(arrived, 0, 0)


@pytest.mark.parametrize(
    "flaw", [(Order.RELAXED, 0), (Order.RELEASE, 0), (Order.ACQUIRE, 0), (Order.ACQ_REL, 1)]
)
def test_the_last_block_to_arrive_sums_the_parts(flaw):
    run(last_one_sums, 40, zeros(1), zeros(40), out := zeros(1), Order.ACQ_REL, 0)
    assert out[0] == 780
    reported(KIND, run, last_one_sums, 40, zeros(1), zeros(40), out, *flaw)


def meet(arrived, round):
    ct.atomic_add(arrived, 0, 1, memory_order=Order.RELEASE)
    while ct.atomic_add(arrived, 0, 0, memory_order=Order.ACQUIRE) < round * ct.num_blocks(0):
        pass


@ct.kernel
def rotate(arrived, x, twice: ct.Constant[bool]):
    for step in range(2):
        value = ct.gather(x, (ct.bid(0) + 1) % ct.num_blocks(0))
        meet(arrived, 2 * step + 1 if twice else step + 1)
        ct.scatter(x, ct.bid(0), value)
        if twice:
            meet(arrived, 2 * step + 2)


def test_barriers_between_reading_and_writing():
    run(rotate, 20, zeros(1), x := ints(20), True)
    assert x.tolist() == np.roll(ints(20), -2).tolist()
    reported(KIND, run, rotate, 20, zeros(1), x, False)


@ct.kernel
def arrive_and_go_on(arrived, x, out, wait: ct.Constant[bool]):
    ct.scatter(x, ct.bid(0), 1)
    ct.atomic_add(arrived, 0, 1)
    if wait:
        while ct.atomic_add(arrived, 0, 0, memory_order=Order.RELAXED) < ct.num_blocks(0):
            pass
        ct.atomic_add(arrived, 0, 0, memory_order=Order.ACQUIRE)
    ct.scatter(out, ct.bid(0), ct.gather(x, ct.bid(0) - 1))


def test_an_acquire_counts_only_if_the_block_has_looked_at_an_atomic():
    run(arrive_and_go_on, 5, zeros(1), zeros(5), zeros(5), True)
    reported(KIND, run, arrive_and_go_on, 5, zeros(1), zeros(5), zeros(5), False)


@ct.kernel
def chain(ready, x, reach):
    me = ct.bid(0)
    if me + 1 < ct.num_blocks(0):
        while ct.load(ready, (me + 1,), (), memory_order=Order.ACQUIRE, memory_scope=Scope.DEVICE) == 0:
            pass
    ct.scatter(x, me, ct.gather(x, me + reach) + 1)
    ct.store(ready, (me,), 1, memory_order=Order.RELEASE, memory_scope=Scope.DEVICE)


def test_order_is_transitive():
    run(chain, 9, zeros(9), x := zeros(9), 3)
    assert x.tolist() == [3, 3, 3, 2, 2, 2, 1, 1, 1]
    reported(KIND, run, chain, 9, np.int32([0, 0, 0, 0, 1, 0, 0, 0, 0]), x, 3)


@ct.kernel
def overwrite_when_read(done, x, out, silent):
    if ct.bid(0) == 0:
        while ct.atomic_add(done, 0, 0) < ct.num_blocks(0) - 1:
            pass
        ct.scatter(x, 0, 0)
    else:
        ct.scatter(out, ct.bid(0), ct.gather(x, 0))
        if ct.bid(0) == silent:
            ct.atomic_add(done, 0, 1, memory_order=Order.RELAXED)
        else:
            ct.atomic_add(done, 0, 1, memory_order=Order.RELEASE)


def test_one_reader_of_many_that_does_not_release():
    run(overwrite_when_read, 40, zeros(1), ints(1), zeros(40), -1)
    fault = reported(KIND, run, overwrite_when_read, 40, zeros(1), ints(1), zeros(40), 17)
    assert "a read by block (17, 0, 0)" in fault.message


@ct.kernel
def publish(arrived, x, out):
    ct.scatter(x, ct.bid(0), 1)
    ticket = ct.atomic_add(arrived, 0, 1)
    ct.scatter(out, ct.bid(0), ct.gather(x, ticket // 2))


def test_memory_grows_with_the_grid_and_not_its_square():
    def peak(blocks):
        return peak_bytes(run, publish, blocks, zeros(1), zeros(blocks), zeros(blocks))

    peak(16)
    assert peak(2048) < 5 * peak(512)


def test_memory_follows_the_elements_of_columns_and_not_their_span():
    x = zeros(2000, 2000)
    run(publish, 4, zeros(1), x[:, 0], x[:, 1])
    assert peak_bytes(run, publish, 4, zeros(1), x[:, 0], x[:, 1]) < x.nbytes / 16


def test_columns_of_one_matrix_race_only_where_they_meet():
    x = zeros(4, 64)
    run(interleave, 4, x[:, 0], x[:, 1])
    assert "'odd' at index [3]" in reported(KIND, run, interleave, 4, x[:, 5], x[:, 5]).message


@ct.kernel
def reads_back(a, b, out, tiles):
    for i in range(tiles):
        ct.store(a, (i,), ct.full((8,), 7, ct.int32))  # write
    ct.store(out, (0,), ct.load(b, (0,), (8,)))  # read


def test_a_store_read_back_through_an_overlapping_argument():
    x = zeros(32)
    run(reads_back, 1, x, x[24:], zeros(8), 3)
    fault = reported(KIND, run, reads_back, 1, x, x[20:], zeros(8), 3)
    assert [line.split()[-1] for line in lines_of(fault)] == ["read", "write"]
    assert "argument 'a' and argument 'b' overlap" in fault.hint


@ct.kernel
def rewrites(x, laps):
    for i in range(laps):
        if (i + ct.bid(0)) % 3 != 0:
            ct.store(x, (ct.bid(0),), ct.load(x, (ct.bid(0),), (4,)) + 1)


def test_tokens_are_followed_through_loops_and_branches():
    run(rewrites, 5, x := zeros(20), 6)
    assert (x == 4).all()


@pytest.mark.parametrize("token, clean", [("%last", True), ("%root", False)])
def test_a_store_in_a_loop_must_follow_its_own_last_lap(token, clean):
    body = f"""%root = make_token : token
        %zero = constant <i32: 0> : tile<i32>
        %one = constant <i32: 1> : tile<i32>
        %end = for %i in (%zero to %n, step %one) : tile<i32> iter_values(%last = %root) -> (token) {{
          %t = store_ptr_tko weak %p, %i token={token} : tile<ptr<i32>>, tile<i32> -> token
          continue %t : token
        }}"""
    program = run_text, "%p: tile<ptr<i32>>, %n: tile<i32>", body, zeros(1)
    program[0](*program[1:], 1)
    program[0](*program[1:], 2) if clean else reported(KIND, *program, 2)


@ct.kernel
def scatter_rows(index, values, out):
    at = ct.load(index, (ct.bid(0),), (8,))
    ct.scatter(out, (ct.bid(0), at), ct.load(values, (ct.bid(0),), (8,)))


def test_lanes_of_one_store_race_exactly_when_they_differ_on_an_element():
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(60):
        index, values = (
            random.integers(-4, 16, (2, 8), np.int32),
            (random.random((2, 8)) < 0.2).astype(np.int32),
        )
        pairs = [{(at, value) for at, value in zip(*row) if at >= 0} for row in zip(index, values)]
        races = any(len(own) > len({at for at, _ in own}) for own in pairs)
        launch = scatter_rows, 2, index.ravel(), values.ravel(), zeros(2, 16)
        assert "different values" in reported(KIND, run, *launch).message if races else run(*launch) is None
        outcomes.add(races)
    assert outcomes == {False, True}


@ct.kernel
def numbered(out):
    ct.store(out, (0, 0), ct.arange(16, dtype=ct.int32).reshape((4, 4)))


def test_a_tile_stored_to_an_array_that_overlaps_itself():
    fault = reported(KIND, run, numbered, 1, np.lib.stride_tricks.as_strided(zeros(16), (4, 4), (12, 4)))
    assert "lanes [0, 3] and [1, 0]" in fault.message
