"""Races in a kernel whose blocks release and acquire: conflicting accesses that nothing orders."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tilery.plugin import Access, Array, Context
from tilery.tools.check.arenas import Arena, Arenas
from tilery.tools.check.races.clocks import Clock, first_ahead, height_for, join, single, time_of
from tilery.tools.check.races.detector import CONFLICTS, Detector, Rival, Touch
from tilery.tools.check.survey import ACQUIRING, RELEASING, Site, is_atomic

_HISTORIES, _SIGNALS = "histories", "signals"


class _History:
    """The accesses to a cell since its last plain write, that included: a clock for each `Touch`.

    Cells with the same past share one, so a tile costs a few of these, not one for each element.
    """

    __slots__ = ("clocks",)

    def __init__(self, clocks: list[Clock | None]) -> None:
        self.clocks = clocks


class _Signal:
    """What a block learns by acquiring a cell, and the block that released it last."""

    __slots__ = ("block", "clock")

    def __init__(self, clock: Clock, block: int) -> None:
        self.clock, self.block = clock, block


class _Part(NamedTuple):
    """One block's share of a piece."""

    arena: Arena
    lanes: Array
    """For each entry, its place in the flattened footprint."""
    entries: Array


class OrderedDetector(Detector):
    """Takes a batch block by block, in the order in which its atomics took effect.

    A block's time goes up with each release. The low bits of an access's time are its site, and those of
    a block's own time are all set.
    """

    def __init__(self, sites: list[Site], arenas: Arenas, blocks: int) -> None:
        super().__init__(sites, arenas, blocks)
        self._height, self._tick = height_for(blocks), 1 << self.site_bits
        self._clocks: dict[int, Clock] = {}

    def access(self, context: Context, access: Access) -> None:
        if not (shares := self._shares(access)):
            return
        rows = np.broadcast_to(np.arange(math.prod(access.batch)).reshape(access.batch), context.batch)
        order = (context.block_ranks if access.kind == "update" else context.block_numbers).argsort(axis=None)
        site = self.site_of.get(context.op, 0)
        for row, block in zip(rows.ravel()[order].tolist(), context.block_numbers.ravel()[order].tolist()):
            for lane, rival in self._step(access, site, block, shares[row]) if row in shares else ():
                if self.is_new(context, rival.site):
                    lanes = access.footprint.lanes_of(np.unravel_index(lane, access.footprint.shape))
                    self.report(context, access, block, lanes, rival)

    def _shares(self, access: Access) -> dict[int, list[_Part]]:
        """The parts that matter, by their place in the footprint's batch."""
        atomic, shape = is_atomic(access.order, access.scope), access.footprint.shape
        pieces = [(self.arenas.of(piece.allocation), piece) for piece in access.footprint.pieces]
        pieces = [(arena, piece) for arena, piece in pieces if arena.contested or atomic]
        shares: dict[int, list[_Part]] = defaultdict(list)
        if not pieces:
            return shares
        for arena, piece in pieces[1:]:
            arena.mirror.entries(piece, access.element)  # settles the size of an entry before any is used
        places = np.arange(math.prod(shape)).reshape(*shape, 1)
        for arena, piece in pieces:
            entries = arena.mirror.entries(piece, access.element).cell_indices()
            target = piece.target if isinstance(piece.target, tuple) else (piece.target,)
            lanes, entries = (each.ravel() for each in np.broadcast_arrays(places[*target, :], entries))
            rows = lanes // math.prod(access.shape)
            starts = [0, *(np.flatnonzero(rows[1:] != rows[:-1]) + 1).tolist()]
            for start, end in zip(starts, [*starts[1:], len(rows)]):
                shares[rows.item(start)].append(_Part(arena, lanes[start:end], entries[start:end]))
        return shares

    def _step(self, access: Access, site: int, block: int, parts: list[_Part]) -> list[tuple[int, Rival]]:
        """Acquire, touch the cells, then release. Returns the lanes that race, with their rivals."""
        touch, atomic = Touch.of(access), is_atomic(access.order, access.scope)
        clock = self._clocks.get(block) or single(block, 2 * self._tick - 1, self._height)
        if atomic and access.order in ACQUIRING and self.sites[site].acquires:
            for part in parts:
                for signal in dict.fromkeys(part.arena.mirror.layer(_SIGNALS, object)[part.entries].tolist()):
                    clock = join(clock, signal and signal.clock)
            self._clocks[block] = clock
        now, races = time_of(clock, block), []
        for part in parts:
            if part.arena.contested:
                stamp = single(block, now - (self._tick - 1) + site, self._height)
                races += self._touch(part, touch, clock, stamp)
        releases = atomic and access.order in RELEASING
        for part in parts:
            if releases or (access.kind == "store" and _SIGNALS in part.arena.mirror.layers):
                signals = part.arena.mirror.layer(_SIGNALS, object)
                change = partial(_signal_after, access, block, _Signal(clock, block) if releases else None)
                _replace(signals, part.entries, signals[part.entries].tolist(), change)
        if releases:
            self._clocks[block] = join(clock, single(block, now + self._tick, self._height))
        return races

    def _touch(self, part: _Part, touch: Touch, clock: Clock, stamp: Clock) -> list[tuple[int, Rival]]:
        histories = part.arena.mirror.layer(_HISTORIES, object)
        found = histories[part.entries].tolist()
        rivals: dict[int, tuple[int, Rival]] = {}
        for history in filter(None, dict.fromkeys(found)):
            for kind in CONFLICTS[touch]:
                if (block := first_ahead(history.clocks[kind], clock)) is not None:
                    site = time_of(history.clocks[kind], block) % self._tick
                    if site not in rivals:
                        rivals[site] = int(part.lanes[found.index(history)]), Rival(kind, block, site)
        if touch is Touch.WRITE and not rivals:  # only a write that follows all the past can stand for it
            histories[part.entries] = _extended(touch, stamp, None)
        else:
            _replace(histories, part.entries, found, partial(_extended, touch, stamp))
        return list(rivals.values())


def _extended(touch: Touch, stamp: Clock, history: _History | None) -> _History:
    clocks: list[Clock | None] = list(history.clocks) if history else [None] * len(Touch)
    clocks[touch] = join(stamp, clocks[touch])
    return _History(clocks)


def _signal_after(
    access: Access, block: int, released: _Signal | None, old: _Signal | None
) -> _Signal | None:
    """An update carries on what was released before it. A store ends that, unless the releaser makes it."""
    if released is None:
        return old if old and old.block == block and is_atomic(access.order, access.scope) else None
    if old is None or access.kind == "store" or (clock := join(old.clock, released.clock)) is released.clock:
        return released
    return _Signal(clock, block)


def _replace(mirror: Array, entries: Array, found: list[Any], change: Callable[[Any], Any]) -> None:
    """Apply `change` once to each distinct object among those `found` at `entries`."""
    changed = {old: change(old) for old in dict.fromkeys(found)}
    if len(changed) == 1:
        mirror[entries] = changed[found[0]]
    else:
        mirror[entries] = np.fromiter(map(changed.__getitem__, found), object, len(found))
