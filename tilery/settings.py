"""The environment variables. They are read at each launch. This module must not import NumPy."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import wraps
from typing import NoReturn, TypeVar

T = TypeVar("T")

SPOOL_VARIABLE = "_TILERY_SPOOL"

_ARCHITECTURE = re.compile(r"sm_[0-9]{2,3}")
_SWITCH = {
    **dict.fromkeys(("", "0", "false", "no", "off"), False),
    **dict.fromkeys(("1", "true", "yes", "on"), True),
}


def remembered(read: Callable[[], T]) -> Callable[[], T]:
    """Call `read` again only when the environment has changed. Reading a variable takes a microsecond."""
    last: list[tuple[object, T]] = []

    @wraps(read)
    def remembering() -> T:
        variables = getattr(os.environ, "_data", os.environ)  # undecoded, and so quick to compare
        if not last or last[0][0] != variables:
            last[:] = [(dict(variables), read())]
        return last[0][1]

    return remembering


def check() -> bool:
    return _switch("TILERY_CHECK")


def strict() -> bool:
    return _switch("TILERY_STRICT")


def nan() -> bool:
    return _switch("TILERY_NAN")


def keep_going() -> bool:
    return _switch("TILERY_KEEP_GOING")


def spool() -> str:
    """The folder in which launches leave their pictures for `--view`, if they do."""
    return os.environ.get(SPOOL_VARIABLE, "")


def post_mortem() -> bool:
    return _switch("TILERY_POST_MORTEM")


def traced_blocks(option: str | None = None) -> tuple[tuple[int, ...], ...]:
    """`option` is the one that set the variable."""
    blocks = _read("TILERY_TRACE_BLOCKS").split()
    if not all(re.fullmatch(r"[0-9]{1,9}(,[0-9]{1,9}){0,2}", block) for block in blocks):
        _refuse("TILERY_TRACE_BLOCKS", "blocks such as 0 or 2,1", option)
    return tuple(tuple(map(int, block.split(","))) for block in blocks)


def native() -> str:
    """When whole kernels are compiled: "auto", "always" or "never"."""
    return _choice("TILERY_NATIVE", "auto", "always", "never") or "auto"


def card_sums() -> bool:
    """Whether matrix products are summed as a GPU's tensor cores sum them."""
    chosen = _choice("TILERY_MMA", "card", "fast")
    return chosen == "card" if chosen else strict()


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


@remembered
def poison() -> bool:
    return _choice("TILERY_UNDEFINED", "zero", "poison") == "poison"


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


def _choice(name: str, *choices: str) -> str:
    value = _read(name)
    return value if value in ("", *choices) else _refuse(name, f"{', '.join(choices[:-1])} or {choices[-1]}")


def _switch(name: str) -> bool:
    value = _read(name)
    return _SWITCH[value] if value in _SWITCH else _refuse(name, "0 or 1")


def _read(name: str) -> str:
    return os.environ.get(name, "").strip().lower()


def _refuse(name: str, expected: str, option: str | None = None) -> NoReturn:
    from tilery.errors import InvalidLaunch

    raise InvalidLaunch(f"{option or name} must be {expected}, not {os.environ[name]!r}")
