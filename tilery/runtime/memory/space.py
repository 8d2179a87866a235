"""The memory that a launch can reach.

Each array gets a window of its own in a made-up address space, so a pointer remembers where it came from and
a stray one meets the same nothing on every run. Arrays that overlap on the host still alias.
"""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from tilery.plugin import Allocation, Array, Register, overlapping

WINDOW_BITS = 42
_WINDOWS = 1 << (62 - WINDOW_BITS)  # as many again lie below the first, and with them every host address
_SCATTER = 648_055
"""Odd, and the golden section of the windows: no round distance leads from one array into another."""
_PAGE = 1 << 12
_Integer = TypeVar("_Integer", int, Register)


def nth_origin(number: _Integer) -> _Integer:
    """The middle of the window of a launch's nth array."""
    return ((number * _SCATTER & _WINDOWS - 1) + _WINDOWS << WINDOW_BITS) + (1 << WINDOW_BITS - 1)


def number_of(pointer: _Integer) -> _Integer:
    """Which array's window a pointer is in, if in any."""
    return (pointer >> WINDOW_BITS) * pow(_SCATTER, -1, _WINDOWS) & _WINDOWS - 1


class Memory:
    def __init__(self) -> None:
        self.allocations: dict[int, Allocation] = {}
        """By window: a pointer shifted right by `WINDOW_BITS`."""
        self._spare_origins: list[int] = []
        self._lock = threading.Lock()
        self._by_address: AddressIndex | None = None

    def add(
        self, name: str, array: Array, argument: str | int | None = None, source: Any = None
    ) -> Allocation:
        with self._lock:
            origin = self._spare_origins.pop() if self._spare_origins else nth_origin(len(self.allocations))
            allocation = Allocation(name, array, origin, argument, source)
            self.allocations[origin >> WINDOW_BITS] = allocation
            self._by_address = None
        return allocation

    def remove(self, allocation: Allocation) -> None:
        with self._lock:
            del self.allocations[allocation.pointer >> WINDOW_BITS]
            self._spare_origins.append(allocation.pointer & -_PAGE)
            self._by_address = None

    def addresses_of(self, pointers: Array) -> Array:
        windows, positions = np.unique(pointers >> WINDOW_BITS, return_inverse=True)
        homes = map(self.allocations.get, windows.tolist())
        shifts = np.array([home.address - home.pointer if home else 0 for home in homes], np.int64)
        return pointers + shifts[positions].reshape(pointers.shape)

    def pointers_to(self, addresses: Array) -> Array:
        with self._lock:
            index = self._by_address = self._by_address or AddressIndex(list(self.allocations.values()))
        return index.pointers_to(addresses)

    def mark_stable(self, written: Iterable[int]) -> None:
        """`written` are the only pointers that the launch writes through."""
        changing = [self.allocations[pointer >> WINDOW_BITS] for pointer in written]
        may_be_mapped = not all(other.owner.is_private for other in changing)
        for each in self.allocations.values():
            overlaps = any(each.address < other.end and other.address < each.end for other in changing)
            each.is_stable = not overlaps and (not may_be_mapped or each.owner.is_private)

    def relatives(self, allocation: Allocation) -> AddressIndex | None:
        """The arrays that are cut from the same buffer as one, which on a GPU a pointer may walk into."""
        return self._families.get(allocation)

    @cached_property
    def _families(self) -> dict[Allocation, AddressIndex]:
        families: defaultdict[int, list[Allocation]] = defaultdict(list)
        for group in overlapping(list(self.allocations.values())):
            families[min(each.owner.start for each in group)] += group
        indexed = [(AddressIndex(family), family) for family in families.values() if len(family) > 1]
        return {member: index for index, family in indexed for member in family}


class AddressIndex:
    """Finds the arrays that host addresses are in."""

    def __init__(self, allocations: Sequence[Allocation]) -> None:
        ordered = sorted(allocations, key=lambda each: each.address)
        self._starts, self._ends, self._pointers = (
            np.array([getattr(each, name) for each in ordered], np.int64)
            for name in ("address", "end", "pointer")
        )
        # Of the arrays that start at or below each, the one that reaches furthest.
        self._furthest = np.maximum.accumulate(
            np.where(self._ends == np.maximum.accumulate(self._ends), np.arange(len(ordered)), 0)
        )
        writable = [each for each in ordered if each.array.flags.writeable]
        self._writable = AddressIndex(writable) if 0 < len(writable) < len(ordered) else None

    def pointers_to(self, addresses: Array) -> Array:
        """Each address goes to an array that holds it, or else the nearest. One far from all stays."""
        if not len(self._starts):
            return addresses
        pointers = self._nearest(addresses)[0]
        if self._writable is None:
            return pointers
        # A read-only view of the same memory adds nothing but a reason to refuse a write.
        preferred, holds = self._writable._nearest(addresses)
        return np.where(holds, preferred, pointers)

    def _nearest(self, addresses: Array) -> tuple[Array, Array]:
        starts, ends = self._starts, self._ends
        following = np.searchsorted(starts, addresses, side="right")
        below, above = self._furthest[np.maximum(following - 1, 0)], np.minimum(following, len(starts) - 1)
        nearer_above = (starts[above] > addresses) & (starts[above] - addresses < addresses - ends[below])
        home = np.where(nearer_above, above, below)
        distance = addresses - starts[home]
        near = (addresses >= _PAGE) & (np.abs(distance) < 1 << (WINDOW_BITS - 2))
        holds = (distance >= 0) & (addresses < ends[home])
        return np.where(near, self._pointers[home] + distance, addresses), holds
