"""Runs another project's pytest suite, unedited, under `pytest --tilery`, and judges the outcome.

Only a test that launched a kernel counts as a pass. Every failure counts, also one before the launch.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FORMAT = 1
_ROOT = Path(__file__).resolve().parents[2]

Record = dict[str, Any]


@dataclass(frozen=True)
class Suite:
    name: str
    targets: Sequence[str]  # Files or folders, relative to the checkout.
    required: float  # The share of counted tests that must pass.
    pytest_args: Sequence[str] = ()
    python_path: Sequence[str] = ()  # Relative to the checkout.
    environment: Mapping[str, str] = field(default_factory=dict)
    exclusions: Mapping[str, str] = field(default_factory=dict)  # Test id, where * is any text: reason.


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("checkout", type=Path, help="a checkout of the project")
    parser.add_argument("targets", nargs="*", help="run only these files, relative to the checkout")
    parser.add_argument("-k", metavar="EXPRESSION", help="run only the tests that match, as in pytest")
    parser.add_argument("--check", action="store_true", help="run in checked mode")
    parser.add_argument("--strict", action="store_true", help="run in strict mode")
    parser.add_argument("--nan", action="store_true", help="run in checked mode, and trace NaNs")
    parser.add_argument(
        "--findings", type=Path, metavar="FILE", help="keep going, sum up, and write this file as SARIF"
    )
    parser.add_argument("--results", type=Path, help="keep the results in this file, one JSON line a test")
    parser.add_argument("--jobs", type=int, default=1, help="processes to run tests in (default: 1)")
    parser.add_argument(
        "--timeout", type=float, default=1800, help="seconds after which a test fails (default: 1800)"
    )
    again = parser.add_mutually_exclusive_group()
    again.add_argument("--resume", action="store_true", help="run the tests that have no result yet")
    again.add_argument("--failed", action="store_true", help="run those that failed or have no result yet")
    again.add_argument("--report", action="store_true", help="run nothing, and judge the results so far")
    return parser


def run(suite: Suite, options: argparse.Namespace) -> int:
    """Run `suite` as the options of `parser` say, print the report and return the exit status."""
    continuing = options.resume or options.failed or options.report
    if continuing and not options.results:
        sys.exit("--resume, --failed and --report need --results")
    for target in options.targets or suite.targets:
        if not (options.checkout / target.partition("::")[0]).exists():
            sys.exit(f"{options.checkout} has no {target}: is it a checkout of {suite.name}?")
    with tempfile.TemporaryDirectory() as scratch:
        results = (options.results or Path(scratch, "results.jsonl")).resolve()
        header = {"format": FORMAT, "suite": suite.name, "check": options.check}
        header |= {name: True for name in ("strict", "nan", "findings") if getattr(options, name)}
        if not (continuing and results.exists()):
            results.parent.mkdir(parents=True, exist_ok=True)
            results.write_text(json.dumps(header) + "\n")
        elif (found := _lines(results)[0]) != header:
            sys.exit(f"{results} is from another kind of run: {found}")
        if not options.report:
            _run_pytest(suite, options, results, Path(scratch, "plan.json"))
        return report(suite, read(results))


def read(results: Path) -> dict[str, Record]:
    """The latest record of each test: its `outcome`, `launches`, `seconds` and `detail`."""
    latest = {record["id"]: record for record in _lines(results) if "id" in record}
    return {test: record for test, record in latest.items() if record["outcome"] != "collected"}


def _lines(results: Path) -> list[Record]:
    # The last line may be still being written.
    return [json.loads(line) for line in results.read_text().split("\n")[:-1]]


def _run_pytest(suite: Suite, options: argparse.Namespace, results: Path, plan: Path) -> None:
    redo = ("failed", "pending") if options.failed else ("pending",)
    done = [test for test, record in read(results).items() if record["outcome"] not in redo]
    plan.write_text(json.dumps({"results": str(results), "done": done, "exclusions": dict(suite.exclusions)}))
    modes = [f"--tilery-{mode}" for mode in ("check", "strict", "nan") if getattr(options, mode)]
    if options.findings:
        summary = [
            "--tilery-keep-going",
            f"--tilery-report={options.findings.resolve()}",
            "--disable-warnings",
        ]
    else:
        summary = ["--no-summary"]
    command = [
        *(sys.executable, "-m", "pytest", "--tilery", *modes, *summary),
        *("-pno:cacheprovider", "-pparity.suites.recorder"),
        f"--suite-plan={plan}",
        # Even one job is an xdist worker, so that a test which takes its process down fails alone.
        *(f"--numprocesses={options.jobs}", f"--max-worker-restart={sys.maxsize}"),
        # This method ends the process. A signal would wait for C code, and leave a launch's threads running.
        *(f"--timeout={options.timeout}", "--timeout-method=thread"),
        *("--continue-on-collection-errors", "--tb=short", "--rootdir=.", "--quiet"),
        *suite.pytest_args,
        *(("-k", options.k) if options.k else ()),
        *(options.targets or suite.targets),
    ]
    environment = default_environment(options.checkout, suite.python_path) | dict(suite.environment)
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [environment["PYTHONPATH"], str(_ROOT)]))
    # Every worker must collect the same tests in the same order, also where they come from a set.
    environment.setdefault("PYTHONHASHSEED", "0")
    status = subprocess.run(command, cwd=options.checkout, env=environment, stdout=sys.stderr).returncode
    if status not in (0, 1, 5):  # Passed, failed, and nothing left to run.
        sys.exit(f"pytest ended with status {status}")


def default_environment(checkout: Path, python_path: Sequence[str] = ()) -> dict[str, str]:
    """Ours, less the settings that change what a kernel computes."""
    changing = (
        "TILERY_ARCH",
        "TILERY_CHECK",
        "TILERY_NAN",
        "TILERY_STRICT",
        "TILERY_UNDEFINED",
        "PYTEST_ADDOPTS",
    )
    environment = {name: value for name, value in os.environ.items() if name not in changing}
    paths = [*(str((checkout / path).resolve()) for path in python_path), os.environ.get("PYTHONPATH")]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return environment


def report(suite: Suite, records: Mapping[str, Record]) -> int:
    groups: dict[str, list[Record]] = defaultdict(list)
    for record in records.values():
        idle = record["outcome"] == "passed" and not record["launches"]
        groups["idle" if idle else record["outcome"]].append(record)
    for outcome in ("excluded", "skipped"):
        for reason, files in sorted(_by_reason(groups[outcome]).items()):
            print(f"{outcome} {files.total()}: {reason}")
            print("    " + ", ".join(f"{file} ({count})" for file, count in sorted(files.items())))
    for record in groups["failed"]:
        print(f"FAILED {record['id']}\n    {record['detail'].splitlines()[0][:200]}")
    passed, failed = len(groups["passed"]), len(groups["failed"])
    share = passed / max(passed + failed, 1)
    launches = sum(record["launches"] for record in groups["passed"])
    print(
        f"\n{suite.name}: {passed} of {passed + failed} passed ({share:.2%}; {suite.required:.0%} required), "
        f"with {launches} launches.\nNot counted, of {len(records)} in all: {len(groups['idle'])} passed "
        f"without a launch, {len(groups['skipped'])} skipped, {len(groups['excluded'])} excluded."
    )
    if timed := [record for record in groups["passed"] if "seconds" in record]:
        native, seconds = (sum(record[field] for record in timed) for field in ("native", "seconds"))
        print(f"Those that passed took {seconds:.0f} s of CPU time, and {native} launches were native.")
    if groups["pending"]:
        print(f"{len(groups['pending'])} have not run yet: see --resume.")
    return 0 if passed and share >= suite.required and not groups["pending"] else 1


def _by_reason(records: list[Record]) -> dict[str, Counter[str]]:
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        reasons[record["detail"]][record["id"].partition("::")[0].rpartition("/")[2]] += 1
    return reasons
