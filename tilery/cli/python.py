"""`tilery python`: the real interpreter, started with the stand-in device."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from argparse import Namespace
from contextlib import nullcontext, suppress

from tilery import outputs, settings, toolchain
from tilery.cli.usage import CommandError
from tilery.findings import review
from tilery.findings.ledger import Ledger
from tilery.standin import pass_on
from tilery.view import View

_SKIP_STARTUP = "EIS"
_TAKE_A_VALUE = "WX"
_END_THE_OPTIONS = "cm"


def run_python(options: Namespace) -> int:
    """Run `python *argv`. Where it can, that replaces this process and never returns."""
    if option := _option_that_skips_startup(options.argv):
        raise CommandError(f"Python's option -{option} would keep the stand-in device from loading")
    if options.report is not None:
        review.check_report(options.report)
    if options.check or options.strict or options.nan:
        from tilery.findings import waivers

        waivers.verify()  # now, since the program may swallow the error of a launch
    if options.nan:
        os.environ["TILERY_NAN"] = "1"
    if options.strict:
        settings.tileiras()  # A wrong value is refused now, and not at the exit.
    outputs.check_outputs(filter(None, [options.report, options.view]), (), force=False)
    if options.keep_going:
        os.environ["TILERY_KEEP_GOING"] = "1"
    must_outlive = settings.keep_going() or options.report or options.view  # the program, however that ends
    view = None if options.view is None else View(options.view)
    ledger = Ledger.begin()
    environment = dict(os.environ)
    pass_on(environment)
    if options.check:
        environment["TILERY_CHECK"] = "1"
    if options.trace or options.trace_block:
        blocks = [",".join(map(str, block)) for block in options.trace_block]
        environment["TILERY_TRACE_BLOCKS"] = " ".join(blocks) or "0"
    if options.strict:
        environment["TILERY_STRICT"] = environment[toolchain.SUMMARY_VARIABLE] = "1"
    command = [sys.executable, *options.argv]
    sys.stdout.flush()
    sys.stderr.flush()
    if os.name == "posix" and not must_outlive:
        os.execve(sys.executable, command, environment)
    with view or nullcontext():
        status = _wait_for(command, environment)
        fails = review.conclude_program(ledger, options.report)
    if status < 0:  # a signal ended it
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status or int(fails)


def _wait_for(command: list[str], environment: dict[str, str]) -> int:
    with subprocess.Popen(command, env=environment, close_fds=False) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # A terminal sends Ctrl-C to the child too.
        if os.name == "posix":
            interrupt = [] if any(map(os.isatty, range(3))) else [signal.SIGINT]
            for number in (signal.SIGTERM, signal.SIGHUP, *interrupt):
                signal.signal(number, lambda number, _: child.send_signal(number))
        return child.wait()


def _option_that_skips_startup(argv: list[str]) -> str | None:
    words = iter(argv)
    for word in words:
        if word in ("-", "--") or not word.startswith("-"):
            break
        if word.startswith("--"):
            continue
        for position, letter in enumerate(word[1:], 2):
            if letter in _SKIP_STARTUP:
                return letter
            if letter in _END_THE_OPTIONS:
                return None
            if letter in _TAKE_A_VALUE:
                if position == len(word):
                    next(words, None)
                break
    return None
