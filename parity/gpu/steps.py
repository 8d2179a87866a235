"""The command line of a tool that compiles kernels, runs them on a GPU and compares, at once or in steps."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple
from pathlib import Path

from parity.gpu import bundles

MISMATCH = 1


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", nargs="?", choices=("compile", "compare"), help="by default, every step")
    parser.add_argument("paths", nargs="*", type=Path, help="the bundle to write, or the results to read")
    parser.add_argument("--workers", type=int, help="how many tileiras run at once; by default one a core")
    return parser


def main(
    parser: argparse.ArgumentParser,
    jobs: Callable[[argparse.Namespace], Iterable[bundles.Job]],
    compare: Callable[[bundles.Results, argparse.Namespace], bool],
) -> int:
    options = parser.parse_intermixed_args()
    if options.step == "compile" and len(options.paths) != 1:
        parser.error("compile writes one bundle")
    if options.step == "compare" and not options.paths:
        parser.error("compare needs the results to read")

    def compile_to(bundle: Path) -> None:
        bundles.find_tool("tileiras")
        refused = bundles.bundle(jobs(options), bundle, workers=options.workers)
        print(f"{bundle}: written; tileiras refused {len(refused)} kernels")

    try:
        if options.step == "compile":
            compile_to(options.paths[0])
            return 0
        if options.step == "compare":
            return 0 if compare(_merged(options.paths), options) else MISMATCH
        with tempfile.TemporaryDirectory() as scratch:
            bundle, results = Path(scratch, "bundle.zip"), Path(scratch, "results.zip")
            # An empty run finds out that there is no GPU before minutes have gone into compiling.
            bundles.bundle([], bundle)
            bundles.run_bundle(bundle, results)
            compile_to(bundle)
            bundles.run_bundle(bundle, results)
            return 0 if compare(bundles.read_results(results), options) else MISMATCH
    except bundles.Unavailable as error:
        print(error, file=sys.stderr)
        return bundles.NO_GPU


def _merged(paths: Sequence[Path]) -> bundles.Results:
    parts = [bundles.read_results(path) for path in paths]
    machine = bundles.Machine(
        *(" and ".join(dict.fromkeys(texts)) for texts in zip(*(astuple(part.machine) for part in parts)))
    )
    return bundles.Results(
        machine,
        {name: outcome for part in parts for name, outcome in part.outcomes.items()},
        {name: message for part in parts for name, message in part.refused.items()},
    )
