"""Finding tileiras, where cuda-tile looks for it."""

from __future__ import annotations

import functools
import os
import sys
import zlib
from collections.abc import MutableMapping
from contextlib import suppress

_NAME = "tileiras.exe" if os.name == "nt" else "tileiras"
_TOOLKIT_VARIABLES = ("CUDA_HOME", "CUDA_PATH")


@functools.cache
def find() -> str | None:
    toolkits = [*filter(None, map(os.environ.get, _TOOLKIT_VARIABLES)), "/usr/local/cuda"]
    return _from_wheel() or _first_in(
        [*os.get_exec_path(), *(os.path.join(each, "bin") for each in toolkits)]
    )


def environment() -> dict[str, str]:
    """To run it in. The wheel's would otherwise take its libraries from some other toolkit."""
    hidden = _TOOLKIT_VARIABLES if _from_wheel() else ()
    return {name: value for name, value in os.environ.items() if name not in hidden}


def put_on_path(environment: MutableMapping[str, str]) -> None:
    """Let programs find the wheel's tileiras. Not the nvcc beside it, whose output cannot run here."""
    folders = os.get_exec_path(environment)
    if (program := _from_wheel()) is None or _first_in(folders):
        return
    from tilery import cache

    folder = os.path.dirname(program)
    with suppress(OSError):
        link = cache.folder(f"bin-{zlib.crc32(os.fsencode(program)):08x}") / _NAME
        if os.path.realpath(link) != os.path.realpath(program):
            with cache.replacing(link) as new:
                new.symlink_to(program)
        folder = str(link.parent)
    environment["PATH"] = os.pathsep.join([*folders, folder])


def _from_wheel() -> str | None:
    return _first_in([os.path.join(root, "nvidia", "cu13", "bin") for root in sys.path if root])


def _first_in(folders: list[str]) -> str | None:
    programs = (os.path.abspath(os.path.join(folder, _NAME)) for folder in folders if folder)
    return next((each for each in programs if os.path.isfile(each) and os.access(each, os.X_OK)), None)
