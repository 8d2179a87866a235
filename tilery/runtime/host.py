"""What all launches in a process share: the allocator, BLAS, and atomicity."""

from __future__ import annotations

import os
import threading
from functools import cache
from typing import Any

import numpy as np

from tilery import forks


@cache
def keep_temporaries_mapped() -> None:
    """glibc hands large freed blocks back to the system, so that each temporary faults its pages in anew.

    Freeing one big block raises its thresholds for good. Elsewhere this is harmless.
    """
    np.empty(30 << 20, np.uint8)


class _SerialBlas:
    """Holds BLAS to one thread while any launch is inside, since the launch has its own threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limiter: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._limiter = _blas_libraries().limit(limits=1)
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._limiter.restore_original_limits()

    def after_fork(self) -> None:
        """The launches of other threads do not exist in the child."""
        if self._users:
            self._limiter.restore_original_limits()
        self._lock, self._users = threading.Lock(), 0


@cache
def _blas_libraries() -> Any:
    with forks.importing:
        from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _Atomicity:
    """Launches on different threads may share an array, and an atomic is a read and a write."""

    def __init__(self) -> None:
        self.renew()

    def renew(self) -> None:
        self.lock = threading.Lock()


serial_blas, atomicity = _SerialBlas(), _Atomicity()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=serial_blas.after_fork)
    os.register_at_fork(after_in_child=atomicity.renew)
