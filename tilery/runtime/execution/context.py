"""The runtime's side of `tilery.plugin.Context`."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from tilery.errors import FaultKind, KernelFault, PluginError
from tilery.findings import sink
from tilery.host_arrays import allocate
from tilery.ir import I1, ElementType, Location, Op, PointerType, Value
from tilery.plugin import (
    Access,
    Allocation,
    Array,
    Change,
    Effects,
    Element,
    Place,
    first_lane,
    in_tile,
    numerics,
)
from tilery.plugin.footprint import Footprint
from tilery.runtime.execution.blocks import Blocks, Selection
from tilery.runtime.execution.frames import Frame
from tilery.runtime.execution.output import Output
from tilery.runtime.memory import transfer
from tilery.runtime.memory.locate import BadAccess, locate, spread
from tilery.runtime.state import LaunchState

_POISON_BYTE = 0xAB
_GUARD_BYTES = 256
_ARGUMENT = re.compile(r"argument (?:'[^']*'|\d+)")
_BOUNDS_HINT = "mask the lanes that overhang, or pass the array that this pointer is meant for"


class Cancelled(BaseException):
    """Stops a chunk whose results no longer matter."""


class BlockContext:
    """One chunk of blocks, from its first op to its last."""

    __slots__ = (
        "_allocations",
        "chunk",
        "frame",
        "is_stepwise",
        "launch",
        "number",
        "op",
        "output",
        "suspended",
    )

    def __init__(self, launch: LaunchState, frame: Frame, number: int = 0) -> None:
        self.launch, self.frame, self.number = launch, frame, number
        self.chunk: Blocks = frame.blocks
        self.op: Op = launch.entry
        self.output: Output | None = None
        self.is_stepwise = False
        """Whether its blocks, which seem stuck in lockstep, now go one by one and stop after every write."""
        self.suspended: dict[object, Any] = {}
        """The `run` of each op with regions that the block is waiting inside."""
        self._allocations: dict[Op, tuple[Allocation, Array]] = {}

    @property
    def batch(self) -> tuple[int, ...]:
        return self.frame.blocks.shape

    @property
    def block_ids(self) -> tuple[Array, Array, Array]:
        return self.frame.blocks.ids()

    @property
    def block_numbers(self) -> Array:
        return self.frame.blocks.numbers()

    @property
    def block_ranks(self) -> Array:
        return self.ranks_of(self.frame.blocks)

    def ranks_of(self, blocks: Blocks) -> Array:
        lottery = self.launch.lottery
        return lottery.ranks(self.number, blocks.numbers()) if lottery else blocks.numbers()

    def is_used(self, result: Value) -> bool:
        return result in self.launch.plan.used

    def undefined(self, element: ElementType) -> Array:
        if not self.launch.poison:
            return np.zeros((), element.dtype)
        if element is I1 or isinstance(element, PointerType):
            return np.ones((), element.dtype)
        if element.is_float:
            return numerics.convert(np.full(1, np.nan), numerics.FORMATS[element.name]).reshape(())
        return numerics.wrap(np.full(8, _POISON_BYTE, np.uint8).view(np.int64), element.dtype).reshape(())

    def load(
        self, place: Place, padding: Array | None = None, order: str = "weak", scope: str | None = None
    ) -> Array:
        footprint, padded = self._locate("load from", place), padding is not None
        if not footprint.is_whole:
            if padding is None:
                padding = self.undefined(place.element)
            elif padding.ndim:
                footprint, padding = self._match("load from", place, footprint, padding)
        tile = transfer.read(self.launch.memory, footprint, place.element, padding)
        if self.launch.observers:
            self._tell(Access("load", place, footprint, order, scope, padded, found=tile))
        return tile

    def store(self, place: Place, values: Array, order: str = "weak", scope: str | None = None) -> None:
        footprint, values = self._match("store to", place, self._locate("store to", place), values)
        self._check_writable(footprint, place)
        transfer.write(self.launch.memory, footprint, place.element, values)
        if self.launch.observers:
            self._tell(Access("store", place, footprint, order, scope, values=[values]))

    def update(
        self, place: Place, change: Change, operands: Sequence[Array], order: str, scope: str | None
    ) -> Array | None:
        footprint = self._locate("atomic on", spread(place.lanes(), self.batch))
        self._check_writable(footprint, place)
        operands = [_fitted(operand, footprint.shape) for operand in operands]
        sequence = None
        if (lottery := self.launch.lottery) and any(piece.may_repeat() for piece in footprint.pieces):
            sequence = lottery.sequence(self.block_ranks, place.shape)
        found = transfer.update(footprint, place.element, change, operands, sequence)
        old = None
        if found and footprint.is_whole:
            old = found[0].reshape(footprint.shape)
        elif len(found) == len(footprint.pieces):
            old = np.full(footprint.shape, self.undefined(place.element))
            for piece, values in zip(footprint.pieces, found):
                old[piece.target] = values
        if self.launch.observers:
            access = Access("update", place, footprint, order, scope, False, operands, old)
            access.overwrites = getattr(change, "overwrites", False)
            self._tell(access)
        return old

    def allocate(self, size: int, alignment: int) -> Array:
        if self.op not in self._allocations:
            step = max(alignment, 16)
            pitch = -(-(size + _GUARD_BYTES) // step) * step
            room = allocate(pitch * self.chunk.count, alignment)
            if self.launch.poison:
                room.fill(0xFF)
            allocation = self.launch.memory.add(f"the {self.op.name}", room)
            allocation.slots = (pitch, size)
            pointers = allocation.pointer + pitch * np.arange(self.chunk.count).reshape(self.chunk.shape)
            self._allocations[self.op] = allocation, pointers
        allocation, pointers = self._allocations[self.op]
        pointers = Selection(self.chunk, self.frame.blocks).take(pointers, 0)
        for observer in self.launch.observers:
            if hasattr(observer, "allocated"):
                observer.allocated(self, allocation, pointers)
        return pointers

    def global_pointer(self, name: str) -> Array:
        return np.array([self.launch.globals[name]], np.int64)

    def addresses_of(self, pointers: Array) -> Array:
        return self.launch.memory.addresses_of(pointers)

    def pointers_to(self, addresses: Array) -> Array:
        return self.launch.memory.pointers_to(addresses)

    def print(self, texts: Sequence[str]) -> None:
        self.output = self.output or Output()
        self.output.add(self.frame.blocks.numbers().ravel().tolist(), texts)
        if Effects.SERIAL in self.launch.plan.effects:
            self.output.relieve(self.chunk.numbers().item(0))

    def fault(
        self,
        kind: FaultKind,
        message: str,
        where: Array | None = None,
        *,
        notes: Sequence[tuple[str, Location | None]] = (),
        hint: str | None = None,
        at: Element | None = None,
    ) -> KernelFault:
        blocks = self.frame.blocks
        first = 0 if where is None else int(np.broadcast_to(where, blocks.shape).argmax())
        x, y, z = (np.broadcast_to(ids, blocks.shape).item(first) for ids in blocks.ids())
        named = set(_ARGUMENT.findall(" ".join([message, *(note for note, _ in notes)])))
        return KernelFault(
            kind,
            message,
            kernel=self.launch.kernel,
            block=(x, y, z),
            location=self.op.location,
            notes=notes,
            hint=hint,
            grid=self.launch.grid,
            shapes={each.name: each.array.shape for each in self.launch.allocations if each.name in named},
            argument=at.allocation.argument if at else None,
            index=at.index if at else None,
        )

    def report(self, finding: KernelFault) -> None:
        if not sink.goes_on(finding, self.launch.hooks, self.launch.state):
            raise finding

    def shadow(self, name: str, value: Value) -> Array | None:
        named = self.frame.shadows.get(value)
        return named.get(name) if named else None

    def set_shadow(self, name: str, result: Value, shadow: Array | None) -> None:
        if name not in self.launch.plan.shadows:
            raise PluginError(f"no plugin names the shadow '{name}' in its tilery_shadows hook")
        # A new dict, since a loop's argument shares the old one with the value that it came from.
        named = {key: value for key, value in self.frame.shadows.pop(result, {}).items() if key != name}
        if shadow is not None:
            named[name] = shadow
        if named:
            self.frame.shadows[result] = named

    def heartbeat(self) -> None:
        if self.number > self.launch.last_wanted:
            raise Cancelled
        self.launch.progress.refresh()

    def finish(self) -> None:
        for allocation, _ in self._allocations.values():
            self.launch.memory.remove(allocation)
        self.flush()
        self.launch.progress.advance(self.chunk.count)

    def flush(self) -> None:
        if self.output:
            self.output.flush()

    def _locate(self, verb: str, place: Place) -> Footprint:
        try:
            return locate(self.launch.memory, place)
        except BadAccess as bad:
            rank = len(place.shape)
            lane, blocks = first_lane(bad.lanes, rank)
            hint = _BOUNDS_HINT if bad.kind == "out-of-bounds" else None
            raise self.fault(
                bad.kind, f"{verb} {bad.problem}{in_tile(lane, rank)}", blocks, hint=hint, at=bad.at
            ) from None

    def _match(self, verb: str, place: Place, footprint: Footprint, tile: Array) -> tuple[Footprint, Array]:
        """Give a footprint and a tile one shape."""
        if tile.shape == footprint.shape:
            return footprint, tile
        if _squeezed(tile.shape) == _squeezed(footprint.shape):
            return footprint, tile.reshape(footprint.shape)
        joint = np.broadcast_shapes(tile.shape, footprint.shape)
        if math.prod(joint) > math.prod(footprint.shape):
            footprint = self._locate(verb, spread(place, joint[: len(joint) - len(place.shape)]))
        return footprint, np.broadcast_to(tile, joint).reshape(footprint.shape)

    def _check_writable(self, footprint: Footprint, place: Place) -> None:
        for piece in footprint.pieces:
            if not piece.allocation.array.flags.writeable:
                writers = first_lane(footprint.lanes_of(piece.target), len(place.shape))[1]
                at = piece.allocation.element_of(place.element, piece.cell_indices().item(0))
                message = f"write to {piece.allocation.name}, which is read-only"
                raise self.fault("out-of-bounds", message, writers, at=at)

    def _tell(self, access: Access) -> None:
        access.blocks = self.frame.blocks.count
        for observer in self.launch.observers:
            observer.access(self, access)


def _fitted(tile: Array, shape: tuple[int, ...]) -> Array:
    return tile.reshape(shape) if tile.size == math.prod(shape) else np.broadcast_to(tile, shape)


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Without its leading ones."""
    while shape[:1] == (1,):
        shape = shape[1:]
    return shape
