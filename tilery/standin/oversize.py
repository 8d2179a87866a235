"""Telling a watcher the size of each device array that the program asks for, if it can beforehand."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

watcher: Callable[[int], None] | None = None
"""It gets the number of elements, and may raise."""


def asked_for(shape: Any) -> None:
    """What is no shape is left for the library to refuse."""
    __tracebackhide__ = True
    if watcher:
        with suppress(TypeError):
            watcher(math.prod(map(operator.index, shape if isinstance(shape, tuple | list) else [shape])))
