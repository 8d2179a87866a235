"""The part of the pytest plugin that skips tests which ask for too large a device array."""

from __future__ import annotations

from typing import Any

import pytest

from tilery.standin import oversize

REASON = "--tilery-max-elements"
"""Ends the reason of each such skip."""


class Skipping:
    def __init__(self, most: int) -> None:
        if most < 1:
            raise pytest.UsageError(f"{REASON} must be at least 1, not {most}")
        self._most = most
        self._tests: set[str] = set()
        self._files: set[str] = set()

    def _watch(self, elements: int) -> None:
        __tracebackhide__ = True
        if elements > self._most:
            reason = f"it asks for a device array of {elements:,} elements, which is over {REASON}"
            pytest.skip(reason, allow_module_level=True)

    def pytest_sessionstart(self) -> None:
        oversize.watcher = self._watch

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        oversize.watcher = None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if _is_ours(report):
            self._tests.add(report.nodeid)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if _is_ours(report):
            self._files.add(report.nodeid)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        tests, files = len(self._tests), len(self._files)
        skipped = f"{tests} test{'s' * (tests != 1)}" + f" and {files} whole file{'s' * (files != 1)}" * bool(
            files
        )
        terminalreporter.write_line(
            f"tilery skipped {skipped} that asked for a device array of more than {self._most:,} elements"
        )


def _is_ours(report: Any) -> bool:
    return (
        report.skipped and isinstance(report.longrepr, tuple | list) and report.longrepr[2].endswith(REASON)
    )
