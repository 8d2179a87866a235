"""The header, the sections, and the globals and functions in them."""

from __future__ import annotations

from tilery import ir
from tilery.bytecode import format
from tilery.bytecode.format import AttributeTag, FunctionFlag, Section
from tilery.bytecode.writer.attributes import Attributes
from tilery.bytecode.writer.debug import DebugInfo
from tilery.bytecode.writer.encoder import Encoder, Inexpressible, Strings, require
from tilery.bytecode.writer.ops import OpWriter, refusal
from tilery.bytecode.writer.types import Types
from tilery.errors import Unsupported
from tilery.plugin.fields import Version
from tilery.plugin.registry import Registry

_ALIGNMENTS = {Section.FUNCTION: 8, Section.CONSTANT: 8, Section.DEBUG: 8, Section.TYPE: 4, Section.STRING: 4}


class ModuleWriter:
    """Writes one module."""

    def __init__(self, registry: Registry, version: Version) -> None:
        if version not in format.VERSIONS:
            name = format.spell(version)
            raise Unsupported(f"unsupported bytecode version {name}: tilery writes {format.KNOWN_VERSIONS}")
        self._version = version
        self._strings = Strings()
        self._types = Types(version)
        self._attributes = Attributes(self._strings, self._types, version)
        self._debug = DebugInfo(self._strings, version)
        self._ops = OpWriter(registry, version, self._types, self._attributes, self._debug)

    def write(self, module: ir.Module) -> bytes:
        functions = Encoder().varints(sum(op.name == ir.ENTRY for op in module.ops))
        global_count = sum(op.name == ir.GLOBAL for op in module.ops)
        globals = Encoder().varints(global_count)
        for op in module.ops:
            try:
                if op.name == ir.ENTRY:
                    self._function(functions, op)
                elif op.name == ir.GLOBAL:
                    self._global(globals, op)
                else:
                    raise Inexpressible(f"bytecode holds only entries and globals, not '{op.name}'")
            except Inexpressible as reason:
                raise refusal(op, reason) from None
        # The tables come after everything that adds to them.
        return self._file(
            {
                Section.PRODUCER: self._producer(module.producer),
                Section.FUNCTION: functions,
                Section.GLOBAL: globals if global_count else None,
                Section.CONSTANT: self._attributes.constants.append_to(Encoder()),
                Section.DEBUG: self._debug.section(),
                Section.TYPE: self._types.append_to(Encoder()),
                Section.STRING: self._strings.append_to(Encoder()),
            }
        )

    def _file(self, sections: dict[Section, Encoder | None]) -> bytes:
        out = Encoder(format.MAGIC + bytes([*self._version, 0, 0]))
        for section, contents in sections.items():
            if contents is None:
                continue
            alignment = _ALIGNMENTS.get(section)
            out.append(section | (format.SECTION_IS_ALIGNED if alignment else 0))
            out.varints(len(contents))
            if alignment:
                out.varints(alignment).align(alignment)
            out.extend(contents)
        out.append(Section.END)
        return bytes(out)

    def _producer(self, producer: str | None) -> Encoder | None:
        if not producer:
            return None
        try:
            require(format.PRODUCER_SECTION, self._version, "a module's producer")
            return Encoder().varints(self._strings.of(producer))
        except Inexpressible as reason:
            raise Unsupported(str(reason)) from None

    def _global(self, out: Encoder, op: ir.Op) -> None:
        out.varints(self._strings.of(op.attributes["sym_name"]))
        self._attributes.dense(out, op.attributes["value"], typed=True)
        out.varints(op.attributes["alignment"])
        marks = format.VISIBILITIES.index(op.attributes["symbol_visibility"]), op.attributes["constant"]
        if any(marks):
            require(format.GLOBAL_VISIBILITY, self._version, "a private or constant global")
        if self._version >= format.GLOBAL_VISIBILITY:
            out.varints(*marks)

    def _function(self, out: Encoder, entry: ir.Op) -> None:
        (body,) = entry.regions
        signature = ir.FunctionType(tuple(parameter.type for parameter in body.arguments))
        hints = entry.attributes["optimization_hints"] or {}
        argument_attributes = entry.attributes["arg_attrs"] or ()
        if any(argument_attributes):
            require(format.ARGUMENT_ATTRIBUTES, self._version, "an attribute on a parameter")
        is_recent = self._version >= format.ARGUMENT_ATTRIBUTES
        flags = FunctionFlag.KERNEL | (FunctionFlag.HINTS if hints and not is_recent else 0)
        out.varints(self._strings.of(entry.attributes["sym_name"]), self._types.of(signature), int(flags))
        out.varints(self._debug.begin_function(entry))
        if hints or is_recent:
            self._attributes.hints(out.varints(AttributeTag.HINTS), hints)
        if is_recent:
            self._attributes.tagged(out, argument_attributes)
        code = self._ops.write(body)
        out.varints(len(code)).extend(code)
