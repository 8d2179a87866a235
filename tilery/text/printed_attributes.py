"""Printing attributes and locations: as a declared field holds them, and as MLIR writes any attribute."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice
from typing import Any

from tilery import ir
from tilery.plugin.fields import Enum, Kind
from tilery.text import literals
from tilery.text.transformer import MAX_FRAMES

_PREFIX = "#cuda_tile."


def show_declared(value: Any, kind: Kind | Enum, in_dictionary: bool = False) -> str:
    if isinstance(kind, Enum):
        return f"{_PREFIX}{kind.name}<{value}>" if in_dictionary else value
    match kind:
        case Kind.SYMBOL:
            return "@" + literals.show_key(value)
        case Kind.DENSE if not in_dictionary:
            return f"<{value.type.element}: {literals.show_elements(value)}> : {value.type}"
        case Kind.PREDICATE if not in_dictionary:
            return show_any(value).removeprefix(_PREFIX)
        case Kind.HINTS:
            entries = (f"{literals.show_key(key)} = {_show_hints(hints)}" for key, hints in value.items())
            return f"{_PREFIX + 'optimization_hints' if in_dictionary else ''}<{', '.join(entries)}>"
    return show_any(value)


def show_any(value: Any) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case str():
            return literals.show_string(value)
        case tuple():
            return f"[{', '.join(map(_show_item, value))}]"
        case dict():
            return show_dictionary({key: show_any(item) for key, item in value.items()})
        case ir.Scalar():
            return literals.show_number(value) + ("" if value.type is ir.I1 else f" : {value.type}")
        case ir.Dense():
            return f"dense<{literals.show_elements(value)}> : {value.type}"
        case ir.DivBy(divisor, None):
            return f"{_PREFIX}div_by<{divisor}>"
        case ir.DivBy(divisor, every, along):
            return f"{_PREFIX}div_by<{divisor}, every {every} along {along}>"
        case ir.Bounded(lower, upper):
            return f"{_PREFIX}bounded<{'?' if lower is None else lower}, {'?' if upper is None else upper}>"
        case ir.SameElements(values):
            return f"{_PREFIX}same_elements<{show_any(values)}>"
    return str(value)


def _show_item(value: Any) -> str:
    """In a list, a number goes without the type that it would be read as anyway."""
    text = show_any(value)
    if isinstance(value, ir.Scalar) and "x" not in text:
        return text.removesuffix(" : i64").removesuffix(" : f64")
    return text


def show_dictionary(shown: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{literals.show_key(key)} = {text}" for key, text in shown.items()) + "}"


def _show_hints(hints: Mapping[str, Any]) -> str:
    def show(hint: Any) -> str:
        return show_any(hint).removesuffix(" : i32") if isinstance(hint, ir.Scalar) else show_any(hint)

    return show_dictionary({key: show(hint) for key, hint in hints.items()})


def show_location(location: ir.Location) -> str:
    frames = [
        f"{literals.show_string(frame.file)}:{frame.line}:{frame.column}"
        for frame in islice(location.frames(), MAX_FRAMES)
    ]
    return f"loc({''.join(f'callsite({frame} at ' for frame in frames[:-1])}{frames[-1]}{')' * len(frames)}"
