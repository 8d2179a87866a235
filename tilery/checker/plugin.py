"""The plugin of checked mode. It keeps nothing itself, so one serves every launch and thread."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

from tilery import ops
from tilery.checker import accesses, arithmetic, bounds, control, flow, foreign, promises
from tilery.checker.marks import SHADOW
from tilery.checker.watcher import Watcher
from tilery.plugin import Effects, Exit, Op, OpSpec, Run, hookimpl

if TYPE_CHECKING:
    from tilery.runtime.state import LaunchState

_BUILT_IN = frozenset(spec.name for family in ops.FAMILIES for spec in family.tilery_ops())
_PROMISES = {"assume": promises.assuming, "extract": promises.slicing, "insert": promises.slicing}


class Checker:
    name = "tilery.checker"

    @hookimpl(wrapper=True)
    def tilery_execute(self, op: Op, spec: OpSpec) -> Generator[None, Run | None, Run | None]:
        run = yield
        return None if run is None else _checked(op, spec, run)

    @hookimpl
    def tilery_effects(self, op: Op) -> Effects | None:
        if op.name in _PROMISES:
            return Effects.MAY_FAULT
        # Every kernel ends in a `return`. In one order, it gets one report on every run.
        return Effects.SERIAL if op.name == Exit.RETURN.value else None

    @hookimpl
    def tilery_shadows(self) -> list[str]:
        return [SHADOW]

    @hookimpl
    def tilery_observe(self, launch: LaunchState) -> Watcher:
        launch.state[Watcher] = watcher = Watcher(launch)
        return watcher


def _checked(op: Op, spec: OpSpec, run: Run) -> Run:
    if spec.exits is not None:
        return control.yielding(op, run) if spec.exits is Exit.YIELD else run
    if op.name not in _BUILT_IN:
        return foreign.guarding(op, spec, run)
    if op.name in accesses.VIEW_OPS:
        return accesses.accessing(op, bounds.within_view(op, run))
    if op.name in accesses.POINTER_OPERAND:
        return accesses.accessing(op, run)
    if op.name in control.DECISIONS:
        return control.deciding(op, promises.counting(op, run) if op.name == "for" else run)
    if op.regions:
        return control.combining(op, run) if spec.pure_regions else run
    run = arithmetic.marking_bad_results(op, flow.propagating(op, spec, run))
    return _PROMISES[op.name](op, run) if op.name in _PROMISES else run
