"""Half-precision products have the bits that cuBLAS gave on an H200, with torch 2.11 and CuPy 14.2.

To record them again, run `python card_products.py` on a GPU.
"""

import json
import zlib
from pathlib import Path

import cupy as cp
import numpy as np
import pytest
import torch
from torch.nn.functional import linear

RECORDED = Path(__file__).with_suffix(".json")
M, N, K = 136, 120, 200


def numbers(*shape):
    return np.random.RandomState(sum(shape)).randn(*shape).astype(np.float32)


def into(out, product, *factors):
    product(*factors, out=out)
    return out


def autocast(a, b, c):
    with torch.autocast("cuda", a.dtype):
        return a.float() @ b.float()


def inference(a, b, c):
    with torch.inference_mode():
        return a @ b


def gradient(a, b, c):
    return torch.autograd.grad(a @ b.requires_grad_(), b, c)[0]


TORCH = {
    "matmul": lambda a, b, c: a @ b,
    "in f32": lambda a, b, c: torch.mm(a, b, out_dtype=torch.float32),
    "out": lambda a, b, c: into(c, torch.mm, a, b),
    "linear": lambda a, b, c: linear(a.view(2, -1, K), b.T.contiguous(), c[0]),
    "batch": lambda a, b, c: torch.stack([a, -a]) @ torch.stack([b, b.flip(0)]),
    "einsum": lambda a, b, c: torch.einsum("ik,kj->ij", a, b),
    "scaled": lambda a, b, c: torch.addmm(c, a, b, alpha=0.3, beta=1.7),
    "autocast": autocast,
    "inference": inference,
    "gradient": gradient,
}
CUPY = {
    "matmul": lambda a, b: a @ b,
    "out": lambda a, b: into(cp.empty((M, N), a.dtype), cp.matmul, a, b),
    "dot": lambda a, b: a.reshape(2, -1, K).dot(b),
    "tensordot": lambda a, b: cp.tensordot(a.reshape(M, 8, -1), b.T.reshape(N, 8, -1), axes=([1, 2], [1, 2])),
}
CASES = [f"{dtype} {name}" for dtype in ("float16", "bfloat16") for name in TORCH]
CASES += [f"cupy {name}" for name in CUPY]


def checksum(case):
    kind, name = case.split(maxsplit=1)
    matrices = numbers(M, K), numbers(K, N), numbers(M, N)
    if kind == "cupy":
        result = CUPY[name](*(cp.asarray(each.astype(np.float16)) for each in matrices[:2])).get()
    else:
        tensors = (torch.tensor(each).to("cuda", getattr(torch, kind)) for each in matrices)
        result = TORCH[name](*tensors).float().cpu().numpy()
    return zlib.crc32(result.tobytes())


@pytest.mark.parametrize("case", CASES)
def test_the_bits_are_those_of_cublas(case):
    assert checksum(case) == json.loads(RECORDED.read_text())[case]


@pytest.mark.parametrize(
    "shapes",
    [((5,), (5,)), ((3, 5), (5,)), ((5,), (2, 5, 9)), ((70, 1), (1, 33)), ((3, 0), (0, 2)), ((0, 4), (4, 2))],
)
def test_any_shape_will_do(shapes):
    a, b = (np.round(numbers(*shape) * 3) for shape in shapes)
    on_device = [torch.tensor(each, device="cuda").half() for each in (a, b)]
    assert torch.matmul(*on_device).tolist() == (a @ b).tolist()
    assert cp.dot(cp.asarray(a, np.float16), cp.asarray(b, np.float16)).tolist() == a.dot(b).tolist()


def test_an_addend_counts_unless_beta_is_zero():
    a = torch.ones(2, 2, dtype=torch.half, device="cuda")
    assert torch.addmm(a * torch.nan, a, a, beta=0, alpha=3).tolist() == [[6, 6], [6, 6]]
    total = a.clone()
    assert total.addmm_(a, a, beta=5) is total and total.tolist() == [[7, 7], [7, 7]]


@pytest.mark.parametrize("other", [lambda a: a, lambda a: a.T.bfloat16(), lambda a: a.T[None]])
def test_wrong_factors_are_refused(other):
    a = torch.ones(2, 3, dtype=torch.half, device="cuda")
    with pytest.raises(RuntimeError):
        torch.mm(a, other(a))


if __name__ == "__main__":
    RECORDED.write_text(json.dumps({case: checksum(case) for case in CASES}, indent=1) + "\n")
