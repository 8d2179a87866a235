"""Arrays that a kernel finds through a list."""

import numpy as np
import pytest
from support.kernels import ct, line_of, run

import tilery
from tilery.runtime.arrays import NamedArray


@ct.kernel
def add_items(sources, targets, other, shift):
    lanes = ct.arange(8, dtype=ct.int32)
    source = sources[ct.bid(0)] if ct.bid(0) % 3 else other
    tile = ct.load(targets[ct.bid(0)], 0, 8) + ct.gather(source, 7 - lanes)
    ct.scatter(targets[ct.bid(0)], lanes + shift, tile, check_bounds=False)  # may stray


@pytest.mark.parametrize("count", [1, 2, 3, 7, 8, 9, 100])
@pytest.mark.parametrize("order", "CF")
def test_each_item_is_found(native, count, order):
    sources = np.arange(8 * count, dtype=np.int32).reshape(-1, 8).copy(order)
    targets, other = np.ones((count, 8), np.int32), np.arange(8, dtype=np.int32)
    places = np.random.default_rng(count).permutation(count)
    run(add_items, count, [sources[at] for at in places], [*targets], other, 0)
    wanted = np.where(np.arange(count)[:, None] % 3, sources[places], other)[:, ::-1] + 1
    assert native == {"finished": 1} and np.array_equal(targets, wanted)


@pytest.mark.parametrize("shift", [-1, 1])
def test_a_store_beside_an_item_is_a_fault(native, shift):
    guarded, other = np.zeros((3, 8), np.int32), np.ones(8, np.int32)
    with pytest.raises(tilery.KernelFault, match=line_of("may stray")):
        run(add_items, 1, [other], [guarded[1]], other, shift)
    assert native == {"began": 1} and not guarded.any()


def test_a_read_only_item_is_not_written(native):
    target = np.frombuffer(bytes(32), np.int32)
    with pytest.raises(tilery.KernelFault, match="read-only"):
        run(add_items, 1, [target], [target], np.ones(8, np.int32), 0)
    assert not native


FOLLOW = """
entry @follow(%table: tile<ptr<i64>>) {
  %address, %t = load_ptr_tko weak %table : tile<ptr<i64>> -> tile<i64>, token
  %pointer = int_to_ptr %address : tile<i64> -> tile<ptr<i64>>
  store_ptr_tko weak %pointer, %address : tile<ptr<i64>>, tile<i64> -> token
}"""


@pytest.mark.parametrize(("dtype", "distance"), [("i8", 8), ("i8", -8), ("i4", 0), (None, 0)])
def test_any_other_address_is_left_to_the_interpreter(native, dtype, distance):
    guarded = np.zeros(3, np.int64)
    items = [NamedArray(guarded[1:].view(dtype)[:1])] if dtype else []
    table = np.array([guarded[1:].ctypes.data + distance])
    with pytest.raises(tilery.KernelFault):
        tilery.launch(FOLLOW, (1,), [NamedArray(table, "table", items)])
    assert native == {"began": 1} and not guarded.any()
