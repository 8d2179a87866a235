"""What kernels print. It is kept for each block and written in block order, so lines never interleave."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable

_MOST_HELD_BACK = 1 << 20


class Output:
    def __init__(self) -> None:
        self._texts: defaultdict[int, list[str]] = defaultdict(list)
        self._size = 0

    def add(self, blocks: Iterable[int], texts: Iterable[str]) -> None:
        for block, text in zip(blocks, texts):
            self._texts[block].append(text)
            self._size += len(text)

    def relieve(self, first: int) -> None:
        """If much has piled up, write out the finished lines of the one block that comes after no other."""
        if self._size > _MOST_HELD_BACK:
            lines, newline, rest = "".join(self._texts[first]).rpartition("\n")
            self._texts[first], self._size = [rest], 0
            _write(lines + newline)

    def flush(self) -> None:
        _write("".join(text for _, texts in sorted(self._texts.items()) for text in texts))
        self._texts.clear()


def _write(text: str) -> None:
    stream = sys.stdout
    if text and stream is not None:
        encoding = getattr(stream, "encoding", None) or "utf-8"
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
