"""What a kernel's text says about its accesses, which spares most arrays and kernels the costly checks."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from tilery import ir
from tilery.plugin import TOKEN, Effects, Exit, Launch, Op

ACQUIRING = ("acquire", "acq_rel")
RELEASING = ("release", "acq_rel")


def is_atomic(order: str, scope: str | None) -> bool:
    """Whether an access is atomic to other blocks. With a scope of one block, it is as good as plain."""
    return order != "weak" and scope != "tl_blk"


@dataclass(frozen=True, slots=True)
class Site:
    """An op that touches memory, and what it may do there. By default, anything."""

    op: Op
    number: int
    turn: int
    """An op can run after another only if its turn is not lower. Those of one loop share a turn."""
    repeats: bool
    writes: bool
    has_tokens: bool
    is_declared: bool = False
    order: str | None = None
    scope: str | None = None
    plain: bool = True
    acquires: bool = True
    releases: bool = True

    @property
    def is_weak(self) -> bool:
        return self.order in (None, "weak")


def survey(launch: Launch) -> list[Site]:
    sites: list[Site] = []

    def visit(region: ir.Region, turn: int | None) -> None:
        for op in region.ops:
            spec, own_turn = launch.spec_of(op), len(sites) if turn is None else turn
            if (effects := spec.effects_of(op)) & (Effects.READS | Effects.WRITES):
                takes_token = any(operand.constraint is TOKEN for operand in spec.operands)
                has_tokens = takes_token and any(result.type == ir.TOKEN for result in op.results)
                site = Site(op, len(sites), own_turn, turn is not None, Effects.WRITES in effects, has_tokens)
                sites.append(_declared(site, *spec.ordering(op)) if spec.ordering else site)
            runs_once = spec.single_request and Exit.CONTINUE not in spec.catches
            for inner in op.regions:
                visit(inner, turn if runs_once else own_turn)

    visit(launch.entry.regions[0], None)
    return _without_blind_acquires(sites, launch.entry)


def needs_tokens(sites: list[Site]) -> bool:
    """Whether one of these accesses can follow a write by one of them, and they are not both atomic."""
    last = max((site.turn for site in sites if site.has_tokens), default=-1)
    last_weak = max((site.turn for site in sites if site.has_tokens and site.is_weak), default=-1)
    writers = (site for site in sites if site.has_tokens and site.writes)
    return any(site.turn < (last if site.is_weak else last_weak) + site.repeats for site in writers)


def _declared(site: Site, order: str, scope: str | None) -> Site:
    atomic = is_atomic(order, scope)
    acquires, releases = atomic and order in ACQUIRING, atomic and order in RELEASING
    return replace(
        site,
        is_declared=True,
        order=order,
        scope=scope,
        plain=not atomic,
        acquires=acquires,
        releases=releases,
    )


def _without_blind_acquires(sites: list[Site], entry: Op) -> list[Site]:
    """A block that has looked at no atomic's result cannot know whom it follows, so it does so by luck."""
    used = {value for op in entry.regions[0].walk() for value in op.inputs() if value.type != ir.TOKEN}
    looks = [s.turn for s in sites if not s.is_declared or not (s.plain or used.isdisjoint(s.op.results))]
    first_look = min(looks, default=math.inf)
    return [site if site.turn >= first_look else replace(site, acquires=False) for site in sites]
