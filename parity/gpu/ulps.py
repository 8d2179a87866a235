"""Measure how far tilery is from a GPU where IEEE 754 leaves room, for the table in docs/numerics.md.

    python -m parity.gpu.ulps compare parity/gpu/ulps.zip  # against the outputs that an H100 gave
    python -m parity.gpu.ulps                              # every step, on a machine with a GPU
    python -m parity.gpu.ulps compile BUNDLE.zip           # needs tileiras
    python parity/gpu/runner.py BUNDLE.zip RESULTS.zip     # needs a GPU and CuPy

It prints the table as measured. It fails if a distance is above the manual's, or if an infinity, a NaN or the
sign of a zero differs.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import tilery
from parity.gpu import bundles, steps
from parity.random_kernels import Array, differing
from tilery import bytecode
from tilery.numerics import FORMATS, bits_of, convert

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "numerics.md"
TYPES = ("f16", "bf16", "f32", "f64")
UNARY = ("exp", "exp2", "log", "log2", "rsqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh")
BINARY = ("atan2", "fpowf", "divf")
ROWS = {
    **dict.fromkeys((*UNARY, "atan2", "fpowf"), TYPES),
    **{f"{op} rounding<approx>": ("f32",) for op in ("sqrt", "exp", "tanh", "divf")},
    "divf rounding<full>": ("f32",),
}
TILE = 256
INPUTS = {"f32": 16384, "f64": 4096}
PAIRS = 4096


def boundaries(element: str) -> Array:
    form = FORMATS[element]
    least, normal = 2.0 ** (form.min_exponent - form.mantissa_bits), 2.0**form.min_exponent
    step = 2.0**-form.mantissa_bits
    sizes = [
        0,
        least,
        normal,
        step,
        0.5,
        1 - step / 2,
        1,
        1 + step,
        np.pi / 2,
        2,
        3,
        np.pi,
        100,
        form.largest,
    ]
    return convert(np.outer([1, -1], [*sizes, np.inf, np.nan]).ravel(), form)


def random_numbers(element: str, count: int, seed: int) -> Array:
    """A quarter have random bits. The others lie within 128 of zero, at every scale down to 2^-8."""
    random, form = np.random.RandomState(seed), FORMATS[element]
    moderate = np.ldexp(2 * random.rand(count) - 1, random.randint(-8, 8, count))
    anything = np.frombuffer(random.bytes(count * form.dtype.itemsize), form.dtype)
    return np.concatenate([anything[: count // 4], convert(moderate[count // 4 :], form)])


def operands(row: str, element: str) -> list[Array]:
    edges = boundaries(element)
    if row.split()[0] in BINARY:
        pairs = edges.repeat(len(edges)), np.tile(edges, len(edges))
        rest = PAIRS - len(edges) ** 2
        return [
            np.concatenate([each, random_numbers(element, rest, seed)]) for seed, each in enumerate(pairs)
        ]
    if element not in INPUTS:
        return [np.arange(1 << 16, dtype=np.uint16).view(FORMATS[element].dtype)]
    return [np.concatenate([edges, random_numbers(element, INPUTS[element] - len(edges), 0)])]


def job_of(row: str, element: str) -> bundles.Job:
    """The results replace the first operands."""
    arrays, (op, _, mode) = operands(row, element), row.partition(" ")
    names, pointer = ["%x", "%y"][: len(arrays)], f"ptr<{element}>"
    view = f"tensor_view<{len(arrays[0])}x{element}, strides=[1]>"
    tiles, tile = f"partition_view<tile=({TILE}), {view}>", f"tile<{TILE}x{element}>"
    loads = [
        f"""
  {name}_view = make_tensor_view {name}_start, shape=[{len(arrays[0])}], strides=[1] : {view}
  {name}_tiles = make_partition_view {name}_view : {tiles}
  {name}, {name}_loaded = load_view_tko weak {name}_tiles[%block] : {tiles}, tile<i32> -> {tile}, token"""
        for name in names
    ]
    module = tilery.load(f"""entry @kernel({", ".join(f"{name}_start: tile<{pointer}>" for name in names)}) {{
  %block, %row, %layer = get_tile_block_id : tile<i32>{"".join(loads)}
  %result = {op} {", ".join(names)} {mode} : {tile}
  %stored = store_view_tko weak %result, %x_tiles[%block] token=%x_loaded
    : {tile}, {tiles}, tile<i32> -> token
  return
}}""")
    program = bytecode.write(module.body, module.registry, (13, 5))
    return bundles.Job(f"{row} {element}", program, "kernel", (len(arrays[0]) // TILE,), arrays)


def jobs(options: argparse.Namespace) -> Iterator[bundles.Job]:
    return (job_of(row, element) for row, elements in ROWS.items() for element in elements)


def documented() -> dict[tuple[str, str], int]:
    """The manual's bound for each row and type."""
    section = MANUAL.read_text(encoding="utf-8").partition("## Within a few ulp")[2].partition("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]
    return {
        (name.strip("` "), element): int(cell)
        for names, *cells in rows
        for name in names.split(",")
        for element, cell in zip(TYPES, cells)
        if cell.strip()
    }


def distances(job: bundles.Job, outcome: bundles.Outcome) -> Array:
    """In ulp, for each result that differs. Infinite where the two are not numbers of the same sign."""
    args = [arg.copy() for arg in job.args]
    tilery.launch(job.bytecode, job.grid, args)
    ours, theirs = np.asarray(args[0]), np.asarray(outcome.args(job)[0])
    ours, theirs = (each[differing(ours, theirs)] for each in (ours, theirs))
    apart = np.maximum(bits_of(ours), bits_of(theirs)) - np.minimum(bits_of(ours), bits_of(theirs))
    alike = np.isfinite(ours) & np.isfinite(theirs) & (np.signbit(ours) == np.signbit(theirs))
    return np.where(alike, apart, np.inf)


def compare(results: bundles.Results, options: argparse.Namespace) -> bool:
    bounds, failures, most_in_16_bits = documented(), [], 0
    print(f"| Op | {' | '.join(TYPES)} |\n|---|{'---|' * len(TYPES)}")
    for row, elements in ROWS.items():
        cells = dict.fromkeys(TYPES, "")
        for element in elements:
            job = job_of(row, element)
            outcome = results.outcomes.get(job.name)
            if outcome is None or outcome.digest != job.digest or outcome.error:
                failures.append(f"{job.name}: the results have no outputs for this kernel and these inputs")
                continue
            apart = distances(job, outcome)
            cells[element] = f"{apart.max(initial=0):.0f}"
            most_in_16_bits = max(most_in_16_bits, len(apart) * (element not in INPUTS))
            if apart.max(initial=0) > (bound := bounds.get((row, element), 0)):
                failures.append(f"{job.name}: {(apart > bound).sum()} results are beyond {bound} ulp")
        print(f"| `{row}` | {' | '.join(cells.values())} |")
    print(f"\nIn 16 bits, at most {most_in_16_bits} results of an op differ. The GPU was {results.machine}.")
    print(*(f"FAILED {failure}" for failure in failures), sep="\n")
    return not failures


if __name__ == "__main__":
    sys.exit(steps.main(steps.parser(__doc__), jobs, compare))
