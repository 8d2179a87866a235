"""The `testing$` ops that the test files of NVIDIA/cuda-tile use."""

from __future__ import annotations

from tilery.plugin import (
    TILE,
    TOKEN,
    Attribute,
    Effects,
    Enum,
    Exit,
    Family,
    Kind,
    Op,
    Operand,
    Parser,
    Printer,
    Result,
    Run,
    Syntax,
    flag,
    ir,
    type_list,
)

__all__ = ["family"]

family = Family("testing", effects=Effects.PURE, batched=True)


def parse_function(parser: Parser, op: Op) -> None:
    parser.read("$sym_name")
    parameters = [value for value, _ in parser.parameters()]
    results: list[ir.Type] = []
    if parser.accept("->"):
        if not parser.accept("("):
            results = [parser.type()]
        elif not parser.accept(")"):
            results = parser.types()
            parser.expect(")")
    op.attributes["function_type"] = ir.FunctionType(tuple(p.type for p in parameters), tuple(results))
    op.regions = (parser.region(parameters),)


def print_function(printer: Printer, op: Op) -> None:
    printer.write("$sym_name")
    printer.parameters(op.regions[0].arguments)
    if results := op.attributes["function_type"].results:
        printer.text(f"-> {type_list(results)}")
    printer.write("$body")


def body_fits_type(op: Op) -> str | None:
    signature, given = op.attributes["function_type"], tuple(p.type for p in op.regions[0].arguments)
    if isinstance(signature, ir.FunctionType) and signature.inputs == given:
        return None
    return f"'function_type' must be a function of {type_list(given)}, not {signature}"


family.declare(
    "testing$func",
    [Attribute("sym_name", Kind.SYMBOL), Attribute("function_type", Kind.TYPE)],
    syntax=Syntax(parse_function, print_function, attributes=["function_type"]),
    rules=[body_fits_type],
    regions=["body"],
    catches=[Exit.RETURN],
    receives=lambda op, exit: op.attributes["function_type"].results,
    summary="A function with parameters and results of any type. It cannot be launched.",
)


@family.op(
    "testing$bytecode_test_new_attribute",
    [flag("new_flag"), Attribute("new_param", Kind.INT, 42)],
    syntax="$new_flag (new_param = $new_param)?",
)
def new_attribute(op: Op) -> Run:
    """Do nothing."""
    return lambda context: None


@family.op(
    "testing$bytecode_test_evolution",
    [
        Operand("inputs", TILE, variadic=True),
        Operand("optional_token", TOKEN, optional=True),
        Attribute("new_attr", Kind.INT, optional=True),
        Attribute("priority", Enum("bytecode_test_priority", ("low", "normal", "high")), optional=True),
        Attribute("test_attr", Kind.INT, optional=True),
        Result("result_token", TOKEN),
    ],
    syntax="'('$inputs : type($inputs)')' (new_attr = $new_attr)? "
    "(token = $optional_token : type($optional_token))? (priority = <$priority>)? "
    "(test_attr = <$test_attr>)? -> type($result_token)",
)
def evolution(op: Op) -> Run:
    """A token."""
    return lambda context, inputs, token: None
