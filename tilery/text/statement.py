"""Reads one statement as an op. This is the `Parser` that the parse hook is given."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tilery import ir
from tilery.errors import InvalidProgram, PluginError
from tilery.plugin.fields import TOKEN, Attribute, Enum, Kind, Operand, Result
from tilery.plugin.spec import OpSpec
from tilery.plugin.syntax import Statement
from tilery.text import patterns
from tilery.text.attributes import describe_enum
from tilery.text.cursor import Cursor, describe_choice
from tilery.text.generic import SEGMENT_SIZES, read_generic
from tilery.text.scope import Scope
from tilery.text.tree import Block, Item
from tilery.text.types import starts_type

_OPENING_OF_KIND = {
    Kind.INT: ("NUMBER",),
    Kind.STRING: ("STRING",),
    Kind.SYMBOL: ("SYMBOL",),
    Kind.DENSE: ("LESSTHAN",),
    Kind.HINTS: ("LESSTHAN",),
    **dict.fromkeys((Kind.INTS, Kind.BOOLS, Kind.ARRAY), ("LSQB",)),
}


class StatementParser:
    spec: OpSpec
    op: ir.Op

    def __init__(self, scope: Scope, cursor: Cursor, generic: bool) -> None:
        self.scope = scope
        self.cursor = cursor
        self.generic = generic
        self.bodies: list[tuple[ir.Region, Block]] = []
        """Regions are filled in later, so that nesting costs no stack in hooks."""
        self.segment_sizes: tuple[int, ...] | None = None
        self._uses: dict[ir.Value, Item] = {}
        self._result_types: dict[str, list[ir.Type]] = {}
        self._result_count = 0

    def parse(self, spec: OpSpec, statement: Statement) -> ir.Op:
        self.spec, self._result_count = spec, statement.result_count
        self.op = op = ir.Op(
            spec.name,
            {operand.name: () if operand.variadic else None for operand in spec.operands},
            {attribute.name: attribute.default for attribute in spec.attributes},
            regions=tuple(ir.Region() for _ in spec.regions),
        )
        if self.generic:
            read_generic(self)
            return op
        if isinstance(spec.syntax, str):
            self.read(spec.syntax)
        else:
            spec.syntax.parse(self, op)
        self._skip_dictionary(surely=True)
        if spec.results and not op.results:
            op.results = tuple(ir.Value(t) for result in spec.results for t in self._types_of(result))
        return op

    def read(self, syntax: str) -> None:
        self._follow(patterns.compile_syntax(self.spec, syntax))

    def accept(self, literal: str) -> bool:
        if literal in (":", "->"):
            self._skip_dictionary()
        return self.cursor.accept(literal)

    def expect(self, *literals: str) -> None:
        for literal in literals:
            if not self.cursor.accept(literal):
                self._skip_dictionary(surely=True)
                self.cursor.expect(literal)

    def integer(self) -> int:
        return self.cursor.integer()

    def type(self) -> ir.Type:
        return self.scope.types.read(self.cursor)

    def types(self) -> list[ir.Type]:
        return self.scope.types.read_list(self.cursor)

    def at_value(self) -> bool:
        if self.cursor.next.type == "VALUE":
            return True
        self.cursor.decline("a value such as %name")
        return False

    def operand(self) -> ir.Value:
        value = self.scope.read_value(self.cursor)
        self._uses[value] = self.cursor.last
        return value

    def check_type(self, operand: ir.Value, spelled: ir.Type) -> None:
        if operand.type is not spelled and operand.type != spelled:
            use = self._uses.get(operand, self.cursor.last)
            raise self.cursor.error(f"{use.text} is a {operand.type}, but is used here as a {spelled}", use)

    def name(self) -> str:
        name = self.cursor.take("VALUE", "a name such as %name").text[1:]
        if "#" in name:
            raise self.error("the name of a new value cannot have a '#'")
        return name

    def parameters(self) -> list[tuple[ir.Value, dict[str, Any]]]:
        return self.cursor.listed("(", self._parameter)

    def region(self, arguments: Sequence[ir.Value] = ()) -> ir.Region:
        self._skip_dictionary()
        block = self.cursor.next
        if not isinstance(block, Block):
            raise self.cursor.expected("'{' and a region")
        self.cursor.skip()
        region = ir.Region(tuple(arguments))
        self.bodies.append((region, block))
        return region

    def error(self, message: str) -> InvalidProgram:
        return self.cursor.error(message)

    def read_dictionary(self) -> None:
        """Declared attributes go into the op. Others are dropped, as they would be by bytecode."""
        kinds = {attribute.name: attribute.kind for attribute in self.spec.attributes}
        kinds[SEGMENT_SIZES] = Kind.INTS
        reader = self.scope.attributes
        entries = reader.dictionary(
            self.cursor,
            lambda key: reader.declared(self.cursor, kinds[key]) if key in kinds else reader.any(self.cursor),
        )
        for key in entries.keys() & kinds.keys():
            if entries[key] is True and kinds[key] not in (Kind.FLAG, Kind.BOOL):
                raise self.error(f"expected a value for the attribute '{key}'")
        self.segment_sizes = entries.get(SEGMENT_SIZES, self.segment_sizes)
        self.op.attributes.update((key, entries[key]) for key in entries.keys() & self.op.attributes.keys())

    def _skip_dictionary(self, surely: bool = False) -> None:
        """A dictionary may stand before any punctuation or region, and at the end."""
        cursor = self.cursor
        if cursor.next.type == "DICTIONARY_BRACE" or cursor.accept("attributes"):
            self.read_dictionary()
        elif surely and isinstance(block := cursor.next, Block):
            runs = block.statements
            if not runs or (len(runs) == 1 and len(runs[0].items) == 1 and runs[0].items[0].text != "return"):
                self.read_dictionary()

    def _parameter(self) -> tuple[ir.Value, dict[str, Any]]:
        name = self.name()
        self.cursor.expect(":")
        value = ir.Value(self.type(), name)
        attributes = self.scope.attributes.any(self.cursor) if self.cursor.next.text == "{" else {}
        self.scope.locations.trailing(self.cursor)
        return value, attributes

    def _follow(self, steps: patterns.Steps) -> None:
        for _, step in steps:
            if isinstance(step, patterns.Literal):
                self.expect(step.text)
            elif isinstance(step, Operand):
                self.op.operands[step.name] = self._operands() if step.variadic else self.operand()
            elif isinstance(step, patterns.Types):
                self._read_types(step)
            elif isinstance(step, Attribute):
                self.op.attributes[step.name] = self.scope.attributes.declared(self.cursor, step.kind)
            elif isinstance(step, patterns.Maybe):
                if self._comes_next(step):
                    self._follow(step.steps)
            elif isinstance(step, patterns.Flags):
                while self.cursor.next.text in step.names:
                    self.op.attributes[self.cursor.skip().text] = True
            else:
                arguments = [value for value, _ in self.parameters()] if step.with_parameters else []
                regions = list(self.op.regions)
                regions[step.region] = self.region(arguments)
                self.op.regions = tuple(regions)

    def _operands(self) -> tuple[ir.Value, ...]:
        cursor = self.cursor
        values = [self.operand()] if cursor.next.type == "VALUE" else []
        while values and cursor.next.text == "," and cursor.after_next().type == "VALUE":
            cursor.skip()
            values.append(self.operand())
        return tuple(values)

    def _comes_next(self, group: patterns.Maybe) -> bool:
        if isinstance(group.anchor, patterns.Types):
            fields = group.anchor.fields
            if all(isinstance(field, Operand) for field in fields):
                return any(patterns.values_of(self.spec, self.op, field) for field in fields)
        self._skip_dictionary()
        first, item = group.steps[0][1], self.cursor.next
        if isinstance(first, patterns.Literal):
            return item.text == first.text
        if isinstance(first, Operand):
            return item.type == "VALUE"
        if isinstance(first, patterns.Flags):
            return item.text in first.names
        if isinstance(first, patterns.Body):
            return item.text == ("(" if first.with_parameters else "{")
        if not isinstance(first, Attribute) or first.kind is Kind.TYPE:
            return starts_type(self.cursor)
        if not isinstance(first.kind, Enum):
            return item.type in _OPENING_OF_KIND.get(first.kind, ("WORD",))
        if item.text.strip('"') in first.kind.cases:
            return True
        self.cursor.decline(describe_choice(describe_enum(first.kind), first.kind.cases))
        return False

    def _read_types(self, step: patterns.Types) -> None:
        field = step.fields[0]
        if len(step.fields) == 1 and field.variadic:
            if isinstance(field, Operand):
                self._read_operand_types(self.op.variadic(field.name), step.shared)
                return
            if not step.shared:
                self._result_types[field.name] = self.types()
                return
        spelled = self.type()
        for field in step.fields:
            if isinstance(field, Result):
                count = self._result_count - len(self.spec.results) + 1 if field.variadic else 1
                self._result_types[field.name] = [spelled] * count
            else:
                for value in patterns.values_of(self.spec, self.op, field):
                    self.check_type(value, spelled)

    def _read_operand_types(self, values: tuple[ir.Value, ...], shared: bool) -> None:
        cursor = self.cursor
        spelled = [self.type()] if values else []
        more = cursor.next.text == "," and cursor.after_next().text.removeprefix("!cuda_tile.") != "token"
        if shared and not more:
            spelled *= len(values)
        while len(spelled) < len(values):
            if not cursor.accept(","):
                raise cursor.expected(f"a type for each of the {len(values)} operands")
            spelled.append(self.type())
        for value, value_type in zip(values, spelled):
            self.check_type(value, value_type)

    def _types_of(self, result: Result) -> list[ir.Type]:
        if result.name in self._result_types or result.variadic:
            return self._result_types.get(result.name, [])
        if result.constraint is TOKEN:
            return [ir.TOKEN]
        raise PluginError(f"the syntax of the op '{self.spec.name}' gives no type for ${result.name}")
