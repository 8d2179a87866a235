"""A set of plugins and the ops that they declare."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import pluggy

from tilery.errors import KernelFault, PluginError
from tilery.findings import sink
from tilery.ir import Op
from tilery.plugin import hooks
from tilery.plugin.family import Family
from tilery.plugin.spec import OpSpec
from tilery.plugin.syntax import Parser, Statement
from tilery.plugin.tools import tools_in_use


class _DeclaredSyntax:
    """The parse hook of plugins that list ops but do not parse them."""

    def __init__(self, spellings: dict[str, OpSpec]) -> None:
        self._spellings = spellings

    @hooks.hookimpl(trylast=True)
    def tilery_parse(self, statement: Statement, parser: Parser) -> Op | None:
        spec = self._spellings.get(statement.mnemonic)
        return None if spec is None else parser.parse(spec, statement)


class Registry:
    """Immutable once built. `plugins` are pairs of a name and a pluggy plugin."""

    def __init__(self, plugins: Iterable[tuple[str, object]]) -> None:
        self._plugins = tuple(plugins)
        manager = pluggy.PluginManager(hooks.PROJECT)
        manager.add_hookspecs(hooks)
        for name, plugin in self._plugins:
            try:
                manager.register(plugin, name)
                manager.check_pending()
            except (ValueError, pluggy.PluginValidationError) as error:
                raise PluginError(f"plugin '{name}' cannot be registered: {error}") from error
            if not manager.get_hookcallers(plugin):
                raise PluginError(f"plugin '{name}' is neither a Family nor an object with hooks")
        self.hook: Any = manager.hook
        self.specs: dict[str, OpSpec] = {}
        """By mnemonic."""
        self.spellings: dict[str, OpSpec] = {}
        """By mnemonic and alias."""
        self.opcodes: dict[int, OpSpec] = {}
        self.plugin_of: dict[str, str] = {}
        self.family_of: dict[str, str] = {}
        for lister in manager.hook.tilery_ops.get_hookimpls():
            for spec in _listed_ops(lister):
                self._add(spec, lister.plugin_name, getattr(lister.plugin, "name", lister.plugin_name))
        listers = {name for name, plugin in self._plugins if type(plugin) is not Family}
        listed = {name: spec for name, spec in self.spellings.items() if self.plugin_of[spec.name] in listers}
        manager.register(_DeclaredSyntax(listed))

    def extended(self, plugins: Iterable[object], numbered: bool = False) -> Registry:
        """A registry that has these plugins too. If they are `numbered`, several may have one name."""
        known = {id(plugin) for _, plugin in self._plugins}
        new = {id(plugin): plugin for plugin in plugins if id(plugin) not in known}.values()
        extra = [(plugin_name(p) + f" ({n})" * numbered, p) for n, p in enumerate(new, 1)]
        return Registry([*self._plugins, *extra]) if extra else self

    def _add(self, spec: OpSpec, plugin: str, family: str) -> None:
        claims = [(f"the op '{name}'", self.spellings.get(name)) for name in (spec.name, *spec.aliases)]
        if spec.opcode is not None:
            claims.append((f"opcode {spec.opcode}", self.opcodes.get(spec.opcode)))
        for claim, rival in claims:
            if rival is not None:
                first, second = sorted((self.plugin_of[rival.name], plugin))
                raise PluginError(f"plugins '{first}' and '{second}' both declare {claim}")
        questions = {name: getattr(spec, name) for name in ("effects", "scratch_bytes", "ordering")}
        blamed = {name: _blamed(ask, name, plugin) for name, ask in questions.items() if callable(ask)}
        spec = replace(spec, **blamed) if blamed else spec
        self.specs[spec.name] = spec
        self.spellings.update(dict.fromkeys((spec.name, *spec.aliases), spec))
        if spec.opcode is not None:
            self.opcodes[spec.opcode] = spec
        self.plugin_of[spec.name] = plugin
        self.family_of[spec.name] = family


def report(finding: KernelFault) -> None:
    """`Context.report`, for a finding outside any launch."""
    tools = in_use.tools if (in_use := tools_in_use.get()) else ()
    hook = _installed().extended(tools, numbered=True).hook
    if not sink.goes_on(finding, hook, {}):
        sink.raised(finding, hook)
        raise finding


@cache
def _installed() -> Registry:
    return Registry(installed_plugins())


def plugin_name(plugin: object) -> str:
    return getattr(plugin, "name", None) or getattr(plugin, "__name__", None) or type(plugin).__name__


def installed_plugins() -> Iterator[tuple[str, object]]:
    """The plugins of the entry-point group `tilery`, in name order."""
    from importlib.metadata import entry_points

    for point in sorted(entry_points(group=hooks.PROJECT), key=lambda point: point.name):
        try:
            plugin = point.load()
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise PluginError(f"plugin '{point.name}' ({point.value}) failed to import: {cause}") from error
        yield point.name, plugin


def _blamed(ask: Callable[..., Any], name: str, plugin: str) -> Any:
    """`ask`, with the plugin's name on any exception."""

    def asked(op: Op, *args: Any) -> Any:
        try:
            return ask(op, *args)
        except Exception as error:
            raise PluginError(f"`{name}` of '{op.name}' in plugin '{plugin}' raised {error!r}") from error

    return asked


def _listed_ops(lister: pluggy.HookImpl) -> list[OpSpec]:
    try:
        listed: Any = lister.function()
        specs = list(listed or ())
    except Exception as error:
        raise PluginError(f"plugin '{lister.plugin_name}' failed to list its ops: {error}") from error
    if not all(isinstance(spec, OpSpec) for spec in specs):
        raise PluginError(f"plugin '{lister.plugin_name}' listed something that is not an OpSpec")
    return specs
