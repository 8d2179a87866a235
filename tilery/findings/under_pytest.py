"""The part of the pytest plugin that reviews a session's findings."""

from __future__ import annotations

import os
from typing import Any

import pytest

from tilery import settings
from tilery.errors import Error
from tilery.findings import review, waivers
from tilery.findings.ledger import Entry, Ledger
from tilery.outputs import FileError

_HANDED_OVER = "tilery_findings"


class SessionFindings:
    def __init__(self, config: pytest.Config, report: str | None) -> None:
        self._config = config
        self._review: review.Review | None = None
        self._report = report and os.path.abspath(report)
        self._ledger: Ledger | None = Ledger.begin()
        config.add_cleanup(self._pass_on)
        try:
            waivers.verify()
            if report is not None:
                review.check_report(report)
            settings.keep_going()
        except (Error, FileError) as error:
            raise pytest.UsageError(str(error)) from None

    def _end(self) -> list[Entry]:
        ledger, self._ledger = self._ledger, None
        return ledger.end() if ledger else []

    def _pass_on(self) -> None:
        entries = self._end()
        if outer := Ledger.current():
            outer.add(entries)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        """A worker on its controller's machine writes to that one's ledger, which outlasts a crash."""
        if hasattr(self._config, "workerinput") and self._ledger and self._ledger.outer:
            self._pass_on()

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if self._ledger:
            self._ledger.add(map(Entry._make, getattr(node, "workeroutput", {}).pop(_HANDED_OVER, ())))

    @pytest.hookimpl(trylast=True)  # after the last fixtures and the workers have ended
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output[_HANDED_OVER] = list(map(tuple, self._end()))
        elif ledger := self._ledger:
            self._review = review.Review(review.settled(self._end()), ledger.folder)
            if self._review.fails and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED
            try:
                if self._report:
                    self._review.write_report(self._report)
            except FileError as error:
                pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._review and self._review.sites:
            lines = self._review.summary(None if self._config.get_verbosity() > 0 else "pass -v")
            terminalreporter.section("tilery findings", red=self._review.fails, yellow=not self._review.fails)
            for line in (*self._review.annotations(), *lines):
                terminalreporter.write_line(line)
            if self._review.fails:
                terminalreporter.write_line("These findings make the run fail.", red=True, bold=True)
