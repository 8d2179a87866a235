"""Finding cuda-tile, and what its releases differ in. Import `cuda.tile` only after this module."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from tilery.cutile import extension
from tilery.errors import Unsupported

OLDEST, NEWEST_TESTED = (1, 4), (1, 9)
_INSTALL = "run `python -m tilery.install_cutile`"


def _number(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version)[:2])


def _import_front_end() -> Any:
    try:
        return import_module("cuda.tile")
    except ModuleNotFoundError as error:
        if error.name in ("cuda", "cuda.tile"):
            raise ModuleNotFoundError(
                "tilery.cpu needs NVIDIA's cuTile front end: `pip install cuda-tile`, "
                f"or where it has no wheel (macOS), {_INSTALL}",
                name="cuda.tile",
            ) from None
        if error.name != extension.NAME:
            raise
    version = import_module("cuda.tile._version").__version__
    if _number(version) > extension.NEWEST_RELEASE:
        raise ImportError(
            f"cuda-tile {version} cannot run without its extension module: uninstall it and {_INSTALL}"
        )
    sys.modules[extension.NAME] = extension
    front_end: Any = import_module("cuda.tile")
    front_end._cext = extension
    return front_end


VERSION: str = _import_front_end().__version__
NUMBER = _number(VERSION)
if NUMBER < OLDEST:
    raise ImportError(f"tilery.cpu needs cuda-tile {OLDEST[0]}.{OLDEST[1]} or later, not {VERSION}")

UNTESTED = NUMBER > NEWEST_TESTED
UNTESTED_NOTE = (
    f"cuda-tile {VERSION} is untested with this tilery, "
    f"which knows the versions up to {NEWEST_TESTED[0]}.{NEWEST_TESTED[1]}"
)

HAS_TUPLES = NUMBER >= (1, 5)
HAS_UNIT_EXTENTS = NUMBER >= (1, 6)
HAS_DEPENDENT_LAUNCH = NUMBER >= (1, 6)
CHECKS_CONSTANTS_EARLY = NUMBER >= (1, 6)
HAS_PACKED_FLOAT4 = NUMBER >= (1, 8)
HAS_DATACLASSES = NUMBER >= (1, 9)
HAS_OBJECT_CONSTANTS = NUMBER >= (1, 9)
ASSIGNS_BY_OP = NUMBER < (1, 9)


@contextmanager
def blaming_untested_release(*, sparing: type[Exception] | tuple[()] = ()) -> Iterator[None]:
    """Under a release newer than those tested, turn a failure into one that says so."""
    try:
        yield
    except Exception as error:
        if not UNTESTED or isinstance(error, sparing):
            raise
        raise Unsupported(f"{UNTESTED_NOTE}, and failed with {type(error).__name__}: {error}") from error
