"""Planning a kernel: the passes that its tools allow, then one call of the execute hook for each op."""

from __future__ import annotations

import operator
from dataclasses import dataclass, field
from functools import cache, reduce
from typing import Any

from tilery import passes
from tilery.errors import InvalidProgram, Unsupported
from tilery.ir import Op, Region, TileType, Value
from tilery.limits import MAX_WORKING_BYTES
from tilery.passes.liveness import Liveness
from tilery.passes.polling import analyse_loop
from tilery.passes.provenance import Reach
from tilery.plugin import Effects, Exit, Needs, Target
from tilery.plugin.registry import Registry
from tilery.runtime.execution.bound import BoundOp, BoundRegion

_MOST_BYTES_KEPT = 1 << 20


@dataclass(eq=False, slots=True)
class Plan:
    entry: Op
    registry: Registry
    target: Target
    needs: Needs
    prologue: BoundRegion
    """What is the same for all blocks, and so runs once. It leaves what `body` captures."""
    body: BoundRegion
    effects: Effects
    reach: Reach
    polls: bool
    whole_ops: bool
    """Whether blocks that wait must do so one at a time."""
    loops: bool
    in_order: bool
    """Whether chunks must start in the grid's order, on one thread."""
    used: set[Value]
    shadows: frozenset[str]
    largest_tile: int
    """In elements, among the values that can differ between blocks."""
    block_bytes: int
    """The most that one block keeps alive."""
    optimized: bool
    reuses_prologue: bool
    state: dict[object, Any] = field(default_factory=dict)


def plan_kernel(entry: Op, registry: Registry, target: Target, needs: Needs) -> Plan:
    specs, optimized = registry.specs, not needs & (Needs.OPS | Needs.VALUES)

    @cache
    def effects_of(op: Op) -> Effects:
        added = () if optimized else registry.hook.tilery_effects(op=op, spec=specs[op.name])
        return reduce(operator.or_, added, specs[op.name].effects_of(op))

    once = 0
    if not optimized and Needs.VALUES not in needs:
        entry = passes.materialize_ramps(entry, specs)
    if Needs.LINES not in needs:
        entry, once = (passes.optimize if optimized else passes.hoist)(entry, specs, effects_of)
    whole, live, reach = entry.regions[0], Liveness(specs), Reach(entry, specs)
    prologue, body = Region(whole.arguments, whole.ops[:once]), Region((), whole.ops[once:])
    block_bytes = live.analyse(body)
    shared_bytes = live.analyse(prologue, live.captured[body])
    if block_bytes + shared_bytes > MAX_WORKING_BYTES:
        raise InvalidProgram(
            f"a block of '{entry.attributes['sym_name']}' needs {(block_bytes + shared_bytes) >> 20} MiB, "
            f"which exceeds the working memory limit of {MAX_WORKING_BYTES >> 20} MiB",
            entry.location or entry.position,
        )
    shared = set(live.captured[body])

    def bind(op: Op) -> BoundOp:
        spec = specs[op.name]
        if (run := registry.hook.tilery_execute(op=op, spec=spec, target=target)) is None:
            raise Unsupported(f"no plugin executes '{op.name}'", op.location or op.position)
        facts = analyse_loop(op, specs, reach) if Exit.BREAK in spec.catches else None
        return BoundOp(op, spec, run, tuple(map(bind_region, op.regions)), live.dead[op], facts)

    def bind_region(region: Region) -> BoundRegion:
        exit = specs[region.ops[-1].name].exits if region.ops else None
        ops = [bind(op) for op in (region.ops[:-1] if exit and optimized else region.ops)]
        lanewise = optimized and shared.issuperset(live.captured[region])
        lanewise &= all(b.spec.elementwise and b.spec.batched and not effects_of(b.op) for b in ops)
        handed_on = region.ops[-1].inputs() if exit else ()
        return BoundRegion(region.arguments, ops, exit, handed_on, (None, *live.captured[region]), lanewise)

    bound_prologue, bound_body = bind_region(prologue), bind_region(body)
    effects = reduce(operator.or_, map(effects_of, body.walk()))
    waiting = [bound.spec for bound in bound_body.walk() if bound.waits]
    types = [value.type for op in body.walk() for value in (*op.inputs(), *op.results)]
    return Plan(
        entry,
        registry,
        target,
        needs,
        bound_prologue,
        bound_body,
        effects,
        reach,
        polls=bool(waiting),
        whole_ops=Needs.WHOLE_OPS in needs
        or Effects.SERIAL in effects
        or not all(s.single_request for s in waiting),
        loops=any(Exit.CONTINUE in bound.spec.catches for bound in bound_body.walk()),
        in_order=bool(effects & (Effects.ATOMIC | Effects.SERIAL)) or Needs.ORDER in needs,
        used=live.used,
        shadows=frozenset(name for names in registry.hook.tilery_shadows() for name in names),
        largest_tile=max((each.size for each in types if isinstance(each, TileType)), default=1),
        block_bytes=block_bytes,
        optimized=optimized,
        reuses_prologue=optimized and shared_bytes < _MOST_BYTES_KEPT,
    )
