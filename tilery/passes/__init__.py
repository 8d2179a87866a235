"""Passes from a kernel's IR to better IR, and analyses of it. They know an op only by its declaration."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from tilery.ir import Op
from tilery.passes.affine import family, materialize_ramps
from tilery.passes.hoist import hoist
from tilery.passes.simplify import simplify
from tilery.plugin import Effects, OpSpec

__all__ = ["family", "hoist", "materialize_ramps", "optimize", "simplify"]


def optimize(entry: Op, specs: Mapping[str, OpSpec], effects_of: Callable[[Op], Effects]) -> tuple[Op, int]:
    """The entry as it runs when no tool needs its values, and how many of its first ops run just once."""
    return hoist(materialize_ramps(simplify(entry, specs), specs), specs, effects_of)
