"""Reads one statement as an op. This is the `Parser` that the parse hook is given."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tilery import ir
from tilery.errors import InvalidProgram, PluginError
from tilery.plugin.fields import TOKEN, Attribute, Enum, Kind, Operand, Result
from tilery.plugin.spec import OpSpec
from tilery.plugin.syntax import Statement
from tilery.text import literals, patterns
from tilery.text.cursor import Cursor
from tilery.text.generic import SEGMENT_SIZES, read_generic
from tilery.text.reader import Reader, describe
from tilery.text.scope import ValueScope
from tilery.text.transformer import TYPE_NAMES
from tilery.text.tree import Token, Tree, subtrees

_OPENING_OF_KIND = {
    Kind.INT: ("NUMBER",),
    Kind.STRING: ("STRING", "GENERIC_NAME"),
    Kind.SYMBOL: ("SYMBOL",),
    Kind.DENSE: ("LESSTHAN", "CONSTANT_BRACKET"),
    Kind.HINTS: ("LESSTHAN",),
    **dict.fromkeys((Kind.INTS, Kind.BOOLS, Kind.ARRAY), ("LSQB",)),
}


class StatementParser:
    spec: OpSpec
    op: ir.Op

    def __init__(self, scope: ValueScope, reader: Reader, cursor: Cursor, generic: Tree | None) -> None:
        self._scope = scope
        self.reader = reader
        self.cursor = cursor
        self.generic = generic
        self.unfilled: list[tuple[ir.Region, Tree]] = []
        """Regions are filled in later, so that nesting costs no stack in hooks."""
        self.segment_sizes: tuple[int, ...] | None = None
        self._uses: dict[ir.Value, Token] = {}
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
            read_generic(self, self.generic)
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
        digits = self.cursor.take("NUMBER", "an integer")
        with self.cursor.source.blaming(digits.start_pos):
            return literals.to_integer(digits)

    def type(self) -> ir.Type:
        return self.reader.read(self.cursor.phrase("a type", typed=self.cursor.token.value == "("), "type")

    def types(self) -> list[ir.Type]:
        types = [self.type()]
        while self.cursor.accept(","):
            types.append(self.type())
        return types

    def at_value(self) -> bool:
        if self.cursor.token.type == "VALUE":
            return True
        self.cursor.decline("a value such as %name")
        return False

    def operand(self) -> ir.Value:
        return self.use(self.cursor.take("VALUE", "a value such as %name"))

    def use(self, token: Token) -> ir.Value:
        value = self._scope.find(token)
        self._uses[value] = token
        return value

    def check_type(self, operand: ir.Value, spelled: ir.Type) -> None:
        if operand.type is not spelled and operand.type != spelled:
            use = self._uses.get(operand)
            raise self.cursor.error(
                f"{use or 'this'} is a {operand.type}, but is used here as a {spelled}", use
            )

    def name(self) -> str:
        token = self.cursor.take("VALUE", "a name such as %name")
        with self.cursor.source.blaming(token.start_pos):
            return literals.to_new_name(token)

    def parameters(self) -> list[tuple[ir.Value, dict[str, Any]]]:
        if self.cursor.token.value != "(":
            raise self.cursor.expected("'('")
        return self.reader.parameters(self.cursor.phrase("parameters"))

    def region(self, arguments: Sequence[ir.Value] = ()) -> ir.Region:
        self._skip_dictionary()
        if not self.cursor.at("region"):
            raise self.cursor.expected("'{' and a region")
        return self.add_region(self.cursor.skip(), arguments)

    def add_region(self, tree: Tree, arguments: Sequence[ir.Value] = ()) -> ir.Region:
        region = ir.Region(tuple(arguments))
        self.unfilled.append((region, tree))
        return region

    def error(self, message: str) -> InvalidProgram:
        return self.cursor.error(message)

    def read_dictionary(self, tree: Tree) -> None:
        """Declared attributes go into the op. Others are dropped, as they would be by bytecode."""
        kinds = {attribute.name: attribute.kind for attribute in self.spec.attributes}
        entries = self.reader.dictionary(tree, kinds | {SEGMENT_SIZES: Kind.INTS})
        self.segment_sizes = entries.get(SEGMENT_SIZES, self.segment_sizes)
        self.op.attributes.update((key, entries[key]) for key in entries.keys() & kinds.keys())

    def _skip_dictionary(self, surely: bool = False) -> None:
        """A dictionary may stand before any punctuation or region, and at the end."""
        cursor = self.cursor
        if cursor.token.type == "DICTIONARY_BRACE" or cursor.accept("attributes"):
            if cursor.token.value != "{":
                raise cursor.expected("'{'")
            self.read_dictionary(cursor.skip())
        elif surely and cursor.at("region"):
            inside = [item for statement in subtrees(cursor.next) for item in statement.children]
            if len(inside) <= 1 and "return" not in inside:
                self.read_dictionary(cursor.skip())

    def _attribute(self, kind: Kind | Enum) -> Any:
        if kind is Kind.TYPE:
            return self.type()
        return self.reader.declared(self.cursor.phrase(describe(kind), typed=kind is Kind.DENSE), kind)

    def _follow(self, terms: patterns.Pattern) -> None:
        for _, term in terms:
            if isinstance(term, patterns.Literal):
                # An empty list between two commas leaves just one.
                if term.text != "," or self.cursor.last != ",":
                    self.expect(term.text)
            elif isinstance(term, Operand):
                self.op.operands[term.name] = self._operands() if term.variadic else self.operand()
            elif isinstance(term, patterns.Types):
                self._read_types(term)
            elif isinstance(term, Attribute):
                self.op.attributes[term.name] = self._attribute(term.kind)
            elif isinstance(term, patterns.Maybe):
                if self._comes_next(term):
                    self._follow(term.terms)
            elif isinstance(term, patterns.Flags):
                while self.cursor.token.value in term.names:
                    self.op.attributes[self.cursor.skip_token().value] = True
            else:
                arguments = [value for value, _ in self.parameters()] if term.with_parameters else []
                regions = list(self.op.regions)
                regions[term.region] = self.region(arguments)
                self.op.regions = tuple(regions)

    def _operands(self) -> tuple[ir.Value, ...]:
        cursor = self.cursor
        values = [self.operand()] if cursor.token.type == "VALUE" else []
        while values and cursor.token.value == "," and cursor.after_next().type == "VALUE":
            cursor.skip()
            values.append(self.operand())
        return tuple(values)

    def _comes_next(self, group: patterns.Maybe) -> bool:
        if isinstance(group.anchor, patterns.Types):
            fields = group.anchor.fields
            if all(isinstance(field, Operand) for field in fields):
                return any(patterns.values_of(self.spec, self.op, field) for field in fields)
        self._skip_dictionary()
        first, token = group.terms[0][1], self.cursor.token
        if isinstance(first, patterns.Literal):
            return token.value == first.text
        if isinstance(first, Operand):
            return token.type == "VALUE"
        if isinstance(first, patterns.Flags):
            return token.value in first.names
        if isinstance(first, patterns.RegionField):
            return token.value == ("(" if first.with_parameters else "{")
        if not isinstance(first, Attribute) or first.kind is Kind.TYPE:
            return token.value.partition("<")[0] in TYPE_NAMES or token.value[:1] in ("!", "(")
        if not isinstance(first.kind, Enum):
            return token.type in _OPENING_OF_KIND.get(first.kind, ("WORD",))
        if token.value.strip('"') in first.kind.cases:
            return True
        self.cursor.decline(describe(first.kind))
        return False

    def _read_types(self, term: patterns.Types) -> None:
        field = term.fields[0]
        if len(term.fields) == 1 and field.variadic:
            if isinstance(field, Operand):
                self._read_operand_types(self.op.variadic(field.name), term.shared)
                return
            if not term.shared:
                self._result_types[field.name] = self.types()
                return
        spelled = self.type()
        for field in term.fields:
            if isinstance(field, Result):
                count = self._result_count - len(self.spec.results) + 1 if field.variadic else 1
                self._result_types[field.name] = [spelled] * count
            else:
                for value in patterns.values_of(self.spec, self.op, field):
                    self.check_type(value, spelled)

    def _read_operand_types(self, values: tuple[ir.Value, ...], shared: bool) -> None:
        cursor = self.cursor
        spelled = [self.type()] if values else []
        more = cursor.token.value == "," and cursor.after_next().value.removeprefix("!cuda_tile.") != "token"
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
