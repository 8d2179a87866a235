"""The table of a launch's arrays, for a kernel that gets some of its pointers from a list.

A row has an array's address, its size in bytes and the size of an element. The parameters come first, and
then the lists' items by address. The first row of all has the number of the others.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tilery.llvm import Register
from tilery.native.words import Home
from tilery.plugin import Array
from tilery.runtime.arguments import Span
from tilery.runtime.memory.space import nth_origin, number_of


def table_of(spans: Sequence[Span], parameters: int) -> Array:
    rows = [(start, end - start, named.array.itemsize) for start, end, named in spans]
    return np.array([(len(rows), 0, 0), *rows[:parameters], *sorted(rows[parameters:])], np.int64)


class Directory:
    """Reads the table in the code. Each answer comes with whether it is false."""

    def __init__(self, table: Register, parameters: int) -> None:
        self._table, self._parameters = table, parameters

    def home(self, pointer: Register) -> tuple[Home, Register]:
        number = number_of(pointer)
        return Home(nth_origin(number), *self._row(number)[:2]), number >= self._count()

    def item_at(self, address: Register, element_bytes: int) -> tuple[Register, Register]:
        """The pointer to the item that starts there."""
        b, count = address.builder, self._count()
        steps = 64 - b.call("llvm.ctlz.i64", "i64", count, b.constant("i1", 0))
        with b.loop(0, steps, 1, b.constant("i64", self._parameters)) as loop:
            further = loop.values[0] + (b.constant("i64", 1) << steps - 1 - loop.index)
            loop.values = [
                ((further < count) & (self._row(further)[0] <= address)).select(further, *loop.values)
            ]
        [number] = loop.values
        start, _, size = self._row(number)
        return nth_origin(number), ~(start.equals(address) & size.equals(element_bytes))

    def _count(self) -> Register:
        return self._table.builder.load(self._table, "i64")

    def _row(self, number: Register) -> list[Register]:
        first = (number < self._count()).select((number + 1) * 3, 0)
        return [number.builder.load(self._table.at(first + field, "i64"), "i64") for field in range(3)]
