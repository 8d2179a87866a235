"""Places an op in the order of the streams: as work on the current one, as the host's, or as a transfer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from tilery.standin import streams
from tilery.standin.torch import placement
from tilery.standin.torch.accesses import marks, memory
from tilery.standin.torch.accesses.flows import Flow, Kind, tensors_in, tensors_named
from tilery.standin.torch.placement import Side
from tilery.tools.strict import streams as order

_MOST_TO_CHOOSE_FROM = 1 << 18
"""Finding the chosen elements takes as long as the whole operand is large, so a larger one is left out."""
_TRANSFERS = ("_to_copy", "copy_")
_WAITING = ("allclose", "bincount", "equal", "masked_select", "nonzero")
_MAY_WAIT = ("_linalg", "_local_scalar", "cholesky", "histc", "linalg", "multinomial", "repeat_interleave")


def note(op: Any, flow: Flow, given: dict[str, Any], outputs: list[Any], stream: object) -> None:
    what, inputs = f"`{flow.name}`", tensors_named(flow.read, given)
    if not any(map(memory.is_on_device, (*inputs, *outputs))):
        return note_on_host(what, inputs, outputs)
    target = placement.side_of(outputs[0]) if outputs else None
    waits = surely_waits(flow, given, target)
    is_in_flight = flow.name in _TRANSFERS and not waits
    if is_in_flight and flow.name == "_to_copy" and target is Side.HOST:
        placement.pin(outputs[0])
    partly = given[flow.chosen_from] if flow.chosen_from else None
    touches: dict[order.Touch, list[Any]] = {"reads": [], "writes": [], "updates": []}
    on_host: dict[order.Touch, list[Any]] = {"reads": [], "writes": []}
    for touch, tensors in zip(on_host, (inputs, outputs)):
        for tensor in tensors:
            if memory.is_on_device(tensor) or (flow.name in _TRANSFERS and placement.is_pinned(tensor)):
                if tensor is not partly and (buffer := memory.buffer_of(tensor)):
                    touches[touch].append((buffer, memory.view_of(tensor)))
            else:
                on_host[touch].append(tensor)
    if partly is not None:
        touch = "updates" if flow.kind_of(given) is Kind.ADDS else "writes" if _scatters(flow) else "reads"
        touches[touch] += _chosen(op, flow, given, partly)
    streams.submit_op(stream, what, touches["reads"], touches["writes"], touches["updates"])
    if waits or on_host["writes"] or (not is_in_flight and _may_wait(flow, given, on_host["reads"])):
        streams.synchronize(stream)
    note_on_host(what, on_host["reads"], on_host["writes"])


def note_on_host(what: str, reads: Iterable[Any], writes: Iterable[Any] = ()) -> None:
    """Only pinned memory can have work pending on it."""
    touches: list[tuple[order.Touch, Iterable[Any]]] = [("reads", reads), ("writes", writes)]
    for touch, tensors in touches:
        for tensor in filter(placement.is_pinned, tensors):
            if (buffer := memory.known_buffer(tensor)) and buffer.uses:
                with order.working(None, what) as work:
                    work.add(buffer, touch, memory.view_of(tensor))


def surely_waits(flow: Flow, given: dict[str, Any], target: Side | None) -> bool:
    """Whether on a GPU the host waits for the op, whose results go to `target`."""
    sides = {placement.side_of(tensor) for tensor in tensors_named(flow.read, given)}
    if flow.name in _TRANSFERS:
        return {*sides, target} == {Side.HOST, Side.DEVICE} and not given.get("non_blocking")
    if Side.DEVICE not in sides:
        return False
    is_masked = flow.name == "index" and _has_mask(given)
    return is_masked or flow.name in _WAITING or "unique" in flow.name


def _may_wait(flow: Flow, given: dict[str, Any], on_host: list[Any]) -> bool:
    """Indices that are on the host are copied to the device first."""
    if flow.name == "repeat_interleave" and given.get("output_size") is not None:
        return False
    return flow.name.startswith(_MAY_WAIT) or any(tensor.dim() for tensor in on_host) or _has_mask(given)


def _has_mask(given: dict[str, Any]) -> bool:
    return any(index.dtype in (torch.bool, torch.uint8) for index in tensors_in(given.get("indices")))


def _scatters(flow: Flow) -> bool:
    return flow.chosen_from in flow.written


def _chosen(op: Any, flow: Flow, given: dict[str, Any], operand: Any) -> list[Any]:
    """The elements of the operand that the op has read or written."""
    buffer, count = memory.buffer_of(operand), operand.numel()
    if (
        not buffer
        or count > _MOST_TO_CHOOSE_FROM
        or flow.kind is Kind.UNKNOWN
        or not marks.can_rerun(flow, given)
    ):
        return []
    if _scatters(flow):
        unscaled = {name: value for name, value in given.items() if name != "alpha"}
        chosen = marks.rerun(op, flow, unscaled, lambda name, _: int(name != "self"), np.int32) != 0
    else:
        positions, chosen = np.arange(count).reshape(operand.shape), np.zeros(operand.shape, bool)
        chosen.flat[marks.rerun(op, flow, given, lambda name, _: positions, np.int64)] = True
    return [(buffer, memory.view_of(operand), np.asarray(chosen))]
