"""After a launch, walks each skeleton along the ways that some block took, which the tally tells."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import compress

from tilery.plugin import Event, Needs, Op, SourceFunction, Tally, tally_of
from tilery.tools.debug.skeleton import END, Command, Edge, Node, Skeleton, decide, play, raising, skeleton_of
from tilery.tools.debug.watcher import Watcher


class Coverage(Watcher):
    name = "tilery.coverage"
    needs = Needs.STATEMENTS

    def __init__(self) -> None:
        self._running: Counter[Tally] = Counter()

    def run(self, entry: Op, launch: Callable[[], None]) -> None:
        """Of a kernel's launches that overlap, the last to end shows them all."""
        tally = tally_of(entry)
        assert tally is not None
        with tally.lock:
            if not self._running[tally]:
                tally.counts.fill(0)
            self._running[tally] += 1
        try:
            launch()
        finally:
            with tally.lock:
                self._running[tally] -= 1
                if is_last := not self._running[tally]:
                    del self._running[tally]
                counts = tuple(tally.counts.tolist())
            for script in _scripts(tally, counts) if is_last else ():
                try:
                    play(script)
                except _Unfinished as stop:
                    stop.__traceback__ = stop.__context__ = None  # it is kept with its script


class _Unfinished(Exception):
    """Ends a walk where a fault ended the launch."""


@lru_cache(maxsize=256)
def _scripts(tally: Tally, counts: tuple[int, ...]) -> list[list[Command]]:
    entered: dict[SourceFunction, Counter[Node]] = defaultdict(Counter)
    laps: Counter[Node] = Counter()
    for waypoint, blocks in compress(zip(tally.waypoints, counts), counts):
        function, _, statement, _ = waypoint.frames[-1]
        if waypoint.event is Event.LAP:
            laps[statement] += blocks
        elif waypoint.event in (Event.STATEMENT, Event.EXIT):
            entered[function][statement if waypoint.event is Event.STATEMENT else None] += blocks
    skeletons = {skeleton_of(function): own for function, own in entered.items()}
    return [script for each, own in skeletons.items() for script in _walks(each, _taken(each, own, laps))]


def _taken(skeleton: Skeleton, entered: Counter[Node], laps: Counter[Node]) -> set[Edge]:
    """A branch or loop that more blocks came to than went into was also passed by."""

    def blocks_along(node: ast.stmt, into: bool) -> int:
        decides = (node, True) in skeleton.edges and (node, False) in skeleton.edges
        inside = entered[skeleton.edges[node, True]] if decides else 0
        return inside if into and decides else entered[node] + laps[node] - inside

    return {edge for edge, target in skeleton.edges.items() if blocks_along(*edge) > 0 and entered[target]}


def _walks(skeleton: Skeleton, taken: set[Edge]) -> Iterator[list[Command]]:
    """Calls that together take each of those edges, and others only to get past code that was removed."""
    left, exits = set(taken), [edge for edge in taken if skeleton.edges[edge] is None]
    while True:
        node: Node = skeleton.first
        way = skeleton.search(node, left, taken) or skeleton.search(node, left, skeleton.edges)
        walk: list[Edge] = []
        while way:
            walk += way
            left.difference_update(way)
            node = skeleton.edges[way[-1]]
            way = skeleton.search(node, left, taken) or skeleton.search(node, exits, taken)
        end = END if node is None else raising(_Unfinished())
        yield [skeleton.call({}), *map(decide, walk), end]
        if not (left and walk):
            return
