"""The environment variables. They are read at each launch. This module must not import NumPy."""

from __future__ import annotations

import os
import re
from typing import NoReturn

_ARCHITECTURE = re.compile(r"sm_[0-9]{2,3}")
_SWITCH = {
    **dict.fromkeys(("", "0", "false", "no", "off"), False),
    **dict.fromkeys(("1", "true", "yes", "on"), True),
}


def check() -> bool:
    return _switch("TILERY_CHECK")


def strict() -> bool:
    return _switch("TILERY_STRICT")


def seed() -> int:
    value = _read("TILERY_SEED") or "0"
    return (
        int(value)
        if value.isdecimal() and len(value) < 40
        else _refuse("TILERY_SEED", "a whole number from 0")
    )


def tileiras() -> str:
    """How strict mode uses NVIDIA's compiler: "background", "wait" or "off"."""
    value = _read("TILERY_TILEIRAS") or "background"
    if value in _SWITCH:
        return "background" if _SWITCH[value] else "off"
    return value if value in ("background", "wait") else _refuse("TILERY_TILEIRAS", "background, wait or off")


def tileiras_timeout() -> int:
    return _positive("TILERY_TILEIRAS_TIMEOUT") or 30


def poison() -> bool:
    value = _read("TILERY_UNDEFINED")
    if value not in ("", "zero", "poison"):
        _refuse("TILERY_UNDEFINED", "zero or poison")
    return value == "poison"


def threads() -> int | None:
    """The number of worker threads, if the user chose one."""
    return _positive("TILERY_THREADS")


def default_threads() -> int:
    """This process's share of the cores."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = _read("PYTEST_XDIST_WORKER_COUNT")
    return max(cores // max(int(workers), 1), 1) if workers.isdecimal() else cores


def architecture() -> str:
    value = _read("TILERY_ARCH") or "sm_100"
    return value if _ARCHITECTURE.fullmatch(value) else _refuse("TILERY_ARCH", "a name such as sm_90")


def compute_capability() -> tuple[int, int]:
    return divmod(int(architecture().removeprefix("sm_")), 10)


def _positive(name: str) -> int | None:
    value = _read(name)
    if value and not (value.isdecimal() and len(value) < 6 and int(value) > 0):
        _refuse(name, "a positive integer")
    return int(value) if value else None


def _switch(name: str) -> bool:
    value = _read(name)
    return _SWITCH[value] if value in _SWITCH else _refuse(name, "0 or 1")


def _read(name: str) -> str:
    return os.environ.get(name, "").strip().lower()


def _refuse(name: str, expected: str) -> NoReturn:
    from tilery.errors import InvalidLaunch

    raise InvalidLaunch(f"{name} must be {expected}, not {os.environ[name]!r}")
