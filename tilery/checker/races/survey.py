"""What a kernel's text says about its accesses, which spares most arrays and kernels the costly checks."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import lru_cache

from tilery import ir
from tilery.plugin import POINTER_SCALAR, Effects, Op
from tilery.runtime.plan import Plan
from tilery.runtime.provenance import Positions

_ORDER = "memory_ordering_semantics"
ACQUIRING = ("acquire", "acq_rel")
RELEASING = ("release", "acq_rel")


def is_atomic(order: str, scope: str | None) -> bool:
    """Whether an access is atomic to other blocks. With a scope of one block, it is as good as plain."""
    return order != "weak" and scope != "tl_blk"


@dataclass(frozen=True, slots=True)
class Site:
    """An op that touches memory, and what it may do there."""

    op: Op
    sources: Positions
    writes: bool
    plain: bool
    acquires: bool
    releases: bool
    turn: int
    """An op can run after another only if its turn is not lower. Those of one loop share a turn."""


@dataclass(frozen=True, slots=True)
class Survey:
    sites: tuple[Site, ...]
    pointer_parameters: tuple[int, ...]
    follows_addresses: bool
    """Whether some access goes through a pointer that comes from no parameter."""


@lru_cache(maxsize=128)
def survey(plan: Plan) -> Survey:
    entry, registry, reached = plan.entry, plan.registry, plan.reach.of
    sites: list[Site] = []

    def visit(region: ir.Region, turn: int | None) -> None:
        for op in region.ops:
            own_turn = len(sites) if turn is None else turn
            if op in reached:
                writes = Effects.WRITES in registry.specs[op.name].effects_of(op)
                sites.append(_site(op, reached[op], writes, own_turn))
            for inner in op.regions:
                visit(inner, turn if op.name == "if" else own_turn)

    visit(entry.regions[0], None)
    sites = _without_blind_acquires(sites, entry)
    pointers = (i for i, value in enumerate(entry.regions[0].arguments) if POINTER_SCALAR.accepts(value.type))
    return Survey(tuple(sites), tuple(pointers), any(site.sources is None for site in sites))


def _without_blind_acquires(sites: list[Site], entry: Op) -> list[Site]:
    """A block that has looked at no atomic's result cannot know whom it follows, so it does so by luck."""
    used = {value for op in entry.regions[0].walk() for value in op.inputs() if value.type != ir.TOKEN}
    looks = [
        site.turn
        for site in sites
        if site.op.attributes.get(_ORDER) is None or not (site.plain or used.isdisjoint(site.op.results))
    ]
    first_look = min(looks, default=math.inf)
    return [site if site.turn >= first_look else replace(site, acquires=False) for site in sites]


def _site(op: Op, sources: Positions, writes: bool, turn: int) -> Site:
    order = op.attributes.get(_ORDER)
    if order is None:  # a plugin's op, which may do anything
        return Site(op, None, writes, True, True, True, turn)
    atomic = is_atomic(order, op.attributes.get("memory_scope"))
    acquires, releases = atomic and order in ACQUIRING, atomic and order in RELEASING
    return Site(op, sources, writes, not atomic, acquires, releases, turn)
