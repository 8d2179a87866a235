"""The header, the sections, and the globals and functions in them."""

from __future__ import annotations

from typing import Any

from tilery import ir
from tilery.bytecode import format
from tilery.bytecode.expansion import MAX_EXPANSION
from tilery.bytecode.format import FunctionFlag, Section
from tilery.bytecode.reader.attributes import Attributes
from tilery.bytecode.reader.cursor import Cursor, Strings, signed
from tilery.bytecode.reader.debug import DebugInfo
from tilery.bytecode.reader.ops import OpReader
from tilery.bytecode.reader.types import Types
from tilery.errors import InvalidProgram, Unsupported
from tilery.plugin.fields import Version
from tilery.plugin.registry import Registry

_SECTIONS = tuple(Section)


def read(data: bytes, registry: Registry) -> ir.Module:
    """Decode a module. It is well formed, but has yet to be verified."""
    file = Cursor(data, 0, len(data), "the file")
    version = _header(file)
    return _ModuleReader(_sections(file), version, registry, len(data)).read()


def _header(file: Cursor) -> Version:
    if not format.MAGIC.startswith(file.data[: len(format.MAGIC)]):
        raise InvalidProgram("not Tile IR bytecode: the magic number is wrong", 0)
    file.skip(len(format.MAGIC))
    major, minor, tag_low, tag_high = file.take(4)
    version, tag = (major, minor), tag_low | tag_high << 8
    if version not in format.VERSIONS or tag & ~format.PREVIEW_BIT:
        name = format.spell(version) + (f".{tag}" if tag & ~format.PREVIEW_BIT else "")
        raise Unsupported(
            f"unsupported bytecode version {name}: tilery reads {format.KNOWN_VERSIONS}", file.last
        )
    if tag:
        # The header does not say which. Foreign calls are the only one that cuda-tile can write.
        feature = "a preview feature, such as foreign calls ('simt')"
        raise Unsupported(f"the bytecode uses {feature}; tilery supports none", file.last + 2)
    return version


def _sections(file: Cursor) -> dict[Section, Cursor]:
    """Functions precede the tables that they use, so all sections are found before any is read."""
    sections: dict[Section, Cursor] = {}
    while (lead := file.byte()) != Section.END:
        number = lead & ~format.SECTION_IS_ALIGNED
        if not 0 < number < len(_SECTIONS):
            raise file.error(f"unknown section {number}")
        section = _SECTIONS[number]
        name = f"the {section.name.lower()} section"
        if section in sections:
            raise file.error(f"{name} occurs twice")
        size = file.count(f"bytes of {name}")
        if lead & format.SECTION_IS_ALIGNED:
            alignment = file.varint()
            if alignment.bit_count() != 1:
                raise file.error(f"the alignment of {name} is {alignment}, not a power of two")
            file.align(alignment)
        sections[section] = file.part(size, name)
    if file.remaining:
        raise InvalidProgram(f"{file.remaining} bytes follow the end of the bytecode", file.position)
    return sections


class _ModuleReader:
    def __init__(
        self, sections: dict[Section, Cursor], version: Version, registry: Registry, size: int
    ) -> None:
        self._sections = sections
        self._version = version
        strings = Strings(sections.get(Section.STRING))
        self._types = Types(sections.get(Section.TYPE), version)
        self._attributes = Attributes(strings, self._types, sections.get(Section.CONSTANT), size)
        self._debug = DebugInfo(sections.get(Section.DEBUG), strings)
        self._ops = OpReader(registry, version, self._types, self._attributes)

    def read(self) -> ir.Module:
        module = ir.Module(version=self._version)
        if cursor := self._sections.get(Section.PRODUCER):
            module.producer = self._attributes.string(cursor) or None
        if cursor := self._sections.get(Section.GLOBAL):
            module.ops += [self._global(cursor) for _ in range(cursor.count("globals"))]
        if cursor := self._sections.get(Section.FUNCTION):
            module.ops += [self._function(cursor) for _ in range(cursor.count("functions"))]
        return module

    def _global(self, cursor: Cursor) -> ir.Op:
        position = cursor.position
        attributes: dict[str, Any] = {
            "sym_name": self._attributes.symbol(cursor),
            "value": self._attributes.dense(cursor, self._types.read(cursor)),
            "alignment": signed(cursor.varint()),
            "constant": False,
            "symbol_visibility": format.VISIBILITIES[0],
        }
        if self._version >= format.GLOBAL_VISIBILITY:
            attributes["symbol_visibility"] = cursor.choice(format.VISIBILITIES, "visibility")
            attributes["constant"] = bool(cursor.varint())
        return ir.Op(ir.GLOBAL, attributes=attributes, position=position)

    def _function(self, cursor: Cursor) -> ir.Op:
        position = cursor.position
        name = self._attributes.symbol(cursor)
        signature = self._types.read_as(cursor, ir.FunctionType, "a function type")
        self._attributes.expand(MAX_EXPANSION * len(signature.inputs), cursor)
        flags = cursor.flags(len(FunctionFlag), "a function")
        if not flags & FunctionFlag.KERNEL:
            raise Unsupported(f"{name!r} is a device function; tilery supports only entries", position)
        if signature.results:
            raise InvalidProgram(f"the entry {name!r} must not return values", position)
        locations = self._debug.locations(cursor)
        is_recent = self._version >= format.ARGUMENT_ATTRIBUTES
        hints = self._attributes.entry_hints(cursor) if is_recent or flags & FunctionFlag.HINTS else {}
        argument_attributes = self._attributes.argument_attributes(cursor) if is_recent else ()
        attributes = {
            "sym_name": name,
            "arg_attrs": argument_attributes if any(item != {} for item in argument_attributes) else None,
            "res_attrs": None,
            "optimization_hints": hints or None,
        }
        location = next(locations)
        code = cursor.part(cursor.count("bytes of code"), "the function's code")
        body = self._ops.read(code, signature.inputs, locations)
        return ir.Op(ir.ENTRY, attributes=attributes, regions=(body,), location=location, position=position)
