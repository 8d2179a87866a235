"""The `tilery` command. Each subcommand is imported only when it runs, so that `--help` is instant."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from tilery.cli.usage import CommandError, parse, report

__all__ = ["main"]

# As a shell reports a program that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    _mend_standard_streams()
    options = parse(sys.argv[1:] if argv is None else argv)
    try:
        status: int = resolve_name(f"tilery.{options.handler}")(options)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return _BROKEN_PIPE
    except Exception as error:
        report(_explain(error))
        return 1


def _mend_standard_streams() -> None:
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name need not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")


def _explain(error: Exception) -> str:
    from tilery.errors import Error
    from tilery.outputs import FileError

    if isinstance(error, Error | CommandError | FileError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"out of memory: {error}".rstrip(": ")
    if isinstance(error, OSError):
        _discard_output()
        return str(error.strerror or error)
    if sys.flags.dev_mode:
        raise error
    return f"internal error: {type(error).__name__}: {error}\nFor a traceback, use `python -X dev -m tilery`."


def _discard_output() -> None:
    """Python flushes standard output once more on exit, and complains if that fails again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
