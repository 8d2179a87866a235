"""Vector clocks as immutable trees that share what they have in common.

A lock or a barrier gives every block a clock with an entry for every other. Here those differ along one path
each, so that a clock costs about as much as the depth of the tree.
"""

from __future__ import annotations

from itertools import count
from typing import Any

_BITS = 4
_WIDTH = 1 << _BITS
_serials = count()


class Clock:
    """`parts` are times in a leaf and otherwise clocks. None is a clock whose times are all 0."""

    __slots__ = ("height", "parts", "serial", "within")

    def __init__(self, parts: tuple[Any, ...], height: int) -> None:
        self.parts, self.height, self.serial = parts, height, next(_serials)
        self.within = -1
        """The serial of the clock that was last found to cover this one, which saves comparing them again."""


def height_for(blocks: int) -> int:
    return max((blocks - 1).bit_length() - 1, 0) // _BITS


def single(block: int, time: int, height: int) -> Clock:
    part: Any = time
    for level in range(height + 1):
        parts: list[Any] = [None if level else 0] * _WIDTH
        parts[(block >> (level * _BITS)) % _WIDTH] = part
        part = Clock(tuple(parts), level)
    return part


def join(a: Clock | None, b: Clock | None) -> Any:
    """The later of the two times for each block. It is `b` or `a` itself if that has them all."""
    if a is None or b is None:
        return a or b
    if a is b or a.within == b.serial:
        return b
    if b.within == a.serial:
        return a
    parts = tuple(map(join if a.height else max, a.parts, b.parts))
    if parts == b.parts:
        a.within = b.serial
        return b
    if parts == a.parts:
        b.within = a.serial
        return a
    joined = Clock(parts, a.height)
    a.within = b.within = joined.serial
    return joined


def time_of(clock: Clock | None, block: int) -> int:
    part: Any = clock
    while isinstance(part, Clock):
        part = part.parts[(block >> (part.height * _BITS)) % _WIDTH]
    return part or 0


def first_ahead(a: Clock | None, b: Clock | None) -> int | None:
    """The first block whose time in `a` is later than in `b`."""
    if a is None or a is b or (b is not None and a.within == b.serial):
        return None
    for position, part in enumerate(a.parts):
        if not part:
            continue
        other = None if b is None else b.parts[position]
        ahead = first_ahead(part, other) if a.height else 0 if part > (other or 0) else None
        if ahead is not None:
            return position << (a.height * _BITS) | ahead
    if b is not None:
        a.within = b.serial
    return None
