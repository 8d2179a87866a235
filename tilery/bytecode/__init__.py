"""Tile IR bytecode, read and written from the op declarations alone."""

from __future__ import annotations

from tilery import ir
from tilery.bytecode.format import MAGIC, VERSIONS
from tilery.bytecode.reader.module import read
from tilery.plugin.fields import Version
from tilery.plugin.registry import Registry

__all__ = ["MAGIC", "VERSIONS", "read", "write"]


def write(module: ir.Module, registry: Registry, version: Version | None = None) -> bytes:
    """Encode a verified module: in `version`, or else the one it was read from, or else the newest."""
    from tilery.bytecode.writer.module import ModuleWriter  # a launch only ever reads

    return ModuleWriter(registry, version or module.version or VERSIONS[-1]).write(module)
