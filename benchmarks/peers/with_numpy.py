"""NumPy on whole arrays."""

import numpy as np
from workloads import BINS, EPS, F32


def softmax(x, out):
    e = np.exp(x - x.max(1, keepdims=True))
    np.divide(e, e.sum(1, keepdims=True), out=out)


def layernorm(x, w, b, out):
    d = x - x.mean(1, keepdims=True)
    np.add(d / np.sqrt((d * d).mean(1, keepdims=True) + EPS) * w, b, out=out)


def matmul(a, b, out):  # numpy has no fast float16 matmul: widen first
    np.matmul(a.astype(out.dtype, copy=False), b.astype(out.dtype, copy=False), out=out)


def attention(q, k, v, out):
    n, d = q.shape[2:]
    wide = np.promote_types(q.dtype, F32).type
    bias = np.where(np.tri(n, dtype=bool), wide(0), wide(-np.inf))
    for h in range(q.shape[1]):
        s = q[0, h].astype(wide) @ k[0, h].astype(wide).T * d**-0.5 + bias
        p = np.exp(s - s.max(1, keepdims=True))
        out[0, h] = p @ v[0, h].astype(wide) / p.sum(1, keepdims=True)


def vadd(a, b, out):
    np.add(a, b, out=out)


KERNELS = {
    "vadd": vadd,
    "gather": vadd,
    "softmax": softmax,
    "layernorm": layernorm,
    "matmul": matmul,
    "attention": attention,
    "transpose": lambda x, out: np.copyto(out, x.T),
    "histogram": lambda x, out: np.bincount(x, minlength=BINS),
}
convert = np.asarray
