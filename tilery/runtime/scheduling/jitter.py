"""The last try before a deadlock is reported: blocks go at uneven speeds, as they do on a GPU.

A block that backs off and tries again within one lap lets another through only if that one looks in between.
"""

from __future__ import annotations

import random
from collections.abc import Container
from typing import TypeAlias

from tilery.runtime.execution.context import BlockContext
from tilery.runtime.execution.frames import Frame
from tilery.runtime.scheduling.route import Station

Position: TypeAlias = tuple[BlockContext, Station | None, Frame]

_TRIES, _MORE_FOR_EACH_BLOCK, _LONGEST_SPURT = 2048, 8, 4


def jitter(blocks: list[Position], usual: Container[Station]) -> bool:
    """Move single blocks on, in place, until one comes to a station that is not `usual`."""
    chance = random.Random(0)
    for _ in range(_TRIES + _MORE_FOR_EACH_BLOCK * len(blocks)):
        chosen = chance.randrange(len(blocks))
        context, station, frame = blocks[chosen]
        for _ in range(chance.randint(1, _LONGEST_SPURT)):
            assert station is not None
            [(station, frame)] = station.run(context, frame)
            blocks[chosen] = context, station, frame
            if station not in usual:
                return True
    return False
