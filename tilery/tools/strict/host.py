"""The host's side of a finding: the program's line, and the report."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from functools import lru_cache
from types import FrameType

from tilery.errors import FaultKind, KernelFault
from tilery.ir import Location
from tilery.plugin import report

_LIBRARIES = frozenset({"cuda", "cupy", "cupyx", "numpy", "tilery", "torch", "triton", "wrapt"})
_STANDARD_LIBRARY = os.path.dirname(os.__file__)


def program_line() -> Location | None:
    """The innermost line of this thread that is the program's own and no library's."""
    frame: FrameType | None = sys._getframe(1)
    while frame and _is_library(frame.f_globals.get("__name__"), frame.f_code.co_filename):
        frame = frame.f_back
    return frame and _location(frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name)


def report_on_host(
    kind: FaultKind,
    message: str,
    at: Location | None,
    notes: Sequence[tuple[str, Location | None]],
    hint: str,
) -> None:
    report(KernelFault(kind, message, location=at, notes=notes, hint=hint))


@lru_cache(maxsize=4096)
def _is_library(module: str | None, file: str) -> bool:
    package = (module or "").partition(".")[0]
    is_standard = package in sys.stdlib_module_names and file.startswith((_STANDARD_LIBRARY, "<"))
    return package in _LIBRARIES or is_standard


@lru_cache(maxsize=4096)
def _location(file: str, line: int, function: str) -> Location:
    return Location(file, line, function=function)
