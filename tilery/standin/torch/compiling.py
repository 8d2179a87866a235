"""`torch.compile` and `torch.jit.script` leave the program's functions as they are.

Compiled code would call torch's real "cuda" device, behind the stand-in's back.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from tilery.standin.torch import patching


def _compile(model: Any = None, **options: Any) -> Any:
    return _compile if model is None else model


def _script(script: Callable[..., Any], obj: Any, *args: Any, **kwargs: Any) -> Any:
    # A scripted module has methods, such as save, that the plain one lacks.
    return script(obj, *args, **kwargs) if isinstance(obj, torch.nn.Module) else obj


def install() -> None:
    patching.tell_program(torch, "compile", _compile)
    patching.tell_program(torch.compiler, "compile", _compile)
    patching.tell_program(torch.nn.Module, "compile", lambda module, *args, **kwargs: None)
    if hasattr(torch.jit, "script"):
        patching.tell_program(torch.jit, "script", partial(_script, torch.jit.script))
