"""Run the bytecode that cuda-tile emits for eight kernels, each in f32, f16 and bf16, on a GPU and on tilery.

    python -m parity.gpu.live                           # every step, on a machine with a GPU
    python -m parity.gpu.live compile BUNDLE.zip        # needs tileiras
    python parity/gpu/runner.py BUNDLE.zip RESULTS.zip  # needs a GPU and CuPy
    python -m parity.gpu.live compare RESULTS.zip

Elementwise kernels must agree in every bit, and the others in f32 within atol = rtol = 1e-4. In 16 bits,
where eps is 2^-10 for f16 and 2^-7 for bf16:

- gemm and attention accumulate in f32, so only a rounding to 16 bits can differ: atol = rtol = eps.
- The sums and softmax round after each addition, in an order that is unspecified. A tree over 128 positive
  terms rounds seven times, by up to eps / 2 on either side: rtol = 7 eps, and atol stays 1e-4.
"""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from cuda.tile import compilation

import tilery
import tilery.cpu
from parity.gpu import bundles, steps
from parity.gpu import live_kernels as kernels
from parity.random_kernels import Array, differing

DTYPES = {"f32": np.float32, "f16": np.float16, "bf16": ml_dtypes.bfloat16}
F32_TOLERANCE = 1e-4
ELEMENTWISE, ACCUMULATE_IN_F32 = ("vadd", "loopadd"), ("gemm", "attention")


@dataclass(frozen=True)
class Case:
    kernel: str
    element: str
    grid: tuple[int, ...]
    args: tuple[Any, ...]
    """As for `ct.launch`. The last is the output."""

    @property
    def name(self) -> str:
        return f"{self.kernel}_{self.element}"

    @property
    def tolerance(self) -> tuple[float, float] | None:
        """atol and rtol, unless every bit must agree."""
        if self.kernel in ELEMENTWISE:
            return None
        if self.element == "f32":
            return F32_TOLERANCE, F32_TOLERANCE
        eps = float(ml_dtypes.finfo(DTYPES[self.element]).eps)
        return (eps, eps) if self.kernel in ACCUMULATE_IN_F32 else (F32_TOLERANCE, 7 * eps)


def cases(element: str) -> Iterator[Case]:
    """No extent is a multiple of its tile's, save the head size."""
    dtype, random = DTYPES[element], np.random.RandomState(0)

    def normal(*shape: int) -> Array:
        return random.randn(*shape).astype(dtype)

    def positive(*shape: int) -> Array:
        return random.rand(*shape).astype(dtype)

    def zeros(*shape: int) -> Array:
        return np.zeros(shape, dtype)

    yield Case("vadd", element, (79,), (normal(5000), normal(5000), zeros(5000)))
    yield Case("loopadd", element, (79,), (normal(5000), normal(5000), 37, zeros(5000)))
    yield Case("row_sum", element, (200,), (positive(200, 117), zeros(200)))
    yield Case("row_cumsum", element, (50,), (positive(50, 117), zeros(50, 117)))
    yield Case("gemm", element, (4, 3), (normal(100, 200), normal(200, 72), zeros(100, 72)))
    yield Case("softmax", element, (50,), (normal(50, 117), zeros(50, 117)))
    yield Case("atom", element, (79,), (positive(5000), zeros(20)))
    heads = (3, 150, kernels.HEAD)
    yield Case("attention", element, (5, 3), (*(normal(*heads) for _ in "qkv"), 0.125, zeros(*heads)))


def all_cases() -> list[Case]:
    return [case for element in DTYPES for case in cases(element)]


def job_of(case: Case) -> bundles.Job:
    kernel, bytecode = getattr(kernels, case.kernel), io.BytesIO()
    convention = compilation.CallingConvention.cutile_python_v1()
    signature = compilation.KernelSignature.from_kernel_args(kernel, case.args, convention, symbol=case.name)
    compilation.export_kernel(
        kernel, [signature], bytecode, gpu_code=bundles.ARCHITECTURE, output_format="tileir_bytecode"
    )
    flat: list[Any] = []
    for arg in case.args:
        if isinstance(arg, np.ndarray):
            flat += [arg, *map(np.int32, (*arg.shape, *(stride // arg.itemsize for stride in arg.strides)))]
        else:
            flat.append(np.int32(arg) if isinstance(arg, int) else np.float32(arg))
    return bundles.Job(case.name, bytecode.getvalue(), case.name, case.grid, flat)


def output_of(args: Sequence[Any]) -> Array:
    return [arg for arg in args if isinstance(arg, np.ndarray)][-1]


def run_on_tilery(job: bundles.Job) -> Array:
    args = [arg.copy() for arg in job.args]
    tilery.launch(job.bytecode, job.grid, args)
    return output_of(args)


def judge(case: Case, got: Array, want: Array) -> tuple[bool, str]:
    """Whether tilery's output agrees with the card's, and how closely."""
    different = differing(got, want)
    summary = f"{different.sum()} of {want.size} elements differ in their bits"
    if case.tolerance is None or not different.any():
        return not different.any(), summary
    atol, rtol = case.tolerance
    got, want = got[different].astype(np.float64), want[different].astype(np.float64)
    with np.errstate(invalid="ignore"):
        worst = np.max(abs(got - want) / (atol + rtol * abs(want)))
    return bool(worst <= 1), f"{summary}, by up to {worst:.1%} of atol={atol:.2g}, rtol={rtol:.2g}"


def compare(results: bundles.Results, options: argparse.Namespace) -> bool:
    verdicts = []
    for case in all_cases():
        job, outcome = job_of(case), results.outcomes.get(case.name)
        if outcome is None:
            agrees, detail = False, results.refused.get(case.name, "not in the results")
        elif outcome.digest != job.digest:
            agrees, detail = False, "the GPU ran other bytecode or inputs; compile and run again"
        elif outcome.error:
            agrees, detail = False, outcome.error
        else:
            agrees, detail = judge(case, run_on_tilery(job), output_of(outcome.args(job)))
        print(f"{'ok' if agrees else 'FAILED':6} {case.name:16} {detail}")
        verdicts.append(agrees)
    print(f"{sum(verdicts)} of {len(verdicts)} agree with {results.machine}")
    return all(verdicts)


if __name__ == "__main__":
    sys.exit(steps.main(steps.parser(__doc__), lambda options: map(job_of, all_cases()), compare))
