"""Data races."""

from __future__ import annotations

from tilery.tools.check.arenas import Arenas
from tilery.tools.check.races.detector import Detector
from tilery.tools.check.races.ordered import OrderedDetector
from tilery.tools.check.races.unordered import UnorderedDetector
from tilery.tools.check.survey import Site


def race_detector(sites: list[Site], arenas: Arenas, blocks: int) -> Detector:
    """The cheapest detector of races between blocks that is exact for this launch."""
    turns = [site.turn for site in sites if arenas.reached[site.op] is None]
    turns += [site.turn for arena in arenas.all if arena.contested for site in arena.sites]
    # Nothing is ordered unless a release can follow one of those accesses, and an acquire precede another.
    if (
        turns
        and any(site.releases and site.turn >= min(turns) for site in sites)
        and any(site.acquires and site.turn <= max(turns) for site in sites)
    ):
        return OrderedDetector(sites, arenas, blocks)
    return UnorderedDetector(sites, arenas, blocks)
