"""What each of torch's ops reads and writes, in strict mode."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def dispatch(func: Any, args: Any, kwargs: dict[str, Any], call: Callable[[], Any]) -> Any:
    """`call` runs the op, and has given its results their sides when it returns."""
    return call()
