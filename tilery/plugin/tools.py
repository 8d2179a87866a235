"""What a tool asks of the runtime, and how it is applied to launches."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

is_timed = ContextVar("tilery.is_timed", default=False)
"""True in an autotuner's launches. They run on scratch arrays whose values do not matter, written or not."""


class Needs(enum.Flag):
    """Each need turns some speed-up off, so a launch is only as slow as its tools ask."""

    NOTHING = 0
    ACCESSES = enum.auto()
    """To see every access to memory. An observer has this need without saying so."""
    VALUES = enum.auto()
    """To see every op as it was written, on plain arrays. So has a plugin with a wrapper or shadows."""
    LINES = enum.auto()
    """That every op runs where it stands, in every block: none is hoisted."""
    ORDER = enum.auto()
    """That chunks of blocks start in the grid's order, on one thread."""
    WHOLE_OPS = enum.auto()
    """That blocks which begin a branch or a loop together end it together, even if some wait inside.
    So has a wrapper that declares no needs. Blocks that wait then run one at a time."""
    STATEMENTS = enum.auto()
    """To `follow` a cuTile kernel from one statement of its Python source to the next."""
    VARIABLES = enum.auto()
    """The same, with the values of its variables."""
    ONE_BLOCK = enum.auto()
    """That each block ends before the next starts, unless that would change the order of atomics."""
    OPS = enum.auto()
    """`VALUES` for a plugin that can take a `numerics.Ramp` where an op is `affine`, which is quicker."""


@dataclass(eq=False, slots=True)
class ToolSet:
    """The tools of one `with` block, and the kernels that have been prepared for them, by module."""

    tools: tuple[object, ...]
    kernels: WeakKeyDictionary[Any, dict[object, Any]] = field(default_factory=WeakKeyDictionary)


tools_in_use: ContextVar[ToolSet | None] = ContextVar("tilery.tools", default=None)


@contextmanager
def using(*tools: object) -> Iterator[None]:
    """Apply tools to the launches that this thread makes in a `with` block, `ct.launch` too."""
    outer = tools_in_use.get()
    token = tools_in_use.set(ToolSet((*(outer.tools if outer else ()), *tools)))
    try:
        yield
    finally:
        tools_in_use.reset(token)
