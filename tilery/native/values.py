"""Lowers ops one after another, and keeps the lazy tile of each value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

from tilery.errors import Error, PluginError
from tilery.ir import Op, TileType, Value
from tilery.llvm import Register
from tilery.native.memory import MemoryWriter
from tilery.native.sharing import shared_values
from tilery.native.words import Words
from tilery.passes.provenance import Reach
from tilery.plugin import Effects
from tilery.plugin.lazy import LazyTile, Stretch, kind_of
from tilery.plugin.registry import Registry

_CHEAP = 4
"""Up to this cost, computing a tile again beats storing it."""


class Unreachable(Exception):
    """No block gets past this op."""


class ValueWriter(MemoryWriter):
    def __init__(self, entry: Op, registry: Registry, memory: Register, words: Words, aliased: bool) -> None:
        super().__init__(memory, words, Reach(entry, registry.specs), aliased)
        body = entry.regions[0]
        self.op, self._registry, self._shared = entry, registry, shared_values(body, registry.specs)
        self._values: dict[Value, Any] = {
            each: LazyTile.of(words.parameter(at)) for at, each in enumerate(body.arguments)
        }
        self._used = {value for op in body.walk() for value in op.inputs()}
        self._sees_other_blocks = any(
            Effects.ATOMIC in registry.specs[op.name].effects_of(op)
            and any(isinstance(each.type, TileType) and each in self._used for each in op.results)
            for op in body.walk()
        )
        self._rooms: dict[Value, Register] = {}
        """Where some values are wanted in the end, and so may as well be made."""

    def is_used(self, result: Value) -> bool:
        return result in self._used

    def result_cells(self, kind: str) -> LazyTile:
        return self._destination(self.op.results[0], kind)

    def tile(self, size: int, kind: str, compute: Callable[[Stretch], Register], cost: int) -> LazyTile:
        op = self.op

        def checked(at: Stretch) -> Register:
            try:
                found = compute(at)
                if found.kind != kind or found.lanes not in (1, at.lanes):
                    raise TypeError(f"a {found.type} does not hold {at.lanes} of {kind}")
            except Exception as error:  # by now a later op is being lowered
                self._blame(op, error)
            return found

        return super().tile(size, kind, checked, cost)

    def apply(self, *arguments: LazyTile) -> list[LazyTile]:
        """The region's scalars are vectors here, which only elementwise ops cannot tell."""
        body = self.op.regions[0]
        *ops, end = body.ops
        if not all(map(self._suits_vectors, ops)):
            raise NotImplementedError
        results = end.inputs()

        def compute(at: Stretch, wanted: Value) -> Register:
            if (key := (arguments, at.start.text, at.lanes, wanted)) not in at.computed:
                outer, read = self.op, [LazyTile.of(tile.read(at)) for tile in arguments]
                self._values.update(zip(body.arguments, read))
                for op in ops:
                    self._lower(op)
                at.computed.update({(*key[:-1], each): self._values[each].value for each in results})
                self.op = outer
            return at.computed[key]

        size, cost = arguments[0].size, sum(tile.cost for tile in arguments) + 2 * len(body.ops)
        tiles = [LazyTile(size, kind_of(r.tile.element), partial(compute, wanted=r), cost) for r in results]
        return list(map(self.settled, tiles)) if size == 1 else tiles

    def _suits_vectors(self, op: Op) -> bool:
        is_lanewise = not op.inputs() or self._registry.specs[op.name].elementwise
        return is_lanewise and not op.regions and not any(result.shape for result in op.results)

    def _lower(self, op: Op) -> None:
        self.op, spec = op, self._registry.specs[op.name]
        try:
            if (lower := self._registry.hook.tilery_lower(op=op, spec=spec)) is None:
                raise NotImplementedError
            returned = lower(self, *map(self._operand, op.operands.values()))
            tiles = returned if spec.returns_tuple else [returned]
            for result, tile in zip(op.results, tiles, strict=bool(op.results)):
                self._values[result] = (
                    self._adopted(result, tile) if isinstance(result.type, TileType) else tile
                )
        except Exception as error:
            self._blame(op, error)

    def _blame(self, op: Op, error: Exception) -> NoReturn:
        if isinstance(error, NotImplementedError | Unreachable | Error):
            raise error
        place, plugin = f"{op.location}: " if op.location else "", self._registry.plugin_of[op.name]
        cause = f"'{op.name}' of plugin '{plugin}' could not be lowered: {error!r}"
        raise PluginError(place + cause) from error

    def _operand(self, field: Value | Sequence[Value] | None) -> Any:
        if isinstance(field, Sequence):
            return tuple(map(self._values.get, field))
        return field and self._values.get(field)

    def _adopted(self, result: Value, tile: LazyTile) -> LazyTile:
        if (tile.size, tile.kind) != (result.tile.size, kind_of(result.tile.element)):
            raise TypeError(f"{tile.size} of {tile.kind} are no {result.type}")
        if tile.cost > _CHEAP and result in self._shared and tile.size > 1:
            kept = self._destination(result, tile.kind)
            self.fill([(self.cells(kept), tile)])
            return kept
        return self.settled(tile)

    def _destination(self, value: Value, kind: str) -> LazyTile:
        is_wished = value in self._rooms and kind == kind_of(value.tile.element)
        cells = self._rooms.pop(value) if is_wished else self.room(value.tile.size, kind)
        return self.in_cells(cells, value.tile.size, kind)
