"""Where the card's result for a well-defined kernel is wrong through a fault of tileiras 13.5.37."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import gpu
from random_kernels import RandomKernel


@dataclass(frozen=True)
class Defect:
    summary: str
    explains: Callable[[RandomKernel, int, gpu.Outcome], bool]
    """Given a kernel, its optimization level and what the card did."""


def may_hang_if_optimized(kernel: RandomKernel) -> bool:
    """To prefetch, tileiras ends a loop some steps early, and an unsigned bound then wraps around.

    For `for unsigned %i in (0 to %n, step 2)` around one load, the machine code compares `%i` with `%n - 100`
    as unsigned numbers. At -O0 it compares with `%n`.
    """
    return "for unsigned" in kernel.text


DEFECTS = (
    Defect(
        "an optimized `for unsigned` with few trips runs on past its bound",
        lambda kernel, level, outcome: (
            level > 0 and may_hang_if_optimized(kernel) and "no answer" in (outcome.error or "")
        ),
    ),
)


def cause(kernel: RandomKernel, optimization: int, outcome: gpu.Outcome) -> Defect | None:
    return next((defect for defect in DEFECTS if defect.explains(kernel, optimization, outcome)), None)
