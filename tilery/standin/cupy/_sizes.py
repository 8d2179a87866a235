"""The shape that a factory will make, from its arguments, so that too large an array is never made."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any


def _of_range(start: Any, stop: Any = None, step: Any = 1, *_: Any, **__: Any) -> int:
    return math.ceil((start if stop is None else stop - start) / step)


SHAPE_MADE_BY: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("empty", "full", "ones", "zeros"), lambda shape, *_, **__: shape),
    **dict.fromkeys(("eye", "tri"), lambda N, M=None, *_, **__: (N, N if M is None else M)),
    **dict.fromkeys(("linspace", "logspace"), lambda start, stop, num=50, *_, **__: num),
    "identity": lambda n, *_, **__: (n, n),
    "arange": _of_range,
}
