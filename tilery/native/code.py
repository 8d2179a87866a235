"""Writes the function that runs one block: the flow through its branches and loops."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from tilery import passes
from tilery.ir import Op, Region, TileType, Value
from tilery.llvm import Builder, Register
from tilery.native.endless import Digest, spend_fuel
from tilery.native.values import Unreachable, ValueWriter
from tilery.native.words import Words
from tilery.passes.polling import analyse_loop
from tilery.plugin import Exit, Target
from tilery.plugin.lazy import LazyTile, kind_of
from tilery.plugin.registry import Registry

Catcher = Callable[[Sequence[Any]], None]


class Source(NamedTuple):
    text: str
    externals: list[int]
    needs_directory: bool


def write_kernel(entry: Op, registry: Registry, target: Target, aliased: bool) -> Source | None:
    """None if some op has no lowering. `aliased` is for a launch that may write memory by two names."""
    entry, b = passes.simplify(entry, registry.specs), Builder()
    try:
        with b.function("block", "ptr", "ptr", "i32", "i32", "i32", returns="i1") as (numbers, memory, *ids):
            words = Words(entry, numbers)
            BlockWriter(entry, registry, target, memory, words, ids, aliased).write()
    except NotImplementedError:
        return None
    return Source(b.text(), words.externals, words.has_directory)


class BlockWriter(ValueWriter):
    """Implements `tilery.plugin.Code`."""

    def __init__(
        self,
        entry: Op,
        registry: Registry,
        target: Target,
        memory: Register,
        words: Words,
        block_ids: Sequence[Register],
        aliased: bool,
    ) -> None:
        super().__init__(entry, registry, memory, words, aliased)
        self.target, self.block_ids, self.grid = target, block_ids, words.grid()
        self._catchers: dict[Exit, Catcher] = {}
        self._digests: defaultdict[Op, list[Digest]] = defaultdict(list)
        """For an op that reads memory, those of the loops that poll with it."""

    def write(self) -> None:
        b, body = self.builder, self.op.regions[0]
        spend_fuel(self, body)
        self._region(body, {Exit.RETURN: lambda values: b.finish("ret i1 0")})
        b.place(self._given_up)
        b.finish("ret i1 1")

    def branch(self, condition: Register) -> tuple[Any, ...]:
        b, op = self.builder, self.op
        otherwise, after = b.label(), b.label()
        b.jump_if(~condition, otherwise)
        for region in op.regions:
            with b.scope():
                if region is not op.regions[0]:
                    b.place(otherwise)
                self._region(region, {Exit.YIELD: lambda values: b.jump(after, *self._handed_on(values))})
        return self._received(op.results, b.place(after), bool(after.arrivals))

    def repeat(
        self, carried: Sequence[Any], counter: tuple[Register, Register, Register] | None = None
    ) -> tuple[Any, ...]:
        """A carried tile has two rooms, so that a lap can fill one while it still reads the other."""
        b, op, body = self.builder, self.op, self.op.regions[0]
        slots = [each for each in body.arguments[counter is not None :] if isinstance(each.type, TileType)]
        rooms = [[self.room(tile.size, tile.kind) for tile in _tiles(carried)] for _ in range(2)]
        head, after = b.label(), b.label()
        with b.scope(repeats=True):
            b.jump(head, b.constant("i64", 0), *self._carried_on(carried, *rooms))
            lap, *brought = b.place(head)
            current, spare = brought[::2], brought[1::2]
            self._values.update(zip(slots, self._received(slots, current)))
            if counter is None:
                self._watch_for_recurrence(op, lap)
            else:
                trips, start, step = counter
                b.jump_if(lap.compare("uge", trips), after, *current)
                self._values[body.arguments[0]] = LazyTile.of(start + lap.resize(step.kind) * step)
            spend_fuel(self, body)
            self._wish_rooms(body, spare)
            catchers: dict[Exit, Catcher] = {
                Exit.CONTINUE: lambda values: b.jump(
                    head, lap + 1, *self._carried_on(values, current, spare)
                ),
                Exit.BREAK: lambda values: b.jump(after, *self._handed_on(values)),
            }
            self._region(body, {exit: catchers[exit] for exit in self._registry.specs[op.name].catches})
        return self._received(op.results, b.place(after), bool(after.arrivals))

    def _region(self, region: Region, catchers: dict[Exit, Catcher]) -> None:
        outer, self._catchers = self._catchers, self._catchers | catchers
        try:
            for op in region.ops[:-1]:
                self._lower(op)
                for digest in self._digests.get(op, ()):
                    for tile in _tiles([self._values[result] for result in op.results]):
                        digest.add(tile)
        except Unreachable:
            pass
        else:
            exit = self._registry.specs[region.ops[-1].name].exits if region.ops else Exit.YIELD
            assert exit is not None
            self._catchers[exit](self._operand(region.ops[-1].inputs() if region.ops else ()))
        self._catchers = outer

    def _watch_for_recurrence(self, loop: Op, lap: Register) -> None:
        """What matters to a loop that polls is what it reads, and to any other what decides its end."""
        facts, digest = analyse_loop(loop, self._registry.specs, self._reach), Digest(self)
        deciding = [] if facts.poll else [each for each in loop.regions[0].arguments if each in facts.feeding]
        digest.begin_lap(lap, _tiles(self._operand(deciding)))
        for op in facts.reads if facts.poll else ():
            self._digests[op].append(digest)

    def _wish_rooms(self, body: Region, spare: Sequence[Register]) -> None:
        """With one way round a loop, what it carries can be made right in the spare rooms."""
        ends = [op for op in self._own_exits(body) if self._registry.specs[op.name].exits is Exit.CONTINUE]
        if len(ends) == 1 and ends[0] is body.ops[-1]:
            tiles = (value for value in ends[0].inputs() if isinstance(value.type, TileType))
            own = {result for op in body.ops for result in op.results}
            self._rooms.update((value, room) for value, room in zip(tiles, spare) if value in own)

    def _own_exits(self, region: Region) -> Iterator[Op]:
        for op in region.ops:
            if (spec := self._registry.specs[op.name]).exits:
                yield op
            elif Exit.CONTINUE in spec.passes:
                for inner in op.regions:
                    yield from self._own_exits(inner)

    def _carried_on(
        self, values: Sequence[Any], current: Sequence[Register], spare: Sequence[Register]
    ) -> list[Register]:
        """For each tile its scalar or its room, and then its spare room."""
        filled, registers = [], []
        for tile, old, new in zip(_tiles(values), current, spare):
            if tile.size == 1:
                registers += [tile.value, new]
            elif tile.cells is old:
                registers += [old, new]
            else:
                filled.append((new, tile))
                registers += [new, old]
        self.fill(filled)
        return registers

    def _handed_on(self, values: Sequence[Any]) -> list[Register]:
        """A scalar, or a pointer to the cells, for each tile."""
        kept = iter(self.keep(*(tile for tile in _tiles(values) if tile.size > 1)))
        return [tile.value if tile.size == 1 else self.cells(next(kept)) for tile in _tiles(values)]

    def _received(
        self, values: Sequence[Value], brought: Sequence[Register], is_reached: bool = True
    ) -> tuple[Any, ...]:
        if not is_reached:
            raise Unreachable
        registers = iter(brought)

        def tile(of: TileType) -> LazyTile:
            if of.size == 1:
                return LazyTile.of(next(registers))
            return self.in_cells(next(registers), of.size, kind_of(of.element))

        return tuple(tile(value.type) if isinstance(value.type, TileType) else None for value in values)


def _tiles(values: Sequence[Any]) -> list[LazyTile]:
    """Without the tokens."""
    return [value for value in values if isinstance(value, LazyTile)]
