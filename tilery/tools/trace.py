"""The trace: each source line that chosen blocks run, with the tiles that it produced."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, TextIO, TypeAlias

import numpy as np

from tilery import ir
from tilery.errors import KernelFault
from tilery.plugin import (
    MARKS,
    Array,
    Context,
    Exit,
    Kind,
    Launch,
    Needs,
    Op,
    OpSpec,
    Requests,
    Role,
    Run,
    Value,
    forwarding,
    hookimpl,
    using,
)

BlockId: TypeAlias = tuple[int, int, int]

_SHOWN_ELEMENTS = 64


@dataclass(slots=True)
class TraceStep:
    """One block has run one source line. `str()` of it is what the trace prints."""

    kernel: str
    block: BlockId
    location: ir.Location | None
    tiles: dict[str, Array] = field(default_factory=dict)
    """Copies of what the line produced for other lines, or stored, in order."""
    undefined: dict[str, Array] = field(default_factory=dict)
    """In checked mode, for each of `tiles` that has undefined elements: true where they are."""

    def __str__(self) -> str:
        source = f"{self.location}: {self.location.source_line().strip()}" if self.location else "(no source)"
        lines = [f"{self.kernel} {self.block} {source}".rstrip()]
        for name, tile in self.tiles.items():
            head = f"    {name}: {tile.dtype}{list(tile.shape) if tile.ndim else ''} = "
            lines.append(head + _shown(tile, self.undefined.get(name), head))
        return "\n".join(lines)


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

    with using(_Tracer(None if isinstance(blocks, str) and blocks == "all" else _block_ids(blocks), report)):
        yield


def _block_ids(blocks: Any) -> frozenset[BlockId]:
    try:
        ids = [[*map(operator.index, block if isinstance(block, Iterable) else [block])] for block in blocks]
    except TypeError:
        ids = []
    if not ids or not all(1 <= len(block) <= 3 and min(block) >= 0 for block in ids):
        raise ValueError(f"blocks must be 'all' or a list of ids such as [0, (2, 1)], not {blocks!r}")
    return frozenset((x, y, z) for x, y, z, *_ in ((*block, 0, 0) for block in ids))


class _Tracer:
    name = "tilery.trace"

    def __init__(self, blocks: frozenset[BlockId] | None, report: Callable[[TraceStep], None]) -> None:
        self._blocks, self._report = blocks, report

    @hookimpl
    def tilery_needs(self) -> Needs:
        return Needs.VALUES | Needs.LINES | Needs.ORDER

    @hookimpl
    def tilery_observe(self, launch: Launch) -> None:
        blocks = self._blocks
        if blocks is not None:
            blocks = frozenset(block for block in blocks if all(map(operator.lt, block, launch.grid)))
        launch.state[self] = _Recorder(launch, blocks, self._report)

    @hookimpl(wrapper=True, tryfirst=True)
    def tilery_execute(self, op: Op, spec: OpSpec) -> Generator[None, Run | None, Run | None]:
        run = yield
        if run is None or _is_scaffolding(op, spec):
            return run
        stored = [(i, op.operand(f.name)) for i, f in enumerate(spec.operands) if f.role is Role.STORED]

        def traced(context: Context, *operands: Any) -> Any:
            recorder: _Recorder = context.launch.state[self]
            if op in recorder.hidden or not (places := recorder.places(context)):
                return run(context, *operands)
            recorder.reach(op, places)
            for position, value in stored:
                recorder.add(context, places, "stored", value, operands[position])
            try:
                returned = run(context, *operands)
            except KernelFault:
                recorder.flush(places)
                raise
            if op.regions:
                return through_regions(context, recorder, returned)
            recorder.add_results(context, spec, returned)
            if spec.exits is not None and spec.exits is not Exit.YIELD:
                recorder.flush(places)
            return returned

        def through_regions(context: Context, recorder: _Recorder, requests: Requests) -> Requests:
            if not spec.pure_regions:  # a block may never come out again
                recorder.flush(recorder.places(context))
            returned = yield from requests
            if spec.pure_regions:
                recorder.add_results(context, spec, returned)
            return returned

        return traced


def _is_scaffolding(op: Op, spec: OpSpec) -> bool:
    """A front end's scalar constants and assumptions, which it places on lines that do not ask for them."""
    is_given = spec.execute is forwarding or _is_constant(spec)
    return is_given and op.location != op.position and not any(result.shape for result in op.results)


Places: TypeAlias = list[tuple[BlockId, tuple[int, ...]]]
"""Traced blocks, each with its index in the batch."""


class _Recorder:
    """Gathers each block's tiles until it leaves the line."""

    def __init__(
        self, launch: Launch, blocks: frozenset[BlockId] | None, report: Callable[[TraceStep], None]
    ):
        self._kernel, self._blocks, self._report = launch.kernel, blocks, report
        self._open: dict[BlockId, TraceStep] = {}
        ops = list(launch.entry.regions[0].walk())
        self.hidden = {
            inner for op in ops if launch.spec_of(op).pure_regions for inner in op.regions[0].walk()
        }
        self._shown = _used_on_other_lines(launch, ops)
        self._variables = {result.name for op in ops for result in op.results}

    def places(self, context: Context) -> Places:
        ids = np.stack([np.broadcast_to(each, context.batch) for each in context.block_ids], axis=-1)
        chosen = np.full(context.batch, self._blocks is None)
        for block in self._blocks or ():
            chosen |= (ids == block).all(axis=-1)
        return [(tuple(ids[at].tolist()), at) for at in map(tuple, np.argwhere(chosen).tolist())]

    def reach(self, op: Op, places: Places) -> None:
        for block, at in places:
            if block not in self._open or _line(self._open[block].location) != _line(op.location):
                self.flush([(block, at)])
                self._open[block] = TraceStep(self._kernel, block, op.location)

    def add_results(self, context: Context, spec: OpSpec, returned: Any) -> None:
        op = context.op
        for result, tile in zip(op.results, returned if spec.returns_tuple else [returned]):
            if op.location == op.position or result in self._shown:  # Tile IR text shows every value
                self.add(context, self.places(context), result.name or op.name, result, tile)

    def add(self, context: Context, places: Places, name: str, value: Value, tile: Any) -> None:
        if not isinstance(tile, np.ndarray):
            return
        shape, marks = context.batch + value.tile.shape, context.shadow(MARKS, value)
        if isinstance(value.tile.element, ir.PointerType):
            tile = context.addresses_of(tile)
        first = 1 + (name != value.name and name in self._variables)  # an op must not pass for a variable
        for block, at in places:
            step = self._open[block]
            key = next(k for n in count(first) if (k := name if n == 1 else f"{name}_{n}") not in step.tiles)
            step.tiles[key] = np.array(np.broadcast_to(tile, shape)[at])
            if marks is not None and (own := np.broadcast_to(marks, shape)[at]).any():
                step.undefined[key] = np.array(own != 0)

    def flush(self, places: Places) -> None:
        for block, _ in places:
            if (step := self._open.pop(block, None)) and step.tiles:
                self._report(step)


def _used_on_other_lines(launch: Launch, ops: list[Op]) -> set[Value]:
    """Without nameless constants and broadcasts, which are what is left of a line fused into another."""
    used: set[Value] = set()
    leftovers: set[Value] = set()
    lines = {result: _line(op.location) for op in ops for result in op.results}
    assumed: dict[Value, Value] = {}
    for op in ops:
        spec, inputs = launch.spec_of(op), op.inputs()
        for operand in spec.operands:
            values = (assumed.get(value, value) for value in op.values(operand.name))
            used.update(v for v in values if operand.decides or lines.get(v) != _line(op.location))
        used.update(value for value in inputs if spec.exits and value.name)
        for result in (result for result in op.results if not result.name):
            if spec.execute is forwarding and result.type == inputs[0].type:
                assumed[result] = assumed.get(inputs[0], inputs[0])
            is_spread = len(inputs) == 1 and math.prod(inputs[0].shape) < math.prod(result.shape)
            if is_spread or _is_constant(spec) or (inputs and leftovers.issuperset(inputs)):
                leftovers.add(result)
    return used - leftovers


def _is_constant(spec: OpSpec) -> bool:
    return any(attribute.kind is Kind.DENSE for attribute in spec.attributes)


def _line(location: ir.Location | None) -> list[tuple[str, int]]:
    return [(frame.file, frame.line) for frame in location.frames()] if location else []


def _shown(tile: Array, undefined: Array | None, head: str) -> str:
    positions = np.arange(tile.size).reshape(tile.shape)

    def element(position: Any) -> str:
        return "?" if undefined is not None and undefined.flat[position] else str(tile.flat[position])

    return np.array2string(
        positions, max_line_width=110, threshold=_SHOWN_ELEMENTS, prefix=head, formatter={"int": element}
    )
