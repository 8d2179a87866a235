"""Object code on disk, by a hash of all that it was made from. So none is ever stale."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from tilery import cache

# A write looks at only one of the folders, so its cost does not grow with the cache.
FOLDERS = 64
FOLDER_BYTES = 2 << 20
_DISK_BLOCK = 4096


def recall(key: str) -> bytes | None:
    with suppress(OSError):
        file = _file(key)
        data = file.read_bytes()
        if data[:32] == _checksum(key, data[32:]):
            with suppress(OSError):
                file.touch()
            return data[32:]
    return None


def keep(key: str, image: bytes) -> None:
    with suppress(OSError):
        file = _file(key)
        with cache.replacing(file) as new:
            new.write_bytes(_checksum(key, image) + image)
        _drop_least_used(file.parent)


def _drop_least_used(folder: Path) -> None:
    total = 0
    files = [entry for entry in os.scandir(folder) if entry.is_file()]
    for entry in sorted(files, key=lambda entry: -entry.stat().st_mtime_ns):
        total += entry.stat().st_size + _DISK_BLOCK
        if total > FOLDER_BYTES:
            os.unlink(entry)


def _file(key: str) -> Path:
    return cache.folder("native-1", f"{int(key[:4], 16) % FOLDERS:02x}") / key


def _checksum(key: str, image: bytes) -> bytes:
    return hashlib.sha256(key.encode() + image).digest()
