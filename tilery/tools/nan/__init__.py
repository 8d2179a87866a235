"""`--nan`: a NaN or an infinity that a kernel makes is followed, and reported where it is stored."""

from __future__ import annotations

from collections.abc import Generator

from tilery.plugin import Launch, Needs, Op, OpSpec, Run, hookimpl
from tilery.tools.nan.births import BIRTHS, Births
from tilery.tools.nan.flow import following
from tilery.tools.nan.loops import Counters, counting
from tilery.tools.nan.stores import StoreWatcher


class NonFinite:
    name = "tilery.nan"

    @hookimpl
    def tilery_needs(self) -> Needs:
        return Needs.VALUES | Needs.ACCESSES | Needs.ORDER

    @hookimpl
    def tilery_shadows(self) -> list[str]:
        return [BIRTHS]

    @hookimpl(wrapper=True)
    def tilery_execute(self, op: Op, spec: OpSpec) -> Generator[None, Run | None, Run | None]:
        run = yield
        return run and counting(op, spec, following(op, spec, run))

    @hookimpl
    def tilery_observe(self, launch: Launch) -> StoreWatcher:
        launch.state[Births], launch.state[Counters] = Births(), Counters(launch)
        return StoreWatcher(launch)
