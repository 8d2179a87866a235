"""Python's garbage collector."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_paused = False


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and no cycles: looking for some again and again is not linear."""
    global _paused
    if not gc.isenabled():  # by the program or by another pause, whose business it is to end that
        yield
        return
    try:
        _paused = True
        gc.disable()
        yield
    finally:
        gc.enable()
        _paused = False


def _resume_in_child() -> None:
    """The thread that would have ended the pause may not exist here."""
    global _paused
    if _paused:
        gc.enable()
    _paused = False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_resume_in_child)
