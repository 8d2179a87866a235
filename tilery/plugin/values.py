"""Run-time values that are not plain arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol, Self

from tilery.ir import Op
from tilery.plugin.fields import Array
from tilery.plugin.spec import Run


class Compound(Protocol):
    """A value made of per-block scalars, such as a view."""

    def map_blocks(self, change: Callable[[Array], Array]) -> Self:
        """The same value with `change` applied to each scalar. The runtime drops blocks this way."""


def forward(context: object, value: Any) -> Any:
    """The `run` of an op whose result is its operand."""
    return value


def forwarding(op: Op) -> Run:
    """The `execute` of such an op. If it does not change the type either, the optimizer leaves it out."""
    return forward
