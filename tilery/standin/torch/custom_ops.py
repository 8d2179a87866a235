"""Custom ops: a kernel that is registered for "cuda" runs for tensors on the stand-in device."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import torch

from tilery.standin.torch import patching, placement

_KEYS = ("CPU", "CUDA")
_registered: WeakKeyDictionary[Any, dict[str, _Kernels]] = WeakKeyDictionary()


class _Kernels:
    """An op's CPU and CUDA kernels. torch sees only CPU tensors, so this is its one CPU kernel."""

    def __init__(self, takes_keyset: bool) -> None:
        self.by_key: dict[str, Callable[..., Any]] = {}
        self._first_operand = int(takes_keyset)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        side = placement.common_side((*args[self._first_operand :], *kwargs.values()))
        wanted = "CPU" if side is placement.Side.HOST else "CUDA"
        return self.by_key.get(wanted, next(iter(self.by_key.values())))(*args, **kwargs)


def _impl(register: Any, library: Any, op_name: Any, fn: Any, dispatch_key: str = "", **options: Any) -> None:
    key = dispatch_key or library.dispatch_key
    if key not in _KEYS or library.ns == "aten" or fn is torch.library.fallthrough_kernel:
        register(library, op_name, fn, dispatch_key, **options)
        return
    name = f"{library.ns}::{(op_name if isinstance(op_name, str) else op_name.name()).split('::')[-1]}"
    # Each key may come from a library of its own. Torch forgets a kernel when its library is destroyed.
    kernels = next((ops[name] for owner, ops in _registered.items() if name in ops and owner.m), None)
    if kernels is None:
        kernels = _Kernels(options.get("with_keyset", False))
        register(library, op_name, kernels, "CPU", **options)
        _registered.setdefault(library, {})[name] = kernels
    kernels.by_key[key] = fn


def install() -> None:
    patching.wrap(torch.library.Library, "impl", _impl)
