"""Run the optests on a GPU, and store what it did as their expectations.

    python -m parity.gpu.capture                        # every step, on a machine with a GPU
    python -m parity.gpu.capture compile BUNDLE.zip     # needs tileiras
    python parity/gpu/runner.py BUNDLE.zip RESULTS.zip  # needs a GPU and CuPy
    python -m parity.gpu.capture compare RESULTS.zip

Empty `want` and `prints` directives are filled in. Where the GPU differs from a stored expectation, the case
is left alone unless --update is given. The run fails if the GPU differs from an expectation or from tilery,
or did not run a case that has no `no-gpu` directive.
"""

from __future__ import annotations

import argparse
import json
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import tilery
from parity.gpu import bundles, steps
from tilery.optests.case import MARK, Case, Directive, find_cases, read_case
from tilery.optests.harness import Argument, Harness
from tilery.optests.running import differences, problems
from tilery.optests.values import ANYTHING, join_words, spell

OPTESTS = Path(__file__).resolve().parents[2] / "optests"
LINE_LENGTH = 110


def job_for(harness: Harness) -> bundles.Job:
    """In the oldest bytecode that can express the case, so that every version meets the GPU."""
    case, encodings = harness.case, harness.encodings()
    if not encodings:
        raise tilery.Unsupported(f"{case.path} cannot be written as bytecode, so it needs '{MARK} no-gpu:'")
    args = [argument.fresh() for argument in harness.arguments]
    return bundles.Job(case.name, encodings[min(encodings)], harness.entry, case.grid, args, case.launches)


def record(harness: Harness, results: bundles.Results, update: bool) -> list[str]:
    """Store the GPU's outcome in the case's file. Returns what went wrong."""
    case, job = harness.case, job_for(harness)
    outcome = results.outcomes.get(job.name)
    if job.name in results.refused:
        return [f"tileiras refused it: {results.refused[job.name]}"]
    if outcome is None or outcome.digest != job.digest:
        return ["the results are not of this case as it is now"]
    if (outcome.error is None) != (case.fault(checked=False) is None):
        return [f"the GPU reported {outcome.error or 'no fault'}"]
    if not outcome.stable and not any(ANYTHING in want.words for want in case.wants.values()):
        return ["the GPU's outcome differs from run to run"]
    if not update and (surprises := list(contradictions(harness, job, outcome))):
        return [f"the GPU differs: {surprise}" for surprise in surprises]
    case.path.write_text(with_golden(harness, job, outcome, results.machine), encoding="utf-8", newline="\n")
    return [f"tilery differs: {problem}" for problem in problems(read_case(case.path))]


def contradictions(harness: Harness, job: bundles.Job, outcome: bundles.Outcome) -> Iterator[str]:
    case = harness.case
    if (case.printed or "prints" not in case.settings) and outcome.printed != case.printed:
        yield f"it printed {outcome.printed!r}"
    if outcome.error is None:
        for argument, array in zip(harness.arguments, outcome.args(job)):
            if argument.want is None or argument.want.words:
                yield from differences(argument, array)


def with_golden(
    harness: Harness, job: bundles.Job, outcome: bundles.Outcome, machine: bundles.Machine
) -> str:
    case = harness.case
    edits: list[tuple[Directive, list[str]]] = []
    if outcome.error is None:
        for argument, array in zip(harness.arguments, outcome.args(job)):
            if argument.want is not None:
                edits.append((argument.want, want_lines(argument, argument.want, array)))
    if prints := case.settings.get("prints"):
        lines = [json.dumps(line, ensure_ascii=False) for line in outcome.printed.splitlines(keepends=True)]
        edits.append((prints, directive_lines(prints, "prints", lines)))
    version = case.settings["format"]
    edits.append((version, [*directive_lines(version, "format", [version.text]), f"{MARK} gpu: {machine}"]))
    if "gpu" in case.settings:
        edits.append((case.settings["gpu"], []))
    source = case.source.split("\n")
    for directive, lines in sorted(edits, key=lambda edit: -edit[0].place.line):
        source[directive.place.line - 1 : directive.last_line] = lines
    return "\n".join(source)


def want_lines(argument: Argument, want: Directive, array: Any) -> list[str]:
    """An element that the case left open, or gave as bits, stays so."""
    elements = argument.elements_in(array)
    earlier = want.words if len(want.words) == len(elements) else [""] * len(elements)
    words = [
        word if word == ANYTHING else hex(bits) if word.startswith("0x") else spell(bits, argument.element)
        for word, bits in zip(earlier, elements)
    ]
    if argument.given is not None:
        row = len(replace(argument.given, text=argument.given.text.partition(",")[0]).words)
    else:
        row = argument.shape[-1] if argument.shape and argument.shape[-1] > 1 else len(words)
    text = ", ".join(join_words(words[start : start + row]) for start in range(0, len(words), row))
    heading = f"want %{want.name}" + (f" within {want.within}" if want.within else "")
    lines = directive_lines(want, heading, [text])
    if len(lines[0]) <= LINE_LENGTH:
        return lines
    width = LINE_LENGTH - want.place.column - len(f"{MARK}   ")
    return directive_lines(want, heading, ["", *textwrap.wrap(text, width, break_on_hyphens=False)])


def directive_lines(directive: Directive, heading: str, lines: list[str]) -> list[str]:
    start = " " * (directive.place.column - 1) + MARK
    if len(lines) == 1:
        return [f"{start} {heading}: {lines[0]}"]
    return [f"{start} {heading}:", *(f"{start}   {line}" for line in lines if line)]


def cases(options: argparse.Namespace) -> list[Case]:
    return [case for path in options.cases or [OPTESTS] for case in find_cases(path)]


def harnesses(options: argparse.Namespace) -> list[Harness]:
    return [Harness(case, as_on_gpu=True) for case in cases(options) if not case.setting("no-gpu")]


def compare(results: bundles.Results, options: argparse.Namespace) -> bool:
    agreeing, runnable = 0, harnesses(options)
    for harness in runnable:
        found = record(harness, results, options.update)
        agreeing += not found
        for problem in found:
            print(f"{harness.case.name}: {problem}")
    left_out = len(cases(options)) - len(runnable)
    print(f"{agreeing} of {len(runnable)} cases agree, and {left_out} are not for a GPU; {results.machine}")
    return 0 < agreeing == len(runnable)


def main() -> int:
    parser = steps.parser(__doc__)
    parser.add_argument(
        "--cases", action="append", type=Path, metavar="PATH", help="a case or a folder; by default optests/"
    )
    parser.add_argument("--update", action="store_true", help="replace expectations that the GPU contradicts")
    try:
        return steps.main(parser, lambda options: map(job_for, harnesses(options)), compare)
    except (tilery.Error, OSError) as error:
        print(error, file=sys.stderr)
        return steps.MISMATCH


if __name__ == "__main__":
    sys.exit(main())
