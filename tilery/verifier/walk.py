"""The walk over a module: symbols, definition before use, regions and their terminators."""

from __future__ import annotations

from collections.abc import Iterable

from tilery import ir
from tilery.errors import InvalidProgram, PluginError
from tilery.limits import MAX_NESTING
from tilery.plugin.registry import Registry
from tilery.plugin.rules import type_list
from tilery.plugin.spec import Effects, Exit, OpSpec
from tilery.verifier.fields import field_problem, shape_problem
from tilery.verifier.types import type_problem

_SYMBOL = "sym_name"


def verify(module: ir.Module, registry: Registry) -> None:
    """Raise `InvalidProgram` at the first op that breaks a rule."""
    _Verifier(registry).module(module)


def _refusal(op: ir.Op, problem: str) -> InvalidProgram:
    # Text is mended where it stands. Bytecode is mended in the source that it was compiled from.
    place = op.position if isinstance(op.position, ir.Location) else op.location or op.position
    return InvalidProgram(f"{op.name}: {problem}", place)


class _Verifier:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._specs = registry.specs
        self._symbols: dict[str, ir.Op] = {}
        self._parents: list[ir.Op] = []
        self._pure_parent: ir.Op | None = None
        self._visible: set[ir.Value] = set()
        self._sound_types: set[int] = set()
        """By identity: the readers share types, and hashing one costs as much as checking it."""

    def module(self, module: ir.Module) -> None:
        for op in (op for op in module.ops if _SYMBOL in op.attributes):
            if problem := field_problem(op, self._specs[op.name]):
                raise _refusal(op, problem)
            if self._symbols.setdefault(op.attributes[_SYMBOL], op) is not op:
                raise _refusal(op, f"@{op.attributes[_SYMBOL]} is already defined")
        for op in module.ops:
            self._op(op)
        for op in (op for op in module.ops if _SYMBOL not in op.attributes):
            raise _refusal(op, "only entries and globals can stand at the top level of a module")

    def _op(self, op: ir.Op) -> None:
        spec = self._specs[op.name]
        self._check_types(op, op.results)
        for region in op.regions:
            self._check_types(op, region.arguments)
        problem = self._placement_problem(op, spec) or field_problem(op, spec) or self._rule_problem(op, spec)
        if problem:
            raise _refusal(op, problem)
        if spec.exits:
            self._check_exit(op, spec.exits)
        for index, region in enumerate(op.regions):
            if region.ops:
                self._region(region, op, spec)
            elif index == 0 and spec.catches:
                raise _refusal(op, f"the region '{spec.regions[0]}' must not be empty")
        self._visible.update(op.results)

    def _check_types(self, op: ir.Op, values: Iterable[ir.Value]) -> None:
        for value in values:
            if id(value.type) not in self._sound_types:
                if problem := type_problem(value.type):
                    raise _refusal(op, problem)
                self._sound_types.add(id(value.type))

    def _placement_problem(self, op: ir.Op, spec: OpSpec) -> str | None:
        if self._parents and _SYMBOL in op.attributes:
            return "this op can only stand at the top level of a module"
        if not self._visible.issuperset(op.inputs()):
            return "an operand is not defined here"
        if op.regions and len(self._parents) >= MAX_NESTING:
            return f"this region exceeds the nesting limit of {MAX_NESTING}"
        # An op with regions is as pure as what they hold.
        if self._pure_parent and not op.regions and spec.effects_of(op) & ~Effects.PER_BLOCK:
            return f"only pure ops are allowed inside '{self._pure_parent.name}'"
        return None

    def _rule_problem(self, op: ir.Op, spec: OpSpec) -> str | None:
        try:
            for rule in spec.rules:
                if problem := rule(op):
                    return problem
            if spec.symbol_rule and (problem := spec.symbol_rule(op, self._symbols)):
                return problem
        except Exception as error:
            plugin = self._registry.plugin_of[op.name]
            raise PluginError(f"plugin '{plugin}' failed to verify '{op.name}': {error!r}") from error
        return shape_problem(op) if spec.elementwise else None

    def _region(self, region: ir.Region, owner: ir.Op, spec: OpSpec) -> None:
        pure_parent = self._pure_parent
        if spec.pure_regions:
            self._pure_parent = owner
        self._parents.append(owner)
        self._visible.update(region.arguments)
        last = region.ops[-1]
        for op in region.ops:
            if op is not last and self._specs[op.name].exits:
                raise _refusal(op, "a terminator must be the last op of its region")
            self._op(op)
        if spec.catches and not self._specs[last.name].exits:
            raise _refusal(owner, f"the region must end with a terminator, such as {spec.catches[0].value}")
        self._visible.difference_update(region.arguments, *(op.results for op in region.ops))
        self._parents.pop()
        self._pure_parent = pure_parent

    def _check_exit(self, op: ir.Op, exit: Exit) -> None:
        parent = next((p for p in reversed(self._parents) if exit not in self._specs[p.name].passes), None)
        if parent is None or exit not in (spec := self._specs[parent.name]).catches:
            catchers = " or ".join(f"'{s.name}'" for s in self._specs.values() if exit in s.catches)
            barrier = f", and cannot leave the '{parent.name}' around it" if parent else ""
            raise _refusal(op, f"must be inside {catchers}{barrier}")
        given = [value.type for value in op.inputs()]
        wanted = list(spec.receives(parent, exit)) if spec.receives else [v.type for v in parent.results]
        if given != wanted:
            raise _refusal(op, f"its '{parent.name}' expects {type_list(wanted)}, not {type_list(given)}")
