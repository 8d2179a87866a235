"""The hooks of the record."""

from __future__ import annotations

import math
import threading
from collections.abc import Generator
from typing import Any

from tilery.errors import KernelFault
from tilery.ir import ForDisplay
from tilery.plugin import Context, Effects, Launch, Needs, Op, OpSpec, hookimpl
from tilery.tools.record.observer import LaunchObserver, described


class Recorder:
    """A subclass says what becomes of each launch."""

    def __init__(self) -> None:
        self._thread = threading.local()

    def observer_for(self, launch: Launch) -> LaunchObserver:
        raise NotImplementedError

    @hookimpl
    def tilery_needs(self) -> Needs:
        return Needs.ACCESSES | Needs.ORDER

    @hookimpl
    def tilery_observe(self, launch: Launch) -> LaunchObserver:
        observer = launch.state[self] = self.observer_for(launch)
        self._thread.findings = observer.findings
        return observer

    @hookimpl
    def tilery_outcome(self, finding: KernelFault, outcome: str) -> None:
        if outcome != "waived" and finding.kernel and hasattr(self._thread, "findings"):
            self._thread.findings.append(described(finding))

    @hookimpl
    def tilery_effects(self, spec: OpSpec) -> Effects | None:
        """On a GPU each block multiplies, even what all of them share."""
        return Effects.PER_BLOCK if spec.mma_flops else None

    @hookimpl(wrapper=True)
    def tilery_execute(self, op: Op, spec: OpSpec) -> Generator[None, Any, Any]:
        run = yield
        if not (run and spec.mma_flops) or isinstance(op.location, ForDisplay):
            return run
        flops = spec.mma_flops(op)

        def counting(context: Context, *operands: Any) -> Any:
            context.launch.state[self].multiplied(op, flops * math.prod(context.batch))
            return run(context, *operands)

        return counting
