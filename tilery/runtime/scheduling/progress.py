"""A progress bar for launches that take long, shown only on a terminal."""

from __future__ import annotations

import sys
import threading
import time
from typing import Any

from tilery import forks

_QUIET_SECONDS = 3.0
_REFRESH_SECONDS = 0.2


class Progress:
    __slots__ = ("_bar", "_done", "_due", "_kernel", "_lock", "_total")

    def __init__(self, kernel: str, total: int) -> None:
        self._kernel, self._total, self._done = kernel, total, 0
        self._due = time.monotonic() + _QUIET_SECONDS
        self._bar: Any = None
        self._lock = threading.Lock()

    def advance(self, blocks: int) -> None:
        with self._lock:
            self._done += blocks
        self.refresh()

    def refresh(self) -> None:
        if time.monotonic() < self._due:
            return
        with self._lock:
            if self._bar is None:
                if sys.stderr is None or not sys.stderr.isatty():
                    self._due = float("inf")
                    return
                with forks.importing:
                    from tqdm import tqdm

                self._bar = tqdm(
                    desc=self._kernel, total=self._total, initial=self._done, unit="block", leave=False
                )
            self._due = time.monotonic() + _REFRESH_SECONDS
            self._bar.n = self._done
            self._bar.refresh()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
