"""Checked mode. The plugin keeps nothing itself, so one serves every launch and thread."""

from __future__ import annotations

from collections.abc import Generator

from tilery.plugin import MARKS, Effects, Launch, Needs, Op, OpSpec, Run, hookimpl
from tilery.tools.check.flow import checked
from tilery.tools.check.races.tokens import TIMES, passing_tokens
from tilery.tools.check.watcher import Watcher


class Checker:
    name = "tilery.check"

    @hookimpl
    def tilery_needs(self) -> Needs:
        return Needs.OPS | Needs.ACCESSES | Needs.ORDER  # in one order, every run gets the same report

    @hookimpl
    def tilery_effects(self, spec: OpSpec) -> Effects | None:
        """A precondition need hold only in the branch where it stands."""
        return Effects.MAY_FAULT if spec.precondition else None

    @hookimpl
    def tilery_shadows(self) -> list[str]:
        return [MARKS, TIMES]

    @hookimpl(wrapper=True)
    def tilery_execute(self, op: Op, spec: OpSpec) -> Generator[None, Run | None, Run | None]:
        run = yield
        return run and passing_tokens(op, checked(op, spec, run))

    @hookimpl
    def tilery_observe(self, launch: Launch) -> Watcher:
        return Watcher(launch)
