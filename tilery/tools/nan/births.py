"""Births: each element that became non-finite in a launch has a number, which leads back to how it did.

The shadow holds these numbers as floats, so that the ops' rules for marks merge them by taking the greatest.
They count down, which makes that the earliest.
"""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tilery.ir import Location, Op, TileType, Value
from tilery.plugin import Array, in_tile, numerics

BIRTHS = "non-finite"
"""The name of the shadow. It is 0 for an element that is finite, or was meant or given as it is."""

FIRST_NUMBER = float(1 << 50)
_MOST_BYTES_KEPT = 64 << 20


@dataclass(frozen=True, slots=True)
class Cause:
    """An op that made non-finite elements, and the op whose infinity it made them from, if it did."""

    op: Op
    parent: Cause | None


@dataclass(frozen=True, slots=True)
class BirthRecord:
    """The elements that one run of an op made. Each array has an entry for each."""

    lanes: Array
    """Flat indices, with the batch axes."""
    shape: tuple[int, ...]
    made: Array
    operands: list[tuple[Array, ...]]
    """Each operand's element, or the least and greatest of its tile if the op is not elementwise."""
    counters: list[tuple[str, Array]]
    parents: Array

    @property
    def size(self) -> int:
        arrays = [*(each for operand in self.operands for each in operand), *(n for _, n in self.counters)]
        return 1024 + sum(each.nbytes for each in (self.lanes, self.made, self.parents, *arrays))


class Births:
    """Most never reach memory, so only the latest keep their details. All keep their line."""

    def __init__(self) -> None:
        self.count = 0
        self._starts, self._cause_numbers = array("q"), array("q")
        self._causes: dict[Cause, int] = {}
        self._records: deque[BirthRecord] = deque()
        self._bytes = 0

    def add(self, cause: Cause, record: BirthRecord) -> Array:
        """Returns the elements' numbers."""
        self._starts.append(start := self.count)
        self._cause_numbers.append(self._causes.setdefault(cause, len(self._causes)))
        self.count += len(record.lanes)
        self._records.append(record)
        self._bytes += record.size
        while self._bytes > _MOST_BYTES_KEPT and len(self._records) > 1:
            self._bytes -= self._records.popleft().size
        return FIRST_NUMBER - np.arange(start, self.count)

    def by_cause(self, numbers: Array) -> Iterator[tuple[Cause | None, Array]]:
        """Each cause among `numbers`, with a mask of its elements. Zeros have none."""
        found, born = np.full(numbers.shape, -1), numbers != 0
        found[born] = np.frombuffer(self._cause_numbers, np.int64)[self._record_of(numbers[born])]
        causes = [*self._causes, None]
        return ((causes[each], found == each) for each in np.unique(found))

    def story(self, cause: Cause, number: float) -> Iterator[tuple[str, Location | None]]:
        """The notes of a report, from the last event back to the first."""
        kept = -1 if number == 0 else int(self._record_of(number)) + len(self._records) - len(self._starts)
        if kept < 0:
            yield f"a non-finite value is made here by `{cause.op.name}`", cause.op.location
            number = 0
        else:
            record, at = (
                self._records[kept],
                int(FIRST_NUMBER - number) - self._starts[kept - len(self._records)],
            )
            yield _told(cause.op, record, at), cause.op.location
            number = record.parents[at]
        if cause.parent:
            yield from self.story(cause.parent, number)

    def _record_of(self, numbers: Any) -> Any:
        starts = np.frombuffer(self._starts, np.int64)
        return starts.searchsorted(np.asarray(FIRST_NUMBER - numbers).astype(np.int64), "right") - 1


def is_float(value: Value) -> bool:
    return isinstance(value.type, TileType) and value.type.element.is_float


def named(number: Any) -> str:
    return "a NaN" if np.isnan(number) else "an infinity"


def _told(op: Op, record: BirthRecord, at: int) -> str:
    result = next(filter(is_float, op.results)).tile
    lane = tuple(map(int, np.unravel_index(record.lanes[at], record.shape)))
    operands = [[_number(each[at : at + 1]) for each in operand] for operand in record.operands]
    *others, last = (f"values of {' to '.join(each)}" if each[1:] else each[0] for each in operands)
    counters = " and ".join(words.replace("{}", str(values[at])) for words, values in record.counters)
    return (
        f"{_number(record.made[at : at + 1])} is made here by `{op.name}` in {result.element}, from "
        f"{', '.join(others)}{' and ' * bool(others)}{last}{in_tile(lane, result.rank)}"
        f"{', when ' * bool(counters)}{counters}"
    )


def _number(element: Array) -> str:
    return str((element if element.dtype.kind in "biu" else numerics.widen(element))[0]).replace("nan", "NaN")
