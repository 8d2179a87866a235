"""Launching kernels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from tilery import ir, ops, settings
from tilery.errors import InvalidLaunch
from tilery.ops import affine
from tilery.plugin import Family
from tilery.plugin.registry import Registry
from tilery.program import Module, Source, load
from tilery.runtime.adapter import Adapter
from tilery.runtime.kernel import Kernel, allocate_globals
from tilery.runtime.plan import plan_kernel

_ambient_plugins: ContextVar[tuple[object, ...]] = ContextVar("ambient_plugins", default=())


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
    `entry` may be left out when there is only one. `check` overrides TILERY_CHECK.
    """
    module = program if isinstance(program, Module) else load(program)
    if entry is not None and not isinstance(entry, str):
        raise InvalidLaunch(f"entry must be a name, one of {', '.join(map(repr, module.entries))}")
    key = (entry, settings.check() if check is None else bool(check))
    if plugins := _ambient_plugins.get():
        _prepare(module, *key, plugins).launch(grid, args)
        return
    if key not in module.kernels:
        module.kernels[key] = _prepare(module, *key, ())
    module.kernels[key].launch(grid, args)


@contextmanager
def using(*plugins: object) -> Iterator[None]:
    """Add wrappers or observers to the launches in a `with` block, however deep in other code they are."""
    token = _ambient_plugins.set(_ambient_plugins.get() + plugins)
    try:
        yield
    finally:
        _ambient_plugins.reset(token)


def _prepare(module: Module, name: str | None, check: bool, plugins: tuple[object, ...]) -> Kernel:
    entry = find_entry(module.body, name)
    simplify = not (check or plugins or _is_watched(module.registry))
    registry = _running_registry(module.registry, check, simplify).extended(plugins)
    if module.globals is None:
        module.globals = allocate_globals(module.body)
    return Kernel(plan_kernel(entry, registry, simplify), module.globals)


def _is_watched(registry: Registry) -> bool:
    """Whether a plugin does more than run its own ops, and so could notice the fast paths."""
    hook = registry.hook
    return bool(hook.tilery_observe.get_hookimpls() or hook.tilery_shadows.get_hookimpls()) or not all(
        isinstance(impl.plugin, Family) for impl in hook.tilery_execute.get_hookimpls()
    )


@lru_cache(maxsize=16)
def _running_registry(registry: Registry, check: bool, simplify: bool) -> Registry:
    built_in = {spec.name for family in ops.FAMILIES for spec in family.tilery_ops()}
    foreign = {op: plugin for op, plugin in registry.plugin_of.items() if op not in built_in}
    plugins: list[object] = [Adapter(foreign)]
    if simplify:
        plugins.append(affine)
    if check:
        from tilery.checker import Checker

        plugins.append(Checker())
    return registry.extended(plugins)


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
