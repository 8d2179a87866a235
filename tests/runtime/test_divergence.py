"""Block-dependent control flow against the same logic in plain Python."""

import itertools

import numpy as np
import pytest
from support.kernels import ct, run

import tilery

pytestmark = pytest.mark.usefixtures("small_chunks", "either_tier")


def wander(x, y, z):
    total = x * 3 + z
    for i in range(y, x + 2):
        if (i + z) % 3 == 0:
            continue
        total += i * y
    n = x + 7 * y + 1
    while True:
        if n == 1:
            break
        total += 1
        if n % 2 == 0:
            n //= 2
            continue
        if total % 17 == z:
            break
        n = 3 * n + 1
    if x % 2 == 0:
        if y > 1:
            total = -total
    elif z == 1:
        total += 1000
    return total


@ct.kernel
def wandering(out):
    x, y, z = ct.bid(0), ct.bid(1), ct.bid(2)
    if (x + y) % 5 == 4:
        return
    ct.store(out, (z, y, x), ct.full((1, 1, 1), wander(x, y, z), ct.int32))


@pytest.mark.parametrize("grid", [(200, 1, 1), (1, 200, 1), (17, 13, 1), (9, 7, 5), (3, 2, 40)])
def test_branches_loops_and_early_returns(grid):
    out = np.full(grid[::-1], 12345, np.int32)
    run(wandering, grid, out)
    for x, y, z in itertools.product(*map(range, grid)):
        assert out[z, y, x] == (12345 if (x + y) % 5 == 4 else wander(x, y, z))


@ct.kernel
def guarded(x, out):
    me = ct.bid(0)
    if me < x.shape[0]:
        ct.assert_(me < x.shape[0])
        print(me)
        ct.scatter(out, me, ct.gather(x, me, check_bounds=False), check_bounds=False)


def test_a_block_does_nothing_in_a_branch_that_it_skips(capsys):
    x, out = np.arange(100, dtype=np.int32), np.zeros(100, np.int32)
    run(guarded, 300, x, out)
    assert np.array_equal(out, x)
    assert capsys.readouterr().out.split() == [str(n) for n in range(100)]


BRANCHING_BODY = """
entry @k(%x: tile<ptr<i32>>) {
  %me, %y, %z = get_tile_block_id : tile<i32>
  %t = make_tensor_view %x, shape = [320], strides = [1] : tensor_view<320xi32, strides=[1]>
  %v = make_partition_view %t : partition_view<tile=(8), tensor_view<320xi32, strides=[1]>>
  %in, %t0 = load_view_tko weak %v[%me]
      : partition_view<tile=(8), tensor_view<320xi32, strides=[1]>>, tile<i32> -> tile<8xi32>, token
  %out = scan %in dim=0 reverse=false identities=[0 : i32] : tile<8xi32> -> tile<8xi32>
  (%before: tile<i32>, %element: tile<i32>) {
    %above = cmpi greater_than %element, %me, signed : tile<i32> -> tile<i1>
    %last = if %above -> (tile<i32>) {
      yield %element : tile<i32>
    } else {
      yield %before : tile<i32>
    }
    yield %last : tile<i32>
  }
  %t1 = store_view_tko weak %out, %v[%me] : tile<8xi32>,
      partition_view<tile=(8), tensor_view<320xi32, strides=[1]>>, tile<i32> -> token
}
"""


def test_a_scan_body_that_branches_and_reads_the_block_id():
    x = np.random.default_rng(0).integers(0, 60, (40, 8), dtype=np.int32)
    x[:, 0] = 99
    want = [
        list(itertools.accumulate(row, lambda a, b, me=me: b if b > me else a)) for me, row in enumerate(x)
    ]
    tilery.launch(BRANCHING_BODY, (40,), [x])
    assert np.array_equal(x, want)
