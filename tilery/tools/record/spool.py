"""Recording a whole program. Each launch leaves a file in a folder, so a process may end in any way."""

from __future__ import annotations

import json
import os
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

from tilery.plugin import Launch
from tilery.tools.record.album import Album, Picture
from tilery.tools.record.observer import LaunchObserver
from tilery.tools.record.recorder import Recorder


class Spool(Recorder):
    def __init__(self, folder: str) -> None:
        super().__init__()
        self._folder, self._lock = Path(folder), threading.Lock()
        self._process: int | None = None

    def observer_for(self, launch: Launch) -> LaunchObserver:
        return LaunchObserver(launch, self._keep)

    def _keep(self, picture: Picture) -> None:
        with self._lock, suppress(OSError):  # a child may outlive the folder
            if self._process != os.getpid():  # a fork counts for itself
                self._process, self._album, self._files = os.getpid(), Album(), dict[int, Path]()
            number = self._album.launches
            file = self._files[number] = self._folder / f"{time.time_ns():020}-{self._process}-{number:012}"
            for gone in self._album.add(picture):
                self._files.pop(gone).unlink(missing_ok=True)
            file.write_text(json.dumps(picture))


@cache
def spool_in(folder: str) -> Spool:
    """One for all modes, since it numbers the launches of the process."""
    return Spool(folder)


def album_in(folder: str) -> Album:
    album, counted = Album(), Counter[str]()
    for file in sorted(Path(folder).iterdir()):
        _, process, number = file.name.split("-")
        album.launches += max(int(number) - counted[process], 0)
        counted[process] = int(number) + 1
        try:
            album.add(Picture(*json.loads(file.read_text())))
        except (ValueError, FileNotFoundError):  # its process was killed as it wrote, or still runs
            album.launches += 1
    return album
