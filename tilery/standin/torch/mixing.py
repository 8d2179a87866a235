"""torch's rule that an op's tensors are on one device, and its exceptions. Strict mode only."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import torch

from tilery.standin.torch import moving, placement
from tilery.standin.torch.placement import CUDA, DEVICES, Side, tensors_in

# Ops that copy between devices, look only at shapes, or keep lengths and counters on the host.
_ON_ANY_SIDES = (
    "_amp_", "_assert", "_ctc_loss", "_foreach_copy", "_fused_", "_has_same_storage_numel", "_nested_",
    "_new_zeros_with_same_feature_meta", "_pack_padded_sequence", "_sparse_", "bernoulli", "copy_",
    "is_same_size", "is_set_to", "resize_as", "select_scatter", "slice_scatter",
)  # fmt: skip
# Arguments that an op reads as numbers, wherever they are.
_NUMBERS = {
    **dict.fromkeys(("fill", "index_fill"), ("value",)),
    **dict.fromkeys(("linspace", "logspace"), ("start", "end")),
}
_INDEXING = ("index", "index_put", "_index_put_impl", "_unsafe_index", "_unsafe_index_put")
# Most ops take a host tensor without dimensions as a number. These do not.
_WITHOUT_HOST_SCALARS = ("cat", "equal", "gather", "index_select", "stack", "_scaled_mm")


def check(op: Any, args: Any, kwargs: dict[str, Any], operands: list[Any]) -> None:
    sides = set(map(placement.side_of, operands))
    if Side.HOST not in sides or Side.DEVICE not in sides:
        return
    # Without a Python call this is one of autograd's formulas, whose forward op was checked.
    # No function mode sees `set_`.
    if placement.current_call.side is None and _name(op) != "set_":
        return
    if op.namespace == "aten" and not _name(op).startswith(_ON_ANY_SIDES):
        if goes_by_index(op):
            for index in range(len(next(each for each in args if isinstance(each, (list, tuple))))):
                _require_one_side(op, [(each, False) for each in at_index(args[:3], index)])
        else:
            _require_one_side(op, list(_operands_that_count(op, args, kwargs)))
    for operand in operands:
        _keep_gradient_with(operand)


def check_gradients(outputs: Any, gradients: Any) -> None:
    """Those that `backward` starts from. Autograd moves one that has no dimensions."""
    for index, pair in enumerate(zip(outputs, gradients)):
        if _are_apart(pair) and pair[1].dim():
            expected, found = (DEVICES[placement.side_of(each) or Side.DEVICE] for each in pair)
            raise RuntimeError(
                f"invalid gradient at index {index} - expected device {expected} but got {found}"
            )


def _check_grid(*tensors: Any, **options: Any) -> None:
    if _are_apart(tensors):
        raise RuntimeError("meshgrid expects all tensors to have the same device")


def _check_split(input: Any = None, tensor_indices_or_sections: Any = None, *_: Any, **options: Any) -> None:
    places = tensor_indices_or_sections
    if isinstance(places, torch.Tensor) and placement.side_of(places) is Side.DEVICE:
        raise RuntimeError(
            f"tensor_split expected tensor_indices_or_sections to be on cpu, but it's on {CUDA}"
        )


CALL_CHECKS: dict[Any, Callable[..., None]] = {
    **dict.fromkeys((torch.cartesian_prod, torch.meshgrid), _check_grid),
    **dict.fromkeys((torch.tensor_split, torch.Tensor.tensor_split), _check_split),
}
"""For the functions that look at devices themselves, and reach the dispatcher as ops on one tensor each."""


def _are_apart(values: Any) -> bool:
    return {Side.HOST, Side.DEVICE} <= set(map(placement.side_of, tensors_in(values)))


@cache
def goes_by_index(op: Any) -> bool:
    """Whether it is many ops in one, each of which may have a side of its own."""
    return _name(op).startswith("_foreach_")


def at_index(args: Any, index: int) -> list[Any]:
    return tensors_in(each[index : index + 1] for each in args if isinstance(each, (list, tuple)))


def _name(op: Any) -> str:
    return str(op._schema.name.partition("::")[2])


def _operands_that_count(op: Any, args: Any, kwargs: dict[str, Any]) -> Iterator[tuple[Any, bool]]:
    """Each with whether the op writes it."""
    name, parameters = _name(op).removesuffix("_"), op._schema.arguments
    given = dict(zip((parameter.name for parameter in parameters), args)) | kwargs
    for parameter in parameters:
        tensors = tensors_in([given.get(parameter.name)])
        if name in _INDEXING and parameter.name == "indices":
            if placement.side_of(args[0]) is Side.HOST and placement.common_side(tensors) is Side.DEVICE:
                raise RuntimeError(
                    "indices should be either on cpu or on the same device as the indexed tensor (cpu)"
                )
        elif name in _INDEXING and parameter.name == "values" and tensors[0].dim() == 0:
            continue
        elif parameter.name not in _NUMBERS.get(name, ()):
            is_written = bool(parameter.alias_info and parameter.alias_info.is_write)
            yield from ((tensor, is_written) for tensor in tensors)


def _require_one_side(op: Any, operands: list[tuple[Any, bool]]) -> None:
    sides = {
        placement.side_of(tensor)
        for tensor, is_written in operands
        if is_written or not _passes_as_number(op, tensor)
    }
    if Side.HOST in sides and Side.DEVICE in sides:
        raise RuntimeError(
            "Expected all tensors to be on the same device, but found at least two devices, "
            f"{CUDA} and {DEVICES[Side.HOST]}! (in {_name(op)})"
        )


def _passes_as_number(op: Any, tensor: Any) -> bool:
    is_host_scalar = tensor.dim() == 0 and placement.side_of(tensor) is Side.HOST
    return is_host_scalar and _name(op) not in _WITHOUT_HOST_SCALARS


def _keep_gradient_with(tensor: Any) -> None:
    if tensor.requires_grad and (side := placement.side_of(tensor)):
        hooks = (tensor._backward_hooks or {}).values()
        if not any(getattr(hook, "func", None) is _send_gradient for hook in hooks):
            hook = partial(_send_gradient, weakref.ref(tensor), side)
            tensor.register_hook(torch.utils.hooks.unserializable_hook(hook))


def _send_gradient(owner: Callable[[], Any], side: Side, gradient: Any) -> Any:
    tensor = owner()  # A parameter may have moved since.
    return moving.sent_to((tensor is not None and placement.side_of(tensor)) or side, gradient)
