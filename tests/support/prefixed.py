"""Every built-in op again, as a third party's, under the prefix `x.`."""

from dataclasses import replace
from functools import lru_cache

import tilery
from tilery import ir, ops
from tilery.plugin import Family

FAMILY = Family("prefixed")
for spec in (spec for family in ops.FAMILIES for spec in family.tilery_ops() if spec.execute):
    options = {name: getattr(spec, name) for name in spec.__dataclass_fields__} | {
        "opcode": None,
        "aliases": (),
    }
    FAMILY.declare(f"x.{options.pop('name')}", options.pop("fields"), **options)
NAMES = {spec.name for spec in FAMILY.tilery_ops()}


def renamed(op):
    regions = tuple(ir.Region(region.arguments, list(map(renamed, region.ops))) for region in op.regions)
    return replace(op, name=f"x.{op.name}" if f"x.{op.name}" in NAMES else op.name, regions=regions)


@lru_cache(maxsize=8)
def with_family(registry):
    return registry.extended([FAMILY])


@lru_cache(maxsize=8)
def prefixed(module):
    return tilery.Module(ir.Module(list(map(renamed, module.body.ops))), with_family(module.registry))


def prefixing(launch):
    """A `launch` that runs the twins of a program's ops."""

    def launch_twin(program, *args, **options):
        module = program if isinstance(program, tilery.Module) else tilery.load(program)
        launch(prefixed(module), *args, **options)

    return launch_twin
