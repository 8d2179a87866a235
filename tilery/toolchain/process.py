"""One run of tileiras. No thread attends to it, so that the program is free to fork."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tilery import settings
from tilery.toolchain import installation
from tilery.toolchain.answers import LONGEST_MESSAGE, Answer

_CRASHES = (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGILL, -signal.SIGFPE)


class Process:
    def __init__(self, program: str, bytecode: bytes, options: Sequence[str]) -> None:
        self._limit, self._started = settings.tileiras_timeout(), time.monotonic()
        self._folder = Path(tempfile.mkdtemp(prefix="tilery-tileiras-"))
        try:
            (self._folder / "kernel").write_bytes(bytecode)
            with open(self._folder / "messages", "wb") as messages:
                self._child = subprocess.Popen(
                    [program, "kernel", "-o", "cubin", *options],
                    cwd=self._folder,
                    env=installation.environment() | {"TMPDIR": str(self._folder)},
                    stdin=subprocess.DEVNULL,
                    stdout=messages,
                    stderr=messages,
                    process_group=0 if os.name == "posix" else None,  # to end the ptxas that it starts
                )
        except BaseException:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise
        if sys.platform == "linux":  # It must also end if we are killed, or never look again.
            import resource

            with suppress(OSError, ValueError):
                resource.prlimit(self._child.pid, resource.RLIMIT_CPU, (4 * self._limit,) * 2)

    def is_over(self) -> bool:
        return self._child.poll() is not None or time.monotonic() - self._started > self._limit

    def end(self) -> Answer | str:
        """Its answer, or why it gave none."""
        try:
            if (status := self._child.poll()) is None:
                with suppress(OSError):
                    os.killpg(self._child.pid, signal.SIGKILL) if os.name == "posix" else self._child.kill()
                self._child.wait()
                return f"no answer in {self._limit} s"
            message = (self._folder / "messages").read_text(errors="replace")[:LONGEST_MESSAGE]
            if status == 0 and (self._folder / "cubin").exists():
                return Answer(0, "")
            if status == 0:  # which is also what Python says where the program has collected the status
                return Answer(1, message) if "error: " in message else "tileiras was stopped"
            return Answer(status, message) if status > 0 or status in _CRASHES else "tileiras was stopped"
        except OSError:
            return "tileiras lost its files"
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)
