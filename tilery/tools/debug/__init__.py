"""Real Python frames for kernels, so that debuggers and coverage.py need to know nothing of tilery."""

from __future__ import annotations

import re
import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tilery.tools.debug.watcher import Watcher

_monitoring = getattr(sys, "monitoring", None)  # since Python 3.12

expects_post_mortem = bool(re.search(r" (--|-m ?)pdb ", f"{' '.join(sys.orig_argv)} "))
"""Whether this process enters a debugger after an exception."""


def attached(has_breakpoint: bool = False, only_post_mortem: bool = False) -> tuple[Watcher, ...]:
    """The tools for whatever follows this thread's Python code. Each launch asks, and mostly gets none."""
    covering = debugging = False
    if tracer := sys.gettrace():
        covering = type(getattr(tracer, "__self__", tracer)).__module__.partition(".")[0] == "coverage"
        debugging = not covering
    if _monitoring:
        covering |= bool(_monitoring.get_tool(_monitoring.COVERAGE_ID))
        debugging |= bool(_monitoring.get_tool(_monitoring.DEBUGGER_ID))
    debugging = has_breakpoint or (debugging and not only_post_mortem)
    post_mortem = only_post_mortem or expects_post_mortem
    return _watchers(covering, debugging, post_mortem) if covering or debugging or post_mortem else ()


@cache
def _watchers(covering: bool, debugging: bool, post_mortem: bool) -> tuple[Watcher, ...]:
    from tilery.tools.debug.coverage import Coverage
    from tilery.tools.debug.debugger import Debugger
    from tilery.tools.debug.post_mortem import PostMortem

    if debugging:  # its frames serve the other two as well
        return (Debugger(),)
    return (*[Coverage()] * covering, *[PostMortem()] * post_mortem)
