"""Where the card's result for a well-defined kernel is wrong through a fault of tileiras 13.5.37."""

from __future__ import annotations

from collections.abc import Sequence

from parity.gpu import bundles
from parity.random_kernels import Argument, RandomKernel, digest

UNSIGNED_LOOP = "an optimized `for unsigned` with few trips runs on past its bound"
SLICED_SCAN = "a scan that feeds `extract` or `insert` carries one row's partial result into its neighbour"

# Reduced: on the card an i32 sum along the last axis of 2x2x4, reversed, is right when it is stored whole
# and wrong when 2x2x2 is extracted from it. An i8 sum down 16x4, in either direction, is wrong once 8x2 is
# inserted into it. Most such scans are right, so only kernels that have been diagnosed are excused, and
# only while tilery gives the right result: NumPy's for the buffer in question, and the card's for all
# others.
_MISCOMPILED_SCANS = {
    # Seed 731, an argmax along the last axis of 2x2x4: element [0, 1, 0] fits a carry from row [0, 0].
    "d937d695": "144210245c70",
    # Seed 1696, a sum along the first axis of 16x4: rows 0 to 7 of columns 1 and 3 are off by just what
    # results from adding rows 8 to 15 of columns 0 and 2 in place of their own.
    "dd4c7f79": "b0b291857f6c",
}


def may_hang_if_optimized(kernel: RandomKernel) -> bool:
    """To prefetch, tileiras ends a loop some steps early, and an unsigned bound then wraps around.

    For `for unsigned %i in (0 to %n, step 2)` around one load, the machine code compares `%i` with `%n - 100`
    as unsigned numbers. At -O0 it compares with `%n`.
    """
    return "for unsigned" in kernel.text


def cause(
    kernel: RandomKernel, level: int, outcome: bundles.Outcome, on_tilery: Sequence[Argument]
) -> str | None:
    """The defect that explains a disagreement at an optimization level, if one does."""
    if outcome.error:
        hangs = level > 0 and may_hang_if_optimized(kernel) and "no answer" in outcome.error
        return UNSIGNED_LOOP if hangs else None
    return SLICED_SCAN if _MISCOMPILED_SCANS.get(kernel.fingerprint) == digest(on_tilery) else None
