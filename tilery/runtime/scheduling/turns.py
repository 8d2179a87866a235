"""Running a kernel whose blocks wait on one another, on one thread.

Blocks go from station to station in lockstep, and part where some must wait. The hindmost go first, so they
meet again. Blocks in a loop are asleep if their lap changed nothing, and otherwise take turns, lap by lap.
A deadlock is a state of them all that comes again.
"""

from __future__ import annotations

import heapq
from collections import OrderedDict, defaultdict
from typing import NamedTuple

import numpy as np

from tilery.errors import KernelFault
from tilery.runtime.execution.context import BlockContext
from tilery.runtime.execution.frames import Frame, is_same, united
from tilery.runtime.execution.recurrence import FEWEST_LAPS, Recurrence, deadlock
from tilery.runtime.scheduling.chunks import Admission, Chunks
from tilery.runtime.scheduling.jitter import Position, jitter
from tilery.runtime.scheduling.route import Route, Station
from tilery.runtime.scheduling.sleepers import Sleepers
from tilery.runtime.state import LaunchState


class _Group(NamedTuple):
    """Blocks of one chunk at one station."""

    context: BlockContext
    station: Station
    frames: list[Frame]


class Turns:
    def __init__(self, launch: LaunchState, shared: Frame, chunks: Chunks) -> None:
        plan = launch.plan
        self._launch, self._shared, self._admission = launch, shared, Admission(chunks, launch.lottery)
        if Route not in plan.state:
            plan.state[Route] = Route(plan.body, plan.whole_ops)
        self._recurrence = Recurrence(launch, [b.facts for b in plan.body.walk() if b.waits and b.facts])
        self._sleepers = Sleepers()
        launch.observers.append(self._sleepers)
        self._started = 0
        self._unfinished: dict[BlockContext, int] = {}
        """How many blocks each chunk has left."""
        self._ready: dict[tuple[int, int, int], _Group] = {}
        self._hindmost: list[tuple[int, int, int]] = []
        """A heap of its keys."""
        self._busy: OrderedDict[object, _Group] = OrderedDict()
        self._asleep: dict[int, tuple[int, tuple[BlockContext, Station, Frame]]] = {}
        """By rank, each block's number and where it is."""
        self._visited: set[Station] = set()
        """The stations of the cycle that is being looked for."""
        self._backwards = self._was_busy = self._may_interrupt = False
        self._most_busy, self._turns_owed = 1, 0
        self._patience = self._recurrence.interval
        """How many more moves it takes before the busy blocks are suspected of waiting."""

    def run(self) -> None:
        try:
            while self._unfinished or not self._admission.is_over:
                if self._sleepers.has_news and (self._may_interrupt or not self._ready):
                    self._wake(insist=False)
                elif self._ready:
                    self._advance(self._ready.pop(heapq.heappop(self._hindmost)))
                elif self._admission.can_start and len(self._busy) < self._most_busy:
                    self._start_chunk()
                elif not self._wake(insist=True):
                    self._run_lap()
        finally:
            for context in self._unfinished:
                context.flush()

    def _start_chunk(self) -> None:
        frame = self._shared.for_blocks(self._admission.start())
        context = BlockContext(self._launch, frame, self._started)
        self._unfinished[context] = frame.blocks.count
        self._started += 1
        self._advance(_Group(context, self._launch.plan.state[Route].start, [frame]))

    def _advance(self, group: _Group) -> int:
        """Run blocks up to their next stations. Returns how many of them fell asleep."""
        context, here, frames = group
        frame, asleep = united(context.chunk, frames), 0
        may_sleep = here.watched is not None and not context.is_stepwise
        before = frame.narrowed(frame.blocks, [key for key in here.watched or () if key in frame.values])
        self._patience -= 1
        self._sleepers.lap = [] if may_sleep else None
        self._visited.add(here)
        for station, moved in here.run(context, frame):
            if station is here and may_sleep and is_same(before, moved):
                asleep += self._lay_down(context, here, moved)
            elif station and station.loop and here is not station.entrance:
                self._keep_busy(context, station, moved)
            else:
                self._make_ready(context, station, moved)
        # Only in lockstep is there any point in stopping for those behind, except where a wait ends.
        self._may_interrupt = context.chunk.count > 1 or here.loop is not None
        return asleep

    def _make_ready(self, context: BlockContext, station: Station | None, frame: Frame) -> None:
        if station is None:
            return self._finish(context, frame.blocks.count)
        alone = frame.blocks.numbers().item() if context.is_stepwise else 0
        if (key := (context.number, alone, station.order)) not in self._ready:
            heapq.heappush(self._hindmost, key)
        return self._ready.setdefault(key, _Group(context, station, [])).frames.append(frame)

    def _finish(self, context: BlockContext, blocks: int) -> None:
        self._recurrence.restart()
        self._admission.retire(blocks)
        self._unfinished[context] -= blocks
        if not self._unfinished[context]:
            del self._unfinished[context]
            context.finish()
            self._patience = max(self._patience, FEWEST_LAPS * self._most_busy)

    def _lay_down(self, context: BlockContext, station: Station, frame: Frame) -> int:
        ranks, place = context.ranks_of(frame.blocks), (context, station, frame)
        numbers = dict(zip(ranks.ravel().tolist(), frame.blocks.numbers().ravel().tolist()))
        asleep = self._sleepers.lay_down(list(numbers))
        self._asleep.update((rank, (numbers[rank], place)) for rank in asleep)
        if len(asleep) < ranks.size:
            awake = frame.blocks.where(~np.isin(ranks, asleep))
            self._keep_busy(context, station, frame.narrowed(awake))
        return len(asleep)

    def _keep_busy(self, context: BlockContext, station: Station, frame: Frame) -> None:
        self._was_busy = True
        for part in map(frame.narrowed, frame.blocks.each()) if context.is_stepwise else [frame]:
            key = part.blocks.numbers().item() if context.is_stepwise else (context, station)
            self._busy.setdefault(key, _Group(context, station, [])).frames.append(part)

    def _take_up(self, ranks: list[int]) -> list[_Group]:
        """The groups of blocks that were asleep."""
        sharing: defaultdict[tuple[BlockContext, Station, Frame], list[int]] = defaultdict(list)
        for number, place in map(self._asleep.pop, sorted(ranks)):
            sharing[place].append(number)
        groups: dict[object, _Group] = {}
        for (context, station, frame), own in sharing.items():
            group = groups.setdefault((context, station), _Group(context, station, []))
            group.frames.append(frame.narrowed(frame.blocks.numbered(sorted(own))))
        return list(groups.values())

    def _wake(self, insist: bool) -> bool:
        """Give a lap to blocks whose cells have changed, ever more at a time, until some gain nothing.

        A lock thus wakes one and a barrier all. With `insist`, go on until one gains: try the other end of
        the queue, and then all. True if any ran.
        """
        most, tries, gained = 1, 0, False
        while ranks := self._sleepers.woken(most, self._backwards):
            asleep, tries = sum(map(self._advance, self._take_up(ranks))), tries + 1
            for rank in (rank for rank in ranks if rank not in self._asleep):
                del self._sleepers.places[rank]
            gained |= asleep < len(ranks)
            self._backwards ^= not gained
            if asleep and (gained or not insist):
                break
            most = 2 * most if gained else len(self._asleep) if tries > 1 else 1
        return tries > 0

    def _run_lap(self) -> None:
        """Give a lap to the blocks whose turn it is."""
        if self._admission.can_start:
            # Stay with the oldest, or all their tiles pile up. In the end it may wait for a chunk to come.
            key, group = self._busy.popitem(last=False)
            self._advance(group)
            if key in self._busy:
                self._busy.move_to_end(key, last=False)
            if self._patience <= 0:
                self._most_busy *= 2
                self._patience = FEWEST_LAPS * self._most_busy
            return
        if not self._busy or (self._patience <= 0 and self._turns_owed <= 0):
            self._look_for_deadlock()
        if self._busy:
            self._turns_owed -= 1
            self._advance(self._busy.popitem(last=False)[1])

    def _look_for_deadlock(self) -> None:
        """Wake all, so that every block has had a lap between one look and the next."""
        was_busy, woken = self._was_busy, len(self._asleep)
        self._sleepers.wake_all()
        groups = [*self._take_up(list(self._asleep)), *self._busy.values()]
        places = [(context, station, united(context.chunk, frames)) for context, station, frames in groups]
        state = [
            each
            for _, station, frame in places
            for each in (station.order, frame.blocks.numbers(), *frame.own_values(station.state))
        ]
        self._busy.clear()
        if self._recurrence.repeats(state):
            context, station, frame = min(places, key=lambda place: place[2].blocks.numbers().min())
            assert station.loop is not None
            context.frame = frame
            fault = self._explained(deadlock(context, station.loop))
            if not (was_busy and self._try_another_pace(places)):
                raise fault
        else:
            for place in places:
                self._keep_busy(*place)
        if self._recurrence.has_just_saved:
            self._visited.clear()
        self._was_busy, self._turns_owed = False, len(self._busy)
        self._patience = woken + self._recurrence.interval

    def _try_another_pace(self, places: list[tuple[BlockContext, Station, Frame]]) -> bool:
        """Blocks in step can foil each other for ever where blocks on a GPU would not."""
        self._recurrence.restart()
        if not all(context.is_stepwise for context in self._unfinished):
            for place in places:
                place[0].is_stepwise = True
                self._keep_busy(*place)
            return True
        blocks: list[Position] = list(places)
        if not jitter(blocks, self._visited):
            return False
        for position in blocks:
            self._make_ready(*position)
        return True

    def _explained(self, fault: KernelFault) -> KernelFault:
        if not self._admission.is_over:
            fault.hint = (
                f"at most {self._admission.capacity} blocks are resident on this GPU at a time, and the rest "
                "start only when some end; wait only for lower ids, or launch a block for each multiprocessor"
            )
        return fault
