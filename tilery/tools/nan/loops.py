"""The counters of the loops around an op, for each block."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tilery.ir import Region
from tilery.plugin import Array, Context, Exit, Launch, Op, OpSpec, Repeat, Requests, Run, numerics


class Counters:
    """A kernel's own counter is freed after its last use, so these are kept beside it."""

    def __init__(self, launch: Launch) -> None:
        if (around := launch.kernel_state.get(Counters)) is None:
            around = launch.kernel_state[Counters] = _loops_around(launch, launch.entry.regions[0], ())
        self._around: dict[Op, tuple[Op, ...]] = around
        self._blocks = math.prod(launch.grid)
        self._loops: dict[Op, tuple[str, Array, Array]] = {}

    def enter(self, context: Context, loop: Op, request: Repeat) -> None:
        if loop not in self._loops:
            values = np.zeros(self._blocks, np.int64)
            self._loops[loop] = _words(loop, request), values, values.copy()
        _, values, steps = self._loops[loop]
        for kept, given in (values, request.start), (steps, request.step):
            number = 1 if given is None else numerics.interpret(given, True)
            kept[context.block_numbers] = np.broadcast_to(number, context.batch)

    def advance(self, context: Context, end_of_lap: Op) -> None:
        if loop := self._loops.get(self._around[end_of_lap][-1]):
            loop[1][context.block_numbers] += loop[2][context.block_numbers]

    def around(self, context: Context, op: Op) -> list[tuple[str, Array]]:
        """From the outermost: words with `{}` for the counter, and its value in each block."""
        loops = (self._loops[loop] for loop in self._around[op] if loop in self._loops)
        return [(words, values[context.block_numbers]) for words, values, _ in loops]


def counting(op: Op, spec: OpSpec, run: Run) -> Run:
    def entering(context: Context, *operands: Any) -> Requests:
        def hear(request: object) -> None:
            if isinstance(request, Repeat):
                context.launch.state[Counters].enter(context, op, request)

        return overheard(run(context, *operands), hear)

    def advancing(context: Context, *operands: Any) -> Any:
        context.launch.state[Counters].advance(context, op)
        return run(context, *operands)

    return entering if Exit.CONTINUE in spec.catches else advancing if spec.exits is Exit.CONTINUE else run


def overheard(requests: Requests, hear: Callable[[object], None]) -> Requests:
    reply: Any = None
    while True:
        try:
            request = requests.send(reply)
        except StopIteration as stop:
            return stop.value
        hear(request)
        reply = yield request


def _loops_around(launch: Launch, region: Region, outer: tuple[Op, ...]) -> dict[Op, tuple[Op, ...]]:
    around = dict.fromkeys(region.ops, outer)
    for op in region.ops:
        for inner in op.regions:
            is_loop = Exit.CONTINUE in launch.spec_of(op).catches
            around |= _loops_around(launch, inner, (*outer, op) if is_loop else outer)
    return around


def _words(loop: Op, request: Repeat) -> str:
    which = f"the loop of line {loop.location.line}" if loop.location else "the loop"
    if request.trips is None:
        return f"{which} is in lap {{}}"
    name = loop.regions[0].arguments[0].name or ""
    return f"{name if name.isidentifier() else f'the counter of {which}'} is {{}}"
