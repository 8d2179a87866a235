"""A seeded generator of Tile IR kernels that end, are free of races and have every bit of their results
specified, save which NaN a NaN is."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from parity.random_kernels import arithmetic, control, pointers, shapes, views
from parity.random_kernels.tiles import Argument, Array
from parity.random_kernels.writer import Rule, Writer

__all__ = ["Argument", "Array", "RandomKernel", "differing", "digest", "generate", "module_text"]

_LOADS: dict[Rule, int] = {views.load: 4, pointers.load: 3}
_RULES = arithmetic.RULES | shapes.RULES | control.RULES | _LOADS
_LEAVES = arithmetic.LEAVES | _LOADS


@dataclass(frozen=True)
class RandomKernel:
    name: str
    text: str
    """The entry."""
    grid: tuple[int, ...]
    arguments: Sequence[Argument]
    """Flat buffers and i32 scalars."""
    outputs: Sequence[int]
    """The positions of the buffers that are written."""

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @property
    def fingerprint(self) -> str:
        state = hashlib.sha256(f"{self.text}{self.grid}".encode())
        for argument in self.arguments:
            state.update(argument.tobytes())
        return state.hexdigest()[:8]

    def fresh_arguments(self) -> list[Argument]:
        return [each.copy() for each in self.arguments]


def generate(seed: int) -> RandomKernel:
    random = Random(seed)
    grid = random.choice(
        [
            (random.randint(7, 24),),
            (random.randint(3, 6), random.randint(3, 4)),
            (random.randint(2, 4), random.randint(2, 3), 2),
        ]
    )
    writer = Writer(random, grid, _RULES, _LEAVES)
    for _ in range(random.choice((1, 1, 2))):
        control.maybe_leave(writer, 0.1)
        writer.fuel = random.randint(3, 7)
        control.statement(writer)
    outputs = [position for position, value in enumerate(writer.arguments) if value in writer.outputs]
    name = f"seed{seed}"
    return RandomKernel(name, writer.text(name), grid, list(writer.arguments.values()), outputs)


def module_text(kernels: Iterable[RandomKernel]) -> str:
    return "\n".join(("cuda_tile.module @random {", *(kernel.text for kernel in kernels), "}\n"))


def differing(got: Argument, want: Argument) -> Array:
    """Where the bits differ. Any NaN equals any other."""
    bits = f"u{want.itemsize}"
    with np.errstate(invalid="ignore"):
        return (got.view(bits) != want.view(bits)) & ((got == got) | (want == want))


def digest(arguments: Iterable[Argument]) -> str:
    """The same for two lists of arguments that are nowhere `differing`."""
    state = hashlib.sha256()
    with np.errstate(invalid="ignore"):
        for argument in arguments:
            is_nan = argument != argument
            state.update(is_nan.tobytes() + argument[~is_nan].tobytes())
    return state.hexdigest()[:12]
