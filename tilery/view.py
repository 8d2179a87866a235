"""`--view`: one page of the launches of this process and of those that it starts."""

from __future__ import annotations

import os
import shutil
import tempfile

from tilery import outputs, settings
from tilery.errors import KernelFault


class View:
    """It records from the moment that it is made."""

    def __init__(self, path: str) -> None:
        outputs.check_document(path, "page", (".html", ".htm"), b"<")
        self.path, self._outer = os.path.abspath(path), settings.spool()
        self._spool = os.environ[settings.SPOOL_VARIABLE] = tempfile.mkdtemp(prefix="tilery-view-")

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is None or isinstance(error, KernelFault):
                self.write()
        finally:
            self.discard()

    def write(self) -> None:
        from tilery.tools.record.spool import album_in  # not before the program could set NumPy's variables

        outputs.write_outputs({self.path: album_in(self._spool).page().encode()})

    def discard(self) -> None:
        os.environ[settings.SPOOL_VARIABLE] = self._outer
        shutil.rmtree(self._spool, ignore_errors=True)
