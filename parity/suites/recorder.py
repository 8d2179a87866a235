"""One pytest process of suite.py: picks its share of the tests, and appends a JSON line for each event."""

from __future__ import annotations

import faulthandler
import gc
import json
import os
import re
import runpy
import sys
import time
from pathlib import Path
from typing import Any

import pytest

EXCLUDED = "excluded: "


class Recorder:
    def __init__(self, plan: dict[str, Any], job: int) -> None:
        self._plan = plan
        self._job = job
        self._log = os.dup(sys.stderr.fileno())
        self._exclusions = [
            (re.compile(".*".join(map(re.escape, pattern.split("*"))), re.DOTALL), reason)
            for pattern, reason in plan["exclusions"].items()
        ]
        self._reports: list[Any] = []
        self._started = 0.0

    def _write(self, test: str, outcome: str, **fields: object) -> None:
        line = json.dumps({"id": test, "outcome": outcome, "launches": 0, **fields}) + "\n"
        with open(self._plan["results"], "ab", buffering=0) as file:
            file.write(line.encode())

    def _exclusion(self, test: str) -> str | None:
        return next((reason for pattern, reason in self._exclusions if pattern.fullmatch(test)), None)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.passed:
            if report.nodeid.endswith(".py"):
                self._write(report.nodeid, "collected")  # Supersedes an earlier run's failure.
        elif reason := self._exclusion(report.nodeid):
            self._write(report.nodeid, "excluded", detail=reason)
        else:
            outcome, detail = _verdict([report])
            self._write(report.nodeid, outcome, detail=detail)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        done = set(self._plan["done"])
        share = items[self._job :: self._plan["jobs"]]
        items.clear()
        for item in share:
            if reason := self._exclusion(item.nodeid):
                self._write(item.nodeid, "excluded", detail=reason)
            elif item.nodeid not in done:
                self._write(item.nodeid, "pending")
                items.append(item)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._write(nodeid, "pending", running=True)
        # Some suites collect garbage before each test, and would walk all of torch and every cached kernel.
        gc.collect()
        gc.freeze()
        self._reports = []
        self._started = time.process_time()
        faulthandler.dump_traceback_later(self._plan["timeout"], exit=True, file=self._log)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        faulthandler.cancel_dump_traceback_later()
        outcome, detail = _verdict(self._reports)
        launches = sum(getattr(report, "tilery_launches", 0) for report in self._reports)
        seconds = round(time.process_time() - self._started, 3)
        self._write(nodeid, outcome, launches=launches, seconds=seconds, detail=detail)


def _verdict(reports: list[Any]) -> tuple[str, str]:
    for report in reports:
        if report.failed:
            return "failed", _failure(report)
    for report in reports:
        if report.skipped and hasattr(report, "wasxfail"):
            return "skipped", f"expected by its project to fail: {report.wasxfail}"
        if report.skipped:
            reason = report.longrepr[2].removeprefix("Skipped: ")
            return "excluded" if reason.startswith(EXCLUDED) else "skipped", reason.removeprefix(EXCLUDED)
    return "passed", ""


def _failure(report: Any) -> str:
    """The error's first line, then the end of the traceback."""
    text = report.longreprtext.strip() or "no message"
    crash = getattr(report.longrepr, "reprcrash", None)
    headline = crash.message.strip().partition("\n")[0] if crash else text.splitlines()[-1]
    return f"{headline}\n{text[-4000:]}"


class _Hooks:
    def __init__(self, path: str) -> None:
        vars(self).update({k: v for k, v in runpy.run_path(path).items() if k.startswith("pytest_")})


def main(plan_file: str, job: str, *arguments: str) -> int:
    sys.path[0] = os.getcwd()  # As for `python -m pytest`.
    plan = json.loads(Path(plan_file).read_text())
    return pytest.main(list(arguments), plugins=[Recorder(plan, int(job)), *map(_Hooks, plan["plugins"])])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
