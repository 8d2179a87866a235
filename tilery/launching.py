"""Launching kernels."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from typing import Any

from tilery import forks, ir, modes, ops, passes, toolchain
from tilery.errors import InvalidLaunch
from tilery.findings import waivers
from tilery.native import TieredKernel
from tilery.plugin import Family, Needs
from tilery.plugin.registry import Registry
from tilery.plugin.tools import tools_in_use
from tilery.program import Module, Origin, Source, load
from tilery.runtime.execution.guard import Guard
from tilery.runtime.execution.plan import plan_kernel
from tilery.runtime.kernel import Kernel
from tilery.tools import debug
from tilery.tools.debug.watcher import Watcher

_OWN_OPS = frozenset(spec.name for family in (*ops.FAMILIES, passes.family) for spec in family.tilery_ops())
_BINDING_HOOKS = ("tilery_execute", "tilery_effects", "tilery_shadows")


def launch(
    program: Module | Source,
    grid: Sequence[int],
    args: Sequence[Any],
    *,
    entry: str | None = None,
    check: bool | None = None,
) -> None:
    """Run a kernel on every block of `grid`, changing the arrays in `args` in place.

    A bare array is one pointer, a `Tensor` is a pointer with extents and strides, and a number is one scalar.
    `entry` may be left out when there is only one. `check` overrides TILERY_CHECK, but not TILERY_STRICT.
    """
    module = program if isinstance(program, Module) else load(program)
    if entry is not None and not isinstance(entry, str):
        raise InvalidLaunch(f"entry must be a name, one of {', '.join(map(repr, module.entries))}")
    mode = modes.current() if check is None else modes.current()._replace(check=bool(check))
    watchers = _watchers(module.origin, mode) if module.origin else ()
    key = (entry, mode, watchers)
    in_use = tools_in_use.get()
    kernels = module.kernels if in_use is None else in_use.kernels.setdefault(module, {})
    kernel: Kernel | None = kernels.get(key)
    if kernel is None:
        kernel = kernels[key] = _prepare(module, entry, mode, (*(in_use.tools if in_use else ()), *watchers))
    if mode.strict:
        toolchain.require(module)
    if not watchers:
        return kernel.launch(grid, args)
    run: Callable[[], None] = partial(kernel.launch, grid, args)
    for watcher in watchers:
        run = partial(watcher.run, kernel.entry, run)
    return run()


def _watchers(origin: Origin, mode: modes.Mode) -> tuple[Watcher, ...]:
    watchers = debug.attached(origin.has_breakpoint, mode.post_mortem)
    return watchers and tuple(each for each in watchers if origin.annotated(Needs.VARIABLES in each.needs))


def _prepare(module: Module, name: str | None, mode: modes.Mode, tools: tuple[object, ...]) -> Kernel:
    """Tools that only observe share a plan with all that have the same needs."""
    entry, own = find_entry(module.body, name), _with_built_in_tools(module.registry, mode)
    if mode.check or mode.strict:
        waivers.verify(op.location for op in entry.regions[0].walk())
    registry = own.extended(tools, numbered=True)
    needs, target = _needs(registry), mode.target
    if module.origin and needs & (Needs.STATEMENTS | Needs.VARIABLES):
        annotated = module.origin.annotated(Needs.VARIABLES in needs) or module
        if annotated is not module:
            return _prepare(annotated, name, mode, tools)
    if len(_binders(registry)) > len(_binders(own)):
        plan = plan_kernel(entry, _guarded.__wrapped__(registry, needs), target, needs)
    else:
        key = (entry, mode, needs)
        plan = module.plans[key] = module.plans.get(key) or plan_kernel(
            entry, _guarded(own, needs), target, needs
        )
    if needs & ~Needs.STATEMENTS or mode.native == "never":
        return Kernel(plan, registry, module.globals)
    return TieredKernel(plan, registry, module.globals, entry, at_once=mode.native == "always")


@lru_cache(maxsize=16)
def _with_built_in_tools(registry: Registry, mode: modes.Mode) -> Registry:
    with forks.importing:
        tools = mode.tools()
    return registry.extended([passes.family, *tools])


@lru_cache(maxsize=16)
def _guarded(registry: Registry, needs: Needs) -> Registry:
    foreign = {op: plugin for op, plugin in registry.plugin_of.items() if op not in _OWN_OPS}
    return registry.extended([Guard(foreign, takes_ramps=Needs.VALUES not in needs)])


def _binders(registry: Registry) -> list[Any]:
    """The hooks that could notice an optimization: all that do more than run their own family's ops."""
    hooks = (hook for name in _BINDING_HOOKS for hook in getattr(registry.hook, name).get_hookimpls())
    return [hook for hook in hooks if not isinstance(hook.plugin, Family) or hook.wrapper or hook.hookwrapper]


def _needs(registry: Registry) -> Needs:
    needs = reduce(operator.or_, registry.hook.tilery_needs(), Needs.NOTHING)
    declared = {id(hook.plugin): hook.function() for hook in registry.hook.tilery_needs.get_hookimpls()}
    for hook in _binders(registry):
        if id(hook.plugin) not in declared:
            needs |= Needs.VALUES | Needs.WHOLE_OPS
        elif Needs.OPS not in (declared[id(hook.plugin)] or Needs.NOTHING):
            needs |= Needs.VALUES
    if registry.hook.tilery_observe.get_hookimpls():
        needs |= Needs.ACCESSES
    return needs | Needs.VALUES if Needs.LINES in needs else needs


def optimized(module: Module) -> tuple[ir.Module, Registry]:
    """The module as it runs with no tool watching, and the registry that has its ops."""
    registry = module.registry.extended([passes.family])
    specs = registry.specs
    rewritten = [
        passes.optimize(op, specs, lambda op: specs[op.name].effects_of(op))[0] if op.regions else op
        for op in module.body.ops
    ]
    return ir.Module(rewritten, module.body.name), registry


def find_entry(module: ir.Module, name: str | None) -> ir.Op:
    entries = module.symbols(ir.ENTRY)
    if name is None and len(entries) == 1:
        return next(iter(entries.values()))
    if name in entries:
        return entries[name]
    if not entries:
        raise InvalidLaunch("the module has no entry")
    known = ", ".join(map(repr, entries))
    if name is None:
        raise InvalidLaunch(f"the module has several entries, so name one of {known}")
    raise InvalidLaunch(f"the module has no entry {name!r}, only {known}")
