"""Follows unwritten elements through an op. One that only moves elements is run on their marks as well."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from tilery.plugin import Array
from tilery.standin.torch.accesses import memory
from tilery.standin.torch.accesses.flows import Flow, Kind, tensors_in, tensors_named
from tilery.tools.strict.unwritten import NUMBER


def check(flow: Flow, given: dict[str, Any]) -> None:
    """Report an unwritten element that the op is about to compute with."""
    __tracebackhide__ = True
    kind, used = flow.kind_of(given), flow.choosers
    if kind is Kind.COMPUTES or kind is Kind.ADDS:
        # What is added to an unwritten element leaves it unwritten. A product with beta=0 ignores `self`.
        spares_self = kind is Kind.ADDS or ("alpha" in flow.names and given.get("beta") == 0)
        used = tuple(name for name in flow.read if not (spares_self and name == "self"))
    elif kind is Kind.UNKNOWN:
        return
    for tensor in tensors_named(used, given):
        memory.require_written(tensor, f"is used by `{flow.name}`")


def carry(op: Any, flow: Flow, given: dict[str, Any], outputs: list[Any]) -> None:
    """Give the outputs of an op that has just run their marks."""
    kind = flow.kind_of(given)
    marks: Array | None = None
    if kind is Kind.COPIES or kind is Kind.ADDS:
        marks = memory.marks_of(given.get("src" if kind is Kind.COPIES and "src" in given else "self"))
    elif kind is Kind.MOVES and can_rerun(flow, given):
        found = {id(tensor): memory.marks_of(tensor) for tensor in tensors_named(flow.sources, given)}
        if any(each is not None for each in found.values()):
            marks = rerun(op, flow, given, lambda _, value: found.get(id(value)), NUMBER)
    for output in outputs:
        memory.set_marks(output, marks)


def can_rerun(flow: Flow, given: dict[str, Any]) -> bool:
    """Not if the op has overwritten its own mask."""
    choosers, written = tensors_named(flow.choosers, given), tensors_named(flow.written, given)
    return not any(torch._C._is_alias_of(chooser, each) for chooser in choosers for each in written)


def rerun(op: Any, flow: Flow, given: dict[str, Any], fill: Callable[[str, Any], Any], dtype: Any) -> Array:
    """The op's result if each source held `fill(name, source)`, or zeros for None."""

    def filled(name: str, value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return [filled(name, each) for each in value]
        content = fill(name, value) if name in flow.sources else None
        if not isinstance(value, torch.Tensor):
            return content or 0
        return torch.from_numpy(np.full(value.shape, 0 if content is None else content, dtype))

    replaced = {*flow.sources, *flow.written, "self"}
    arguments = {name: filled(name, value) if name in replaced else value for name, value in given.items()}
    return next(tensors_in(op(**arguments))).numpy()
