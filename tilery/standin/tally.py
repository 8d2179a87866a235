"""A count of launches that includes child processes, however they start and end.

Each launch appends one byte to a file that an environment variable names.
"""

from __future__ import annotations

import contextlib
import os
import tempfile

_VARIABLE = "_TILERY_TALLY"


class Tally(contextlib.AbstractContextManager["Tally"]):
    """Counts the launches of this process and of those it starts, until closed."""

    def __init__(self) -> None:
        self._file, self._path = tempfile.mkstemp(prefix="tilery-launches-")
        self._outer = os.environ.get(_VARIABLE)
        os.environ[_VARIABLE] = self._path

    def __exit__(self, *exception: object) -> None:
        self.close()

    def count(self) -> int:
        return os.fstat(self._file).st_size

    def detach(self) -> None:
        """The count reaches the parent process some other way."""
        self._outer = None

    def close(self) -> None:
        """Stop, and credit the launches to the tally of the process that started this one."""
        launches = self.count()
        os.close(self._file)
        with contextlib.suppress(OSError):
            os.remove(self._path)
        os.environ.pop(_VARIABLE, None)
        if self._outer:
            os.environ[_VARIABLE] = self._outer
            add(launches)


def add(launches: int = 1) -> None:
    if path := os.environ.get(_VARIABLE):
        with contextlib.suppress(OSError):  # A child may outlive the tally.
            file = os.open(path, os.O_WRONLY | os.O_APPEND)
            try:
                os.write(file, b"." * launches)
            finally:
                os.close(file)
