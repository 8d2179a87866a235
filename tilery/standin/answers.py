"""Functions and methods whose answer never changes, on a device that has one of everything and no queue."""

from collections.abc import Callable
from typing import Any


def constant(value: object) -> Callable[..., Any]:
    return lambda *args, **kwargs: value


nothing_to_do = constant(None)
