"""`torch.compile` breaks its graph at NVIDIA's functions, which are C. It must do so at ours too."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

from tilery import imports


def untraced(function: Callable[..., Any]) -> Callable[..., Any]:
    """`torch.compiler.disable`, put off until the program itself imports torch's slow compiler."""

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return function(*args, **kwargs)

    def disable(dynamo: Any) -> None:
        nonlocal function
        function = dynamo.disable(function)
        dynamo.decorators.skip(call)  # in place, since the program may hold `call` under any name

    imports.after("torch._dynamo", disable)
    return call
