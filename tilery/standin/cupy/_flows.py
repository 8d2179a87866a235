"""What each of CuPy's ops reads and writes, for strict mode. An op that is not listed reads nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tilery.standin import streams

from . import _shadow
from ._shadow import Part

_COMPUTES = frozenset(
    """all allclose amax amin any argmax argmin argpartition argsort argwhere around array_equal array_equiv
    average bincount clip convolve corrcoef correlate count_nonzero cov cross cumprod cumsum det
    diff dot fft fft2 fftn flatnonzero histogram inner inv isclose isin kron matrix_power max mean median min
    nan_to_num nanargmax nanargmin nanmax nanmean nanmin nanprod nanstd nansum nanvar nonzero norm outer
    partition percentile pinv prod ptp qr quantile rfft round searchsorted slogdet solve sort std sum svd
    tensordot unique var vdot""".split()  # noqa: SIM905
)
"""These use every element of every operand, as ufuncs do."""
_CONVERSIONS = frozenset({"array", "astype", "copy"})
_COPIES = {
    **dict.fromkeys(
        """__getitem__ block column_stack concat concatenate delete diag diagflat dstack flatten hstack ravel
        repeat reshape resize roll stack take take_along_axis tile tril triu vstack""".split(),  # noqa: SIM905
        (0,),
    ),
    **dict.fromkeys(_CONVERSIONS, (0,)),
    "append": (0, 1),
    "where": (1, 2),
}
"""The positions of the arguments whose elements go into the result unchanged."""
_STORES = {
    **dict.fromkeys(("copyto", "fill", "fill_diagonal"), (1,)),
    **dict.fromkeys(("__setitem__", "place", "put", "put_along_axis", "putmask"), (2,)),
}
"""The same for those that put them into their first argument."""
_WAITS = frozenset(
    """argwhere bincount compress delete extract flatnonzero histogram in1d intersect1d nanargmax nanargmin
    nanmax nanmin nonzero place save savetxt savez savez_compressed setdiff1d setxor1d trim_zeros union1d
    unique""".split()  # noqa: SIM905
)
"""The host waits for these, mostly to learn the size of the result."""


@dataclass
class Op:
    """One call, on NumPy's views of the device arrays."""

    function: Any
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    arrays: dict[int, tuple[Any, Any]]
    """Each such view and its device array, by the view's id."""
    results: list[Any] = field(default_factory=list)
    new: list[int] = field(default_factory=list)
    """The positions of the results that it allocated and wrote."""

    def on_device(self, value: Any) -> list[Any]:
        return [each for each in leaves(value) if id(each) in self.arrays]

    @property
    def waits(self) -> bool:
        if self.name == "__getitem__":
            return any(index.dtype == bool for index in self.on_device(self.args[1]))
        return self.name in _WAITS or (self.name == "where" and len(self.args) + len(self.kwargs) == 1)


def leaves(value: Any, kinds: Any = None) -> Iterator[Any]:
    if isinstance(value, kinds) if kinds else type(value) in (list, tuple):
        for each in value:
            yield from leaves(each, kinds)
    else:
        yield value


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)([mapped(function, each) for each in value])
    return function(value)


def ufunc_method(function: Any) -> str | None:
    if isinstance(function, np.ufunc):
        return "__call__"
    return function.__name__ if isinstance(getattr(function, "__self__", None), np.ufunc) else None


def follow(op: Op, stream: object) -> None:
    """Tell strict mode of an op that has run."""
    __tracebackhide__ = True
    outs = op.on_device([op.kwargs.get("out"), op.kwargs.get("output")])
    # An `out` without its keyword shows in being returned. It is the last array among the arguments.
    returned = [each for each in op.on_device(op.args)[1:][-1:] if op.results and each is op.results[0]]
    if returned and not outs and op.name in (*_COMPUTES, *_COPIES):
        position = max(at for at, each in enumerate(op.args) if op.on_device(each))
        op, outs = replace(op, args=(*op.args[:position], None, *op.args[position + 1 :])), returned
    targets = outs + [op.results[position] for position in op.new]
    if len(op.results) == 1 and op.results[0] is None:
        targets += op.on_device(op.args[:1])
    method = ufunc_method(op.function)
    used: list[Part] = []
    copied: list[Part] = []
    written = [Part(each) for each in targets]
    is_known = op.kwargs.get("where", True) is True or op.name == "copyto"
    if method == "at":  # it is atomic, so it races with less than a write does
        used, written = [Part(each) for each in op.on_device(op.args[1:])], []
        if targets:
            chosen = np.zeros(targets[0].shape, bool)
            chosen[op.args[1]] = True
            _shadow.require_written(Part(targets[0], chosen), "is used by `at`")
    elif is_known and (op.name in _COMPUTES or method not in (None, "reduceat") or _is_plain_einsum(op)):
        used = [Part(each) for each in op.on_device([op.args, _inputs_by_keyword(op)])]
    elif len(targets) == 1 and (data := _COPIES.get(op.name) or _STORES.get(op.name)):
        try:
            used, copied, written = _copy(op, data, targets[0])
        except (IndexError, TypeError, ValueError):  # called in a way that cannot be followed
            is_known = False
    else:
        is_known = False
    _shadow.apply(stream, op.name, used, copied, written, is_ordered=is_known or bool(op.new or outs))
    if op.waits:
        streams.synchronize(stream)


def _inputs_by_keyword(op: Op) -> list[Any]:
    return [value for key, value in op.kwargs.items() if key not in ("out", "output")]


def _is_plain_einsum(op: Op) -> bool:
    """Whether it is one that takes no diagonal."""
    if op.name != "einsum" or not isinstance(op.args[0], str):
        return False
    terms = op.args[0].partition("->")[0].replace(".", "").replace(" ", "").split(",")
    return all(len(set(term)) == len(term) for term in terms)


def _copy(op: Op, data: tuple[int, ...], target: Any) -> tuple[list[Part], list[Part], list[Part]]:
    """Runs the op again on a serial number for each element, which shows where each one went."""
    others = [each for at, each in enumerate(op.args) if at not in data and (at or op.name in _COPIES)]
    used = [Part(each) for each in op.on_device([others, _inputs_by_keyword(op)])]
    source = op.args[data[-1]]
    is_whole = (
        op.name in _CONVERSIONS or op.name == "fill" or (op.name == "__setitem__" and op.args[1] is ...)
    )
    if is_whole and type(source) not in (list, tuple):  # the usual case needs no second run
        numbers = _shadow.numbers_in(source) if isinstance(source, np.ndarray) else None
        if numbers is not None:
            numbers = numbers.reshape(numbers.shape[max(numbers.ndim - target.ndim, 0) :])
        return used, [Part(each) for each in op.on_device(source)], [Part(target, None, numbers)]
    sources: list[tuple[Any, slice]] = []
    count = 2  # 0 is no element, and 1 is any of the host's

    def serials(value: Any) -> Any:
        nonlocal count
        if not isinstance(value, np.ndarray):
            return np.ones(np.shape(value), np.intp)
        found = np.empty_like(value, np.intp, subok=False)  # `order="K"` goes by the layout
        found[...] = np.arange(count, count + value.size).reshape(value.shape)
        sources.append((value, slice(count, count := count + value.size)))
        return found

    args = [mapped(serials, each) if at in data else each for at, each in enumerate(op.args)]
    kwargs = {key: value for key, value in op.kwargs.items() if key not in ("casting", "dtype", "out")}
    if op.name in _STORES:
        op.function(origins := np.zeros(target.shape, np.intp), *args[1:], **kwargs)
    else:
        origins = args[0] if op.name in _CONVERSIONS else op.function(*args, **kwargs)
        origins = np.reshape(origins, target.shape)
    is_taken, table, copied = np.zeros(count, bool), np.zeros(count, _shadow.NUMBER), []
    is_taken[origins] = True
    for value, span in sources:
        if id(value) in op.arrays:
            copied.append(Part(value, is_taken[span].reshape(value.shape)))
        if (numbers := _shadow.numbers_in(value)) is not None:
            table[span] = numbers.ravel()
    numbers = table[origins] if table.any() else None
    return used, copied, [Part(target, origins != 0 if op.name in _STORES else None, numbers)]
