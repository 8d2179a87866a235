"""Check tilery's text reader, printer and verifier against the test files of NVIDIA/cuda-tile.

    python -m parity.formats.dialect PATH/TO/cuda-tile

Every valid chunk must load, and print the same after its own text is read back. A chunk marked
`expected-error` counts only if tilery refuses it at the marked line and for the marked reason.
"""

from __future__ import annotations

import argparse
import re
import runpy
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tilery
from parity.formats.dialect_reasons import AT_TERMINATOR, REASONS
from tilery.program import default_registry

ROOT = Path(__file__).resolve().parents[2]
BAR = 0.9

_SEPARATOR = re.compile(r"// -----.*\n?")
_MARK = re.compile(
    r"expected-error(?:-re)?\s*(?:@(?P<where>[-+]\d+|below|above|unknown))?\s*\{\{(?P<message>.*)\}\}"
)
# These files hold no valid program: a tool is run on them, or on other files, in order to fail.
_MEANT_TO_FAIL = re.compile(r"RUN: not ")


@dataclass(frozen=True)
class Expectation:
    line: int
    message: str


@dataclass(frozen=True)
class Chunk:
    name: str
    text: str
    expectations: list[Expectation]


def chunks_of(path: Path, name: str) -> Iterator[Chunk]:
    text, first_line = path.read_text(encoding="utf-8"), 1
    for part in _SEPARATOR.split(text) if "split-input-file" in text else [text]:
        expectations = list(expectations_of(part.split("\n")))
        has_code = any(map(_is_code, part.split("\n")))
        if expectations or (has_code and not _MEANT_TO_FAIL.search(text)):
            yield Chunk(f"{name}:{first_line}", part, expectations)
        first_line += part.count("\n") + 1


def expectations_of(lines: list[str]) -> Iterator[Expectation]:
    for index, line in enumerate(lines):
        if mark := _MARK.search(line):
            where, target = mark["where"] or "+0", index
            if where in ("below", "above"):
                while "expected-" in lines[target] and not _is_code(lines[target]):
                    target += 1 if where == "below" else -1
            elif where != "unknown":
                target += int(where)
            yield Expectation(target + 1, mark["message"])


def _is_code(line: str) -> bool:
    return bool(line.partition("//")[0].strip())


def testing_plugins() -> list[object]:
    if "testing$func" in default_registry().specs:
        return []
    return [runpy.run_path(str(ROOT / "plugins/tilery-testing-ops/tilery_testing_ops.py"))["family"]]


def round_trip_problem(chunk: Chunk, plugins: list[object]) -> str | None:
    try:
        printed = str(tilery.load(chunk.text, plugins=plugins))
        reprinted = str(tilery.load(printed, plugins=plugins))
    except tilery.Error as error:
        return str(error)
    return None if printed == reprinted else "prints differently once read back"


def refusal_problem(chunk: Chunk, plugins: list[object]) -> str | None:
    try:
        tilery.load(chunk.text, plugins=plugins)
    except (tilery.InvalidProgram, tilery.Unsupported) as error:
        line = error.location.line if error.location else 0
        if any(agrees(expected, line, error.message) for expected in chunk.expectations):
            return None
        return f"refused at line {line}: {error.message}"
    return "accepted"


def agrees(expected: Expectation, line: int, message: str) -> bool:
    inside = re.search(AT_TERMINATOR, expected.message) and line > expected.line
    if line != expected.line and not inside:
        return False
    for theirs, ours in REASONS:
        if match := re.search(theirs, expected.message):
            pattern = re.sub(r"\\(\d)", lambda group, match=match: re.escape(match[int(group[1])]), ours)
            return bool(re.search(pattern, message))
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path, help="a checkout of NVIDIA/cuda-tile")
    tests = parser.parse_args().checkout / "test"
    paths = sorted(tests.rglob("*.mlir"))
    chunks = [chunk for path in paths for chunk in chunks_of(path, path.relative_to(tests).as_posix())]
    valid = [chunk for chunk in chunks if not chunk.expectations]
    invalid = [chunk for chunk in chunks if chunk.expectations]
    if not valid or not invalid:
        parser.error(f"found no test files under {tests}")
    plugins = testing_plugins()
    broken = missed = 0
    for chunk in valid:
        if problem := round_trip_problem(chunk, plugins):
            broken += 1
            print(f"VALID {chunk.name}\n    {problem}")
    for chunk in invalid:
        if problem := refusal_problem(chunk, plugins):
            missed += 1
            expected = chunk.expectations[0]
            print(f"{chunk.name}\n    expected at line {expected.line}: {expected.message}\n    {problem}")
    share = 1 - missed / len(invalid)
    print(f"{len(valid) - broken} of {len(valid)} valid chunks load and survive print and parse")
    print(
        f"{len(invalid) - missed} of {len(invalid)} invalid chunks are refused for their reason ({share:.1%})"
    )
    return 0 if not broken and share >= BAR else 1


if __name__ == "__main__":
    sys.exit(main())
