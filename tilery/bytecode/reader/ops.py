"""The ops of a function."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tilery import ir
from tilery.bytecode.format import spell
from tilery.bytecode.layout import OpLayout, layout_of
from tilery.bytecode.reader.attributes import Attributes
from tilery.bytecode.reader.cursor import Cursor
from tilery.bytecode.reader.types import Types
from tilery.errors import InvalidProgram, Unsupported
from tilery.limits import MAX_NESTING
from tilery.plugin import Kind
from tilery.plugin.fields import Version
from tilery.plugin.registry import Registry

# cuTile.jl writes `fpowi` with an opcode of its own.
_FOREIGN_OPCODES = {130: 121}


class OpReader:
    """Values are numbered as they are defined, and a region's numbers are used again after it."""

    def __init__(self, registry: Registry, version: Version, types: Types, attributes: Attributes) -> None:
        self._registry = registry
        self._version = version
        self._types = types
        self._attributes = attributes
        self._layouts: dict[int, OpLayout] = {}
        self._values: list[ir.Value] = []
        self._locations: Iterator[ir.Location | None] = iter(())

    def read(
        self, cursor: Cursor, parameters: tuple[ir.Type, ...], locations: Iterator[ir.Location | None]
    ) -> ir.Region:
        body = ir.Region(tuple(map(ir.Value, parameters)))
        self._values = list(body.arguments)
        self._locations = locations
        while cursor.position < cursor.end:
            body.ops.append(self._op(cursor, 1))
        return body

    def _op(self, cursor: Cursor, depth: int) -> ir.Op:
        position = cursor.position
        opcode = cursor.varint()
        layout = self._layouts.get(opcode) or self._look_up(opcode, position)
        spec = layout.spec
        location = next(self._locations)
        results = numbered = self._results(cursor, layout)
        if layout.late_results:
            results += tuple(ir.Value(ir.TOKEN) for _ in range(layout.late_results))
        flags = cursor.flags(len(layout.bits), spec.name) if layout.bits else 0
        attributes = self._op_attributes(cursor, layout, flags, results[0].type if results else None)
        operands = self._operands(cursor, layout, flags)
        regions = self._regions(cursor, layout, depth) if spec.regions else ()
        self._values += numbered
        op = ir.Op(spec.name, operands, attributes, results, regions, location, position)
        for name in layout.per_index:
            if attributes[name] == layout.all_false(op):
                attributes[name] = ()
        return op

    def _look_up(self, opcode: int, position: int) -> OpLayout:
        opcodes = self._registry.opcodes
        spec = opcodes.get(opcode) or opcodes.get(_FOREIGN_OPCODES.get(opcode, opcode))
        if spec is None:
            raise Unsupported(f"unsupported opcode {opcode}: no loaded plugin declares it", position)
        if spec.name in (ir.ENTRY, ir.GLOBAL):
            raise InvalidProgram(f"'{spec.name}' cannot stand inside a function", position)
        if spec.since > self._version and spec.opcode == opcode:
            needed, found = spell(spec.since), spell(self._version)
            raise InvalidProgram(f"'{spec.name}' needs bytecode {needed}, and the file is {found}", position)
        self._layouts[opcode] = layout_of(spec, self._version)
        return self._layouts[opcode]

    def _results(self, cursor: Cursor, layout: OpLayout) -> tuple[ir.Value, ...]:
        count = declared = len(layout.results)
        if layout.counts_results:
            count = cursor.count("results")
            if count < declared - 1 if layout.variadic_results else count != declared:
                raise cursor.error(f"'{layout.spec.name}' cannot have {count} results")
        return tuple([ir.Value(self._types.of_value(cursor)) for _ in range(count)])

    def _op_attributes(
        self, cursor: Cursor, layout: OpLayout, flags: int, result: ir.Type | None
    ) -> dict[str, Any]:
        attributes = layout.default_attributes.copy()
        for field in layout.attributes:
            if field.kind is Kind.FLAG:
                attributes[field.name] = bool(flags & layout.bits[field.name])
            elif field.optional and not flags & layout.bits[field.name]:
                attributes[field.name] = None
            else:
                attributes[field.name] = self._attributes.declared(cursor, field.kind, result)
        return attributes

    def _operands(self, cursor: Cursor, layout: OpLayout, flags: int) -> dict[str, Any]:
        operands: dict[str, Any] = layout.default_operands.copy()
        count = 0
        if layout.one_operand_count:
            fixed = len(layout.operands) - 1
            count = cursor.count("operands") - fixed
            if count < 0:
                raise cursor.error(f"'{layout.spec.name}' needs at least {fixed} operands")
        for field in layout.operands:
            if field.variadic:
                if not layout.one_operand_count:
                    count = cursor.count("operands")
                operands[field.name] = tuple([self._value(cursor) for _ in range(count)])
            elif not field.optional or flags & layout.bits[field.name]:
                operands[field.name] = self._value(cursor)
        return operands

    def _value(self, cursor: Cursor) -> ir.Value:
        number = cursor.varint()
        if number >= len(self._values):
            raise cursor.error(f"value {number} is used where only {len(self._values)} are defined")
        return self._values[number]

    def _regions(self, cursor: Cursor, layout: OpLayout, depth: int) -> tuple[ir.Region, ...]:
        count, declared = cursor.varint(), len(layout.spec.regions)
        if count != declared:
            raise cursor.error(f"'{layout.spec.name}' has {count} regions instead of {declared}")
        if depth >= MAX_NESTING:
            raise cursor.error(f"regions exceed the nesting limit of {MAX_NESTING}")
        return tuple([self._region(cursor, depth + 1) for _ in range(count)])

    def _region(self, cursor: Cursor, depth: int) -> ir.Region:
        blocks = cursor.varint()
        if blocks == 0:
            return ir.Region()
        if blocks > 1:
            raise cursor.error(f"a region has one block, not {blocks}")
        region = ir.Region(tuple(map(ir.Value, self._types.of_values(cursor, "arguments"))))
        count = cursor.count("ops")
        if count == 0:
            raise cursor.error("a block has no ops, not even a terminator")
        outer = len(self._values)
        self._values += region.arguments
        for _ in range(count):
            region.ops.append(self._op(cursor, depth))
        del self._values[outer:]
        return region
