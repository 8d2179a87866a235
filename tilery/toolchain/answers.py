"""What tileiras answered in earlier runs, on disk.

A key belongs to one of a fixed number of files, which holds its newest few answers. That bounds the size,
and needs no lock: of two processes that write a file at once, one's answer is forgotten.
"""

from __future__ import annotations

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from tilery import cache

_FILES = 1024
_ANSWERS_IN_A_FILE = 32
LONGEST_MESSAGE = 4000


class Answer(NamedTuple):
    status: int
    message: str


def recall(key: str) -> Answer | None:
    with suppress(OSError):
        if found := _read(_file(key)).get(key):
            return Answer(*found)
    return None


def keep(key: str, answer: Answer) -> None:
    with suppress(OSError):
        file = _file(key)
        text = json.dumps([*_read(file).items(), (key, answer)][-_ANSWERS_IN_A_FILE:]).encode()
        with cache.replacing(file) as new:
            new.write_bytes(_checksum(text) + text)


def _file(key: str) -> Path:
    return cache.folder("tileiras-1") / f"{zlib.crc32(key.encode()) % _FILES:03x}"


def _read(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        data = file.read_bytes()
        if data[:8] == _checksum(data[8:]):
            return dict(json.loads(data[8:]))
    return {}


def _checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)
