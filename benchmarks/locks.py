"""Time kernels that add to a shared sum under a spin lock, beside the same kernels with `atomic_add`.

    python benchmarks/locks.py

CPU time on one thread, warm, the best of several.
"""

import os
from functools import partial

os.environ["TILERY_THREADS"] = "1"

import cuda.tile as ct
import numpy as np
from timing import best_of

import tilery.cpu  # noqa: F401

Flag = ct.Constant[bool]


def add_to(sums, locks, tile, locked):
    slot, size = ct.bid(0) % locks.shape[0], tile.shape[0]
    if locked:
        while ct.atomic_cas(locks, slot, 0, 1, memory_order=ct.MemoryOrder.ACQUIRE) == 1:
            pass
        ct.store(sums, (slot,), ct.load(sums, (slot,), (size,)) + tile)
        ct.atomic_xchg(locks, slot, 0, memory_order=ct.MemoryOrder.RELEASE)
    else:
        ct.atomic_add(sums, slot * size + ct.arange(size, dtype=ct.int32), tile)


@ct.kernel
def layer_norm_backward(x, sums, locks, locked: Flag):
    row = ct.load(x, (ct.bid(0), 0), (1, 1024)).reshape((1024,))
    centred = row - ct.sum(row) / 1024
    add_to(sums, locks, row * centred * ct.rsqrt(ct.sum(centred * centred) / 1024), locked)


@ct.kernel
def split_product(x, sums, locks, locked: Flag):
    total = ct.zeros((32, 32), ct.float32)
    for k in range(32):
        tile = ct.load(x, (ct.bid(0) % 16, k), (32, 32))
        total = ct.mma(tile, tile, total)
    add_to(sums, locks, total.reshape((1024,)), locked)


@ct.kernel
def row_total(x, sums, locks, locked: Flag):
    add_to(sums, locks, ct.sum(ct.load(x, (ct.bid(0), 0), (1, 1024)), 1), locked)


def timed(kernel, x, locks, locked):
    sums = np.zeros(locks * 1024, np.float32)
    launch = partial(ct.launch, None, (len(x),), kernel, (x, sums, np.zeros(locks, np.int32), locked))
    launch()
    once = sums.copy()
    return best_of(launch), once


def main():
    x = np.random.default_rng(0).random((512, 1024), np.float32)
    print(f"{'kernel':20} {'locks':>5} {'locked':>10} {'atomic_add':>10} {'ratio':>6}")
    for kernel in layer_norm_backward, split_product, row_total:
        for locks in 64, 1:
            (slow, got), (fast, want) = (timed(kernel, x, locks, locked) for locked in (True, False))
            np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-2)
            name = kernel._pyfunc.__name__
            print(f"{name:20} {locks:5} {slow * 1e3:7.1f} ms {fast * 1e3:7.1f} ms {slow / fast:6.1f}")


if __name__ == "__main__":
    main()
