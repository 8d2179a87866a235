"""Each kernel has a planted bug, and with `fixed` is its correct twin."""

import numpy as np
import pytest
from support.checking import floats, ints, lines_of, reported, zeros
from support.kernels import ct, run

Fixed = ct.Constant[bool]
ZERO, UNSET = ct.PaddingMode.ZERO, ct.PaddingMode.UNDETERMINED
TWINS = []


def twin(grid, arguments):
    def register(function):
        TWINS.append(pytest.param(ct.kernel(function), grid, arguments, id=function.__name__))

    return register


def inside(array, size):
    return ct.arange(size, dtype=ct.int32) < array.shape[-1]


@twin(3, lambda: (ints(3, 5), zeros(3)))
def integer_maximum(x, out, fixed: Fixed):
    row = ct.load(x, (ct.bid(0), 0), (1, 8))  # origin
    row = ct.where(inside(x, 8), row, 0) if fixed else row
    ct.store(out, (ct.bid(0),), ct.max(row, 1))  # use


@twin(1, lambda: (ints(5), zeros(1)))
def integer_times_zero(x, out, fixed: Fixed):
    tile = ct.load(x, (0,), (8,), padding_mode=ZERO if fixed else UNSET)  # origin
    ct.scatter(out, 0, ct.sum(tile * inside(x, 8).astype(ct.int32)))  # use


@twin(1, lambda: (floats(5), zeros(1)))
def argmax(x, out, fixed: Fixed):
    tile = ct.load(x, (0,), (8,), padding_mode=ct.PaddingMode.NEG_INF if fixed else UNSET)  # origin
    ct.scatter(out, 0, ct.argmax(tile))  # use


@twin(1, lambda: (ints(5), zeros(5)))
def scan_from_the_ragged_end(x, out, fixed: Fixed):
    tile = ct.load(x, (0,), (8,))  # origin
    ct.store(out, (0,), ct.cumsum(tile, 0, reverse=not fixed))  # use


@twin((2, 2), lambda: (floats(20, 24), floats(24, 20), floats(20, 20)))
def ragged_inner_axis(a, b, out, fixed: Fixed):
    acc = ct.zeros((16, 16), ct.float32)
    for k in range(1 if fixed else 2):  # with one step, only rows and columns that the store clips overhang
        left = ct.load(a, (ct.bid(0), k), (16, 16), padding_mode=ZERO)
        right = ct.load(b, (k, ct.bid(1)), (16, 16))  # origin
        acc = ct.mma(left, right, acc)
    ct.store(out, (ct.bid(0), ct.bid(1)), acc)  # use


@twin(1, lambda: (floats(3, 4), floats(4, 3)))
def clipped_along_the_wrong_axis(x, out, fixed: Fixed):
    tile = ct.load(x, (0, 0), (4, 4))  # origin
    ct.store(out, (0, 0), tile.transpose() if fixed else tile)  # use


@twin(1, lambda: (ints(6), zeros(8)))
def the_wrong_half(x, out, fixed: Fixed):
    tile = ct.load(x, (0,), (8,))  # origin
    half = tile.reshape((2, 4)).extract((0 if fixed else 1, 0), (1, 4)).reshape((4,))
    ct.store(out, (0,), ct.cat((ct.zeros((4,), ct.int32), half), 0))  # use


@twin(1, lambda: (zeros(5), floats(9), floats(5)))
def gather_indices(at, x, out, fixed: Fixed):
    indices = ct.load(at, (0,), (8,))  # origin
    ct.store(out, (0,), ct.gather(x, indices, mask=inside(at, 8) if fixed else None))  # use


@twin(1, lambda: (ints(5), zeros(8)))
def unchecked_scatter_indices(at, out, fixed: Fixed):
    indices = ct.load(at, (0,), (8,))  # origin
    ct.scatter(out, indices, 1, mask=inside(at, 8) if fixed else None, check_bounds=False)  # use


@twin(1, lambda: (floats(5), zeros(8)))
def mask_from_data(x, out, fixed: Fixed):
    positive = ct.load(x, (0,), (8,)) > 0  # origin
    keep = positive & inside(x, 8) if fixed else positive | inside(x, 8)
    ct.scatter(out, ct.arange(8, dtype=ct.int32), 1, mask=keep)  # use


@twin(1, lambda: (floats(5), zeros(8)))
def condition_of_a_select(x, out, fixed: Fixed):
    positive = ct.load(x, (0,), (8,)) > 0  # origin
    ct.store(out, (0,), ct.where(positive | ~inside(x, 8) if fixed else positive, 1, 2))  # use


@twin(2, lambda: (ints(13), zeros(2)))
def branch(x, out, fixed: Fixed):
    tile = ct.load(x, (ct.bid(0),), (8,), padding_mode=ZERO if fixed else UNSET)  # origin
    if ct.sum(tile) > 0:  # use
        ct.scatter(out, ct.bid(0), 1)


@twin(1, lambda: (ints(3), zeros(1)))
def trip_count(x, out, fixed: Fixed):
    tile = ct.load(x, (0,), (2 if fixed else 4,))  # origin
    for i in range(ct.max(tile)):  # use
        ct.scatter(out, 0, i)


@twin(1, lambda: (zeros(3), ints(8), zeros(8)))
def tile_index(at, x, out, fixed: Fixed):
    index = ct.min(ct.load(at, (0,), (2 if fixed else 4,)))  # origin
    ct.store(out, (0,), ct.load(x, (index,), (8,)))  # use


@twin(4, lambda: (ints(5), zeros(32)))
def one_side_of_a_branch(x, out, fixed: Fixed):
    tile = ct.zeros((8,), ct.int32)
    if ct.bid(0) % 2 == 1:
        tile = ct.load(x, (0,), (8,))  # origin
    if ct.bid(0) % 2 == (0 if fixed else 1):
        ct.store(out, (ct.bid(0),), tile)  # use


@twin(3, lambda: (ints(21), zeros(24)))
def carried_until_overwritten(x, out, fixed: Fixed):
    tile = ct.zeros((8,), ct.int32)
    for i in range(ct.bid(0) + 2):
        step = i + 1 if i < 2 else 0
        tile = ct.load(x, (step,), (8,)) + 1  # origin
    if ct.bid(0) > 0 or not fixed:
        ct.store(out, (ct.bid(0),), tile)  # use


@twin(2, lambda: (ints(13), zeros(8)))
def atomic_operand(x, out, fixed: Fixed):
    tile = ct.load(x, (ct.bid(0),), (8,), padding_mode=ZERO if fixed else UNSET)  # origin
    ct.atomic_add(out, ct.arange(8, dtype=ct.int32), tile)  # use


@twin(1, lambda: (zeros(5), zeros(8)))
def old_values_of_masked_lanes(counts, out, fixed: Fixed):
    old = ct.atomic_add(counts, ct.arange(8, dtype=ct.int32), 1)  # origin
    ct.store(out, (0,), ct.where(inside(counts, 8), old, 0) if fixed else old)  # use


@twin(1, lambda: (ints(5), zeros(8)))
def padding_value_of_a_gather(x, out, fixed: Fixed):
    lanes = ct.arange(8, dtype=ct.int32)
    filler = ct.load(x, (0,), (8,))  # origin
    ct.store(out, (0,), ct.gather(x, lanes - 3 if fixed else lanes, padding_value=filler))  # use


@twin(1, lambda: (ints(8), ints(5), zeros(1)))
def one_of_two_reductions(whole, ragged, out, fixed: Fixed):
    first = ct.load(whole, (0,), (8,))
    second = ct.load(ragged, (0,), (8,))  # origin
    sums = ct.reduce((first, second), 0, lambda a, b, c, d: (a + c, b + d), (0, 0))
    ct.scatter(out, 0, sums[0 if fixed else 1])  # use


@pytest.mark.parametrize("kernel, grid, arguments", TWINS)
def test_the_bug_is_reported_where_it_arose_and_where_it_mattered(kernel, grid, arguments):
    use, origin = lines_of(reported("undefined-value", run, kernel, grid, *arguments(), False))
    assert use.endswith("# use") and origin.endswith("# origin")


@pytest.mark.parametrize("kernel, grid, arguments", TWINS)
def test_what_passes_does_not_depend_on_undefined_values(kernel, grid, arguments, monkeypatch):
    checked, poisoned = arguments(), arguments()
    run(kernel, grid, *checked, True)
    monkeypatch.setenv("TILERY_CHECK", "0")
    monkeypatch.setenv("TILERY_UNDEFINED", "poison")
    run(kernel, grid, *poisoned, True)
    np.testing.assert_equal(checked, poisoned)


@ct.kernel
def dot(a, b, c, out):
    x = ct.load(a, (0,), (8,))  # a
    y = ct.load(b, (0,), (8,))  # b
    z = ct.load(c, (0,), (8,))
    ct.scatter(out, 0, ct.sum(x * y + ct.where(inside(c, 8), z, 0)))  # use


def test_every_origin_that_reaches_the_element_is_named():
    fault = reported("undefined-value", run, dot, 1, ints(5), ints(7), ints(5), zeros(1))
    assert [line.split()[-1] for line in lines_of(fault)] == ["use", "a", "b"]


def load_row(x):
    return ct.load(x, (ct.bid(0), 0), (1, 8))


@ct.kernel
def row_sums(x, out):
    row = load_row(x)
    ct.store(out, (0, ct.bid(0)), ct.sum(row, 1, keepdims=True))


def test_a_report_has_the_kernel_block_element_helper_calls_and_fix():
    report = str(reported("undefined-value", run, row_sums, 2, ints(2, 5), zeros(1, 2)))
    assert report.startswith("undefined-value in kernel 'row_sums', block (0, 0, 0): ")
    assert "stored to argument 'out' at index [0, 0]" in report and "edge of argument 'x'" in report
    origin = report[report.index("note: ") :].splitlines()
    assert origin[1].endswith("in load_row") and origin[3].startswith("  called from")
    assert origin[4].strip() == "row = load_row(x)" and origin[6].startswith("hint: ")
    assert origin[5].endswith("(2, 1, 1); argument 'x' has shape (2, 5); argument 'out' has shape (1, 2)")


def test_nothing_is_reported_with_checking_off(monkeypatch):
    monkeypatch.delenv("TILERY_CHECK")
    run(row_sums, 2, ints(2, 5), out := zeros(1, 2))
    assert out.tolist() == [[15, 40]]
