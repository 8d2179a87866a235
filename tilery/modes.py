"""The mode that the environment asks for, and the built-in tools that make it."""

from __future__ import annotations

from typing import NamedTuple

from tilery import settings
from tilery.plugin import Target


class Mode(NamedTuple):
    target: Target
    check: bool
    strict: bool
    nan: bool
    spool: str = ""
    native: str = "never"
    traced: tuple[tuple[int, ...], ...] = ()
    post_mortem: bool = False

    def tools(self) -> list[object]:
        tools = self._checkers()
        if self.spool:
            from tilery.tools.record.spool import spool_in

            tools.append(spool_in(self.spool))
        if self.traced:
            from tilery.tools.trace import Tracer

            tools.append(Tracer(self.traced))
        return tools

    def _checkers(self) -> list[object]:
        if not (self.check or self.strict):  # other launches do not pay for the imports
            return []
        from tilery.tools.check import Checker
        from tilery.tools.nan import NonFinite
        from tilery.tools.strict import Strict

        return [Checker(), *[Strict()] * self.strict, *[NonFinite()] * self.nan]


@settings.remembered
def current() -> Mode:
    strict = settings.strict()
    settings.keep_going(), settings.threads()  # a wrong value is refused now, and not when it is needed
    target = Target(settings.architecture(), settings.seed() if strict else None, settings.card_sums())
    native = "never" if settings.poison() else settings.native()
    others = settings.spool(), native, settings.traced_blocks(), settings.post_mortem()
    return Mode(target, settings.check() or settings.nan(), strict, settings.nan(), *others)
