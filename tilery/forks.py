"""A fork waits for other threads to finish what its child would otherwise find locked for ever."""

from __future__ import annotations

import os
import threading


def awaited(lock: threading.RLock) -> threading.RLock:
    """A fork takes these locks in the reverse of the order in which they came here."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    return lock


importing = awaited(threading.RLock())
"""For an import that is put off until a launch needs it. Python locks a module while it imports it."""
