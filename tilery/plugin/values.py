"""Run-time values that are not plain arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol, Self

from tilery.plugin.spec import Array


class Compound(Protocol):
    """A value made of per-block scalars, such as a view."""

    def map_blocks(self, change: Callable[[Array], Array]) -> Self:
        """The same value with `change` applied to each scalar. The runtime drops blocks this way."""


def forward(context: object, value: Any) -> Any:
    """The `run` of an op whose result is its operand. The planner leaves such an op out."""
    return value
