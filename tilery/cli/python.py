"""`tilery python`: the real interpreter, started with the stand-in device."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from argparse import Namespace

from tilery import settings, toolchain
from tilery.cli.usage import CommandError
from tilery.standin import pass_on

_SKIP_STARTUP = "EIS"
_TAKE_A_VALUE = "WX"
_END_THE_OPTIONS = "cm"


def run_python(options: Namespace) -> int:
    """Run `python *argv`. Where the system allows it, that replaces this process and never returns."""
    if option := _option_that_skips_startup(options.argv):
        raise CommandError(f"Python's option -{option} would keep the stand-in device from loading")
    environment = dict(os.environ)
    pass_on(environment)
    if options.check:
        environment["TILERY_CHECK"] = "1"
    if options.strict:
        settings.tileiras()  # A wrong value is refused now, and not at the exit.
        environment["TILERY_STRICT"] = environment[toolchain.SUMMARY_VARIABLE] = "1"
    command = [sys.executable, *options.argv]
    sys.stdout.flush()
    sys.stderr.flush()
    if os.name == "posix":
        os.execve(sys.executable, command, environment)
    with subprocess.Popen(command, env=environment) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the child's to answer.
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
