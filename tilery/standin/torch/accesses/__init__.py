"""What each of torch's ops reads and writes, in strict mode. `calls` has what the dispatcher cannot see."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch

from tilery.standin import streams
from tilery.standin.torch import placement
from tilery.standin.torch.accesses import marks, memory, ordering
from tilery.standin.torch.accesses.flows import flow_of, tensors_in, tensors_named
from tilery.standin.torch.streams import current


class _Thread(threading.local):
    is_unwatched = False


_thread = _Thread()


@contextlib.contextmanager
def unwatched() -> Iterator[None]:
    """For ops that a GPU would not run, such as those with which Triton's interpreter fetches arguments."""
    before, _thread.is_unwatched = _thread.is_unwatched, True
    try:
        yield
    finally:
        _thread.is_unwatched = before


def is_watching() -> bool:
    return torch._C._len_torch_dispatch_stack() > 0 and not (_thread.is_unwatched or placement.is_traced())


def dispatch(op: Any, args: Any, kwargs: dict[str, Any], call: Callable[[], Any]) -> Any:
    """`call` runs the op, and has given its results their sides when it returns."""
    __tracebackhide__ = True
    flow = flow_of(op)
    if flow is None and op is not torch.ops.aten.lift_fresh.default:
        return call()
    # During a capture an op runs only for the shapes of its results.
    if _thread.is_unwatched or streams.capturing(stream := current()):
        return call()
    if flow is None:
        if memory.is_on_device(made := call()) and made.dim():
            streams.synchronize(stream)  # a GPU would have been sent this list
        return made
    given = dict(zip(flow.names, args), **kwargs)
    marks.check(flow, given)
    result = call()
    changed = tensors_named(flow.written, given)
    outputs = [*changed, *(each for each in tensors_in(result) if not any(each is old for old in changed))]
    marks.carry(op, flow, given, outputs)
    if op.namespace == "aten":
        ordering.note(op, flow, given, outputs, stream)
    return result


def check_capturable(op: Any, args: Any, kwargs: dict[str, Any]) -> None:
    """Refuse an op that would make the host wait for the stream that is being captured."""
    if flow := flow_of(op):
        given = dict(zip(flow.names, args), **kwargs)
        named = placement.current_call.side if placement.current_call.is_named else None
        if ordering.surely_waits(flow, given, placement.side_of(args[0]) if flow.name == "copy_" else named):
            streams.synchronize(current())
