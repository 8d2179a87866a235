"""Which side a launch's argument is on, whichever library it comes from."""

from __future__ import annotations

import sys


def is_on_device(argument: object) -> bool:
    """Pinned memory is the host's. A tensor whose side nobody saw counts as being on the device."""
    torch = sys.modules.get("torch")
    if torch and isinstance(argument, torch.Tensor):
        from tilery.standin.torch import placement

        return placement.side_of(argument) is not placement.Side.HOST
    return hasattr(argument, "__cuda_array_interface__")
