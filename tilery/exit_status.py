"""Failing from an exit handler, which Python gives no way to set the status."""

from __future__ import annotations

import atexit
import gc
import io
import os
from contextlib import suppress


class _Verdict:
    """Python drops the handlers after all have run, and that is when this one acts."""

    has_failed = False

    def __call__(self) -> None:
        pass

    def __del__(self) -> None:
        if self.has_failed:
            for each in gc.get_objects():  # files that the program left open, the standard streams too
                if io.IOBase in type(each).__mro__ or type(each).__module__ == "_io":
                    with suppress(Exception):
                        each.flush()
            os._exit(1)


def fail() -> None:
    """End with status 1, once the other exit handlers have run."""
    _Verdict.has_failed = True


atexit.register(_Verdict())
