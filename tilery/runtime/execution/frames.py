"""The live values of a set of blocks, and what blocks take with them when they leave a region."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from tilery.ir import Op, Value
from tilery.plugin import Array, Exit, numerics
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


@dataclass(eq=False, slots=True)
class Frame:
    blocks: Blocks
    values: dict[Key, Any]
    shadows: dict[Key, Shadows]
    uniform: frozenset[Key] = frozenset()
    """Values that are the same for all blocks of the launch."""

    def for_blocks(self, blocks: Blocks) -> Frame:
        """A copy for any blocks, of a frame whose values are all uniform."""
        return Frame(blocks, self.values.copy(), self.shadows.copy(), self.uniform)

    def narrowed(self, blocks: Blocks, keys: Iterable[Key] | None = None) -> Frame:
        """A new frame for some of the blocks, with the values at `keys`, or all."""
        values = self.values.copy() if keys is None else {key: self.values[key] for key in keys}
        shadows = {key: self.shadows[key] for key in values if key in self.shadows} if self.shadows else {}
        if blocks is not self.blocks and (own := values.keys() - self.uniform):
            selection = Selection(self.blocks, blocks)
            for key in own:
                values[key] = take(selection, values[key], rank := rank_of(key))
                if key in shadows:
                    shadows[key] = {name: selection.take(each, rank) for name, each in shadows[key].items()}
        return Frame(blocks, values, shadows, self.uniform)

    def split(
        self, condition: Array, keys: Sequence[Iterable[Key] | None] = (None, None)
    ) -> list[Frame | None]:
        """The blocks whose scalar is true, and the rest, each with its `keys`. If they agree, this frame."""
        if (taken := np.count_nonzero(condition)) in (0, condition.size):
            return [self, None] if taken else [None, self]
        return [
            self.narrowed(self.blocks.where(side), own) for side, own in zip((condition, ~condition), keys)
        ]

    def own_values(self, among: Container[Key]) -> list[Any]:
        return [self.values[key] for key in sorted(self.values.keys() - self.uniform, key=id) if key in among]

    def drop(self, key: Key) -> None:
        self.values.pop(key, None)
        self.shadows.pop(key, None)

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


def united(within: Blocks, frames: Sequence[Frame]) -> Frame:
    """One frame for disjoint subsets of `within`, with the values that they all have."""
    first = frames[0]
    if len(frames) == 1:
        return first
    keys: Any = [key for key in first.values.keys() - first.uniform if all(key in f.values for f in frames)]
    outcome = merge(within, [frame.outcome(None, keys) for frame in frames], keys)
    frame = first.narrowed(first.blocks, first.uniform & first.values.keys())
    frame.blocks = outcome.blocks
    frame.bind(keys, outcome)
    return frame


def is_same(before: Frame, after: Frame) -> bool:
    """Whether the blocks of `after` still have the values of `before`, bit for bit."""
    return all(
        (numerics.bits_of(old) == numerics.bits_of(new)).all()
        for key, value in before.narrowed(after.blocks).values.items()
        for old, new in zip(arrays_in(value), arrays_in(after.values[key]))
    )


def arrays_in(value: Any) -> list[Any]:
    """All that a tile, a token or a compound consists of."""
    if not hasattr(value, "map_blocks") or isinstance(value, numerics.Ramp):
        return [] if value is None else [numerics.materialize(value)]
    scalars: list[Array] = []
    value.map_blocks(lambda scalar: scalars.append(scalar) or scalar)  # type: ignore[func-returns-value]
    return scalars


def _merge_values(joined: partial[Array], parts: list[Any]) -> Any:
    if parts[0] is None:
        return None
    if isinstance(parts[0], np.ndarray | numerics.Ramp):
        return joined(list(map(numerics.materialize, parts)))
    columns = zip(*map(arrays_in, parts))
    return parts[0].map_blocks(lambda _: joined(next(columns)))


def _merge_shadows(joined: partial[Array], parts: list[Shadows], key: Value) -> Shadows:
    dtypes = {name: shadow.dtype for part in parts for name, shadow in part.items()}
    shape = (1,) * (1 + rank_of(key))
    return {
        name: joined([part.get(name, np.zeros(shape, dtype)) for part in parts])
        for name, dtype in dtypes.items()
    }
