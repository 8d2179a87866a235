"""The memory of one thread of native code: a few words of state, scratch tiles, and the undo log.

The log has what the running block has overwritten. An entry is some addresses, the old bytes at each, and
then two words: how many addresses there are, and how many bytes each has.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from tilery.host_arrays import address_of, allocate
from tilery.llvm import Number, Register

LOG_TOP, FUEL, THREAD_STATE, HEARTBEAT, DUMMY_CELL = range(0, 40, 8)
SCRATCH = 512
"""A vector may be read from a little before its tile."""
LOG, SIZE = 64 << 20, 128 << 20
"""The system gives a page only when it is first touched."""
ENTRY_END = 16

idle: list[Workspace] = []


class Workspace:
    def __init__(self) -> None:
        self._bytes = allocate(SIZE, 64)
        self.address = address_of(self._bytes)


def take() -> Workspace:
    try:
        return idle.pop()
    except IndexError:
        return Workspace()


@contextmanager
def log_entry(workspace: Register, count: int, size: Number) -> Iterator[tuple[Register, Register]]:
    """Gives the places for the addresses and for the old bytes."""
    b = workspace.builder
    addresses, each = b.load(workspace.at(LOG_TOP), "ptr"), b.register(size, "i64")
    old = addresses.at(8 * count)
    yield addresses, old
    end = old.at(each * count)
    b.store(end, b.constant("i64", count))
    b.store(end.at(8), each)
    b.store(workspace.at(LOG_TOP), end.at(ENTRY_END))
