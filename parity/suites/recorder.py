"""The pytest plugin of suite.py: leaves out what is excluded or done, and records each test in JSON."""

from __future__ import annotations

import gc
import json
import re
import time
from pathlib import Path
from typing import Any

import pytest

from parity import tiers
from tilery.standin import skipping


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--suite-plan", type=Path, help="what suite.py wants run, and where the results go")


def pytest_configure(config: pytest.Config) -> None:
    plan = json.loads(config.getoption("suite_plan").read_text())
    config.pluginmanager.register(
        Worker(plan) if hasattr(config, "workerinput") else Controller(plan, config)
    )


class Controller:
    """Records what no worker can: the tests that are to run, and those that took their worker down."""

    def __init__(self, plan: dict[str, Any], config: pytest.Config) -> None:
        self._results = plan["results"]
        self._timeout = config.getoption("timeout")
        self._tests: list[str] = []
        self._ready_workers: set[object] = set()

    def pytest_xdist_node_collection_finished(self, node: object, ids: list[str]) -> None:
        if not self._ready_workers:
            self._tests = list(ids)
            for test in ids:
                _write(self._results, test, "pending")
        elif list(ids) != self._tests:
            pytest.exit("two workers collected different tests")
        self._ready_workers.add(node)

    def pytest_testnodedown(self, node: object, error: object) -> None:
        # Its replacement would die in the same place, and so on for ever.
        if error and node not in self._ready_workers:
            pytest.exit(f"a worker died while it collected the tests: {error}")

    def pytest_handlecrashitem(self, crashitem: str) -> None:
        detail = f"its process died, or it took more than {self._timeout:g} s"
        _write(self._results, crashitem, "failed", detail=detail)


class Worker:
    def __init__(self, plan: dict[str, Any]) -> None:
        self._results = plan["results"]
        self._done = set(plan["done"])
        self._exclusions = [
            (re.compile(".*".join(map(re.escape, pattern.split("*"))), re.DOTALL), reason)
            for pattern, reason in plan["exclusions"].items()
        ]
        self._reports: list[Any] = []
        self._started = 0.0
        self._counting = tiers.counting()
        self._native = self._counting.__enter__()

    def _exclusion(self, test: str) -> str | None:
        return next((reason for pattern, reason in self._exclusions if pattern.fullmatch(test)), None)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.passed:
            if report.nodeid.endswith(".py"):
                _write(self._results, report.nodeid, "collected")  # Supersedes an earlier run's failure.
        elif reason := self._exclusion(report.nodeid):
            _write(self._results, report.nodeid, "excluded", detail=reason)
        else:
            outcome, detail = _verdict([report])
            _write(self._results, report.nodeid, outcome, detail=detail)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        wanted = []
        for item in items:
            if reason := self._exclusion(item.nodeid):
                _write(self._results, item.nodeid, "excluded", detail=reason)
            elif item.nodeid not in self._done:
                wanted.append(item)
        items[:] = wanted

    def pytest_runtest_logstart(self) -> None:
        # Some suites collect garbage before each test, and would walk all of torch and every cached kernel.
        gc.collect()
        gc.freeze()
        self._reports = []
        self._native.clear()
        self._started = time.process_time()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        outcome, detail = _verdict(self._reports)
        launches = sum(getattr(report, "tilery_launches", 0) for report in self._reports)
        seconds = round(time.process_time() - self._started, 3)
        figures = {"launches": launches, "native": self._native["finished"], "seconds": seconds}
        _write(self._results, nodeid, outcome, **figures, detail=detail)


def _write(results: str, test: str, outcome: str, **fields: object) -> None:
    line = json.dumps({"id": test, "outcome": outcome, "launches": 0, **fields}) + "\n"
    with open(results, "ab", buffering=0) as file:  # One write, since several processes append.
        file.write(line.encode())


def _verdict(reports: list[Any]) -> tuple[str, str]:
    for report in reports:
        if report.failed:
            return "failed", _failure(report)
    for report in reports:
        if report.skipped and hasattr(report, "wasxfail"):
            return "skipped", f"expected by its project to fail: {report.wasxfail}"
        if report.skipped:
            reason = report.longrepr[2].removeprefix("Skipped: ")
            if reason.endswith(skipping.REASON):
                return "excluded", f"asks for a device array that is over {skipping.REASON}"
            return "skipped", reason
    return "passed", ""


def _failure(report: Any) -> str:
    """The error's first line, then the end of the traceback."""
    text = report.longreprtext.strip() or "no message"
    crash = getattr(report.longrepr, "reprcrash", None)
    headline = crash.message.strip().partition("\n")[0] if crash else text.splitlines()[-1]
    return f"{headline}\n{text[-4000:]}"
