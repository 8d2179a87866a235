"""Run-time values that are not plain arrays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from tilery.plugin.spec import Array, Run


class Compound(Protocol):
    """A value made of per-block scalars, such as a view."""

    def map_blocks(self, change: Callable[[Array], Array]) -> Self:
        """The same value with `change` applied to each scalar. The runtime drops blocks this way."""


def forward(context: object, value: Any) -> Any:
    """The `run` of an op whose result is its operand. The planner leaves such an op out."""
    return value


@dataclass(frozen=True, slots=True)
class TakesDeferred:
    """Marks a `run` whose operands may be deferred tiles: compounds with a `materialize()` method.

    If it `defers`, so may its result be. The planner materializes such a tile for every other op.
    """

    run: Run
    defers: bool


def materialize(context: object, value: Any) -> Any:
    return value if value is None or isinstance(value, np.ndarray) else value.materialize()
