"""Races within a block: it touches what it stored earlier, and no chain of tokens orders the two.

A token's shadow has, for each op that writes, the last time that it ran before the token. A read and then a
write is let pass: cuTile leaves a plain in-place `f(x, x)` unordered too.
"""

from __future__ import annotations

import math
from functools import reduce
from typing import Any

import numpy as np

from tilery.ir import TokenType
from tilery.plugin import Access, Allocation, Array, Context, Op, Piece, Run, first_lane, in_tile, per_block
from tilery.tools.check.arenas import Arena, Arenas
from tilery.tools.check.races.unordered import representatives
from tilery.tools.check.survey import Site

TIMES = "tilery.check.times"


def passing_tokens(op: Op, run: Run) -> Run:
    results = [result for result in op.results if isinstance(result.type, TokenType)]

    def passing(context: Context, *operands: Any) -> Any:
        value = run(context, *operands)
        if order := context.launch.state.get(TokenOrder):
            times = order.after(context)
            for result in results:
                context.set_shadow(TIMES, result, times)
        return value

    return passing if results and not op.regions else run


class TokenOrder:
    def __init__(self, sites: list[Site], arenas: Arenas, blocks: int) -> None:
        self._arenas, self._blocks = arenas, blocks
        self._sites = {site.op: site for site in sites if site.has_tokens}
        self._writers = [site for site in self._sites.values() if site.writes]
        self._slot = {site.op: slot for slot, site in enumerate(self._writers)}
        self._is_weak = np.array([site.is_weak for site in self._writers])
        self._dtype = np.dtype([("times", np.int64, (len(self._writers),))])
        self._now = 1
        self._through: dict[int, Allocation] = {}
        """The argument that each writer last went through."""

    def after(self, context: Context) -> Array:
        """The shadow of the token that an op has just made."""
        times = self._before(context)
        if (slot := self._slot.get(context.op)) is not None:
            times = times.copy()
            times[..., slot], self._now = self._now, self._now + 1
        return np.ascontiguousarray(times).view(self._dtype)[..., 0]

    def access(self, context: Context, access: Access) -> None:
        for piece in access.footprint.pieces if context.op in self._sites else ():
            if (arena := self._arenas.of(piece.allocation)).needs_tokens:
                self._touch(context, access, piece, arena)

    def _before(self, context: Context) -> Array:
        given = (context.shadow(TIMES, value) for value in context.op.inputs())
        never = np.zeros((1, len(self._writers)), np.int64)
        return reduce(np.maximum, (each["times"] for each in given if each is not None), never)

    def _touch(self, context: Context, access: Access, piece: Piece, arena: Arena) -> None:
        """A cell's stamp is the time, the block and the op of its last write."""
        entries, stamps = arena.mirror.entries(piece, access.element), arena.mirror.layer(TIMES, np.int64)
        if (earlier := entries.read(stamps)).any():
            self._judge(context, access, piece, earlier)
        if access.kind != "load":
            slot, blocks = self._slot[context.op], next(representatives(context, access))
            own = (self._now * self._blocks + blocks) * len(self._writers) + slot
            entries.write(stamps, _by_lane(access, own)[piece.target][..., np.newaxis])
            self._through[slot] = piece.allocation

    def _judge(self, context: Context, access: Access, piece: Piece, earlier: Array) -> None:
        numbers, writers = context.block_numbers.ravel(), len(self._writers)
        # A tile has few stamps, in runs, so only where one begins is looked at.
        rows = np.arange(math.prod(access.batch)).reshape(access.batch)
        own_row, earlier = np.broadcast_arrays(_by_lane(access, rows)[piece.target][..., np.newaxis], earlier)
        stamps, own_row = earlier.ravel(), own_row.ravel()
        starts = np.flatnonzero(np.append(True, (stamps[1:] != stamps[:-1]) | (own_row[1:] != own_row[:-1])))
        time, block = np.divmod(stamps[starts] // writers, self._blocks)
        slot, at = stamps[starts] % writers, np.minimum(numbers.searchsorted(block), len(numbers) - 1)
        known = np.broadcast_to(self._before(context), (*context.batch, writers)).reshape(-1, writers)
        races = (numbers[at] == block) & (np.broadcast_to(rows, context.batch).ravel()[at] == own_row[starts])
        races &= (
            (known[at, slot] < time) & (time < self._now) & (self._is_weak[slot] | (access.order == "weak"))
        )
        while races.any():  # one report for each writer
            first = races.argmax()
            races &= slot != slot[first]
            racing = (np.arange(stamps.size) == starts[first]).reshape(earlier.shape).any(axis=-1)
            lane = first_lane(access.footprint.lanes_of(piece.target, racing), 0)[0]
            self._report(context, access, piece.allocation, lane, block[first], slot[first])

    def _report(
        self, context: Context, access: Access, here: Allocation, lane: tuple[int, ...], block: int, slot: int
    ) -> None:
        there, hint = (
            self._through[slot],
            "pass the token of that write to this op, joined with others if need be",
        )
        if there is not here:
            hint = (
                f"{there.name} and {here.name} overlap in memory, but cuTile assumes that arguments do not, "
                "and may reorder their accesses; pass a copy, or use one parameter for both"
            )
        element, blocks = access.element_of(lane), context.block_numbers == block
        message = f"{access.verb} {element}{in_tile(lane, len(access.shape))} is not ordered after "
        message += "this block's own write to it"
        notes = [(f"it is written here, through {there.name}", self._writers[slot].op.location)]
        context.report(context.fault("data-race", message, blocks, notes=notes, hint=hint, at=element))


def _by_lane(access: Access, numbers: Array) -> Array:
    return np.broadcast_to(per_block(numbers, len(access.shape)), access.footprint.shape)
