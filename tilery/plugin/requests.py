"""What an op with regions can ask of the runtime.

Its `run` is a generator: `results = yield request`. A block can therefore pause inside any nest of regions
and wrappers. When `Branch` or `Repeat` returns, the context holds only the blocks that reached the end of
the op. If none did, the generator is closed instead.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from tilery.plugin.fields import Array


@dataclass(slots=True)
class Branch:
    """Run the op's first region on the blocks where `condition` holds and its second on the rest."""

    condition: Array


@dataclass(slots=True)
class Repeat:
    """Run the op's region again and again. The op's last operands are the first values that it carries.

    With `trips`, each block goes round that often, and the region's first argument counts from `start` by
    `step`. Without, blocks go round until they break.
    """

    trips: Array | None = None
    start: Array | None = None
    step: Array | None = None


@dataclass(slots=True)
class Apply:
    """Run the op's pure region of scalars on every element of `arguments`, which are tiles of `rank` axes."""

    arguments: Sequence[Array]
    rank: int


Request: TypeAlias = Branch | Repeat | Apply
Requests: TypeAlias = Generator[Request, tuple[Any, ...], Any]
