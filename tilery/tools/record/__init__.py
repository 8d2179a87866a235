"""The record: who wrote what, how many bytes moved, and a page that shows it."""

from __future__ import annotations

import html
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from tilery.plugin import Launch, using
from tilery.tools.record.album import Album
from tilery.tools.record.observer import LaunchObserver, LaunchRecord
from tilery.tools.record.recorder import Recorder
from tilery.tools.record.writers import Writer, Writers


class Run(Recorder):
    """What the launches of a `with tilery.record()` block did."""

    def __init__(self) -> None:
        super().__init__()
        self.launches: list[LaunchRecord] = []
        self._writers, self._album = Writers(), Album()

    def observer_for(self, launch: Launch) -> LaunchObserver:
        note = partial(self._writers.note, launch_number=len(self.launches))
        observer = LaunchObserver(launch, self._album.add, note)
        self.launches.append(observer.record)
        return observer

    def writer(self, array: Any, index: Any) -> Writer | None:
        """The last store or atomic to an element of any view of a NumPy, torch or CuPy array."""
        return self._writers.of(array, index)

    def save_html(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self._album.page(), encoding="utf-8")

    def __repr__(self) -> str:
        return f"<tilery record of {len(self.launches)} launch{'es' * (len(self.launches) != 1)}>"

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 640px; border: 1px solid #ccc; resize: vertical"
        page = html.escape(self._album.page())
        return (
            f'<iframe title="tilery record" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
        )


@contextmanager
def record() -> Iterator[Run]:
    """Record the launches that this thread makes in a `with` block, `ct.launch` too."""
    with using(run := Run()):
        yield run
