"""Learning how large a device tensor a call asks for, without making it."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import torch

from tilery.standin import oversize
from tilery.standin.torch import placement
from tilery.standin.torch.placement import Side

_LIKE_SELF = {
    getattr(torch._C.TensorBase, f"new_{name}")
    for name in ("empty", "empty_strided", "full", "ones", "zeros")
}


def announce(func: Any, args: Any, kwargs: dict[str, Any]) -> None:
    __tracebackhide__ = True
    if (device := kwargs.get("device")) is not None:
        side = placement.side_named(device)
    else:
        side = placement.side_of(args[0]) if func in _LIKE_SELF else None
    if side is Side.DEVICE and kwargs.get("out") is None and not placement.is_traced():
        # The real call will say what is wrong with it, if anything is.
        with suppress(Exception), torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
            oversize.asked_for(func(*args, **{**kwargs, "device": "meta"}).shape)
