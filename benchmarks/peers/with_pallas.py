"""Pallas kernels, interpreted under jit. They slice with pl.ds: BlockSpec is far slower on large grids."""

import jax
import jax.numpy as jnp
from jax.experimental import pallas as pl
from workloads import BK, BM, BN, EPS, F16, F32, LOG2_E, TILE, TT, cdiv

pid = pl.program_id


def call(body, grid, ins, out, tiles):
    """tiles: a (block shape, index map) for each input and the output, or None for whole."""
    shape = jax.ShapeDtypeStruct(out.shape, out.dtype)

    def sliced(*refs):
        ids = [pid(axis) for axis in range(len(grid))]
        body(
            *(
                r.at[tuple(pl.ds(i * n, n) for n, i in zip(t[0], t[1](*ids)))] if t else r
                for r, t in zip(refs, tiles)
            )
        )

    return pl.pallas_call(sliced, shape, grid=grid, interpret=True)(*ins)


def vadd(a, b, out):
    def body(a, b, o):
        o[...] = a[...] + b[...]

    n, t = len(a), min(TILE, len(a))
    if n % t:  # pl.ds does not pad
        return vadd(*(jnp.pad(z, (0, -n % t)) for z in (a, b, out)))[:n]
    return call(body, (cdiv(n, t),), (a, b), out, [((t,), lambda i: (i,))] * 3)


def gather(a, b, out):
    def body(a, b, o):
        i = pid(0) * TILE + jnp.arange(TILE)
        o[i] = a[i] + b[i]

    return call(body, (len(a) // TILE,), (a, b), out, [None] * 3)


row = ((1, TILE), lambda i: (i, 0))


def softmax(x, out):
    def body(x, o):
        t = x[...]
        e = jnp.exp(t - t.max())
        o[...] = e / e.sum()

    return call(body, (len(x),), (x,), out, [row, row])


def layernorm(x, w, b, out):
    n = len(w)

    def body(x, w, b, o):
        ok = jnp.arange(TILE) < n
        t = jnp.where(ok, x[...], 0)
        d = jnp.where(ok, t - t.sum() / n, 0)
        o[...] = d * jax.lax.rsqrt((d * d).sum() / n + EPS) * w[...] + b[...]

    x, out = (jnp.pad(z, ((0, 0), (0, TILE - n))) for z in (x, out))
    w, b = (jnp.pad(z, (0, TILE - n)) for z in (w, b))
    vec = ((TILE,), lambda i: (0,))
    return call(body, (len(x),), (x, w, b), out, [row, vec, vec, row])[:, :n]


def dot(a, b):
    return jnp.dot(a, b, preferred_element_type=F32)


def matmul(a, b, out):
    n = len(a)

    def body(a, b, o):
        def step(k, acc):
            return acc + dot(a[:, pl.ds(k * BK, BK)], b[pl.ds(k * BK, BK), :])

        o[...] = jax.lax.fori_loop(0, n // BK, step, jnp.zeros((BM, BN), F32))

    return call(
        body,
        (n // BM, n // BN),
        (a, b),
        out,
        [((BM, n), lambda i, j: (i, 0)), ((n, BN), lambda i, j: (0, j)), ((BM, BN), lambda i, j: (i, j))],
    )


def attention(q, k, v, out):
    _, heads, n, d = q.shape

    def body(q, k, v, o):
        me, qt = pid(0), q[0, 0]

        def step(j, state):
            top, total, acc = state
            s = dot(qt, k[0, 0, pl.ds(j * BN, BN)].T) * (d**-0.5 * LOG2_E)
            s = jnp.where((j < me) | jnp.tri(BM, dtype=bool), s, -jnp.inf)
            new = jnp.maximum(top, s.max(1, keepdims=True))
            p, shrink = jnp.exp2(s - new), jnp.exp2(top - new)
            return (
                new,
                total * shrink + p.sum(1, keepdims=True),
                acc * shrink + dot(p.astype(F16), v[0, 0, pl.ds(j * BN, BN)]),
            )

        start = jnp.full((BM, 1), -jnp.inf, F32), jnp.zeros((BM, 1), F32), jnp.zeros((BM, d), F32)
        _, total, acc = jax.lax.fori_loop(0, me + 1, step, start)
        o[0, 0] = (acc / total).astype(F16)

    mine, head = ((1, 1, BM, d), lambda i, h: (0, h, i, 0)), ((1, 1, n, d), lambda i, h: (0, h, 0, 0))
    return call(body, (n // BM, heads), (q, k, v), out, [mine, head, head, mine])


def transpose(x, out):
    def body(x, o):
        o[...] = x[...].T

    return call(
        body,
        (len(x) // TT,) * 2,
        (x,),
        out,
        [((TT, TT), lambda i, j: (i, j)), ((TT, TT), lambda i, j: (j, i))],
    )


def histogram(x, out):  # a scatter-add; sound because interpret mode runs blocks in order
    def body(x, o):
        o[...] = jnp.where(pid(0) == 0, 0, o[...]).at[x[...]].add(1)

    return call(body, (len(x) // TILE,), (x,), out, [((TILE,), lambda i: (i,)), None])


def jitted(f):
    f = jax.jit(f)
    return lambda *args: f(*args).block_until_ready()


kernels = vadd, gather, softmax, layernorm, matmul, attention, transpose, histogram
KERNELS = {f.__name__: jitted(f) for f in kernels}
convert = jnp.asarray
