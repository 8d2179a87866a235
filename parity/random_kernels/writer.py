"""The text of one kernel as it is written, with its arguments and the values in scope."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any, TypeVar

import numpy as np

from parity.random_kernels.tiles import INDEX, Argument, Array, Tile, Value, literal

T = TypeVar("T")
Rule = Callable[["Writer", Tile], Value | None]
"""Writes ops that give a value of a type, or writes nothing and returns None if it has no way to."""

_DEEPEST_EXPRESSION = 4


def commas(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def types_of(values: Iterable[Value]) -> str:
    return commas(value.type for value in values)


class Writer:
    def __init__(
        self, random: Random, grid: tuple[int, ...], rules: Mapping[Rule, int], leaves: Mapping[Rule, int]
    ) -> None:
        self.random, self.grid, self.blocks = random, grid, math.prod(grid)
        self.fuel = 0
        """How many more rules may be applied before only leaves are."""
        self.arguments: dict[Value, Argument] = {}
        self.outputs: list[Value] = []
        self.in_scope: list[Value] = []
        self.counters: list[Value] = []
        """The i32 counter of each enclosing loop."""
        self.exits: dict[str, Callable[[], None]] = {"return": lambda: self.line("return")}
        """How to write each way out of the current region."""
        self._rules, self._leaves = rules, leaves
        self._lines: list[str] = []
        self._names = self._depth = self.nesting = 0

        self.token = self.name()
        """Of the last access to an output, so that a block never races with itself."""
        self.line(f"{self.token} = make_token : token")
        self.zero = self.parameter(0)
        self.ids = x, y, z = [self.new(INDEX) for _ in range(3)]
        self.line(f"{commas(self.ids)} = get_tile_block_id : {INDEX}")
        width, height = (*grid, 1)[:2]
        self.row = self.binary("addi", y, self.binary("muli", z, height)) if len(grid) == 3 else y
        self.block = self.binary("addi", x, self.binary("muli", self.row, width)) if len(grid) > 1 else x

    def text(self, name: str) -> str:
        parameters = commas(f"{value}: {value.type}" for value in self.arguments)
        return "\n".join((f"entry @{name}({parameters}) {{", *self._lines, "  return", "}"))

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *options: T) -> T:
        return self.random.choice(options)

    def value(self, tile: Tile) -> Value:
        """A random value of a type."""
        is_leaf = self.fuel <= 0 or self.chance(self._depth / _DEEPEST_EXPRESSION - 0.2)
        rules = self._leaves if is_leaf else self._rules
        self.fuel -= not is_leaf
        self._depth += 1
        while (value := self.random.choices(list(rules), list(rules.values()))[0](self, tile)) is None:
            pass
        self._depth -= 1
        self.in_scope.append(value)
        return value

    def parameter(self, number: int) -> Value:
        """An i32 that the compiler cannot know."""
        value = Value(f"%arg{len(self.arguments)}", INDEX)
        self.arguments[value] = np.int32(number)
        return value

    def buffer(self, element: str, contents: Array, is_output: bool = False) -> Value:
        value = Value(f"%arg{len(self.arguments)}", Tile(f"ptr<{element}>"))
        self.arguments[value] = contents
        self.outputs += [value] * is_output
        return value

    def name(self) -> str:
        self._names += 1
        return f"%{self._names}"

    def new(self, tile: Tile) -> Value:
        return Value(self.name(), tile)

    def line(self, text: str) -> None:
        self._lines.append("  " * (self.nesting + 1) + text)

    @contextmanager
    def region(self, head: str) -> Iterator[None]:
        self.line(f"{head} {{")
        outer = self.in_scope, self.counters, self.exits, self.token, self._depth
        self.in_scope, self.counters, self.exits = [*self.in_scope], [*self.counters], {**self.exits}
        self._depth = min(self._depth, 1)
        self.nesting += 1
        yield
        self.nesting -= 1
        self.in_scope, self.counters, self.exits, self.token, self._depth = outer
        self.line("}")

    def op(self, tile: Tile, text: str) -> Value:
        result = self.new(tile)
        self.line(f"{result} = {text}")
        return result

    def access(self, operation: str, types: str, result: Value | None = None, ordered: bool = True) -> None:
        """A memory op. An ordered one waits for the last such op."""
        token, order = self.name(), f" token={self.token}" * ordered
        name, type = (f"{result}, ", f"{result.type}, ") if result else ("", "")
        self.line(f"{name}{token} = {operation}{order} : {types} -> {type}token")
        if ordered:
            self.token = token

    def constant(self, tile: Tile, numbers: Any) -> Value:
        """From one number, or an array of the tile's shape."""

        def nested(part: Any) -> str:
            return f"[{commas(map(nested, part))}]" if np.ndim(part) else literal(tile.element, part)

        return self.op(tile, f"constant <{tile.element}: {nested(numbers)}> : {tile}")

    def apply(self, name: str, operands: Sequence[Value], attributes: str = "") -> Value:
        """An op whose operands and result share a type."""
        tile = operands[0].type
        return self.op(tile, f"{name} {commas(operands)} {attributes}".rstrip() + f" : {tile}")

    def binary(self, name: str, lhs: Value, rhs: Value | float, attributes: str = "") -> Value:
        return self.apply(name, [lhs, self._like(lhs, rhs)], attributes)

    def compare(self, predicate: str, lhs: Value, rhs: Value | float, how: str = "signed") -> Value:
        """`how` is the signedness of integers or the ordering of floats."""
        rhs, result = self._like(lhs, rhs), lhs.type.of("i1")
        if lhs.type.is_float:
            return self.op(result, f"cmpf {predicate} {how} {lhs}, {rhs} : {lhs.type} -> {result}")
        return self.op(result, f"cmpi {predicate} {lhs}, {rhs}, {how} : {lhs.type} -> {result}")

    def select(self, condition: Value, if_true: Value, if_false: Value | float) -> Value:
        operands = commas((condition, if_true, self._like(if_true, if_false)))
        return self.op(if_true.type, f"select {operands} : {condition.type}, {if_true.type}")

    def change(self, name: str, source: Value, tile: Tile, attributes: str = "") -> Value:
        """An op from one type to another, unless they are the same."""
        if source.type == tile and not attributes.startswith("["):
            return source
        return self.op(tile, f"{name} {source} {attributes}".rstrip() + f" : {source.type} -> {tile}")

    def resize(self, integer: Value, element: str, signedness: str = "signed") -> Value:
        tile = integer.type.of(element)
        if tile.bits > integer.type.bits:
            return self.change("exti", integer, tile, signedness)
        return self.change("trunci", integer, tile)

    def spread(self, source: Value, shape: tuple[int, ...], axis: int | None = None) -> Value:
        """Broadcast a scalar, or a vector that is to lie along `axis`."""
        thin = source.type.shaped(*(extent if i == axis else 1 for i, extent in enumerate(shape)))
        return self.change("broadcast", self.change("reshape", source, thin), thin.shaped(*shape))

    def iota(self, shape: tuple[int, ...]) -> Value:
        """The row-major number of each element."""
        if not shape:
            return self.constant(INDEX, 0)
        vector = INDEX.shaped(math.prod(shape))
        return self.change("reshape", self.op(vector, f"iota : {vector}"), INDEX.shaped(*shape))

    def varying(self, bound: int | None = None) -> Value:
        """An i32, below `bound` if there is one, that mostly differs between blocks and between trips."""
        if self.fuel > 0 and self.chance(0.15):
            number = self.value(INDEX)
        else:
            sources = [self.block] * 3 + self.ids[: len(self.grid)] + self.counters * 2
            number = self.pick(*sources)
            if self.counters or self.chance(0.6):
                number = self.binary("muli", number, self.pick(3, 5, 7, 0x9E3779B1))
                number = self.binary(self.pick("addi", "xori"), number, self.pick(*sources))
        return number if bound is None else self.binary("remi", number, bound, "unsigned")

    def _like(self, other: Value, operand: Value | float) -> Value:
        if isinstance(operand, Value):
            return operand if operand.type.shape else self.spread(operand, other.type.shape)
        return self.constant(other.type, operand)
