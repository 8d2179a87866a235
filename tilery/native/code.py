"""Writes the function that runs one block: each op's lowering, and the flow between them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from tilery import passes
from tilery.errors import Error, PluginError
from tilery.ir import Op, Region, TileType, Value
from tilery.llvm import BITS, Builder, Register
from tilery.native import workspace
from tilery.native.memory import MemoryWriter
from tilery.native.sharing import shared_values
from tilery.native.words import Words
from tilery.passes.polling import analyse_loop
from tilery.passes.provenance import Reach
from tilery.plugin import Exit, Target
from tilery.plugin.lazy import LazyTile, Stretch, kind_of
from tilery.plugin.registry import Registry
from tilery.runtime.execution.recurrence import FEWEST_LAPS

_CHEAP = 4
"""Up to this cost, computing a tile again beats storing it."""
_FUEL_OF_AN_OP = 16
_HASH_FACTOR = 0x9E3779B97F4A7C15

Catcher = Callable[[Sequence[Any]], None]


class Source(NamedTuple):
    text: str
    externals: list[int]


def write_kernel(entry: Op, registry: Registry, target: Target, aliased: bool) -> Source | None:
    """None if some op has no lowering. `aliased` is for a launch that may write memory by two names."""
    entry, b = passes.simplify(entry, registry.specs), Builder()
    try:
        with b.function("block", "ptr", "ptr", "i32", "i32", "i32", returns="i1") as (numbers, memory, *ids):
            words = Words(entry, numbers)
            BlockWriter(entry, registry, target, memory, words, ids, aliased).write()
    except NotImplementedError:
        return None
    return Source(b.text(), words.externals)


class _Unreachable(Exception):
    """No block gets past this op."""


class BlockWriter(MemoryWriter):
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
        super().__init__(memory.builder, memory, words, Reach(entry, registry.specs), aliased)
        self.op, self.target, self.block_ids, self.grid = entry, target, block_ids, words.grid()
        self._registry, self._shared = registry, shared_values(entry.regions[0], registry.specs)
        parameters = enumerate(entry.regions[0].arguments)
        self._values: dict[Value, Any] = {each: LazyTile.of(words.parameter(at)) for at, each in parameters}
        self._catchers: dict[Exit, Catcher] = {Exit.RETURN: lambda values: self.builder.finish("ret i1 0")}
        self._rooms: dict[Value, Register] = {}
        """Where some values are wanted in the end, and so may as well be made."""
        self._digests: list[tuple[Register, Sequence[Op]]] = []
        """For each loop that polls, a hash of what some ops have read in this lap."""

    def write(self) -> None:
        body = self.op.regions[0]
        self._spend_fuel(body)
        self._region(body, {})
        self.builder.place(self._given_up)
        self.builder.finish("ret i1 1")

    def result_cells(self, kind: str) -> LazyTile:
        return self._destination(self.op.results[0], kind)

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
        tiles: list[LazyTile] = [tile for tile in carried if tile is not None]
        rooms = [[self.room(tile.size, tile.kind) for tile in tiles] for _ in range(2)]
        head, after = b.label(), b.label()

        def go_round(
            lap: Register, values: Sequence[Any], current: Sequence[Register], spare: Sequence[Register]
        ) -> None:
            tiles, pairs = [tile for tile in values if tile is not None], []
            self.fill([(new, tile) for tile, old, new in zip(tiles, current, spare) if _moves(tile, old)])
            for tile, old, new in zip(tiles, current, spare):
                pairs.append(
                    (tile.value, new) if tile.size == 1 else (new, old) if _moves(tile, old) else (old, new)
                )
            b.jump(head, lap, *(pair[0] for pair in pairs), *(pair[1] for pair in pairs))

        with b.scope(repeats=True):
            go_round(b.constant("i64", 0), carried, *rooms)
            lap, *brought = b.place(head)
            current, spare = brought[: len(slots)], brought[len(slots) :]
            self._values.update(zip(slots, self._received(slots, current)))
            if counter is not None:
                trips, start, step = counter
                b.jump_if(lap.compare("uge", trips), after, *current)
                self._values[body.arguments[0]] = LazyTile.of(start + lap.resize(step.kind) * step)
            self._spend_fuel(body)
            self._wish_rooms(body, spare)
            catchers = {
                Exit.CONTINUE: lambda values: go_round(lap + 1, values, current, spare),
                Exit.BREAK: lambda values: b.jump(after, *self._handed_on(values)),
            }
            with self._watching_for_recurrence(op, lap, is_bounded=counter is not None):
                self._region(body, {exit: catchers[exit] for exit in self._registry.specs[op.name].catches})
        return self._received(op.results, b.place(after), bool(after.arrivals))

    def apply(self, *arguments: LazyTile) -> list[LazyTile]:
        """The region's scalars are vectors here, which only elementwise ops cannot tell."""
        body, specs = self.op.regions[0], self._registry.specs
        for op in body.ops[:-1]:
            if (
                op.regions
                or (op.inputs() and not specs[op.name].elementwise)
                or any(r.shape for r in op.results)
            ):
                raise NotImplementedError
        results = body.ops[-1].inputs()

        def compute(at: Stretch, wanted: Value) -> Register:
            if (key := (arguments, at.start.text, at.lanes, wanted)) not in at.computed:
                outer, read = self.op, [LazyTile.of(tile.read(at)) for tile in arguments]
                self._values.update(zip(body.arguments, read))
                for op in body.ops[:-1]:
                    self._lower(op)
                at.computed.update({(*key[:-1], each): self._values[each].value for each in results})
                self.op = outer
            return at.computed[key]

        size, cost = arguments[0].size, sum(tile.cost for tile in arguments) + 2 * len(body.ops)
        tiles = [LazyTile(size, kind_of(r.tile.element), partial(compute, wanted=r), cost) for r in results]
        return list(map(self.settled, tiles)) if size == 1 else tiles

    def _region(self, region: Region, catchers: dict[Exit, Catcher]) -> None:
        outer, self._catchers = self._catchers, self._catchers | catchers
        try:
            for op in region.ops[:-1]:
                self._lower(op)
        except _Unreachable:
            pass
        else:
            exit = self._registry.specs[region.ops[-1].name].exits if region.ops else Exit.YIELD
            assert exit is not None
            self._catchers[exit](
                [self._values.get(each) for each in region.ops[-1].inputs()] if region.ops else []
            )
        self._catchers = outer

    def _lower(self, op: Op) -> None:
        spec, values = self._registry.specs[op.name], self._values
        self.op = op
        operands = [
            tuple(map(values.get, each)) if isinstance(each, tuple) else each and values.get(each)
            for each in op.operands.values()
        ]
        try:
            if (lower := self._registry.hook.tilery_lower(op=op, spec=spec)) is None:
                raise NotImplementedError
            returned = lower(self, *operands)
            for result, value in zip(
                op.results, returned if spec.returns_tuple else [returned], strict=bool(op.results)
            ):
                values[result] = (
                    self._adopted(op, result, value) if isinstance(result.type, TileType) else value
                )
        except (NotImplementedError, _Unreachable, Error):
            raise
        except Exception as error:
            place, plugin = f"{op.location}: " if op.location else "", self._registry.plugin_of[op.name]
            raise PluginError(
                f"{place}'{op.name}' of plugin '{plugin}' could not be lowered: {error!r}"
            ) from error

    def _adopted(self, op: Op, result: Value, tile: LazyTile) -> LazyTile:
        if (tile.size, tile.kind) != (result.tile.size, kind_of(result.tile.element)):
            raise TypeError(f"{tile.size} of {tile.kind} are no {result.type}")
        if tile.cost > _CHEAP and result in self._shared and tile.size > 1:
            kept = self._destination(result, tile.kind)
            self.fill([(self.cells(kept), tile)])
            tile = kept
        tile = self.settled(tile)
        for digest, reads in self._digests:
            if op in reads:
                self._mix(digest, tile)
        return tile

    def _destination(self, value: Value, kind: str) -> LazyTile:
        is_wished = value in self._rooms and kind == kind_of(value.tile.element)
        cells = self._rooms.pop(value) if is_wished else self.room(value.tile.size, kind)
        return self.in_cells(cells, value.tile.size, kind)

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

    def _handed_on(self, values: Sequence[Any]) -> list[Register]:
        """A scalar, or a pointer to the cells, for each tile."""
        kept = iter(self.keep(*(tile for tile in values if tile is not None and tile.size > 1)))
        return [tile.value if tile.size == 1 else next(kept).cells for tile in values if tile is not None]  # type: ignore[misc]

    def _received(
        self, values: Sequence[Value], brought: Sequence[Register], is_reached: bool = True
    ) -> tuple[Any, ...]:
        if not is_reached:
            raise _Unreachable
        registers = iter(brought)

        def tile(of: TileType) -> LazyTile:
            return (
                LazyTile.of(next(registers))
                if of.size == 1
                else self.in_cells(next(registers), of.size, kind_of(of.element))
            )

        return tuple(tile(value.type) if isinstance(value.type, TileType) else None for value in values)

    def _spend_fuel(self, region: Region) -> None:
        b, tank = self.builder, self.workspace.at(workspace.FUEL)
        types = (value.type for op in region.walk() for value in (*op.inputs(), *op.results))
        fuel = (
            b.load(tank, "i64")
            - sum(_FUEL_OF_AN_OP + getattr(each, "size", 0) for each in types)
            - _FUEL_OF_AN_OP
        )
        b.store(tank, fuel)
        with b.when(fuel < 0):
            self.give_up_if(self.call_support("heartbeat", "i1", self.workspace))

    @contextmanager
    def _watching_for_recurrence(self, loop: Op, lap: Register, is_bounded: bool) -> Iterator[None]:
        """Give up when what a loop polls, or else what decides its end, is as in an earlier lap (Brent)."""
        if is_bounded:
            yield
            return
        b, facts = self.builder, analyse_loop(loop, self._registry.specs, self._reach)
        digest, saved = b.stack(8), b.stack(8)
        with b.when(lap.equals(0)):
            b.store(digest, lap)
        for value in () if facts.poll else loop.regions[0].arguments:
            if value in facts.feeding:
                self._mix(digest, self._values[value])
        state = b.load(digest, "i64")
        b.store(digest, b.constant("i64", 0))
        with b.when(lap > FEWEST_LAPS):
            self.give_up_if(state.equals(b.load(saved, "i64")))
        with b.when((lap & lap - 1).equals(0)):
            b.store(saved, state)
        self._digests.append((digest, facts.reads if facts.poll else ()))
        yield
        self._digests.pop()

    def _mix(self, digest: Register, tile: LazyTile) -> None:
        b = self.builder
        with self.stretches(tile.size) as at:
            bits = tile.read(at).splat(at.lanes).view(f"i{BITS[tile.kind]}").resize("i64", signed=False)
            terms = (bits ^ bits.apply("lshr", 32)) * b.vector("i64", range(1, 2 * at.lanes, 2))
            total = terms if at.lanes == 1 else b.call(f"llvm.vector.reduce.add.{terms.suffix}", "i64", terms)
            b.store(digest, (b.load(digest, "i64") + total) * _HASH_FACTOR)


def _moves(tile: LazyTile, current: Register) -> bool:
    return tile.size > 1 and tile.cells is not current
