"""The source text that the page shows for a kernel."""

from __future__ import annotations

import inspect
import re
import tokenize
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tilery.ir import Location, Op

_MOST_LINES = 2000
_WIDEST_LINE = 400


def listing(entry: Op) -> list[dict[str, Any]]:
    """A section for each function that the kernel's ops come from, the kernel's own first."""
    functions: dict[tuple[str, str | None], dict[int, Location]] = {}
    for op in (entry, *entry.regions[0].walk()):
        for frame in reversed(list(op.location.frames())) if op.location else ():
            if frame.line > 0:
                functions.setdefault((frame.file, frame.function), {})[frame.line] = frame
    return [_section(frames) for frames in functions.values()]


def _section(frames: dict[int, Location]) -> dict[str, Any]:
    first, last = frames[min(frames)], max(frames)

    def text(line: int) -> str:
        return frames.get(line, replace(first, line=line, text=None)).source_line()

    start = first.line
    if first.function:
        definition = re.compile(rf"\s*def {re.escape(first.function)}\b")
        above = range(start, max(start - _MOST_LINES, 0), -1)
        if found := next((line for line in above if definition.match(text(line))), None):
            start = found
            last = max(last, start + _block_length(map(text, range(start, start + _MOST_LINES))) - 1)
    shown = range(start, min(last + 1, start + _MOST_LINES))
    return {
        "file": first.file,
        "function": first.function,
        "start": start,
        "lines": [text(line)[:_WIDEST_LINE] for line in shown],
        "leftOut": last + 1 - shown.stop,
    }


def _block_length(lines: Iterable[str]) -> int:
    with suppress(tokenize.TokenError, SyntaxError):  # the file need not be Python, or the same as it was
        return len(inspect.getblock([f"{line}\n" for line in lines]))
    return 0
