"""`tilery ops`."""

from __future__ import annotations

from argparse import Namespace
from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from tilery.bytecode.format import spell
from tilery.cli.usage import CommandError
from tilery.plugin import Attribute, Enum, Field, Operand, OpSpec
from tilery.plugin.registry import Registry
from tilery.program import default_registry


def list_ops(options: Namespace) -> int:
    registry = default_registry()
    if options.names:
        mnemonics = [name.removeprefix("cuda_tile.") for name in options.names]
        specs = [registry.spellings[_known("op", name, registry.spellings)] for name in mnemonics]
        print("\n\n".join("\n".join(_describe(spec, registry)) for spec in specs))
        return 0
    names = sorted(registry.specs)
    for noun, wanted, owner_of in (
        ("family", options.family, registry.family_of),
        ("plugin", options.plugin, registry.plugin_of),
    ):
        if wanted is not None:
            _known(noun, wanted, set(owner_of.values()))
            names = [name for name in names if owner_of[name] == wanted]
    groups: dict[str, list[str]] = defaultdict(list)
    width = max(map(len, names), default=0)
    for name in names:
        groups[_owner(name, registry)].append(f"  {name:{width}}  {registry.specs[name].summary}".rstrip())
    print("\n\n".join("\n".join([owner, *lines]) for owner, lines in sorted(groups.items())))
    return 0


def _known(noun: str, name: str, known: Collection[str]) -> str:
    if name in known:
        return name
    nearest = get_close_matches(name, known, n=1)
    advice = f"did you mean '{nearest[0]}'?" if nearest else "`tilery ops` lists them all"
    raise CommandError(f"there is no {noun} '{name}'; {advice}")


def _owner(name: str, registry: Registry) -> str:
    return f"{registry.family_of[name]} (plugin {registry.plugin_of[name]})"


def _describe(spec: OpSpec, registry: Registry) -> Iterator[str]:
    encoding = "none, text only" if spec.opcode is None else f"{spec.opcode}, since {spell(spec.since)}"
    rows = [
        ("family", _owner(spec.name, registry)),
        ("opcode", encoding),
        ("aliases", ", ".join(spec.aliases)),
        ("syntax", f"{spec.name} {spec.syntax}" if isinstance(spec.syntax, str) else ""),
        *((type(field).__name__.lower(), f"{field.name}: {_holds(field)}") for field in spec.fields),
        *(("region", region) for region in spec.regions),
    ]
    yield f"{spec.name}: {spec.summary}" if spec.summary else spec.name
    yield from (f"  {label:10} {text}" for label, text in rows if text)


def _holds(field: Field) -> str:
    if isinstance(field, Attribute):
        kind = field.kind
        what = " | ".join(kind.allowed or kind.cases) if isinstance(kind, Enum) else kind.value
    else:
        what = field.constraint.description + (" (any number)" if field.variadic else "")
    return what + (" (optional)" if isinstance(field, Attribute | Operand) and field.optional else "")
