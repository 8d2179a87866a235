"""Every hook that a plugin can implement, with its contract."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

import pluggy

from tilery.errors import KernelFault
from tilery.ir import Op
from tilery.plugin.context import Launch, Observer
from tilery.plugin.spec import Effects, Lowering, OpSpec, Run, Target
from tilery.plugin.syntax import Parser, Statement
from tilery.plugin.tools import Needs

PROJECT = "tilery"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def tilery_ops() -> Iterable[OpSpec] | None:
    """List the plugin's ops. Two plugins that declare one mnemonic or opcode are an error."""


@hookspec(firstresult=True)
def tilery_parse(statement: Statement, parser: Parser) -> Op | None:
    """Turn a statement of the text format into an op, or return None if the mnemonic is not yours."""


@hookspec(firstresult=True)
def tilery_execute(op: Op, spec: OpSpec, target: Target) -> Run | None:
    """Return the callable that runs `op`, or None if the op is not yours.

    This is called once per op when a kernel is planned. A wrapper (`hookimpl(wrapper=True)`) can replace
    the callable with one that calls it. Wrappers always see whole batches, and may not change the arrays.
    """


@hookspec(firstresult=True)
def tilery_lower(op: Op, spec: OpSpec) -> Lowering | None:
    """Return the callable that writes native code for `op`, or None if you have none for it."""


@hookspec
def tilery_needs() -> Needs | None:
    """Say what your tool needs of the runtime."""


@hookspec
def tilery_effects(op: Op, spec: OpSpec) -> Effects | None:
    """Return the effects that your wrapper adds to `op`, so that it is not hoisted or run on threads."""


@hookspec
def tilery_shadows() -> Iterable[str] | None:
    """Name the shadows that the runtime is to carry beside every value. See `Context.shadow`."""


@hookspec
def tilery_observe(launch: Launch) -> Observer | None:
    """Called before the first block of each launch. Return an observer to see its memory accesses."""


@hookspec(firstresult=True)
def tilery_finding(finding: KernelFault) -> bool | None:
    """Offered what tools report, unless it is waived. Return True to take it and let the launch go on.

    One that no plugin takes is raised, or collected if the run keeps going.
    """


@hookspec
def tilery_outcome(finding: KernelFault, outcome: Literal["raised", "collected", "waived", "taken"]) -> None:
    """Told what became of every fault and finding, once in a launch for each site."""
