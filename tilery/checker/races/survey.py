"""What a kernel's text says about its accesses, which spares most arrays and kernels the costly checks."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from tilery import ir
from tilery.plugin import Effects, Op, Value
from tilery.plugin.registry import Registry

Sources: TypeAlias = frozenset[int] | None
"""The pointer parameters, by their order among those, that a pointer may come from. None is anywhere."""

ACQUIRING = ("acquire", "acq_rel")
RELEASING = ("release", "acq_rel")


def is_atomic(order: str, scope: str | None) -> bool:
    """Whether an access is atomic to other blocks. With a scope of one block, it is as good as plain."""
    return order != "weak" and scope != "tl_blk"


@dataclass(frozen=True, slots=True)
class Site:
    """An op that touches memory, and what it may do there."""

    op: Op
    sources: Sources
    writes: bool
    plain: bool
    acquires: bool
    releases: bool
    turn: int
    """An op can run after another only if its turn is not lower. Those of one loop share a turn."""


@dataclass(frozen=True, slots=True)
class Survey:
    sites: tuple[Site, ...]
    pointer_parameters: int
    follows_addresses: bool
    """Whether some access goes through a pointer that comes from no parameter."""


@lru_cache(maxsize=128)
def survey(entry: Op, registry: Registry) -> Survey:
    parameters = [value for value in entry.regions[0].arguments if _points(value)]
    sources = _provenance(entry, parameters)
    sites: list[Site] = []

    def visit(region: ir.Region, turn: int | None) -> None:
        for op in region.ops:
            spec, own_turn = registry.specs[op.name], len(sites) if turn is None else turn
            if (effects := spec.effects_of(op)) & (Effects.READS | Effects.WRITES):
                sites.append(_site(op, Effects.WRITES in effects, sources, own_turn))
            for inner in op.regions:
                visit(inner, turn if op.name == "if" else own_turn)

    visit(entry.regions[0], None)
    return Survey(tuple(sites), len(parameters), any(site.sources is None for site in sites))


def _site(op: Op, writes: bool, sources: dict[Value, Sources], turn: int) -> Site:
    order, pointers = op.attributes.get("memory_ordering_semantics"), list(filter(_points, op.inputs()))
    if order is None or not pointers:  # a plugin's op, which may do anything
        return Site(op, None, writes, True, True, True, turn)
    atomic = is_atomic(order, op.attributes.get("memory_scope"))
    reach = _union([sources[pointer] for pointer in pointers])
    return Site(
        op, reach, writes, not atomic, atomic and order in ACQUIRING, atomic and order in RELEASING, turn
    )


def _points(value: Value) -> bool:
    if isinstance(value.type, ir.TileType):
        return isinstance(value.type.element, ir.PointerType)
    return isinstance(value.type, ir.TensorViewType | ir.TileViewType)


def _provenance(entry: Op, parameters: list[Value]) -> dict[Value, Sources]:
    sources: defaultdict[Value, Sources] = defaultdict(lambda: None)
    sources.update((value, frozenset({position})) for position, value in enumerate(parameters))
    for op in entry.regions[0].walk():
        given = [sources[value] for value in op.inputs() if _points(value)]
        # Pointers that go through regions or memory are not followed.
        if given and not op.regions and not any(isinstance(r.type, ir.TokenType) for r in op.results):
            sources.update((result, _union(given)) for result in op.results if _points(result))
    return sources


def _union(parts: list[Sources]) -> Sources:
    known = [part for part in parts if part is not None]
    return frozenset[int]().union(*known) if len(known) == len(parts) else None
