"""Run random, well-defined kernels on a GPU and on tilery, and compare every bit.

    python -m parity.gpu.differential --seeds 0:2100                     # every step, on a machine with a GPU
    python -m parity.gpu.differential compile BUNDLE.zip --seeds 0:2100  # needs tileiras
    python parity/gpu/runner.py BUNDLE.zip RESULTS.zip                   # needs a GPU and CuPy
    python -m parity.gpu.differential compare RESULTS.zip [RESULTS.zip ...]

`python -m parity.random_kernels SEED` prints a kernel. A disagreement fails the run unless
`compiler_defects.py` has its cause, and then it is listed under that.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import tilery
from parity.gpu import bundles, compiler_defects, steps
from parity.random_kernels import Argument, RandomKernel, differing, digest, generate, module_text

FULL_OPTIMIZATION = 3
RECORD_FORMAT = 1


def seed_ranges(text: str) -> list[int]:
    """`3,10:13` is 3, 10, 11 and 12."""
    bounds = [[int(bound) for bound in part.split(":", 1)] for part in text.split(",")]
    return [seed for first, *end in bounds for seed in range(first, *end or [first + 1])]


def job_name(seed: int, kernel: RandomKernel, optimization: int) -> str:
    return f"{seed}:{kernel.fingerprint}" + f":{optimization}" * (optimization != FULL_OPTIMIZATION)


def parse_job_name(name: str) -> tuple[int, RandomKernel, int]:
    seed, _, rest = name.partition(":")
    fingerprint, _, optimization = rest.partition(":")
    if not seed.isdecimal() or (kernel := generate(int(seed))).fingerprint != fingerprint:
        raise bundles.Unavailable(f"'{name}' is not a kernel of this generator; compile and run again")
    return int(seed), kernel, int(optimization or FULL_OPTIMIZATION)


def jobs(options: argparse.Namespace) -> Iterator[bundles.Job]:
    for seed in options.seeds:
        kernel = generate(seed)
        module = tilery.load(module_text([kernel]))
        # The card must never be sent a kernel that strays or does not end.
        tilery.launch(module, kernel.grid, kernel.fresh_arguments())
        level = 0 if compiler_defects.may_hang_if_optimized(kernel) else options.optimization
        name = job_name(seed, kernel, level)
        yield bundles.Job(name, bytes(module), kernel.name, kernel.grid, kernel.arguments, optimization=level)


def arguments_after(kernel: RandomKernel, outcome: bundles.Outcome) -> list[Argument]:
    return outcome.args(bundles.Job(outcome.name, b"", kernel.name, kernel.grid, kernel.arguments))


def disagreement(kernel: RandomKernel, args: list[Argument], outcome: bundles.Outcome) -> str | None:
    """Run the kernel on `args`, and say how the card's outcome differs."""
    if outcome.error:
        return f"on the GPU: {outcome.error}"
    try:
        tilery.launch(module_text([kernel]), kernel.grid, args)
    except tilery.Error as error:
        return f"on tilery: {error}"
    for position, (got, want) in enumerate(zip(args, arguments_after(kernel, outcome))):
        if len(wrong := np.flatnonzero(differing(got, want))):
            return (
                f"{len(wrong)} of {got.size} elements of %arg{position} differ; "
                f"element {wrong[0]} is {got.flat[wrong[0]]} on tilery and {want.flat[wrong[0]]} on the GPU"
            )
    return None if outcome.stable else "the GPU's runs differ from one another"


def compare(results: bundles.Results, options: argparse.Namespace) -> bool:
    agreeing: dict[int, str] = {}
    levels: dict[int, int] = {}
    ran, unexplained = set(), 0
    known: defaultdict[str, list[str]] = defaultdict(list)
    for name, outcome in results.outcomes.items():
        seed, kernel, level = parse_job_name(name)
        ran.add(seed)
        args = kernel.fresh_arguments()
        if (problem := disagreement(kernel, args, outcome)) is None:
            agreeing[seed] = f"{kernel.fingerprint} {digest(arguments_after(kernel, outcome))}"
            levels[seed] = max(level, levels.get(seed, 0))
        elif defect := compiler_defects.cause(kernel, level, outcome, args):
            known[defect].append(f"seed {seed} at -O{level}: {problem}")
        else:
            unexplained += 1
            print(f"FAILED seed {seed} at -O{level}: {problem}", flush=True)
    for defect, lines in known.items():
        print(f"known: {defect}", *lines, sep="\n    ")
    for name, message in results.refused.items():
        print(f"not run: seed {name.partition(':')[0]}: {message.splitlines()[0]}")
    by_level = sorted(Counter(levels.values()).items(), reverse=True)
    print(
        f"{len(ran)} kernels ran on {results.machine}",
        f"{len(agreeing)} agree in every bit ({', '.join(f'{n} at -O{level}' for level, n in by_level)})",
        f"{sum(map(len, known.values()))} runs disagree by a known defect, {unexplained} otherwise",
        f"{len(results.refused)} kernels did not compile",
        sep="\n",
    )
    if options.record:
        record = {
            "format": RECORD_FORMAT,
            "machine": str(results.machine),
            "seeds": dict(sorted(agreeing.items())),
        }
        options.record.write_text(json.dumps(record, indent=0) + "\n")
    return bool(ran) and not unexplained


def main() -> int:
    parser = steps.parser(__doc__)
    parser.add_argument("--seeds", type=seed_ranges, default="0:2100", help="such as 7,100:200")
    parser.add_argument(
        "--optimization", type=int, choices=range(4), default=FULL_OPTIMIZATION, help="tileiras's level"
    )
    parser.add_argument("--record", type=Path, help="a file for digests of the card's results that agree")
    return steps.main(parser, jobs, compare)


if __name__ == "__main__":
    sys.exit(main())
