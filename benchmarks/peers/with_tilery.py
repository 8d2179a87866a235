"""cuTile kernels on tilery."""

import cuda.tile as ct
import numpy as np
from workloads import BM, BN, LOG2_E, TILE, TT, cdiv

import tilery.cpu  # noqa: F401

ZERO = ct.PaddingMode.ZERO


@ct.kernel
def vadd(a, b, out, SIZE: ct.Constant[int]):
    at = (ct.bid(0),)
    ct.store(out, at, ct.load(a, at, (SIZE,)) + ct.load(b, at, (SIZE,)))


@ct.kernel
def gather(a, b, out):
    at = ct.bid(0) * 1024 + ct.arange(1024, dtype=ct.int32)
    ct.scatter(out, at, ct.gather(a, at) + ct.gather(b, at))


@ct.kernel
def softmax(x, out):
    row = ct.load(x, (ct.bid(0), 0), (1, 1024))
    e = ct.exp(row - ct.max(row, 1, keepdims=True))
    ct.store(out, (ct.bid(0), 0), e / ct.sum(e, 1, keepdims=True))


@ct.kernel
def layernorm(x, w, b, out):
    n = x.shape[1]
    row = ct.load(x, (ct.bid(0), 0), (1, 1024), padding_mode=ZERO)
    d = ct.where(ct.arange(1024, dtype=ct.int32) < n, row - ct.sum(row, 1, keepdims=True) / n, 0.0)
    y = d * ct.rsqrt(ct.sum(d * d, 1, keepdims=True) / n + 1e-5)
    y = y * ct.load(w, (0,), (1024,), padding_mode=ZERO) + ct.load(b, (0,), (1024,), padding_mode=ZERO)
    ct.store(out, (ct.bid(0), 0), y)


@ct.kernel
def matmul(a, b, out):
    i, j = ct.bid(0), ct.bid(1)
    acc = ct.zeros((64, 64), ct.float32)
    for k in range(ct.num_tiles(a, 1, (64, 32))):
        acc = ct.mma(
            ct.load(a, (i, k), (64, 32), padding_mode=ZERO),
            ct.load(b, (k, j), (32, 64), padding_mode=ZERO),
            acc,
        )
    ct.store(out, (i, j), acc)


@ct.kernel
def attention(q, k, v, out, scale):
    me, head = ct.bid(0), ct.bid(1)
    lanes = ct.arange(64, dtype=ct.int32)
    mine = ct.load(q, (0, head, me, 0), (1, 1, 64, 64)).reshape((64, 64))
    top = ct.full((64, 1), -1e30, ct.float32)
    total = ct.zeros((64, 1), ct.float32)
    acc = ct.zeros((64, 64), ct.float32)
    for j in range(me + 1):
        keys = ct.load(k, (0, head, 0, j), (1, 1, 64, 64), order=(0, 1, 3, 2)).reshape((64, 64))
        s = ct.mma(mine, keys, ct.zeros((64, 64), ct.float32)) * scale
        if j == me:
            s = ct.where(lanes[:, None] >= lanes[None, :], s, -1e30)
        new = ct.maximum(top, ct.max(s, 1, keepdims=True))
        p, shrink = ct.exp2(s - new), ct.exp2(top - new)
        total = total * shrink + ct.sum(p, 1, keepdims=True)
        values = ct.load(v, (0, head, j, 0), (1, 1, 64, 64)).reshape((64, 64))
        acc = ct.mma(p.astype(ct.float16), values, acc * shrink)
        top = new
    ct.store(out, (0, head, me, 0), (acc / total).astype(ct.float16).reshape((1, 1, 64, 64)))


@ct.kernel
def transpose(x, out):
    i, j = ct.bid(0), ct.bid(1)
    ct.store(out, (j, i), ct.load(x, (i, j), (32, 32)).transpose())


@ct.kernel
def histogram(x, out):
    ct.atomic_add(out, ct.load(x, (ct.bid(0),), (1024,)), 1)


def launcher(kernel, grid_of, extras_of=lambda first: ()):
    """The grid and the last arguments follow from the shape of the first array."""
    return lambda *arrays: ct.launch(
        None, grid_of(arrays[0].shape), kernel, (*arrays, *extras_of(arrays[0].shape))
    )


def tiles_of_a_vector(shape):
    return (cdiv(shape[0], TILE),)


KERNELS = {
    "vadd": launcher(vadd, tiles_of_a_vector, lambda shape: (min(TILE, shape[0]),)),
    "gather": launcher(gather, tiles_of_a_vector),
    "histogram": launcher(histogram, tiles_of_a_vector),
    "softmax": launcher(softmax, lambda shape: shape[:1]),
    "layernorm": launcher(layernorm, lambda shape: shape[:1]),
    "matmul": launcher(matmul, lambda shape: (shape[0] // BM, shape[1] // BN)),
    "attention": launcher(
        attention, lambda shape: (shape[2] // BM, shape[1]), lambda shape: (shape[3] ** -0.5 * LOG2_E,)
    ),
    "transpose": launcher(transpose, lambda shape: (shape[0] // TT, shape[1] // TT)),
}
convert = np.asarray
