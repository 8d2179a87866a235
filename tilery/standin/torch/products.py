"""Half-precision products with the sums of tensor cores, so that torch and a kernel agree as on a GPU.

These are the ops that `matmul`, `linear`, `einsum` and their gradients come down to.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from tilery import settings
from tilery.numerics import FORMATS
from tilery.numerics.products import library_product
from tilery.standin.torch import patching, placement

_STRICT = settings.strict()
_aten = torch.ops.aten
_FORMATS = {torch.float16: FORMATS["f16"], torch.bfloat16: FORMATS["bf16"]}
_PLAIN = {_aten.dot: (1, 1), _aten.mv: (2, 1), _aten.mm: (2, 2), _aten.bmm: (3, 3)}
_ADDING = {_aten.addmv: (2, 1), _aten.addmm: (2, 2), _aten.baddbmm: (3, 3)}
_IN_PLACE = {_aten.addmv_: (2, 1), _aten.addmm_: (2, 2), _aten.baddbmm_: (3, 3)}
_RANKS = _PLAIN | _ADDING | _IN_PLACE
"""Of the two factors."""
_COMPOSITE = {_aten.einsum, _aten.linear, _aten.matmul}


def on_tensor_cores(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """The op's result. None if it is no such product, or is one that torch must refuse or find room for."""
    kind = getattr(op, "overloadpacket", None)
    if kind not in _RANKS or not settings.card_sums():
        return None
    operands = placement.tensors_in(args)
    *addend, lhs, rhs = operands
    if not _are_device_halves(operands) or (lhs.ndim, rhs.ndim) != _RANKS[kind]:
        return None
    if rhs.shape[: max(rhs.ndim - 1, 1)] != (*lhs.shape[:-2], lhs.shape[-1]):
        return None
    shape = (*lhs.shape[:-1], *rhs.shape[1:][-1:])
    dtype = args[-1] if isinstance(args[-1], torch.dtype) else lhs.dtype
    out = addend[0] if kind in _IN_PLACE else kwargs.get("out")
    if dtype not in (lhs.dtype, torch.float32) or (
        out is not None and (out.shape, out.dtype) != (shape, dtype)
    ):
        return None

    left, right = (_cast(each, torch.float32).numpy() for each in (lhs, rhs))
    left, right = left[None] if lhs.ndim == 1 else left, right[:, None] if rhs.ndim == 1 else right
    sums = library_product(left, right, _FORMATS[lhs.dtype], settings.architecture())
    result = torch._C._VariableFunctions.from_numpy(sums.reshape(shape))
    if addend:
        alpha, beta = kwargs.get("alpha", 1), kwargs.get("beta", 1)
        addend = _cast(addend[0], torch.float32).expand(shape)
        result = torch.add(addend * beta, result, alpha=alpha) if beta else result * alpha
    return _cast(result, dtype) if out is None else out.copy_(result)


def _are_device_halves(operands: list[Any]) -> bool:
    return (
        all(each.dtype == operands[0].dtype and each.dtype in _FORMATS for each in operands)
        and all(type(each) in (torch.Tensor, torch.nn.Parameter) for each in operands)
        and all(torch._C._dispatch_keys(each).has(torch._C.DispatchKey.CPU) for each in operands)
        and placement.common_side(operands) is not placement.Side.HOST
    )


def _cast(tensor: Any, dtype: Any) -> Any:
    return _aten._to_copy(tensor.detach(), dtype=dtype)


class _TensorCores(TorchDispatchMode):  # type: ignore[misc]
    """For one call outside strict mode, whose own dispatch mode sees every op."""

    supports_higher_order_operators = True

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Otherwise the first op imports the compiler, which takes seconds.

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        with torch._C.DisableTorchFunction():
            if (result := on_tensor_cores(op, args, kwargs)) is not None:
                return result
        if torch.is_inference_mode_enabled() and getattr(op, "overloadpacket", None) in _COMPOSITE:
            with self:  # Autograd takes these apart, but it is off.
                return op.decompose(*args, **kwargs)
        return op(*args, **kwargs)


def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call what may come down to such products."""
    if _STRICT or not settings.card_sums() or placement.common_side(args) is placement.Side.HOST:
        return function(*args, **kwargs)
    with _TensorCores():
        return function(*args, **kwargs)


def install() -> None:
    if not _STRICT and hasattr(torch.autograd, "_engine_run_backward"):
        patching.wrap(torch.autograd, "_engine_run_backward", call)
