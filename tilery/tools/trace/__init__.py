"""The trace: each source line that chosen blocks run, with the tiles that it produced."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TextIO

from tilery.errors import KernelFault
from tilery.plugin import (
    Context,
    Launch,
    Needs,
    Op,
    OpSpec,
    Requests,
    Role,
    Run,
    hookimpl,
    tally_of,
    using,
)
from tilery.tools.trace.by_op import ByOp, is_scaffolding
from tilery.tools.trace.by_statement import ByStatement
from tilery.tools.trace.steps import BlockId, Steps, TraceStep

__all__ = ["TraceStep", "Tracer", "trace"]


@contextmanager
def trace(
    blocks: Iterable[int | Sequence[int]] | Literal["all"] = (0,),
    callback: Callable[[TraceStep], object] | None = None,
    file: TextIO | None = None,
) -> Iterator[None]:
    """Trace `blocks` in the launches of a `with` block. Each is an x, or a tuple of x, y and z.

    `callback` gets a `TraceStep` for each line. The text goes to `file`, or without either to stdout.
    """

    def report(step: TraceStep) -> None:
        if file is not None or callback is None:
            print(step, file=file or sys.stdout)
        if callback is not None:
            callback(step)

    with using(Tracer(blocks, report)):
        yield


def _block_ids(blocks: Any) -> frozenset[BlockId]:
    try:
        ids = [[*map(operator.index, block if isinstance(block, Iterable) else [block])] for block in blocks]
    except TypeError:
        ids = []
    if not ids or not all(1 <= len(block) <= 3 and min(block) >= 0 for block in ids):
        raise ValueError(f"blocks must be 'all' or a list of ids such as [0, (2, 1)], not {blocks!r}")
    return frozenset((x, y, z) for x, y, z, *_ in ((*block, 0, 0) for block in ids))


def _to_stderr(step: TraceStep) -> None:
    print(step, file=sys.stderr)


class Tracer:
    name = "tilery.trace"

    def __init__(self, blocks: Any, report: Callable[[TraceStep], None] = _to_stderr) -> None:
        self._blocks = None if isinstance(blocks, str) and blocks == "all" else _block_ids(blocks)
        self._report = report

    @hookimpl
    def tilery_needs(self) -> Needs:
        return Needs.VALUES | Needs.LINES | Needs.ORDER | Needs.VARIABLES

    @hookimpl
    def tilery_observe(self, launch: Launch) -> None:
        blocks = self._blocks
        if blocks is not None:
            blocks = frozenset(block for block in blocks if all(map(operator.lt, block, launch.grid)))
        reductions = (op for op in launch.entry.regions[0].walk() if launch.spec_of(op).pure_regions)
        hidden = {inner for op in reductions for inner in op.regions[0].walk()}
        steps = Steps(launch.kernel, blocks, self._report)
        launch.state[self] = (ByStatement if tally_of(launch.entry) else ByOp)(launch, steps), hidden

    @hookimpl(wrapper=True, tryfirst=True)
    def tilery_execute(self, op: Op, spec: OpSpec) -> Generator[None, Run | None, Run | None]:
        run = yield
        if run is None or is_scaffolding(op, spec):
            return run
        stored = [(i, op.operand(f.name)) for i, f in enumerate(spec.operands) if f.role is Role.STORED]

        def traced(context: Context, *operands: Any) -> Any:
            recorder, hidden = context.launch.state[self]
            if op in hidden or not (places := recorder.steps.places(context)):
                return run(context, *operands)
            recorder.before(context, spec, places, operands)
            for position, value in stored:
                recorder.steps.add(context, places, "stored", value, operands[position])
            try:
                returned = run(context, *operands)
            except KernelFault:
                recorder.steps.flush(places)
                raise
            if op.regions:
                return through_regions(context, recorder, returned)
            recorder.after(context, spec, places, returned)
            return returned

        def through_regions(context: Context, recorder: ByOp | ByStatement, requests: Requests) -> Requests:
            places = recorder.steps.places(context)
            if not spec.pure_regions:  # a block may never come out again
                recorder.steps.flush(places)
            returned = yield from requests
            if spec.pure_regions:
                recorder.after(context, spec, places, returned)
            return returned

        return traced
