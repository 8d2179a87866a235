"""PyTorch's CPU operators."""

import torch
from torch.nn import functional as fn
from workloads import BINS, EPS


def vadd(a, b, out):
    return torch.add(a, b, out=out)


def attention(q, k, v, out):
    return fn.scaled_dot_product_attention(q.float(), k.float(), v.float(), is_causal=True).half()


KERNELS = {
    "vadd": vadd,
    "gather": vadd,
    "attention": attention,
    "softmax": lambda x, out: torch.softmax(x, 1, out=out),
    "layernorm": lambda x, w, b, out: fn.layer_norm(x, w.shape, w, b, EPS),
    "matmul": lambda a, b, out: torch.mm(a.float(), b.float(), out=out),
    "transpose": lambda x, out: out.copy_(x.T),
    "histogram": lambda x, out: torch.bincount(x, minlength=BINS),
}
convert = torch.from_numpy
