"""Data races between blocks."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from tilery.checker.races.arenas import arenas_of
from tilery.checker.races.detector import Detector
from tilery.checker.races.ordered import OrderedDetector
from tilery.checker.races.survey import Site, Survey
from tilery.checker.races.unordered import UnorderedDetector

if TYPE_CHECKING:
    from tilery.runtime.state import LaunchState


def race_detector(launch: LaunchState, kernel: Survey) -> Detector:
    """The cheapest detector that is exact for this launch."""
    segments = list(launch.memory.segments.values())
    # The arrays of the pointer parameters come first, in their order.
    position = dict(zip(segments, kernel.pointer_parameters))
    arenas = arenas_of(segments)
    contesting = [site for site in kernel.sites if site.sources is None]
    for arena in arenas:
        own = {position.get(segment) for segment in arena.segments}
        sites = [site for site in kernel.sites if site.sources is None or not own.isdisjoint(site.sources)]
        arena.contested = any(site.writes for site in sites) and any(site.plain for site in sites)
        contesting += sites if arena.contested else ()
    if _may_be_ordered(kernel, contesting):
        return OrderedDetector(kernel, arenas, math.prod(launch.grid))
    return UnorderedDetector(kernel, arenas)


def _may_be_ordered(kernel: Survey, contesting: list[Site]) -> bool:
    """Whether a release can follow one of these accesses, and an acquire come before another."""
    if not contesting:
        return False
    first, last = min(site.turn for site in contesting), max(site.turn for site in contesting)
    return any(site.releases and site.turn >= first for site in kernel.sites) and any(
        site.acquires and site.turn <= last for site in kernel.sites
    )
