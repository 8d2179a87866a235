"""The packed pictures of launches, and the page that shows them."""

from __future__ import annotations

import base64
import json
import zlib
from collections import deque
from collections.abc import Iterable, Sequence
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

import numpy as np

from tilery.plugin import Array
from tilery.tools.record.boxes import SITE

_MOST_PICTURES = 2000
_MOST_BYTES = 16 << 20


class Picture(NamedTuple):
    kernel: str
    grid: Sequence[int]
    test: str
    findings: int
    packed: str
    """Deflated, in base64: a line of JSON, then its tables as the steps from each f64 to the next."""

    @classmethod
    def of(cls, kernel: str, grid: Sequence[int], test: str, findings: int, content: Any) -> Picture:
        tables: list[Array] = []

        def set_aside(boxes: Array) -> int:
            tables.append(boxes[SITE:])
            return boxes.shape[1]

        packer = zlib.compressobj(3)
        parts = [packer.compress(f"{json.dumps(content, default=set_aside)}\n".encode())]
        for boxes in (each for each in tables if each.size):
            parts += [packer.compress(np.diff(row, prepend=0).astype("<f8")) for row in boxes]
        return cls(kernel, grid, test, findings, base64.b64encode(b"".join(parts) + packer.flush()).decode())


class Album:
    """It has a limited size. The oldest pictures go first, and those with findings last."""

    def __init__(self) -> None:
        self.launches = self._bytes = 0
        self._clean: deque[tuple[int, Picture]] = deque()
        self._with_findings: deque[tuple[int, Picture]] = deque()

    def add(self, picture: Picture) -> list[int]:
        """Returns the numbers of the launches that had to go."""
        (self._with_findings if picture.findings else self._clean).append((self.launches, picture))
        self.launches += 1
        self._bytes += len(picture.packed)
        gone = []
        while len(self._clean) + len(self._with_findings) > _MOST_PICTURES or self._bytes > _MOST_BYTES:
            number, oldest = (self._clean or self._with_findings).popleft()
            self._bytes -= len(oldest.packed)
            gone.append(number)
        return gone

    def page(self) -> str:
        contents: dict[str, int] = {}
        launches = [
            {
                **picture._asdict(),
                "number": number,
                "packed": contents.setdefault(picture.packed, len(contents)),
            }
            for number, picture in sorted([*self._clean, *self._with_findings])
        ]
        data = json.dumps({"total": self.launches, "launches": launches, "contents": list(contents)})
        return Template(_read(["page.html"])).substitute(
            style=_read(["page.css"]),
            script=_read(["common.js", "map.js", "source.js", "launch.js", "page.js"]),
            data=data.replace("<", "\\u003c"),  # so that no name can end the element that it is in
        )


def _read(names: Iterable[str]) -> str:
    folder = files(__package__) / "page"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
