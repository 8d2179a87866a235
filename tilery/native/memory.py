"""The part of `tilery.plugin.Code` that touches the arguments. Every access is checked for bounds."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from tilery import ir
from tilery.llvm import Register
from tilery.native import support, workspace
from tilery.native.directory import Directory
from tilery.native.tiles import TileWriter, cell_bytes, cell_kind, read_cells, write_cells
from tilery.native.words import Home, Words
from tilery.numerics.formulas import Formula
from tilery.passes.provenance import Reach
from tilery.plugin.lazy import (
    LazyBox,
    LazyLanes,
    LazyPlace,
    LazyTile,
    Stretch,
    axis_bits,
    concatenate,
    kind_of,
    log2,
    vector_lanes,
)
from tilery.runtime.memory.space import WINDOW_BITS

_SHORTEST_ROW = 4
"""Of those that are worth a vector of their own."""


class _Located(NamedTuple):
    """The part of a box that is inside its tensor. Only axes longer than 1 count, in memory's order."""

    address: Register
    sizes: list[int]
    lengths: list[Register]
    strides: list[Register]
    bits: list[int]
    """For each bit of an index in that order, the bit of the tile's own."""
    is_whole: Register
    is_direct: Register
    """Whether it is whole and has dense rows."""


class MemoryWriter(TileWriter):
    op: ir.Op
    _sees_other_blocks: bool
    """If so, a block that is run again may not write where it did."""

    def __init__(self, memory: Register, words: Words, reach: Reach, aliased: bool) -> None:
        super().__init__(memory)
        self._words, self._reach, self._aliased = words, reach, aliased
        self._given_up = self.builder.label()

    def give_up_if(self, condition: Register) -> None:
        self.builder.jump_if(condition, self._given_up)

    def external(self, address: int) -> Register:
        return self._words.external(address)

    def call_support(self, name: str, kind: str, *arguments: Register) -> Register:
        return self.builder.call(self.external(support.library().address(name)), kind, *arguments)

    def pointer_to(self, address: Register, pointee: ir.ElementType) -> Register:
        directory = Directory(*self._words.directory())
        pointer, is_false = directory.item_at(address, cell_bytes(kind_of(pointee)))
        self.give_up_if(is_false)
        return pointer

    def load(self, place: LazyPlace, padding: LazyTile | None = None) -> LazyTile:
        size = math.prod(place.shape)
        padding = padding or LazyTile.of(self.builder.constant(kind_of(place.element), 0), size)
        if isinstance(place, LazyBox) and size > 1 and padding.scalar is not None:
            return self._load_box(place, padding)
        return self._visit_lanes(place, None, [], padding)

    def store(self, place: LazyPlace, values: LazyTile) -> None:
        if isinstance(place, LazyBox) and values.size > 1:
            self._store_box(place, values)
        else:
            self._visit_lanes(place, lambda old, new: new, [values], None)

    def update(
        self, place: LazyPlace, change: Formula, *operands: LazyTile, wants_old: bool = True
    ) -> LazyTile:
        undefined = LazyTile.of(self.builder.constant(kind_of(place.element), 0), operands[0].size)
        return self._visit_lanes(place, change, operands, undefined if wants_old else None)

    def _home(self, pointers: Register) -> Home:
        """A pointer that is in none of the arrays that the op may reach is out of the first one's bounds."""
        if not (positions := self._reach.of[self.op]):
            home, is_false = Directory(*self._words.directory()).home(pointers.lane(0))
            self.give_up_if(is_false)
            return home
        home, *others = map(self._words.home, sorted(positions))
        for other in others:
            is_there = ((pointers ^ other.origin) >> WINDOW_BITS).equals(0)
            home = Home(*(is_there.select(new, old) for new, old in zip(other, home)))
        return home

    def _reserve_log(self, elements: int) -> bool:
        """Whether this write must be logged. One that the kernel never reads is simply done again."""
        if not (self._aliased or self._sees_other_blocks or self._reach.may_be_read(self.op)):
            return False
        limit = self.workspace.at(workspace.SIZE - elements * (16 + workspace.ENTRY_END))
        self.give_up_if(self.builder.load(self.workspace.at(workspace.LOG_TOP), "ptr").compare("ugt", limit))
        return True

    def _visit_lanes(
        self, place: LazyPlace, change: Formula | None, operands: Sequence[LazyTile], padding: LazyTile | None
    ) -> LazyTile:
        """Read each cell and maybe change it. What was read is returned only if there is a `padding`."""
        b, lanes = self.builder, place if isinstance(place, LazyLanes) else place.lanes()
        kind, size = kind_of(lanes.element), lanes.pointers.size
        if isinstance(lanes.element, ir.PointerType):
            raise NotImplementedError
        found = self.room(size, kind)
        logs = change is not None and self._reserve_log(size)
        row = next((each for each in lanes.shape[::-1] if each > 1), 1)
        with self.stretches(size, row if row >= _SHORTEST_ROW else None) as at:
            pointers = lanes.pointers.read(at).splat(at.lanes)
            mask = lanes.mask.read(at) if lanes.mask else b.constant("i1", 1)
            visit = _Visit(self, kind, at.lanes, change, [each.read(at) for each in operands], logs)
            filler = padding.read(at) if padding else None

            def scattered() -> list[Register]:
                origin, address, span = self._home(pointers)
                self.give_up_if((mask & (pointers - origin).compare("uge", span)).any())
                dummy = self.workspace.at(workspace.DUMMY_CELL).cast("ptrtoint", "i64")
                return visit.one_by_one(mask.select(pointers + (address - origin), dummy))

            if at.lanes < _SHORTEST_ROW:
                [old] = scattered()
            else:
                first, steps = pointers.lane(0), [n * cell_bytes(kind) for n in range(at.lanes)]
                origin, address, span = self._home(first)
                breaks = pointers.compare("ne", first + b.vector("i64", steps))
                is_run = ~(breaks | ~mask if change else breaks).any()
                is_run &= (first - origin).compare("ult", span) & (first - origin + steps[-1] < span)
                start = (first + (address - origin)).cast("inttoptr", "ptr")
                if row < size:
                    starts = self.room(size // at.lanes, "i64")
                    b.prefetch(_foreseen(start.at(steps[-1]), starts.at(at.start >> log2(at.lanes), "i64")))
                old = b.choose(is_run, lambda: visit.at_once(start), scattered)[0]
            if filler is not None:
                write_cells(found.at(at.start, cell_kind(kind)), mask.select(old, filler), at.lanes)
        return self.settled(self.in_cells(found, size, kind))

    def _locate(self, box: LazyBox) -> _Located:
        b, cell = self.builder, box.element.bits // 8
        if isinstance(box.element, ir.PointerType):
            raise NotImplementedError
        origin, address, span = self._home(box.base)
        offset, reach = box.base - origin, b.constant("i64", 0)
        is_odd, is_empty, is_whole = b.constant("i1", 0), b.constant("i1", 0), b.constant("i1", 1)
        lengths = []
        for size, start, extent, stride in zip(box.shape, box.starts, box.extents, box.strides):
            lengths.append((start < extent).select(b.intrinsic("smin", extent - start, size), 0))
            is_odd |= (start < 0) | stride.compare("uge", 1 << 32)  # `reach` could overflow
            is_empty |= start >= extent
            is_whole &= lengths[-1].equals(size)
            offset += start * stride * cell
            reach += (lengths[-1] - 1) * stride * cell if size > 1 else 0
        self.give_up_if(is_odd | (~is_empty & (offset.compare("uge", span) | (offset + reach >= span))))
        axes = sorted(
            (a for a, size in enumerate(box.shape) if size > 1), key=lambda a: box.strides[a].known == 1
        )
        has_rows = len(axes) == 1 or box.shape[axes[-1]] >= _SHORTEST_ROW
        return _Located(
            (address + offset).cast("inttoptr", "ptr"),
            [box.shape[axis] for axis in axes],
            [is_empty.select(0, lengths[axis]) for axis in axes],
            [box.strides[axis] for axis in axes],
            [bit for axis in axes[::-1] for bit in axis_bits(box.shape, axis)],
            is_whole,
            is_whole & box.strides[axes[-1]].equals(1) & has_rows,
        )

    def _load_box(self, box: LazyBox, padding: LazyTile) -> LazyTile:
        """A whole tile of an array that the launch does not change is not even copied."""
        b, where, kind, size = self.builder, self._locate(box), padding.kind, padding.size
        cells = self.room(size, kind)

        def copied() -> list[Register]:
            with b.when(~where.is_whole):
                self.fill([(cells, padding)])
            self._copy(cells, where.address, self._axes(where, kind, is_store=False), kind)
            return [cells, *self._dense_strides(where)[:-1]]

        if self._aliased or self._reach.may_be_written(self.op):
            copied()
            tile = self.in_cells(cells, size, kind)
        else:
            first, *pitches = b.choose(where.is_direct, lambda: [where.address, *where.strides[:-1]], copied)
            prefetch = self._prefetcher(first, where.sizes, pitches, kind)

            def compute(at: Stretch) -> Register:
                prefetch(at)
                lanes = min(at.lanes, where.sizes[-1])
                starts = (_row_offset(at.start + n, where.sizes, pitches) for n in range(0, at.lanes, lanes))
                return concatenate(
                    [read_cells(first.at(each, cell_kind(kind)), kind, lanes) for each in starts]
                )

            tile = LazyTile(size, kind, compute, 1)
        return self.rearrange(tile, [where.bits.index(bit) for bit in range(log2(size))])

    def _prefetcher(
        self, first: Register, sizes: Sequence[int], pitches: Sequence[Register], kind: str
    ) -> Callable[[Stretch], None]:
        if not pitches:
            return lambda at: None
        upcoming = _foreseen(first, self.scratch(8))
        return lambda at: self.builder.prefetch(
            upcoming.at(_row_offset(at.start + (at.lanes - 1), sizes, pitches), cell_kind(kind))
        )

    def _store_box(self, box: LazyBox, values: LazyTile) -> None:
        b, where, kind = self.builder, self._locate(box), values.kind
        values, cells = self.rearrange(values, where.bits), self.room(values.size, kind)
        if self._reserve_log(values.size):
            axes = self._axes(where, kind, is_store=True)
            self.call_support(
                "save", "void", self.workspace, where.address, *axes, b.constant("i64", cell_bytes(kind))
            )
        first = where.is_direct.select(where.address, cells)
        pitches = [
            where.is_direct.select(*pair) for pair in zip(where.strides[:-1], self._dense_strides(where))
        ]
        row = where.sizes[-1] if where.sizes[-1] >= _SHORTEST_ROW else vector_lanes()
        prefetch = self._prefetcher(first, where.sizes, pitches, kind)
        with self.stretches(values.size, row) as at:
            prefetch(at)
            target = first.at(_row_offset(at.start, where.sizes, pitches), cell_kind(kind))
            write_cells(target, values.read(at), at.lanes)
        with b.when(~where.is_direct):
            self._copy(where.address, cells, self._axes(where, kind, is_store=True), kind)

    def _dense_strides(self, where: _Located) -> list[Register]:
        return [
            self.builder.constant("i64", math.prod(where.sizes[n + 1 :])) for n in range(len(where.sizes))
        ]

    def _axes(self, where: _Located, kind: str, is_store: bool) -> tuple[Register, Register]:
        """The axes of a copy as `support` takes them, and their number."""
        b, rank = self.builder, len(where.sizes)
        axes = b.stack(support.AXIS_BYTES * rank)
        for n, (length, *strides) in enumerate(zip(where.lengths, where.strides, self._dense_strides(where))):
            steps = [stride * cell_bytes(kind) for stride in (strides if is_store else strides[::-1])]
            for field, number in enumerate([length, *steps]):
                b.store(axes.at(support.AXIS_BYTES * n + 8 * field), number)
        return axes, b.constant("i64", rank)

    def _copy(self, target: Register, source: Register, axes: tuple[Register, Register], kind: str) -> None:
        self.call_support(f"copy{cell_bytes(kind)}", "void", target, source, *axes)


def _foreseen(pointer: Register, before: Register) -> Register:
    """Guess that it will move on as it has since it was left in `before`. A CPU foresees only single rows."""
    b, address = pointer.builder, pointer.cast("ptrtoint", "i64")
    step = address - b.load(before, "i64")
    b.store(before, address)
    return pointer.at(step)


def _row_offset(index: Register, sizes: Sequence[int], pitches: Sequence[Register]) -> Register:
    positions = [(index >> axis_bits(sizes, axis).start) & size - 1 for axis, size in enumerate(sizes)]
    return reduce(Register.__add__, (each * pitch for each, pitch in zip(positions, pitches)), positions[-1])


class _Visit(NamedTuple):
    """An access to the cells of one vector. Both ways to do it return what the cells held."""

    code: TileWriter
    kind: str
    lanes: int
    change: Formula | None
    operands: list[Register]
    logs: bool

    def at_once(self, start: Register) -> list[Register]:
        b, old = self.code.builder, read_cells(start, self.kind, self.lanes)
        if self.logs:
            size = self.lanes * cell_bytes(self.kind)
            with workspace.log_entry(self.code.workspace, 1, size) as (at, saved):
                b.store(at, start)
                b.store(saved, b.load(start, cell_kind(self.kind), self.lanes))
        if self.change:
            write_cells(start, self.change(old, *self.operands), self.lanes)
        return [old]

    def one_by_one(self, addresses: Register) -> list[Register]:
        b = self.code.builder
        if not self.logs:
            return self._take_turns(addresses, b.stack(8 * self.lanes))
        with workspace.log_entry(self.code.workspace, self.lanes, cell_bytes(self.kind)) as (at, saved):
            b.store(at, addresses)
            return self._take_turns(addresses, saved)

    def _take_turns(self, addresses: Register, found: Register) -> list[Register]:
        b, cell = self.code.builder, cell_kind(self.kind)
        address_of, *operands = map(self._by_lane, [addresses, *self.operands])
        with b.loop(0, self.lanes) as loop:
            pointer = address_of(loop.index).cast("inttoptr", "ptr")
            b.store(found.at(loop.index, cell), old := b.load(pointer, cell))
            if self.change:
                write_cells(pointer, self.change(old, *(each(loop.index) for each in operands)), 1)
        return [read_cells(found, self.kind, self.lanes)]

    def _by_lane(self, vector: Register) -> Callable[[Register], Register]:
        if vector.lanes == 1:
            return lambda lane: vector
        room = self.code.builder.stack(8 * self.lanes)
        write_cells(room, vector, self.lanes)
        return lambda lane: read_cells(room.at(lane, cell_kind(vector.kind)), vector.kind, 1)
