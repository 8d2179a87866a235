"""`torch.jit.script`, and `torch.compile` outside strict mode, leave the program's functions as they are.

Compiled code would call torch's real "cuda" device, behind the stand-in's back.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from tilery import settings
from tilery.standin.torch import patching


def _compile(model: Any = None, **options: Any) -> Any:
    if model is None:
        return partial(_compile, **options)
    if not settings.strict():
        return model
    from tilery.standin.torch import tracing  # It imports the compiler, which takes seconds.

    return tracing.compile(model, **options)


def _compile_module(module: Any, **options: Any) -> None:
    if settings.strict():
        module._compiled_call_impl = _compile(module._call_impl, **options)


def _script(script: Callable[..., Any], obj: Any, *args: Any, **kwargs: Any) -> Any:
    # A scripted module has methods, such as save, that the plain one lacks.
    return script(obj, *args, **kwargs) if isinstance(obj, torch.nn.Module) else obj


def install() -> None:
    patching.tell_program(torch, "compile", _compile)
    patching.tell_program(torch.compiler, "compile", _compile)
    patching.tell_program(torch.nn.Module, "compile", _compile_module)
    if hasattr(torch.jit, "script"):
        patching.tell_program(torch.jit, "script", partial(_script, torch.jit.script))
