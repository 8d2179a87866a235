"""Launching kernels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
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


def _prepare(module: Module, name: str | None, check: bool, plugins: Iterable[object]) -> Kernel:
    entry = find_entry(module.body, name)
    registry = _running_registry(module.registry, check).extended(plugins)
    simplify = all(
        isinstance(impl.plugin, Family | Adapter) for impl in registry.hook.tilery_execute.get_hookimpls()
    ) and not (registry.hook.tilery_observe.get_hookimpls() or registry.hook.tilery_shadows.get_hookimpls())
    if simplify:
        registry = _with_fast_paths(registry)
    if module.globals is None:
        module.globals = allocate_globals(module.body)
    return Kernel(plan_kernel(entry, registry, simplify), module.globals)


@lru_cache(maxsize=16)
def _running_registry(registry: Registry, check: bool) -> Registry:
    built_in = {spec.name for family in ops.FAMILIES for spec in family.tilery_ops()}
    plugins: list[object] = [
        Adapter({op: plugin for op, plugin in registry.plugin_of.items() if op not in built_in})
    ]
    if check:
        from tilery.checker import Checker

        plugins.append(Checker())
    return registry.extended(plugins)


@lru_cache(maxsize=16)
def _with_fast_paths(registry: Registry) -> Registry:
    return registry.extended([affine])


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
