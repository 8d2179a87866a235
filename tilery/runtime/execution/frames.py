"""The live values of a set of blocks, and what blocks take with them when they leave a region."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from tilery.ir import Op, Value
from tilery.plugin import Array, Exit
from tilery.runtime.execution.blocks import Blocks, Selection, join

Key: TypeAlias = Value | None
"""None stands for an absent operand."""
Shadows: TypeAlias = dict[str, Array]


def rank_of(key: Key) -> int:
    return 0 if key is None else len(key.shape)


@dataclass(slots=True)
class Outcome:
    """Blocks that ended a region in one way, and the values that they hand on."""

    exit: Exit | None
    blocks: Blocks
    values: Sequence[Any]
    shadows: Sequence[Shadows | None]
    """Empty if no value has any."""


@dataclass(slots=True)
class Frame:
    blocks: Blocks
    values: dict[Key, Any]
    shadows: dict[Key, Shadows]

    def narrowed(self, blocks: Blocks, keys: Iterable[Key] | None = None) -> Frame:
        """A new frame for some of the blocks, with the values at `keys`, or all."""
        values = {key: self.values[key] for key in (self.values if keys is None else keys)}
        shadows = {key: self.shadows[key] for key in values if key in self.shadows} if self.shadows else {}
        if blocks is not self.blocks:
            selection = Selection(self.blocks, blocks)
            values = {key: take(selection, value, rank_of(key)) for key, value in values.items()}
            shadows = {
                key: {name: selection.take(shadow, rank_of(key)) for name, shadow in named.items()}
                for key, named in shadows.items()
            }
        return Frame(blocks, values, shadows)

    def outcome(self, exit: Exit | None, keys: Sequence[Key]) -> Outcome:
        shadows = [self.shadows.get(key) for key in keys] if self.shadows else ()
        return Outcome(exit, self.blocks, [self.values[key] for key in keys], shadows)

    def bind(self, keys: Sequence[Value], outcome: Outcome) -> None:
        self.values.update(zip(keys, outcome.values))
        if self.shadows:
            for key in keys:
                self.shadows.pop(key, None)
        if outcome.shadows:
            self.shadows.update((key, named) for key, named in zip(keys, outcome.shadows) if named)


def fetched(op: Op, values: dict[Key, Any]) -> list[Any]:
    """An op's operands as its `run` takes them."""
    return [
        tuple([values[key] for key in operand]) if isinstance(operand, tuple) else values[operand]
        for operand in op.operands.values()
    ]


def take(selection: Selection, value: Any, rank: int) -> Any:
    if value is None:
        return None
    if isinstance(value, np.ndarray):
        return selection.take(value, rank)
    return value.map_blocks(partial(selection.take, rank=0))


def merge(within: Blocks, outcomes: Sequence[Outcome], keys: Sequence[Value]) -> Outcome:
    """The outcomes of disjoint subsets of `within` as one, whose values have the types of `keys`."""
    if len(outcomes) == 1:
        return outcomes[0]
    blocks = within.union([outcome.blocks for outcome in outcomes])
    selections = [Selection(blocks, outcome.blocks) for outcome in outcomes] if keys else []
    values, shadows = [], []
    for i, key in enumerate(keys):
        joined = partial(join, blocks, selections, rank=rank_of(key))
        values.append(_merge_values(joined, [outcome.values[i] for outcome in outcomes]))
        shadows.append(_merge_shadows(joined, [(o.shadows and o.shadows[i]) or {} for o in outcomes], key))
    return Outcome(outcomes[0].exit, blocks, values, shadows if any(shadows) else ())


def scalars_of(compound: Any) -> list[Array]:
    scalars: list[Array] = []

    def note(scalar: Array) -> Array:
        scalars.append(scalar)
        return scalar

    compound.map_blocks(note)
    return scalars


def _merge_values(joined: partial[Array], parts: list[Any]) -> Any:
    if parts[0] is None:
        return None
    if isinstance(parts[0], np.ndarray):
        return joined(parts)
    columns = zip(*map(scalars_of, parts))
    return parts[0].map_blocks(lambda _: joined(next(columns)))


def _merge_shadows(joined: partial[Array], parts: list[Shadows], key: Value) -> Shadows:
    dtypes = {name: shadow.dtype for part in parts for name, shadow in part.items()}
    shape = (1,) * (1 + rank_of(key))
    return {
        name: joined([part.get(name, np.zeros(shape, dtype)) for part in parts])
        for name, dtype in dtypes.items()
    }
