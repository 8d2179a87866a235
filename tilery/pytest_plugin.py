"""`pytest --tilery`. Every pytest run loads this, so without the flag it imports and changes nothing."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tilery", "cuTile kernels on the CPU")
    group.addoption(
        "--tilery", action="store_true", help="run cuTile kernels on the CPU, with a stand-in for the GPU"
    )
    group.addoption("--tilery-check", action="store_true", help="like --tilery, in checked mode")
    group.addoption("--tilery-strict", action="store_true", help="like --tilery, in strict mode")
    group.addoption(
        "--tilery-nan", action="store_true", help="checked mode, and trace a stored NaN or infinity"
    )
    group.addoption(
        "--tilery-keep-going",
        action="store_true",
        help="collect findings, and fail with a summary at the end",
    )
    group.addoption("--tilery-report", metavar="FILE", help="write the findings to this file as SARIF")
    group.addoption("--tilery-trace", action="store_true", help="show each line that block 0 runs")
    group.addoption("--tilery-trace-block", metavar="X[,Y[,Z]]", action="append", help="trace this block")
    group.addoption("--tilery-view", metavar="FILE", help="write what the launches did to this HTML page")
    group.addoption(
        "--tilery-max-elements",
        metavar="N",
        type=int,
        help="skip a test that asks for a device array of more elements",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # A conftest.py may ask for the GPU as it is imported.
    _start(early_config, early_config.known_args_namespace)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    # The hook above is missed when a conftest.py is what loads this plugin.
    _start(config, config.option)
    if config.option.tilery_trace or config.option.tilery_trace_block:
        # Or the traces of tests that pass would not be shown.
        config.option.reportchars = getattr(config.option, "reportchars", "") + "P"
    if config.option.tilery_view is not None and not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Page(config, config.option.tilery_view), "tilery-view")
    if (most := config.option.tilery_max_elements) is not None:
        from tilery.standin.skipping import Skipping

        config.pluginmanager.register(Skipping(most), "tilery-max-elements")


@pytest.hookimpl(trylast=True)
def pytest_runtest_call() -> None:
    """A kernel that tileiras refuses fails the test that launched it, however strict mode was chosen."""
    __tracebackhide__ = True
    if toolchain := sys.modules.get("tilery.toolchain"):
        toolchain.raise_late_refusal(wait=True)


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown() -> None:
    __tracebackhide__ = True
    pytest_runtest_call()


@pytest.hookimpl(tryfirst=True)  # before a debugger, which may end the session
def pytest_exception_interact(call: pytest.CallInfo[Any]) -> None:
    if (review := sys.modules.get("tilery.findings.review")) and call.excinfo:
        review.ended_by(call.excinfo.value)


def pytest_keyboard_interrupt() -> None:
    if toolchain := sys.modules.get("tilery.toolchain"):
        toolchain.abandon()


def _start(config: pytest.Config, options: Any) -> None:
    given = (value for name, value in vars(options).items() if name.partition("_")[0] == "tilery")
    is_wanted = any(value is not None and value is not False for value in given)
    has_plugin = config.pluginmanager.has_plugin
    if is_wanted and not has_plugin("tilery-launches"):
        _stand_in(config, options)
    is_checking = any(os.environ.get(f"TILERY_{name}") for name in ("CHECK", "STRICT", "NAN", "KEEP_GOING"))
    if (is_wanted or is_checking) and not has_plugin("tilery-findings"):
        from tilery.findings.under_pytest import SessionFindings

        config.pluginmanager.register(SessionFindings(config, options.tilery_report), "tilery-findings")
    if options.tilery_keep_going:
        os.environ["TILERY_KEEP_GOING"] = "1"


def _stand_in(config: pytest.Config, options: Any) -> None:
    from tilery import settings, standin
    from tilery.errors import Error

    if options.tilery_trace or options.tilery_trace_block:
        os.environ["TILERY_TRACE_BLOCKS"] = " ".join(options.tilery_trace_block or ["0"])
    if getattr(options, "usepdb", False):
        from tilery.tools import debug

        debug.expects_post_mortem = True
    try:
        architecture = settings.architecture()
        settings.traced_blocks("--tilery-trace-block" if options.tilery_trace_block else None)
        settings.strict()
        settings.tileiras()
    except (Error, ValueError) as error:
        raise pytest.UsageError(str(error)) from None
    if options.tilery_check:
        os.environ["TILERY_CHECK"] = "1"
    if options.tilery_nan:
        os.environ["TILERY_NAN"] = "1"
    if options.tilery_strict:
        os.environ["TILERY_STRICT"] = "1"
    standin.install()
    config.pluginmanager.register(_Launches(config, architecture), "tilery-launches")


class _Page:
    """Workers inherit the view, as any child process does."""

    def __init__(self, config: pytest.Config, path: str) -> None:
        from tilery.outputs import FileError
        from tilery.view import View

        try:
            self._view = View(path)
        except FileError as error:
            raise pytest.UsageError(str(error)) from None
        config.add_cleanup(self._view.discard)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        from tilery.outputs import FileError

        try:
            self._view.write()
        except FileError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.write_line(f"tilery wrote the page {self._view.path}")


class _Launches:
    """Counts launches. Each test report carries those of its phase, as `report.tilery_launches`."""

    def __init__(self, config: pytest.Config, architecture: str) -> None:
        from tilery.standin.tally import Tally

        self._config = config
        self._architecture = architecture
        self._tally = Tally()
        config.add_cleanup(self._tally.close)
        self._counted = 0
        self._launching_tests: set[str] = set()

    def pytest_report_header(self) -> str:
        from tilery.version import __version__

        return f"tilery {__version__}: the CPU stands in for an {self._architecture} GPU"

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self) -> Generator[None, object, object]:
        self._counted = self._tally.count()  # Launches during collection belong to no test.
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, Any]:
        report = yield
        before, self._counted = self._counted, self._tally.count()
        report.tilery_launches = self._counted - before
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if getattr(report, "tilery_launches", 0):
            self._launching_tests.add(report.nodeid)

    def pytest_sessionfinish(self) -> None:
        from tilery import toolchain

        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output["tilery_compilations"] = toolchain.counts
            output["tilery_launches"] = self._tally.count()
            self._tally.detach()

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        from tilery import toolchain
        from tilery.standin import tally

        output = getattr(node, "workeroutput", {})
        tally.add(output.pop("tilery_launches", 0))
        for outcome, kernels in output.pop("tilery_compilations", {}).items():
            toolchain.count(outcome, kernels)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        from tilery import settings, toolchain

        launches, tests = self._tally.count(), len(self._launching_tests)
        line = f"tilery ran {launches} launch{'es' * (launches != 1)} in {tests} test{'s' * (tests != 1)}"
        if settings.strict():
            line += f", in strict mode\n{toolchain.summary()}"
        elif "1" in (os.environ.get("TILERY_CHECK"), os.environ.get("TILERY_NAN")):
            line += ", in checked mode"
        terminalreporter.write_line(line, yellow=launches == 0)
