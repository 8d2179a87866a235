"""Compare `mmaf` under TILERY_MMA=card with a GPU, bit for bit, on shapes at either side of each rule.

    python -m parity.gpu.products                       # every step, on a machine with a GPU
    python -m parity.gpu.products compile BUNDLE.zip    # needs tileiras
    python parity/gpu/runner.py BUNDLE.zip RESULTS.zip  # needs a GPU and CuPy
    python -m parity.gpu.products compare RESULTS.zip

Each block of a kernel gets numbers of another kind, from ordinary ones to subnormals, overflows and NaNs.
"""

from __future__ import annotations

import argparse
import math
import os
import sys
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import tilery
from parity.gpu import bundles, steps
from parity.gpu.live import output_of, run_on_tilery
from parity.random_kernels import Array, differing
from tilery import bytecode
from tilery.numerics import FORMATS, convert
from tilery.numerics.products import Shape

KINDS = ("normal", "positive", "spread", "wide", "sparse", "tiny", "huge", "special", "zeros")
FEWEST_RESULTS = 256
"""Of each kind, in a kernel."""

# [B x] M x N x K
_SMALL = "1x1x1 2x2x4 16x16x16 8x64x16 64x4x32 16x32x1 16x32x4 16x32x8 16x32x32 64x8x32 2x16x16x16 8x8x8x8"
_FP8 = "64x16x16 32x32x64 64x16x128 64x16x512 1x64x16x32 2x64x16x64"
SHAPES = {
    ("f16", "f32"): f"{_SMALL} 4x16x8x16 2x16x8x16 128x64x64 8x8x256",
    ("f16", "f16"): f"{_SMALL} 128x64x64",
    ("bf16", "f32"): f"{_SMALL} 128x64x64",
    ("tf32", "f32"): f"{_SMALL} 16x32x2 128x64x32",
    ("f8E4M3FN", "f32"): f"{_SMALL} {_FP8}",
    ("f8E4M3FN", "f16"): f"2x2x4 16x32x8 64x8x32 {_FP8}",
    ("f8E5M2", "f32"): "2x2x4 16x32x32 64x16x256",
    ("f8E5M2", "f16"): "2x2x4 16x32x32 64x16x256",
    ("f8E4M3FN", "f32", "fast_acc"): "8x8x8 16x32x32 64x16x256",
    ("f8E5M2", "f32", "fast_acc"): "64x16x32",
    ("f16", "f32", "fast_acc"): "64x16x32",
    ("f32", "f32"): "1x1x1 16x32x1 2x2x2 8x8x256 64x64x16 4x16x16x8",
    ("f64", "f64"): "1x1x1 2x2x2 8x16x8 8x32x4 16x16x2 4x64x8 64x4x8 4x8x8x8 64x32x32",
}


class Case(NamedTuple):
    shape: str
    factor: str
    total: str
    flag: str = ""

    @property
    def name(self) -> str:
        return " ".join(self).strip()

    @property
    def is_miscompiled(self) -> bool:
        """tileiras 13.5.37 feeds tensor cores rows 0 to 7 of such a `lhs` in place of rows 8 to 15."""
        *batch, m, n, k = map(int, self.shape.split("x"))
        return self.factor == "tf32" and k == 4 and Shape(math.prod(batch), m, n, k).fills(16, 8, 4)

    @property
    def matrices(self) -> dict[str, tuple[str, tuple[int, ...]]]:
        *batch, m, n, k = map(int, self.shape.split("x"))
        return {
            "lhs": (self.factor, (*batch, m, k)),
            "rhs": (self.factor, (*batch, k, n)),
            "acc": (self.total, (*batch, m, n)),
        }


def source_of(case: Case) -> str:
    parameters, lines, types = [], [], []
    for name, (element, shape) in case.matrices.items():
        size, pointer = math.prod(shape), f"ptr<{element}>"
        pointers, flat = f"tile<{size}x{pointer}>", f"tile<{size}x{element}>"
        parameters.append(f"%{name}: tile<{pointer}>")
        types.append(f"tile<{'x'.join(map(str, shape))}x{element}>")
        lines.append(f"""
  %{name}_size = constant <i32: {size}> : tile<i32>
  %{name}_before = muli %x, %{name}_size : tile<i32>
  %{name}_start = offset %{name}, %{name}_before : tile<{pointer}>, tile<i32> -> tile<{pointer}>
  %{name}_first = reshape %{name}_start : tile<{pointer}> -> tile<1x{pointer}>
  %{name}_firsts = broadcast %{name}_first : tile<1x{pointer}> -> {pointers}
  %{name}_lanes = iota : tile<{size}xi32>
  %{name}_places = offset %{name}_firsts, %{name}_lanes : {pointers}, tile<{size}xi32> -> {pointers}
  %{name}_flat, %{name}_loaded = load_ptr_tko weak %{name}_places : {pointers} -> {flat}, token
  %{name}_tile = reshape %{name}_flat : {flat} -> {types[-1]}""")
    return f"""entry @kernel({", ".join(parameters)}) {{
  %x, %y, %z = get_tile_block_id : tile<i32>{"".join(lines)}
  %sum = mmaf %lhs_tile, %rhs_tile, %acc_tile {case.flag} : {", ".join(types)}
  %flat = reshape %sum : {types[-1]} -> {flat}
  %stored = store_ptr_tko weak %acc_places, %flat token=%acc_loaded : {pointers}, {flat} -> token
  return
}}"""


def numbers(random: np.random.RandomState, kind: str, shape: tuple[int, ...], low: int, high: int) -> Array:
    """`low` and `high` are the exponents at which they start to underflow and to overflow."""

    def between(least: int, most: int) -> Array:
        return np.ldexp(random.randn(*shape), random.randint(least, most + 1, shape))

    def mostly(share: float, usual: Array, *others: float) -> Array:
        return np.where(random.rand(*shape) < share, usual, random.choice(others, shape))

    return {
        "normal": lambda: between(0, 0),
        "positive": lambda: random.uniform(1.8, 2, shape),
        "spread": lambda: between(-7, 3),
        "wide": lambda: between(low - 8, high - 3),
        "sparse": lambda: mostly(0.2, between(low - 8, high - 3), 0.0, -0.0),
        "tiny": lambda: between(low - 8, low),
        "huge": lambda: between(high - 3, high - 1),
        "special": lambda: mostly(0.98, between(0, 0), 0, 0, np.inf, np.inf, -np.inf, np.nan),
        "zeros": lambda: -mostly(0.97, np.zeros(shape), -0.0) * random.choice([-1, 1]),
    }[kind]()


def job_of(case: Case) -> bundles.Job:
    random, module = np.random.RandomState(zlib.crc32(case.name.encode())), tilery.load(source_of(case))
    copies, args = max(FEWEST_RESULTS // math.prod(case.matrices["acc"][1]), 2), []
    for name, (element, shape) in case.matrices.items():
        form, total = FORMATS["f32" if element == "tf32" else element], FORMATS[case.total]
        share = 1 if name == "acc" else 2
        low = max(form.min_exponent, total.min_exponent // share)
        high = min(math.frexp(form.largest)[1], math.frexp(total.largest)[1] // share)
        # Every other block has factors of their type's whole range, whatever becomes of the products.
        ranges = [(low, high), (form.min_exponent, math.frexp(form.largest)[1])] * (copies // 2)
        with np.errstate(all="ignore"):
            blocks = [numbers(random, kind, shape, *limits) for kind in KINDS for limits in ranges]
            args.append(convert(np.stack(blocks), form))
    program = bytecode.write(module.body, module.registry)
    return bundles.Job(case.name, program, "kernel", (len(KINDS) * copies,), args)


def jobs(options: argparse.Namespace) -> Iterator[bundles.Job]:
    cases = (Case(shape, *types) for types, shapes in SHAPES.items() for shape in shapes.split())
    return (job_of(case) for case in cases if not case.is_miscompiled)


def complaint(job: bundles.Job, results: bundles.Results) -> str:
    outcome = results.outcomes.get(job.name)
    if outcome is None or outcome.digest != job.digest:
        return results.refused.get(job.name, "not in the results as it is now")
    if outcome.error:
        return outcome.error
    wrong = differing(run_on_tilery(job), output_of(outcome.args(job))).reshape(len(KINDS), -1)
    return ", ".join(f"{row.sum()} of {row.size} {kind}" for kind, row in zip(KINDS, wrong) if row.any())


def compare(results: bundles.Results, options: argparse.Namespace) -> bool:
    os.environ.update(TILERY_MMA="card", TILERY_ARCH=results.machine.architecture)
    complaints = {job.name: complaint(job, results) for job in jobs(options)}
    wrong = [f"FAILED {name}: {text}" for name, text in complaints.items() if text]
    print(
        *wrong, f"{len(complaints) - len(wrong)} of {len(complaints)} agree with {results.machine}", sep="\n"
    )
    return not wrong


if __name__ == "__main__":
    sys.exit(steps.main(steps.parser(__doc__), jobs, compare))
