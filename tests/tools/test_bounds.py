import numpy as np
import pytest
from support.checking import floats, ints, reported, run_text, zeros
from support.kernels import ct, run

from tilery.runtime.memory.space import Memory

pytestmark = pytest.mark.usefixtures("whoever_declares_the_ops")
KIND = "out-of-bounds"


@ct.kernel
def copy_tile(x, out, source, target, promise: ct.Constant[bool]):
    tile = ct.load(x, (0, source), (2, 4), padding_mode=ct.PaddingMode.ZERO, check_bounds=not promise)
    ct.store(out, (0, target), tile)


@pytest.mark.parametrize("source, target, name", [(2, 0, "x"), (-1, 0, "x"), (0, 3, "out")])
def test_a_tile_wholly_outside(source, target, name):
    run(copy_tile, 1, floats(2, 5), floats(2, 9), 1, 2, False)
    fault = reported(KIND, run, copy_tile, 1, floats(2, 5), floats(2, 9), source, target, False)
    assert f"along axis 1 lies wholly outside argument '{name}'" in fault.message


def test_a_report_gives_the_index_by_axis_the_shape_and_the_grid():
    fault = reported(KIND, run, copy_tile, 3, floats(2, 5), floats(2, 9), -100, 0, False)
    assert "x[0, -100]" in fault.message and "Triton" not in fault.hint
    assert "the grid is (3, 1, 1); argument 'x' has shape (2, 5)\n" in str(fault)


@ct.kernel
def copy_by(x, out, scale):
    ct.store(out, (ct.bid(0),), ct.load(x, (ct.bid(0) * scale,), (32,)))


@pytest.mark.parametrize("size", [128, 1024, 4096])
def test_an_element_offset_passed_as_a_tile_index_is_named_as_that(size):
    assert "element offset" in reported(KIND, run, copy_by, size // 32, ints(size), ints(size), 32).hint
    assert (
        "element offset"
        not in reported(KIND, run, copy_by, size // 32 + 1, ints(size), ints(2 * size), 1).hint
    )


def test_a_pointer_that_strays_all_the_way_into_another_argument():
    body = """%q = offset %a, %n : tile<ptr<i32>>, tile<i64> -> tile<ptr<i32>>
              %v, %t = load_ptr_tko weak %q : tile<ptr<i32>> -> tile<i32>, token"""
    a, b, memory = ints(4096), ints(4096), Memory()
    distance = -memory.add("a", a).pointer + memory.add("b", b).pointer
    program = "%a: tile<ptr<i32>>, %b: tile<ptr<i32>>, %n: tile<i64>", body, a, b
    assert "argument 0 strays into argument 1" in reported(KIND, run_text, *program, distance // 4).message
    for power in range(30, 61):
        assert "strays" not in reported(KIND, run_text, *program, 2**power + 2048).message


def test_a_false_promise_of_bounds():
    run(copy_tile, 1, floats(2, 8), floats(2, 8), 1, 0, True)
    assert "promised" in reported(KIND, run, copy_tile, 1, floats(2, 7), floats(2, 8), 1, 0, True).message


@ct.kernel
def transposed(x, out):
    ct.store(out, (ct.bid(0), 0), ct.load(x, (ct.bid(0), 0), (4, 2), order="F"))


def test_tile_axes_follow_the_order_of_the_view():
    run(transposed, 2, floats(2, 8), floats(12, 2))
    assert reported(KIND, run, transposed, 3, floats(2, 8), floats(12, 2)).block == (2, 0, 0)


@ct.kernel
def chosen_rows(x, out, row, column):
    rows = row + ct.arange(2, dtype=ct.int32)
    tile = ct.load_advanced_indexing(x, (rows, ct.Slice(column, 4)), padding_mode=ct.PaddingMode.ZERO)
    ct.store(out, (0, 0), tile)


@pytest.mark.parametrize("row, column", [(3, 0), (-2, 0), (0, 6)])
def test_gathered_rows_may_overhang_but_not_all_lie_outside(row, column):
    run(chosen_rows, 1, floats(3, 6), floats(2, 4), 2, 5)
    reported(KIND, run, chosen_rows, 1, floats(3, 6), floats(2, 4), row, column)


@ct.kernel
def fill(first, second):
    first.get_raw_memory().store_offset(ct.arange(8, dtype=ct.int32), 1)
    ct.scatter(second, 0, 2)


def test_a_pointer_that_strays_into_its_neighbour():
    buffer = zeros(16)
    run(fill, 1, buffer[:8], buffer[8:])
    run(fill, 1, buffer, buffer[9:])
    fault = reported(KIND, run, fill, 1, buffer[:6], buffer[6:])
    assert "argument 'first' strays into argument 'second' at index [0] (at [6] in the tile)" in fault.message


@ct.kernel
def read_row(x, out):
    ct.store(out, (0,), x.get_raw_memory().load_offset(ct.arange(4, dtype=ct.int32)))


def test_a_pointer_in_the_gaps_of_a_strided_argument():
    run(read_row, 1, ints(3, 8)[:, :4], zeros(4))
    run(read_row, 1, np.broadcast_to(ints(4), (3, 4)), zeros(4))
    run(read_row, 1, ints(3, 800)[:, :4], zeros(4))
    assert "offset 3, in a gap" in reported(KIND, run, read_row, 1, ints(3, 800)[:, :3], zeros(4)).message
    assert "offset 3, in a gap" in reported(KIND, run, read_row, 1, ints(3, 8)[:, :3], zeros(4)).message


@ct.kernel
def sum_items(items, out):
    for i in range(len(items)):
        ct.scatter(out, i, ct.sum(ct.load(items[i], (0, 0), (2, 2))))


def test_interleaved_arrays_of_a_list_are_in_bounds():
    x = ints(4, 8)
    run(sum_items, 1, [x[:, :2], x[:2, 2:4], x[:2, 6:]], out := zeros(3))
    assert out.tolist() == [22, 30, 46]


@pytest.mark.parametrize("laps_that_store, clean", [(2, True), (1, False)])
def test_an_alloca_in_a_loop_is_new_in_each_lap(laps_that_store, clean):
    body = """
        %zero = constant <i32: 0> : tile<i32>
        %one = constant <i32: 1> : tile<i32>
        %two = constant <i32: 2> : tile<i32>
        for %i in (%zero to %two, step %one) : tile<i32> {
          %a = alloca num_elem = 4, alignment = 16 : tile<ptr<i32>>
          %stores = cmpi less_than %i, %n, signed : tile<i32> -> tile<i1>
          %t = store_ptr_tko weak %a, %one, %stores : tile<ptr<i32>>, tile<i32>, tile<i1> -> token
          %v, %u = load_ptr_tko weak %a token=%t : tile<ptr<i32>> -> tile<i32>, token
          %o, %w = atomic_rmw_tko relaxed device %p, add, %v : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
        }"""
    program = "%p: tile<ptr<i32>>, %n: tile<i32>", body, (total := zeros(1)), laps_that_store
    if clean:
        run_text(*program, grid=3)
        assert total[0] == 6
    else:
        reported("undefined-value", run_text, *program, grid=3)


@pytest.mark.parametrize("stored, clean", [("%a", True), ("%b", False)])
def test_an_alloca_is_undefined_until_it_is_written(stored, clean):
    body = f"""
        %a = alloca num_elem = 2, alignment = 4 : tile<ptr<i32>>
        %one = constant <i32: 1> : tile<i32>
        %b = offset %a, %one : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
        %t = store_ptr_tko weak {stored}, %one : tile<ptr<i32>>, tile<i32> -> token
        %v, %t1 = load_ptr_tko weak %a token=%t : tile<ptr<i32>> -> tile<i32>, token
        %o, %u = atomic_rmw_tko relaxed device %p, add, %v : tile<ptr<i32>>, tile<i32> -> tile<i32>, token"""
    if clean:
        run_text("%p: tile<ptr<i32>>", body, total := zeros(1), grid=5)
        assert total[0] == 5
    else:
        assert "alloca" in str(
            reported("undefined-value", run_text, "%p: tile<ptr<i32>>", body, zeros(1), grid=5)
        )
