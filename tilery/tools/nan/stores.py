"""Reporting the non-finite elements that reach memory."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tilery.ir import ElementType, Location
from tilery.plugin import (
    Access,
    Allocation,
    Array,
    Context,
    Effects,
    Launch,
    Op,
    Piece,
    Role,
    first_lane,
    in_tile,
    is_timed,
    numerics,
)
from tilery.tools.check.accesses import how_written
from tilery.tools.nan.births import BIRTHS, Births, Cause, is_float, named
from tilery.tools.nan.flow import is_finite

_NAN_HINT = (
    "keep 0 / 0, inf - inf, 0 * inf and roots or logarithms of negative numbers out of the lanes that are "
    "stored, with ct.where or a clamp; a row that is masked whole is the usual cause"
)
_INFINITY_HINT = "compute in a wider type, scale or clamp first, or keep zeros out of divisors and logarithms"


class StoreWatcher:
    def __init__(self, launch: Launch) -> None:
        if (updates := launch.kernel_state.get(StoreWatcher)) is None:
            updates = launch.kernel_state[StoreWatcher] = _float_updates(launch)
        self._finite: dict[Allocation, Array] = {
            allocation: is_finite(allocation.cells_of(element))
            for op, element in updates
            for allocation in launch.reached_by(op) or launch.allocations
            if allocation.array.dtype == element.dtype
        }
        """For each cell that atomics may sum in: one whose result is unused does not say what it found."""
        self._reported: set[tuple[Op, Cause]] = set()
        self._is_timed = is_timed.get()

    def access(self, context: Context, access: Access) -> None:
        if self._is_timed or not access.element.is_float:
            return
        op, spec = context.op, context.launch.spec_of(context.op)
        for value in spec.values_of(op, Role.PADDING) if access.kind == "load" else ():
            if (numbers := context.shadow(BIRTHS, value)) is not None and op.results[0].shape == value.shape:
                context.set_shadow(BIRTHS, op.results[0], numbers * ~access.footprint.active())
        if access.kind == "load":
            return
        for value in spec.values_of(op, Role.STORED)[-1:]:  # any before it are only compared
            if (numbers := context.shadow(BIRTHS, value)) is not None and value.shape == access.shape:
                self._check(context, access, numbers * access.footprint.active())
        for piece in access.footprint.pieces:
            if piece.allocation in self._finite and access.element.dtype == piece.allocation.array.dtype:
                self._check_sums(context, access, piece)

    def _check(self, context: Context, access: Access, numbers: Array) -> None:
        births: Births = context.launch.state[Births]
        for cause, lanes in births.by_cause(numbers) if numbers.any() else ():
            if cause and (context.op, cause) not in self._reported:
                self._reported.add((context.op, cause))
                lane = first_lane(lanes, 0)[0]
                stored = np.broadcast_to(numerics.widen(access.values[-1]), lanes.shape)[lane]
                notes = list(births.story(cause, numbers[lane]))
                hint = _NAN_HINT if np.isnan(stored) and not cause.parent else _INFINITY_HINT
                _report(context, access, lanes, f"{named(stored)} {how_written(access)}", notes, hint)

    def _check_sums(self, context: Context, access: Access, piece: Piece) -> None:
        finite, cells = self._finite[piece.allocation], piece.allocation.cells_of(access.element)
        now = np.isfinite(numerics.widen(piece.read(cells)))
        if not (access.overwrites or now.all()):
            given = np.isfinite(numerics.widen(access.values[-1][piece.target]))
            indices, given = np.broadcast_arrays(piece.cell_indices(), given)
            finite[indices[~given]] = False
            if (overflowed := piece.read(finite) & ~now).any():
                lanes = access.footprint.lanes_of(piece.target, overflowed)
                _report(context, access, lanes, "finite values overflow in an atomic on", (), _INFINITY_HINT)
        piece.write(finite, now)


def _report(
    context: Context,
    access: Access,
    lanes: Array,
    what: str,
    notes: Sequence[tuple[str, Location | None]],
    hint: str,
) -> None:
    lane, block = first_lane(lanes, len(access.shape))
    element = access.element_of(lane)
    message = f"{what} {element}{in_tile(lane, len(access.shape))}"
    context.report(context.fault("non-finite", message, block, notes=notes, hint=hint, at=element))


def _float_updates(launch: Launch) -> list[tuple[Op, ElementType]]:
    return [
        (op, value.tile.element)
        for op in launch.entry.regions[0].walk()
        if Effects.READS | Effects.WRITES in (spec := launch.spec_of(op)).effects_of(op)
        for value in filter(is_float, spec.values_of(op, Role.STORED))
    ]
