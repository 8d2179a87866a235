"""Compare native code with the interpreter, in every bit, on seeded random kernels."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import tilery
from parity.random_kernels import Argument, RandomKernel, differing, generate, module_text
from tilery.native.running import CompiledKernel


@contextmanager
def counting() -> Iterator[Counter[str]]:
    """Counts the launches that native code `finished`, and those that it only `began`."""
    counts: Counter[str] = Counter()
    run = CompiledKernel.run

    def counted(*arguments: Any) -> list[range]:
        left = run(*arguments)
        counts["began" if left else "finished"] += 1
        return left

    with patch.object(CompiledKernel, "run", counted):
        yield counts


def results(kernel: RandomKernel, module: tilery.Module, native: str) -> list[Argument]:
    arguments = kernel.fresh_arguments()
    with patch.dict(os.environ, TILERY_NATIVE=native):
        tilery.launch(module, kernel.grid, arguments)
    return arguments


def verdict(seed: int) -> str:
    kernel = generate(seed)
    module = tilery.load(module_text([kernel]))
    with counting() as counts:
        pairs = zip(results(kernel, module, "always"), results(kernel, module, "never"))
    if any(differing(*pair).any() for pair in pairs):
        return "differ"
    return "agree" if counts["finished"] else "were left to the interpreter"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed (default: 0)")
    parser.add_argument("--count", type=int, default=1000, help="how many kernels (default: 1000)")
    parser.add_argument("--jobs", type=int, default=1, help="processes to run them in (default: 1)")
    options = parser.parse_args()
    seeds, verdicts = range(options.first, options.first + options.count), Counter[str]()
    with tempfile.TemporaryDirectory() as cache, ProcessPoolExecutor(options.jobs) as pool:
        os.environ["XDG_CACHE_HOME"] = cache  # so that these do not push the user's kernels out
        for seed, found in zip(seeds, pool.map(verdict, seeds, chunksize=20)):
            verdicts[found] += 1
            if found == "differ":
                print(f"the tiers differ on `python -m parity.random_kernels {seed}`", flush=True)
    print(", ".join(f"{count} {words}" for words, count in verdicts.most_common()))
    return 1 if verdicts["differ"] or not verdicts["agree"] else 0


if __name__ == "__main__":
    sys.exit(main())
