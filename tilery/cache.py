"""The user's cache on disk. It is only ever there to save time, so callers carry on after an OSError."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


def folder(*names: str) -> Path:
    """tilery's folder, or one inside it. It is made if need be, and refused if others could write there."""
    try:
        path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    except RuntimeError as error:  # a user without a home
        raise OSError(str(error)) from None
    for name in ("tilery", *names):
        path /= name
        path.mkdir(0o700, parents=True, exist_ok=True)
        status = path.stat()
        if os.name == "posix" and (status.st_uid not in (0, os.geteuid()) or status.st_mode & stat.S_IWOTH):
            raise PermissionError(f"{path} is not private")
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write what then takes the place of `path`, so that nobody sees it half written."""
    with TemporaryDirectory(dir=path.parent) as private:
        yield Path(private, path.name)
        os.replace(Path(private, path.name), path)
