"""Planning: one call of the execute hook per op, then simplifying, hoisting and lifetimes."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from tilery.errors import InvalidProgram, Unsupported
from tilery.ir import Op, Region, TileType, TokenType, Value
from tilery.limits import MAX_WORKING_BYTES
from tilery.plugin import Effects, Exit, OpSpec, forward
from tilery.plugin.registry import Registry
from tilery.plugin.values import TakesDeferred, materialize
from tilery.runtime.frames import Key
from tilery.runtime.polling import analyse_loop
from tilery.runtime.provenance import Reach
from tilery.runtime.steps import Body, Operands, Step

Known = ChainMap[Hashable, tuple[Value, ...]]
"""The results of the pure steps that have run by some point, by what they compute."""

_MATERIALIZE = OpSpec("materialize", (), syntax="", batched=True)


@dataclass(eq=False, slots=True)
class Plan:
    entry: Op
    registry: Registry
    prologue: Body
    """What is the same for all blocks, and so runs once. It hands on what `body` captures."""
    body: Body
    effects: Effects
    reach: Reach
    polls: bool
    loops: bool
    used: frozenset[Key]
    shadows: frozenset[str]
    largest_tile: int
    """In elements, among the values that can differ between blocks."""
    block_bytes: int
    """The most that one block keeps alive."""
    simplified: bool
    reuses_prologue: bool


def plan_kernel(entry: Op, registry: Registry, simplify: bool) -> Plan:
    """`simplify` lets steps be merged and left out, which a plugin that watches execution would notice."""
    reach = Reach(entry, registry.specs)
    planner = _Planner(registry, simplify, entry.regions[0].arguments, reach)
    body = planner.body(entry.regions[0], ChainMap(), ())
    block_bytes = planner.finish(body)
    prologue = Body(entry.regions[0].arguments, planner.hoisted, None, body.captured)
    shared_bytes = planner.finish(prologue)
    if block_bytes + shared_bytes > MAX_WORKING_BYTES:
        raise InvalidProgram(
            f"a block of '{entry.attributes['sym_name']}' needs {(block_bytes + shared_bytes) >> 20} MiB, "
            f"which exceeds the working memory limit of {MAX_WORKING_BYTES >> 20} MiB",
            entry.location or entry.position,
        )
    steps = list(_all_steps(body))
    effects = Effects.PURE
    for step in steps:
        effects |= step.effects
    keys = (key for step in steps for key in (*step.inputs, *step.results) if key is not None)
    return Plan(
        entry,
        registry,
        prologue,
        body,
        effects,
        reach,
        polls=any(step.waiting and step.waiting.poll for step in steps),
        loops=any(Exit.CONTINUE in step.spec.catches for step in steps),
        used=frozenset(planner.used),
        shadows=frozenset(name for names in registry.hook.tilery_shadows() for name in names),
        largest_tile=max((key.type.size for key in keys if isinstance(key.type, TileType)), default=1),
        block_bytes=block_bytes,
        simplified=simplify,
        reuses_prologue=simplify and shared_bytes < 1 << 20,
    )


class _Planner:
    def __init__(
        self, registry: Registry, simplify: bool, parameters: tuple[Value, ...], reach: Reach
    ) -> None:
        self._registry, self._simplify, self._reach = registry, simplify, reach
        self._adds_effects = bool(registry.hook.tilery_effects.get_hookimpls())
        self._same_as: dict[Key, Key] = {}
        self._invariant: set[Key] = {None, *parameters}
        self._deferred: set[Key] = set()
        self._known_hoisted: dict[Hashable, tuple[Value, ...]] = {}
        self.hoisted: list[Step] = []
        self.used: set[Key] = set()

    def body(self, region: Region, outer: Known, arguments: tuple[Value, ...]) -> Body:
        body, known = Body(arguments), outer.new_child()
        for op in region.ops:
            step = self._step(op, body, known)
            if step.spec.exits is not None:
                body.exit, body.handed_on = step.spec.exits, step.inputs
                if self._simplify:
                    continue
            if self._simplify and step.run is forward:
                self._same_as[op.results[0]] = step.inputs[0]
            else:
                self._same_as.update(zip(op.results, self._place(step, body, known, _computation(step))))
        return body

    def finish(self, body: Body) -> int:
        """Drop steps that nothing needs and work out lifetimes. Returns the most bytes alive at once."""
        live: dict[Key, None] = dict.fromkeys((None, *body.handed_on))
        local = {*body.arguments, *(result for step in body.steps for result in step.results)}
        alive = peak = sum(_bytes(key) for key in live if key in local)
        kept, scratch = [], 0
        for step in reversed(body.steps):
            if self._simplify and _is_pure(step) and not any(result in live for result in step.results):
                continue
            nested = max(map(self.finish, step.bodies), default=0)
            needs = dict.fromkeys((*step.inputs, *(key for inner in step.bodies for key in inner.captured)))
            step.dead = tuple(
                key for key in (*needs, *step.results) if key and key in local and key not in live
            )
            alive += sum(map(_bytes, step.dead))
            peak = max(peak, alive + nested)
            alive -= sum(map(_bytes, step.results))
            scratch += step.spec.scratch_bytes(step.op) if step.spec.scratch_bytes else 0
            live.update(needs)
            kept.append(step)
        self.used.update(live)
        body.steps = kept[::-1]
        body.captured = tuple(key for key in live if key not in local)
        body.lanewise = (
            self._simplify
            and self._invariant.issuperset(body.captured)
            and all(step.spec.elementwise and step.spec.batched and _is_pure(step) for step in kept)
        )
        return peak + scratch

    def _step(self, op: Op, body: Body, known: Known) -> Step:
        spec = self._registry.specs[op.name]
        run = self._registry.hook.tilery_execute(op=op, spec=spec)
        if run is None:
            raise Unsupported(f"no plugin executes '{op.name}'", op.location or op.position)
        effects = spec.effects_of(op)
        for added in self._registry.hook.tilery_effects(op=op) if self._adds_effects else ():
            effects |= added

        def key_of(value: Key) -> Key:
            if self._simplify and value is not None and isinstance(value.type, TokenType):
                return None
            key = self._same_as.get(value, value)
            if key in self._deferred and not isinstance(run, TakesDeferred) and run is not forward:
                assert key is not None
                forcing = Step(op, _MATERIALIZE, materialize, (key,), (Value(key.type),))
                return self._place(forcing, body, known, ("materialize", key))[0]
            return key

        operands: Operands = tuple(
            tuple(map(key_of, operand)) if isinstance(operand, tuple) else key_of(operand)
            for operand in op.operands.values()
        )
        if isinstance(run, TakesDeferred):
            self._deferred.update(op.results if run.defers else ())
            run = run.run
        bodies = tuple(self.body(region, known, region.arguments) for region in op.regions)
        waiting = analyse_loop(op, self._registry.specs, self._reach) if Exit.BREAK in spec.catches else None
        return Step(op, spec, run, operands, op.results, effects, bodies, waiting)

    def _place(self, step: Step, body: Body, known: Known, computation: Hashable) -> tuple[Value, ...]:
        """Add the step where it runs least often, unless its results are there already."""
        hoists = _is_pure(step) and not step.effects and self._invariant.issuperset(step.inputs)
        if self._simplify and _is_pure(step) and computation is not None:
            results = (self._known_hoisted if hoists else known).setdefault(computation, step.results)
            if results is not step.results:
                return results
        (self.hoisted if hoists else body.steps).append(step)
        if hoists:
            self._invariant.update(step.results)
        return step.results


def _is_pure(step: Step) -> bool:
    return step.effects in (Effects.PURE, Effects.PER_BLOCK) and not step.bodies and step.spec.exits is None


def _computation(step: Step) -> Hashable:
    op = step.op
    types = (value.type for value in (*op.inputs(), *op.results))  # views of one tensor share their key
    computation = (op.name, step.operands, *op.attributes.values(), *types)
    try:
        hash(computation)
    except TypeError:
        return None
    return computation


def _bytes(key: Key) -> int:
    return key.type.size * key.type.dtype.itemsize if key and isinstance(key.type, TileType) else 0


def _all_steps(body: Body) -> Iterator[Step]:
    for step in body.steps:
        yield step
        for inner in step.bodies:
            yield from _all_steps(inner)
