"""The findings of a run: a file of JSON lines, to which each of its processes appends as it finds them.

So nothing is lost with a process that is killed, or that ends without running its exit handlers.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal, NamedTuple, TypeAlias

_VARIABLE = "_TILERY_FINDINGS"

Fate: TypeAlias = Literal["raised", "collected", "swallowed", "waived"]


class Entry(NamedTuple):
    """One site in one launch."""

    site: str
    fate: Fate
    test: str
    waiver: str = ""
    """The place of the one that applies, if any does."""
    example: dict[str, Any] | None = None
    """The finding in full. Each process gives it once for a site."""
    is_reviewed: bool = False
    """Whether a run within this one has already reported it."""
    ticket: str = ""
    """Of a raised fault. It counts as swallowed unless an entry without a site repeats the ticket."""


class Ledger(NamedTuple):
    path: str
    folder: str
    """Where the run began."""
    owner: int
    """The process that reviews it."""
    outer: str
    """The ledger that it hides, in the form of the variable."""

    @staticmethod
    def current() -> Ledger | None:
        value = os.environ.get(_VARIABLE)
        return Ledger(*json.loads(value)) if value else None

    @staticmethod
    def begin() -> Ledger:
        """Take the findings of this process and of those that it starts. The first one makes the file."""
        import tempfile

        path = ""
        with suppress(FileNotFoundError):  # with nowhere to write, findings are raised
            path = os.path.join(tempfile.gettempdir(), f"tilery-findings-{os.urandom(16).hex()}")
        ledger = Ledger(path, real_path(os.curdir), os.getpid(), os.environ.get(_VARIABLE, ""))
        os.environ[_VARIABLE] = json.dumps(ledger)
        return ledger

    def add(self, entries: Iterable[Entry]) -> None:
        """One write, so that those of several processes do not mix."""
        if lines := "".join(f"\n{json.dumps(entry)}" for entry in entries).encode():
            file = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            try:
                os.write(file, lines)
            finally:
                os.close(file)

    def end(self) -> list[Entry]:
        """Its entries. From now on findings go to the ledger that it hid, if there was one."""
        entries = []
        with suppress(FileNotFoundError):
            with open(self.path, "rb") as file:
                for line in file:
                    with suppress(ValueError):  # the first is empty, and a full disk may have cut one short
                        entries.append(Entry(*json.loads(line)))
            os.remove(self.path)
        if self.outer:
            os.environ[_VARIABLE] = self.outer
        else:
            os.environ.pop(_VARIABLE, None)
        return entries


def real_path(path: str) -> str:
    try:
        return os.path.realpath(path)
    except (OSError, ValueError):  # the working folder is gone, or a program gave an impossible name
        return path
