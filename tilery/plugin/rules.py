"""Verifier rules that many ops share. A name is that of an operand, or "result" for the first result."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from tilery import ir
from tilery.plugin.spec import Rule


def same_type(*names: str) -> Rule:
    return _agreement("type", names, lambda value: value.type)


def same_shape(*names: str) -> Rule:
    return _agreement("shape", names, lambda value: value.tile.shape)


def same_rank(*names: str) -> Rule:
    return _agreement("rank", names, lambda value: value.tile.rank)


def same_element(*names: str) -> Rule:
    return _agreement("element type", names, lambda value: value.tile.element)


def type_list(types: Iterable[ir.Type]) -> str:
    """For the message of a rule."""
    return f"({', '.join(map(str, types))})"


def _agreement(aspect: str, names: tuple[str, ...], measure: Callable[[ir.Value], object]) -> Rule:
    """Absent operands are passed over, and every value of a variadic one counts."""

    def rule(op: ir.Op) -> str | None:
        first: tuple[str, ir.Value] | None = None
        for name in names:
            for value in op.results[:1] if name == "result" else op.values(name):
                if first is None:
                    first = name, value
                elif value.type is not first[1].type and measure(value) != measure(first[1]):
                    both = f"all of '{name}'" if name == first[0] else f"'{first[0]}' and '{name}'"
                    return f"{both} must have the same {aspect}, not {first[1].type} and {value.type}"
        return None

    return rule
