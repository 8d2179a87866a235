"""A kernel with a bug that a GPU may hide. Run it with `tilery python --check`."""

import cuda.tile as ct
import cupy as cp


@ct.kernel
def row_sums(x, out):
    row = ct.load(x, (ct.bid(0), 0), (1, 32))
    ct.store(out, (ct.bid(0),), ct.sum(row, 1))


x, out = cp.ones((4, 30), cp.float32), cp.zeros(4, cp.float32)
ct.launch(cp.cuda.get_current_stream(), (4,), row_sums, (x, out))
print(out)
