"""Ordinary kernels whose blocks are hard to run in lockstep, each beside what one would write in NumPy.

That works on whole arrays, widens 16-bit floats to f32, and rounds once at the end.
"""

import cuda.tile as ct
import numpy as np
from ml_dtypes import bfloat16 as BF16

import tilery.cpu  # noqa: F401

F16, F32 = np.float16, np.float32
Int = ct.Constant[int]
ZERO = ct.PaddingMode.ZERO
SMS = 132  # persistent kernels launch a block for each SM; this is an H100's count
EPS = 1e-5
WORKLOADS = {}


def workload(make):
    """Register `make(rng)`, which returns two runs and a tolerance. A run returns a list of arrays."""
    WORKLOADS[make.__name__] = make
    return make


def normal(rng, *shape, dtype=F32):
    return rng.standard_normal(shape, dtype=F32).astype(dtype)


def launcher(kernel, grid, inputs, outputs, *scalars, clear=False):
    def run():
        if clear:
            for output in outputs:
                output[...] = 0
        ct.launch(None, grid, kernel, (*inputs, *outputs, *scalars))
        return outputs

    return run


@ct.kernel
def swizzled_matmul_kernel(a, b, out, M: Int, N: Int, K: Int, BAND: Int):
    rows, columns = ct.num_tiles(out, 0, (M, N)), ct.num_tiles(out, 1, (M, N))
    for job in range(ct.bid(0), rows * columns, ct.num_blocks(0)):
        top, within = job // (BAND * columns) * BAND, job % (BAND * columns)
        height = ct.minimum(rows - top, BAND)
        i, j = top + within % height, within // height
        acc = ct.zeros((M, N), ct.float32)
        for k in range(ct.num_tiles(a, 1, (M, K))):
            left = ct.load(a, (i, k), (M, K), padding_mode=ZERO)
            acc = ct.mma(left, ct.load(b, (k, j), (K, N), padding_mode=ZERO), acc)
        ct.store(out, (i, j), acc.astype(out.dtype))


@workload
def swizzled_matmul(rng):
    """A persistent f16 matmul, 1,536 by 1,536 by 1,024, that decodes its tile from a 1-D block id."""
    a, b = normal(rng, 1536, 1024, dtype=F16), normal(rng, 1024, 1536, dtype=F16)
    run = launcher(swizzled_matmul_kernel, (SMS,), [a, b], [np.zeros((1536, 1536), F16)], 128, 128, 64, 8)
    return run, lambda: [(a.astype(F32) @ b.astype(F32)).astype(F16)], 2e-3


@ct.kernel
def split_k_kernel(a, b, out, T: Int):
    i, j = ct.bid(0), ct.bid(1)
    acc = ct.zeros((T, T), ct.float32)
    for k in range(ct.bid(2), ct.num_tiles(a, 1, (T, T)), ct.num_blocks(2)):
        acc = ct.mma(ct.load(a, (i, k), (T, T)), ct.load(b, (k, j), (T, T)), acc)
    lanes = ct.arange(T, dtype=ct.int32)
    ct.atomic_add(out, ((i * T + lanes)[:, None], (j * T + lanes)[None, :]), acc)


@workload
def split_k(rng):
    """A bf16 matmul, 512 by 512 by 2,048, in 8 parts that meet through f32 atomics."""
    a, b = normal(rng, 512, 2048, dtype=BF16), normal(rng, 2048, 512, dtype=BF16)
    run = launcher(split_k_kernel, (8, 8, 8), [a, b], [np.zeros((512, 512), F32)], 64, clear=True)
    return run, lambda: [a.astype(F32) @ b.astype(F32)], 1e-4


@ct.kernel
def geglu_kernel(x, out, T: Int):
    row, part = ct.bid(0), ct.bid(1)
    gate = ct.load(x, (row, part), (1, T))
    up = ct.load(x, (row, part + ct.num_blocks(1)), (1, T))
    inner = 0.7978846 * (gate + 0.044715 * gate * gate * gate)
    ct.store(out, (row, part), 0.5 * gate * (1 + ct.tanh(inner)) * up)


@workload
def geglu_bf16(rng):
    """GELU times a gate on 2M elements, with every step in bf16."""
    x = normal(rng, 1024, 4096, dtype=BF16)

    def baseline():
        gate, up = x[:, :2048].astype(F32), x[:, 2048:].astype(F32)
        inner = 0.7978846 * (gate + 0.044715 * gate * gate * gate)
        return [(0.5 * gate * (1 + np.tanh(inner)) * up).astype(BF16)]

    return launcher(geglu_kernel, (1024, 2), [x], [np.zeros((1024, 2048), BF16)], 1024), baseline, 4e-2


@ct.kernel
def layer_norm_backward_kernel(x, dy, weight, mean, rstd, locks, dx, dw, db, WIDTH: Int):
    row, shape = ct.bid(0), (1, WIDTH)
    scale, grad = ct.load(rstd, (row,), (1,)), ct.load(dy, (row, 0), shape)
    unit = (ct.load(x, (row, 0), shape) - ct.load(mean, (row,), (1,))) * scale
    weighted = grad * ct.load(weight, (0,), (WIDTH,))
    ct.store(dx, (row, 0), (weighted - (unit * ct.sum(unit * weighted) + ct.sum(weighted)) / WIDTH) * scale)
    slot = row % locks.shape[0]
    while ct.atomic_cas(locks, slot, 0, 1, memory_order=ct.MemoryOrder.ACQUIRE) == 1:
        pass
    ct.store(dw, (slot, 0), ct.load(dw, (slot, 0), shape) + grad * unit)
    ct.store(db, (slot, 0), ct.load(db, (slot, 0), shape) + grad)
    ct.atomic_xchg(locks, slot, 0, memory_order=ct.MemoryOrder.RELEASE)


@workload
def locked_layer_norm_backward(rng):
    """512 rows of 1,024, which add their weight gradients to 64 partial sums under spin locks."""
    x, dy, weight = normal(rng, 512, 1024), normal(rng, 512, 1024), normal(rng, 1024)
    mean, rstd = x.mean(1), 1 / np.sqrt(x.var(1) + EPS)
    inputs = [x, dy, weight, mean, rstd, np.zeros(64, np.int32)]
    outputs = [np.zeros_like(x), np.zeros((64, 1024), F32), np.zeros((64, 1024), F32)]

    def baseline():
        unit, weighted = (x - mean[:, None]) * rstd[:, None], dy * weight
        shift = unit * (unit * weighted).mean(1, keepdims=True) + weighted.mean(1, keepdims=True)
        partial = [terms.reshape(-1, 64, 1024).sum(0) for terms in (dy * unit, dy)]
        return [(weighted - shift) * rstd[:, None], *partial]

    return launcher(layer_norm_backward_kernel, (512,), inputs, outputs, 1024, clear=True), baseline, 1e-4


@ct.kernel
def delta_rule_kernel(q, k, v, decay, out, D: Int):
    head = ct.bid(0)
    state = ct.zeros((D, D), ct.float32)
    for t in range(q.shape[0]):
        key = ct.load(k, (t, head, 0), (1, 1, D)).reshape((D, 1))
        query = ct.load(q, (t, head, 0), (1, 1, D)).reshape((D, 1))
        value = ct.load(v, (t, head, 0), (1, 1, D)).reshape((1, D))
        state = state * ct.exp(ct.load(decay, (t, head), ()))
        state = state + key * (value - ct.sum(state * key, 0, keepdims=True))
        ct.store(out, (t, head, 0), ct.sum(state * query, 0).reshape((1, 1, D)))


@workload
def recurrence(rng):
    """A gated delta rule: 4 blocks, each with a state of 32 by 32, for 2,048 steps."""
    q, k, v = (normal(rng, 2048, 4, 32) for _ in range(3))
    k /= np.linalg.norm(k, axis=-1, keepdims=True)
    decay = -np.abs(normal(rng, 2048, 4)) / 8

    def baseline():
        out, state, kept = np.empty_like(v), np.zeros((4, 32, 32), F32), np.exp(decay)
        for t in range(len(q)):
            state *= kept[t, :, None, None]
            state += k[t, :, :, None] * (v[t, :, None] - k[t, :, None] @ state)
            out[t] = (q[t, :, None] @ state)[:, 0]
        return [out]

    return launcher(delta_rule_kernel, (4,), [q, k, v, decay], [np.zeros_like(v)], 32), baseline, 1e-4


@ct.kernel
def stencil_kernel(x, out, T: Int):
    lanes = ct.arange(T, dtype=ct.int32)
    i, j = (ct.bid(0) * T + lanes)[:, None], (ct.bid(1) * T + lanes)[None, :]
    around = ct.gather(x, (i - 1, j)) + ct.gather(x, (i + 1, j))
    around = around + ct.gather(x, (i, j - 1)) + ct.gather(x, (i, j + 1))
    ct.scatter(out, (i, j), around - 4 * ct.gather(x, (i, j)))


@workload
def stencil(rng):
    """A five-point Laplacian on 1,500 squared, with zeros outside, through masked 2-D gathers."""
    x = normal(rng, 1500, 1500)

    def baseline():
        p = np.pad(x, 1)
        return [p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * x]

    return launcher(stencil_kernel, (47, 47), [x], [np.zeros_like(x)], 32), baseline, 1e-5


PHILOX_FACTOR, PHILOX_STEP, DROP_BELOW = 0xD256D193, 0x9E3779B9, 2**30


@ct.kernel
def dropout_kernel(x, out, seed, T: Int):
    at = ct.bid(0) * T + ct.arange(T, dtype=ct.int32)
    left, right, key = at.astype(ct.uint32), ct.zeros((T,), ct.uint32), ct.full((), seed, ct.uint32)
    for _ in range(10):
        product = left.astype(ct.uint64) * PHILOX_FACTOR
        left, right = (product >> 32).astype(ct.uint32) ^ key ^ right, product.astype(ct.uint32)
        key = key + ct.full((), PHILOX_STEP, ct.uint32)
    ct.scatter(out, at, ct.where(left >= DROP_BELOW, ct.gather(x, at) / 0.75, 0.0))


@workload
def philox_dropout(rng):
    """Drop a quarter of 2M elements, by ten rounds of Philox 2x32."""
    x, seed = normal(rng, 2**21), 1234

    def baseline():
        left, right = np.arange(len(x), dtype=np.uint32), np.uint32(0)
        for lap in range(10):
            product, key = left * np.uint64(PHILOX_FACTOR), (seed + lap * PHILOX_STEP) % 2**32
            left, right = (product >> 32).astype(np.uint32) ^ key ^ right, product.astype(np.uint32)
        return [np.where(left >= DROP_BELOW, x / 0.75, 0)]

    return launcher(dropout_kernel, (2048,), [x], [np.zeros_like(x)], seed, 1024), baseline, 1e-6


@ct.kernel
def momentum_kernel(grad, velocity, weight, rate, T: Int):
    at = (ct.bid(0),)
    new = 0.9 * ct.load(velocity, at, (T,), padding_mode=ZERO) + ct.load(grad, at, (T,), padding_mode=ZERO)
    ct.store(velocity, at, new)
    ct.store(weight, at, ct.load(weight, at, (T,), padding_mode=ZERO) - rate * new)


@workload
def tiny_launches(rng):
    """500 steps of SGD with momentum on 1,000 parameters, a launch for each."""
    grads = normal(rng, 500, 1000)

    def run():
        velocity, weight = np.zeros(1000, F32), np.zeros(1000, F32)
        for grad in grads:
            ct.launch(None, (4,), momentum_kernel, (grad, velocity, weight, 0.01, 256))
        return [weight]

    def baseline():
        velocity, weight = np.zeros(1000, F32), np.zeros(1000, F32)
        for grad in grads:
            velocity = 0.9 * velocity + grad
            weight -= 0.01 * velocity
        return [weight]

    return run, baseline, 1e-4


def verify(run_tilery, run_numpy, tolerance):
    for got, wanted in zip(run_tilery(), run_numpy(), strict=True):
        got, wanted = got.astype(np.float64), wanted.astype(np.float64)
        np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance * wanted.std())
