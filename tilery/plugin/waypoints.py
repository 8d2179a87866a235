"""A kernel's Python source, for tools that need `STATEMENTS` or `VARIABLES`.

For them the front end writes the kernel again, with an op at each waypoint. It computes the same bits.
"""

from __future__ import annotations

import ast
import enum
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tilery.ir import Location, Op
from tilery.plugin.context import Context, Launch
from tilery.plugin.fields import Array


@dataclass(frozen=True, eq=False)
class SourceFunction:
    """A kernel or a helper."""

    name: str
    file: str
    line: int
    """That of its first decorator, or else of its `def`."""
    body: Sequence[ast.stmt]
    """Without the docstring."""
    globals: dict[str, Any]


class Unavailable(NamedTuple):
    """Stands for a value that no block computes."""

    reason: str

    def __repr__(self) -> str:
        return f"<not available: {self.reason}>"


class Known(NamedTuple):
    """A variable that is the same in every launch."""

    value: Any


class Computed(NamedTuple):
    """A tile or scalar, which is among the waypoint's values. Its `dtype` may be unsigned."""

    position: int
    rank: int
    dtype: np.dtype[Any]


class Assembled(NamedTuple):
    """An array, a tuple or the like, which is `build(launch, *parts)`."""

    build: Callable[..., Any]
    parts: Sequence[Variable]


Variable: TypeAlias = Known | Computed | Assembled


class SourceFrame(NamedTuple):
    function: SourceFunction
    call: object
    """The same for all waypoints of one inlined call."""
    statement: ast.stmt | None
    """None before the first."""
    variables: dict[str, Variable | None]
    """None for one that some ways to here do not set, or set to another type. It is as it was last seen."""


class Event(enum.Enum):
    STATEMENT = enum.auto()
    """The statement is about to run."""
    LAP = enum.auto()
    """A lap is over, and the loop is about to decide on another."""
    ASSIGNED = enum.auto()
    """The statement, or the call, has set variables. Only with `Needs.VARIABLES`."""
    BREAKPOINT = enum.auto()
    EXIT = enum.auto()
    """The function is about to return."""


@dataclass(frozen=True, eq=False)
class Waypoint:
    event: Event
    frames: Sequence[SourceFrame]
    """From the kernel's to that of the innermost helper."""
    location: Location
    tally: Tally
    """The kernel's, which all its waypoints share."""
    assigned: Sequence[str] = ()
    returned: Variable | None = None

    @property
    def ends_block(self) -> bool:
        return self.event is Event.EXIT and len(self.frames) == 1


class Tally:
    """How often a block has passed each waypoint. Native code counts too, though it calls no follower."""

    def __init__(self, size: int) -> None:
        self.waypoints: list[Waypoint] = []
        self.counts = np.zeros(size, np.int64)
        self.lock = threading.Lock()


Follower: TypeAlias = Callable[[Context, Waypoint, Sequence[Array]], None]


def follow(launch: Launch, follower: Follower) -> None:
    """Have `follower(context, waypoint, values)` called at each waypoint. For use in `tilery_observe`."""
    launch.state.setdefault(Waypoint, []).append(follower)


def tally_of(entry: Op) -> Tally | None:
    """None for Tile IR that comes as text or bytecode, which has no waypoints."""
    attributes = (attribute for op in entry.regions[0].ops for attribute in op.attributes.values())
    return next((each.tally for each in attributes if isinstance(each, Waypoint)), None)


class BlockValues(NamedTuple):
    """One block's share of a waypoint's values. `at` is its index in the batch."""

    launch: Launch
    values: Sequence[Array]
    at: tuple[int, ...]

    def read(self, variable: Variable) -> Any:
        """Tiles and arrays are read-only, and scalars are NumPy's."""
        if isinstance(variable, Known):
            return variable.value
        if isinstance(variable, Assembled):
            return variable.build(self.launch, *map(self.read, variable.parts))
        tile = self.own(self.values[variable.position], variable.rank).view(variable.dtype)
        tile.flags.writeable = False
        return tile[()]

    def own(self, batched: Array, rank: int) -> Array:
        sizes = batched.shape[: batched.ndim - rank]
        at = ((0,) * len(sizes) + self.at)[len(self.at) :]
        index: Any = (*map(int.__mod__, at, sizes), ...)
        return batched[index]
