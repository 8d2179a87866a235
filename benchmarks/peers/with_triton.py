"""Triton kernels, for its interpreter (TRITON_INTERPRET=1)."""

import torch
import triton
import triton.language as tl
from workloads import BK, BM, BN, EPS, LOG2_E, TILE, TT, cdiv


@triton.jit
def k_vadd(a, b, out, n, T: tl.constexpr):
    i = tl.program_id(0) * T + tl.arange(0, T)
    ok = i < n
    tl.store(out + i, tl.load(a + i, ok) + tl.load(b + i, ok), ok)


@triton.jit
def k_softmax(x, out, T: tl.constexpr):
    i = tl.program_id(0) * T + tl.arange(0, T)
    row = tl.load(x + i)
    e = tl.exp(row - tl.max(row, 0))
    tl.store(out + i, e / tl.sum(e, 0))


@triton.jit
def k_layernorm(x, w, b, out, n, eps, T: tl.constexpr):
    col = tl.arange(0, T)
    ok = col < n
    i = tl.program_id(0) * n + col
    row = tl.load(x + i, ok, 0.0)
    d = tl.where(ok, row - tl.sum(row, 0) / n, 0.0)
    y = d * tl.rsqrt(tl.sum(d * d, 0) / n + eps)
    tl.store(out + i, y * tl.load(w + col, ok, 0.0) + tl.load(b + col, ok, 0.0), ok)


@triton.jit
def k_matmul(a, b, out, N: tl.constexpr, M_: tl.constexpr, N_: tl.constexpr, K_: tl.constexpr):
    rows = (tl.program_id(0) * M_ + tl.arange(0, M_))[:, None]
    cols = (tl.program_id(1) * N_ + tl.arange(0, N_))[None, :]
    pa = a + rows * N + tl.arange(0, K_)[None, :]
    pb = b + tl.arange(0, K_)[:, None] * N + cols
    acc = tl.full((M_, N_), 0.0, tl.float32)
    for _ in range(N // K_):
        acc = tl.dot(tl.load(pa), tl.load(pb), acc, input_precision="ieee")
        pa += K_
        pb += K_ * N
    tl.store(out + rows * N + cols, acc)


@triton.jit
def k_attention(q, k, v, out, scale, S: tl.constexpr, D: tl.constexpr, T: tl.constexpr):
    me = tl.program_id(0)
    r = tl.arange(0, T)
    first = tl.program_id(1) * S * D + r[:, None] * D + tl.arange(0, D)[None, :]
    qt = tl.load(q + first + me * T * D)
    top = tl.full((T,), float("-inf"), tl.float32)
    total = tl.full((T,), 0.0, tl.float32)
    acc = tl.full((T, D), 0.0, tl.float32)
    for j in range(me + 1):
        at = first + j * T * D
        s = tl.dot(qt, tl.trans(tl.load(k + at))) * scale
        if j == me:
            s = tl.where(r[:, None] >= r[None, :], s, float("-inf"))
        new = tl.maximum(top, tl.max(s, 1))
        p, shrink = tl.exp2(s - new[:, None]), tl.exp2(top - new)
        total = total * shrink + tl.sum(p, 1)
        acc = tl.dot(p.to(tl.float16), tl.load(v + at), acc * shrink[:, None])
        top = new
    tl.store(out + first + me * T * D, (acc / total[:, None]).to(tl.float16))


@triton.jit
def k_transpose(x, out, n, T: tl.constexpr):
    r = tl.program_id(0) * T + tl.arange(0, T)
    c = tl.program_id(1) * T + tl.arange(0, T)
    tl.store(out + c[:, None] * n + r[None, :], tl.trans(tl.load(x + r[:, None] * n + c[None, :])))


@triton.jit
def k_histogram(x, out, T: tl.constexpr):
    bins = tl.load(x + tl.program_id(0) * T + tl.arange(0, T))
    tl.atomic_add(out + bins, tl.full((T,), 1, tl.int32))


def vadd(a, b, out):  # Triton loads are pointer tiles anyway, so gather is the same kernel
    k_vadd[cdiv(len(a), TILE),](a, b, out, len(a), min(TILE, len(a)))


def softmax(x, out):
    k_softmax[len(x),](x, out, TILE)


def layernorm(x, w, b, out):
    k_layernorm[len(x),](x, w, b, out, len(w), EPS, TILE)


def matmul(a, b, out):
    k_matmul[len(a) // BM, len(a) // BN](a, b, out, len(a), BM, BN, BK)


def attention(q, k, v, out):
    _, h, s, d = q.shape
    k_attention[s // BM, h](q, k, v, out, d**-0.5 * LOG2_E, s, d, BM)


def transpose(x, out):
    k_transpose[len(x) // TT, len(x) // TT](x, out, len(x), TT)


def histogram(x, out):
    k_histogram[len(x) // TILE,](x, out.zero_(), TILE)


KERNELS = {
    "vadd": vadd,
    "gather": vadd,
    "softmax": softmax,
    "layernorm": layernorm,
    "matmul": matmul,
    "attention": attention,
    "transpose": transpose,
    "histogram": histogram,
}
convert = torch.from_numpy
