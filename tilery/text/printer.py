"""Prints a module in the dialect of tileirdisasm 13.5."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, zip_longest
from typing import Any

from tilery import ir
from tilery.errors import Error, PluginError
from tilery.plugin.fields import Attribute, Operand
from tilery.plugin.registry import Registry
from tilery.plugin.spec import Exit, OpSpec
from tilery.text import literals, patterns
from tilery.text.generic import SEGMENT_SIZES
from tilery.text.printed_attributes import show_any, show_declared, show_dictionary, show_location

_INDENT = "  "
_MOST_NAMES_IN_A_LIST = 8
_WORTH_KEEPING = re.compile(r"(?!arg\d+$)[A-Za-z_$.][A-Za-z0-9_$.-]*")


def render(module: ir.Module, registry: Registry, *, locations: bool = False) -> str:
    """Text that `parse` reads back. With `locations`, each op is followed by its source line."""
    wrapped = module.name != ir.Module().name or module.producer is not None
    out: list[str] = []
    if wrapped:
        producer = "" if module.producer is None else f" attributes {show_any({'producer': module.producer})}"
        out.append(f"cuda_tile.module @{literals.show_key(module.name)}{producer} {{\n")
    for op in module.ops:
        _TopLevelPrinter(registry, out, locations).print_op(op, _INDENT if wrapped else "")
    return "".join(out) + ("}\n" if wrapped else "")


class _TopLevelPrinter:
    """Prints a top-level op. Names are unique within it."""

    def __init__(self, registry: Registry, out: list[str], locations: bool) -> None:
        self._specs = registry.specs
        self._plugin_of = registry.plugin_of
        self._out = out
        self._locations = locations
        self._taken: set[str] = set()
        self._numbers = count()
        self._argument_numbers = count()
        self.names: dict[ir.Value, str] = {}

    def print_op(self, op: ir.Op, indent: str) -> None:
        spec = self._specs[op.name]
        self._out.append(indent + self._name_results(op.results))
        for argument in (argument for region in op.regions for argument in region.arguments):
            self.names[argument] = self._kept_name(argument) or f"%arg{next(self._argument_numbers)}"
        printer = _OpPrinter(self.names, spec, op)
        try:
            parts = printer.parts()
        except Error:
            raise
        except Exception as error:
            plugin = self._plugin_of[op.name]
            raise PluginError(f"plugin '{plugin}' failed to print '{op.name}': {error!r}") from error
        for part in parts:
            if isinstance(part, str):
                self._out.append(part.replace("\n", "\n" + indent))
            else:
                self._print_region(part, spec, indent, printer.is_generic)
        if self._locations and op.location is not None:
            self._out.append(" " + show_location(op.location))
        self._out.append("\n")

    def _print_region(self, region: ir.Region, owner: OpSpec, indent: str, generic: bool) -> None:
        ops = region.ops
        if ops and not generic and not ops[-1].inputs():
            end = self._specs[ops[-1].name].exits
            if end in owner.catches[:1] and end is not Exit.RETURN:
                ops = ops[:-1]
        self._out.append("{\n")
        if generic and region.arguments:
            arguments = ", ".join(f"{self.names[value]}: {value.type}" for value in region.arguments)
            self._out.append(f"{indent}^bb0({arguments}):\n")
        for op in ops:
            self.print_op(op, indent + _INDENT)
        self._out.append(indent + "}")

    def _name_results(self, results: Sequence[ir.Value]) -> str:
        if not results:
            return ""
        unnamed = not any(value.name for value in results)
        if len(results) > (3 if unnamed else _MOST_NAMES_IN_A_LIST):
            group = f"%{next(self._numbers)}"
            self.names.update((value, f"{group}#{index}") for index, value in enumerate(results))
            return f"{group}:{len(results)} = "
        for value in results:
            self.names[value] = self._kept_name(value) or f"%{next(self._numbers)}"
        return ", ".join(self.names[value] for value in results) + " = "

    def _kept_name(self, value: ir.Value) -> str | None:
        if value.name is None or value.name in self._taken or not _WORTH_KEEPING.fullmatch(value.name):
            return None
        self._taken.add(value.name)
        return "%" + value.name


class _OpPrinter:
    """The `Printer` that an op's syntax is given. Regions are left in place, for the caller to print."""

    def __init__(self, names: Mapping[ir.Value, str], spec: OpSpec, op: ir.Op) -> None:
        self._names = names
        self._spec = spec
        self._op = op
        self._parts: list[str | ir.Region] = [spec.name]
        self._shown: set[str] = set()
        self._signature_at: int | None = None
        self.is_generic = False

    def parts(self) -> list[str | ir.Region]:
        syntax = self._spec.syntax
        if isinstance(syntax, str):
            self.write(syntax)
        else:
            syntax.print(self, self._op)
            self._shown.update(syntax.attributes)
        if not self.is_generic and (rest := self._dictionary()):
            at = len(self._parts) if self._signature_at is None else self._signature_at
            self._parts.insert(at, f" attributes {rest}")
        return self._parts

    def write(self, syntax: str) -> None:
        self._follow(patterns.compile_syntax(self._spec, syntax), " ")

    def text(self, text: str) -> None:
        self._parts.append(" " + text)

    def name(self, value: ir.Value) -> str:
        return self._names[value]

    def parameters(self, values: Sequence[ir.Value], attributes: Sequence[Mapping[str, Any]] = ()) -> None:
        shown = (
            f"{self._names[value]}: {value.type}" + (f" {show_any(extra)}" if extra else "")
            for value, extra in zip_longest(values, attributes)
        )
        self._parts.append(f"({', '.join(shown)})")

    def region(self, region: ir.Region) -> None:
        self._parts += [" ", region]

    def generic(self) -> None:
        spec, op = self._spec, self._op
        self.is_generic = True
        self._shown.clear()
        sizes = ", ".join(str(len(patterns.values_of(spec, op, field))) for field in spec.operands)
        ambiguous = sum(field.optional or field.variadic for field in spec.operands) > 1
        attributes = self._dictionary({SEGMENT_SIZES: f"array<i32: {sizes}>"} if ambiguous else {})
        self._parts = [f'"cuda_tile.{spec.name}"({self._list(op.inputs())})']
        if attributes:
            self.text(f"<{attributes}>")
        for index, region in enumerate(op.regions):
            self._parts += [", " if index else " (", region]
        inputs, results = (tuple(value.type for value in values) for values in (op.inputs(), op.results))
        self._parts.append(f"{')' if op.regions else ''} : {ir.FunctionType(inputs, results)}")

    def _dictionary(self, extra: Mapping[str, str] = {}) -> str:
        """The attributes that have not been printed and are not at their defaults."""
        entries = {
            field.name: show_declared(self._op.attributes[field.name], field.kind, in_dictionary=True)
            for field in self._spec.attributes
            if field.name not in self._shown and self._is_present(field)
        }
        return show_dictionary(entries | dict(extra)) if entries or extra else ""

    def _list(self, values: Iterable[ir.Value]) -> str:
        return ", ".join(self._names[value] for value in values)

    def _follow(self, terms: patterns.Pattern, first_space: str) -> None:
        for index, (spaced, term) in enumerate(terms):
            space = first_space if index == 0 else " " if spaced else ""
            if isinstance(term, patterns.Maybe):
                if self._is_present(term.anchor):
                    self._follow(term.terms, space)
            elif isinstance(term, patterns.RegionField):
                region = self._op.regions[term.region]
                if term.with_parameters:
                    self._parts.append("\n")
                    self.parameters(region.arguments)
                self.region(region)
            elif (text := self._show(term)) and not text == self._parts[-1] == ",":
                if text in (":", "->") and self._signature_at is None:
                    self._signature_at = len(self._parts)
                self._parts.append(text if text == "," else space + text)

    def _show(self, term: patterns.Literal | Operand | Attribute | patterns.Flags | patterns.Types) -> str:
        spec, op = self._spec, self._op
        if isinstance(term, patterns.Literal):
            return term.text
        if isinstance(term, Operand):
            return self._list(patterns.values_of(spec, op, term))
        if isinstance(term, Attribute):
            self._shown.add(term.name)
            return show_declared(op.attributes[term.name], term.kind)
        if isinstance(term, patterns.Flags):
            self._shown.update(term.names)
            return " ".join(name for name in term.names if op.attributes[name])
        types = [value.type for field in term.fields for value in patterns.values_of(spec, op, field)]
        if term.shared and (len(term.fields) > 1 or all(other == types[0] for other in types)):
            types = types[:1]
        return ", ".join(map(str, types))

    def _is_present(self, term: patterns.Term) -> bool:
        spec, op = self._spec, self._op
        if isinstance(term, Attribute):
            return op.attributes[term.name] not in (None, term.default)
        if isinstance(term, patterns.Flags):
            return any(op.attributes[name] for name in term.names)
        if isinstance(term, patterns.RegionField):
            return bool(op.regions[term.region].ops)
        fields = (
            term.fields if isinstance(term, patterns.Types) else (term,) if isinstance(term, Operand) else ()
        )
        return any(patterns.values_of(spec, op, field) for field in fields)
