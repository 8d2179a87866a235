"""The text of `entry`, `for` and `loop`, which name the arguments of their regions."""

from __future__ import annotations

from collections.abc import Sequence

from tilery.plugin import Op, Parser, Printer, Syntax, Value, ir

_HINTS = "(optimization_hints=$optimization_hints)?"
_BOUNDS = "in '('$lowerBound to $upperBound, step $step')' : shared_type($lowerBound $upperBound $step)"


def _parse_entry(parser: Parser, op: Op) -> None:
    parser.read("$sym_name")
    parameters = parser.parameters()
    if any(attributes for _, attributes in parameters):
        op.attributes["arg_attrs"] = tuple(attributes for _, attributes in parameters)
    if parser.accept("->") and not (parser.accept("(") and parser.accept(")")):
        raise parser.error("an entry cannot return values")
    parser.read(_HINTS)
    op.regions = (parser.region([value for value, _ in parameters]),)


def _print_entry(printer: Printer, op: Op) -> None:
    printer.write("$sym_name")
    printer.parameters(op.regions[0].arguments, op.attributes["arg_attrs"] or ())
    printer.write(f"{_HINTS} $body")


def _parse_carried(parser: Parser, op: Op, *before_types: str) -> list[Value]:
    """`(%name = %first, ...)` and their types. Returns the region's arguments."""
    names: list[str] = []
    firsts: list[Value] = []
    parser.expect("(")
    while not parser.accept(")"):
        if names:
            parser.expect(",")
        names.append(parser.name())
        parser.expect("=")
        firsts.append(parser.operand())
    parser.expect(*before_types)
    types = parser.types()
    if len(types) != len(names):
        raise parser.error(f"expected a type for each of the {len(names)} iter_values, found {len(types)}")
    for first, spelled in zip(firsts, types):
        parser.check_type(first, spelled)
    op.operands["initValues"] = tuple(firsts)
    return [Value(spelled, name) for spelled, name in zip(types, names)]


def _print_carried(printer: Printer, op: Op, arguments: Sequence[Value]) -> None:
    pairs = (f"{printer.name(a)} = {printer.name(b)}" for a, b in zip(arguments, op.variadic("initValues")))
    printer.text(f"iter_values({', '.join(pairs)})")


def _parse_for(parser: Parser, op: Op) -> None:
    op.attributes["unsignedCmp"] = parser.accept("unsigned")
    counter = parser.name()
    parser.read(_BOUNDS)
    carried = []
    if parser.accept("iter_values"):
        carried = _parse_carried(parser, op, "->", "(")
        parser.expect(")")
    op.results = tuple(Value(value.type) for value in carried)
    op.regions = (parser.region([Value(op.operand("step").type, counter), *carried]),)


def _print_for(printer: Printer, op: Op) -> None:
    counter, *carried = op.regions[0].arguments
    printer.text("unsigned " * op.attributes["unsignedCmp"] + printer.name(counter))
    printer.write(_BOUNDS)
    if carried:
        _print_carried(printer, op, carried)
        printer.write("-> '('type($resultValues)')'")
    printer.write("$region")


def _parse_loop(parser: Parser, op: Op) -> None:
    carried = _parse_carried(parser, op, ":") if parser.accept("iter_values") else []
    types: list[ir.Type] = parser.types() if parser.accept("->" if carried else ":") else []
    op.results = tuple(map(Value, types))
    op.regions = (parser.region(carried),)


def _print_loop(printer: Printer, op: Op) -> None:
    if carried := op.regions[0].arguments:
        _print_carried(printer, op, carried)
        printer.write(": type($initValues) (-> type($resultValues))? $region")
    else:
        printer.write("(: type($resultValues))? $region")


ENTRY_SYNTAX = Syntax(_parse_entry, _print_entry, attributes=("arg_attrs",))
FOR_SYNTAX = Syntax(_parse_for, _print_for, attributes=("unsignedCmp",))
LOOP_SYNTAX = Syntax(_parse_loop, _print_loop)
