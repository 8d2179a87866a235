"""What cuda.tile is told about the GPU and the toolkit where there are none, or they are to be ignored."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn

from tilery import settings
from tilery.cutile import frontend
from tilery.cutile.state import backend

DRIVER_VERSION = (13, 5)
MAX_GRID = (2**31 - 1, 65535, 65535)

_stream_handles = itertools.count(1 << 20)


def uses_gpu() -> bool:
    return not backend.exclusive and _finds_gpu()


def target() -> tuple[str, Any]:
    """The architecture and bytecode version to compile host launches for."""
    if backend.exclusive:
        return frontend.reported_target()
    return settings.architecture(), frontend.newest_bytecode_version()


def answer_queries() -> None:
    answers: dict[str, Callable[..., Any]] = {
        "compute_capability": lambda device_id=0: settings.compute_capability(),
        "architecture": lambda device_id=0: settings.architecture(),
        "driver_version": lambda: DRIVER_VERSION,
        "max_grid": lambda device_id: MAX_GRID,
        "synchronize": lambda: None,
        "create_stream": lambda: next(_stream_handles),
        "destroy_stream": lambda stream: None,
    }
    frontend.divert(
        **{hook: _unless_gpu(hook, answer) for hook, answer in answers.items()},
        find_assembler=_find_assembler,
        bytecode_version=_bytecode_version,
    )


@cache
def _finds_gpu() -> bool:
    try:
        backend.originals["compute_capability"]()
    except (OSError, RuntimeError):  # no driver, or a driver with no device
        return False
    return True


def _unless_gpu(hook: str, answer: Callable[..., Any]) -> Callable[..., Any]:
    def query(*args: Any, **kwargs: Any) -> Any:
        return (backend.originals[hook] if uses_gpu() else answer)(*args, **kwargs)

    return query


class _MissingAssembler:
    """Lets a test suite print where `tileiras` is. Only using it fails."""

    path = "(no tileiras: kernels run on tilery)"

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def run(self, *args: object, **kwargs: object) -> NoReturn:
        raise FileNotFoundError(self._reason)


def _find_assembler() -> Any:
    try:
        return backend.originals["find_assembler"]()
    except FileNotFoundError as error:
        if uses_gpu():
            raise
        return _MissingAssembler(str(error))


def _bytecode_version(*args: Any, **kwargs: Any) -> Any:
    if backend.exclusive or isinstance(_find_assembler(), _MissingAssembler):
        return frontend.newest_bytecode_version()
    return backend.originals["bytecode_version"](*args, **kwargs)
