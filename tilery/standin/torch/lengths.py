"""Calls that keep the lengths of sequences on the host, and their data on the device. Strict mode only."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import torch

from tilery.standin.torch import moving, placement
from tilery.standin.torch.placement import Side

_Compute: TypeAlias = Callable[[Any, dict[str, Any]], Any]


def _returning_lengths(compute: _Compute, *args: Any, **kwargs: Any) -> Any:
    data, lengths = compute(args, kwargs)
    placement.mark(lengths, Side.HOST)
    return data, lengths


def _taking_lengths(compute: _Compute, log_probs: Any, *args: Any, **kwargs: Any) -> Any:
    """torch sends them to the device, which does nothing where it sees only one."""

    def sent(value: Any) -> Any:
        is_on_host = isinstance(value, torch.Tensor) and placement.side_of(value) is Side.HOST
        return moving.sent_to(Side.DEVICE, value) if is_on_host else value

    if placement.side_of(log_probs) is Side.DEVICE:
        args, kwargs = tuple(map(sent, args)), {name: sent(value) for name, value in kwargs.items()}
    return compute((log_probs, *args), kwargs)


HANDLERS: dict[Any, Callable[..., Any]] = {
    **dict.fromkeys((torch._pack_padded_sequence, torch._pad_packed_sequence), _returning_lengths),
    **dict.fromkeys((torch.ctc_loss, torch.nn.functional.ctc_loss), _taking_lengths),
}
