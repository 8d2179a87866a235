"""Replacing torch's functions, for everyone or for the program alone."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from tilery import settings

# Where torch should repeat what we tell the program: in printing, comparing, and folding constants.
_SPEAK_FOR_THE_PROGRAM = {"torch._tensor_str"}
if settings.strict():
    _SPEAK_FOR_THE_PROGRAM |= {"torch.testing._comparison", "torch._dynamo.variables.torch"}


def called_by_program(depth: int = 1) -> bool:
    """Whether the caller of the function that asks is neither torch nor tilery. `wrap` adds a frame."""
    module = sys._getframe(depth).f_back
    name = str(module.f_globals.get("__name__")) if module else ""
    return name.partition(".")[0] not in ("torch", "tilery") or name in _SPEAK_FOR_THE_PROGRAM


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Send calls of `owner.name` to `wrapper(original, ...)`. Unlike wrapt's proxy, it stays a function."""
    original = getattr(owner, name)
    setattr(owner, name, wraps(original)(lambda *args, **kwargs: wrapper(original, *args, **kwargs)))


def tell_program(owner: Any, name: str, answer: Callable[..., Any]) -> None:
    """Replace the function `owner.name` for the program, but not for torch."""
    truth = getattr(owner, name)

    @wraps(truth)
    def either(*args: Any, **kwargs: Any) -> Any:
        return (answer if called_by_program() else truth)(*args, **kwargs)

    setattr(owner, name, either)


def replace(name: str, replacement: Any, *modules: Any) -> None:
    """Replace `name` for everyone, in each of `modules` that has it."""
    owners = [module for module in modules if name in vars(module)]
    if owners and not isinstance(replacement, type):
        # Torch's compiler, which optimizers import, refuses one function under two names.
        function = replacement
        replacement = wraps(getattr(owners[0], name))(lambda *args, **kwargs: function(*args, **kwargs))
    for owner in owners:
        setattr(owner, name, replacement)
