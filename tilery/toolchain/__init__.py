"""What NVIDIA's compiler, tileiras, refuses. Strict mode refuses it too.

This module and `installation` are loaded as Python starts, so they import no NumPy.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from tilery import settings
from tilery.toolchain import installation

if TYPE_CHECKING:
    from tilery.program import Module

_VERDICTS = "tilery.toolchain.verdicts"
SUMMARY_VARIABLE = "_TILERY_SUMMARY"
"""Asks one process, and not its children, to say at its exit what was not compiled."""
FIRST_PROCESS = os.getpid()

counts: dict[str, int] = {}
"""The kernels of this process, by what became of them: "compiled", "refused", or why neither."""


def require(module: Module, *, wait: bool = False) -> None:
    """Raise if tileiras refuses the module, or has meanwhile refused another. A new one starts to compile."""
    __tracebackhide__ = True
    import_module(_VERDICTS).require(module, wait=wait)


def raise_late_refusal(*, wait: bool = False) -> None:
    """Raise a refusal that came after its launch. With `wait`, every compilation ends first."""
    __tracebackhide__ = True
    if _VERDICTS in sys.modules:
        import_module(_VERDICTS).raise_late_refusal(wait=wait)


def abandon() -> None:
    """Stop compiling, when nobody waits for the answers any more."""
    if _VERDICTS in sys.modules:
        import_module(_VERDICTS).abandon()


def count(outcome: str, kernels: int = 1) -> None:
    counts[outcome] = counts.get(outcome, 0) + kernels


def why_nothing_compiles() -> str | None:
    if settings.tileiras() == "off":
        return "TILERY_TILEIRAS is off"
    if installation.find() is None:
        return 'tileiras is not installed (`pip install "tilery[tileiras]"`)'
    return None


def summary() -> str:
    compiled, refused = counts.get("compiled", 0), counts.get("refused", 0)
    if not compiled and (reason := why_nothing_compiles()):
        return f"nothing was compiled for a GPU: {reason}"
    line = f"tileiras compiled {compiled} kernel{'s' * (compiled != 1)} for {settings.architecture()}"
    line += f" and refused {refused}" * bool(refused)
    return "; ".join([line, *(f"{kernels} not compiled: {reason}" for reason, kernels in _left_out())])


def warn_of_what_was_not_compiled() -> None:
    if os.getpid() == FIRST_PROCESS and (why_nothing_compiles() or _left_out()):
        print(f"tilery: {summary()}", file=sys.stderr)


def _left_out() -> list[tuple[str, int]]:
    return sorted(item for item in counts.items() if item[0] not in ("compiled", "refused"))
