"""The workloads: their inputs, and what counts as a right result."""

import numpy as np

F16, F32, F64 = np.float16, np.float32, np.float64
TILE, BM, BN, BK, TT, BINS, EPS = 1024, 64, 64, 32, 32, 256, 1e-5
LOG2_E = 1.4426950408889634

# workload: the kernel that runs it
KERNEL_OF = {
    "vadd": "vadd",
    "vadd_ragged": "vadd",
    "softmax": "softmax",
    "layernorm": "layernorm",
    "matmul_f32": "matmul",
    "matmul_f16": "matmul",
    "attention": "attention",
    "transpose": "transpose",
    "gather": "gather",
    "histogram": "histogram",
    "tiny": "vadd",
}
_TOLERANCE = {"attention": 3e-3, "matmul": 1e-3, "softmax": 1e-7}


def cdiv(a: int, b: int) -> int:
    return -(-a // b)


def inputs(name: str, scale: int = 1) -> list[np.ndarray]:
    """The input arrays and then the zeroed output. `scale` multiplies the number of blocks."""
    rng = np.random.default_rng(0)

    def rand(*shape: int, dtype: type = F32) -> np.ndarray:
        return rng.standard_normal(shape, dtype=F32).astype(dtype, copy=False)

    kernel = KERNEL_OF[name]
    if kernel in ("vadd", "gather"):
        n = {"vadd_ragged": scale * 2**22 - 123, "tiny": 16}.get(name, scale * 2**22)
        return [rand(n), rand(n), np.zeros(n, F32)]
    if kernel == "softmax":
        return [rand(scale * 4096, 1024), np.zeros((scale * 4096, 1024), F32)]
    if kernel == "layernorm":
        return [rand(scale * 4096, 768), rand(768), rand(768), np.zeros((scale * 4096, 768), F32)]
    if kernel == "matmul":
        dtype = F16 if name.endswith("f16") else F32
        return [
            rand(scale * 1024, 1024, dtype=dtype),
            rand(1024, 1024, dtype=dtype),
            np.zeros((scale * 1024, 1024), F32),
        ]
    if kernel == "attention":
        shape = (1, scale * 8, 1024, 64)
        return [*(rand(*shape, dtype=F16) for _ in "qkv"), np.zeros(shape, F16)]
    if kernel == "transpose":
        return [rand(scale * 2048, 2048), np.zeros((2048, scale * 2048), F32)]
    return [rng.integers(0, BINS, scale * 2**20, dtype=np.int32), np.zeros(BINS, np.int32)]


def check(name: str, got: object) -> None:
    """Compare with NumPy's result in float64."""
    from peers.with_numpy import KERNELS

    arrays = [a.astype(F64) if a.dtype.kind == "f" else a for a in inputs(name)]
    returned = KERNELS[KERNEL_OF[name]](*arrays)
    want = arrays[-1] if returned is None else returned
    np.testing.assert_allclose(np.asarray(got), want, rtol=1e-5, atol=_TOLERANCE.get(KERNEL_OF[name], 1e-5))
