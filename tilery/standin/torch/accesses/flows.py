"""What an op does with the elements of its operands, from its schema, its tags and its name."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch


class Kind(enum.Enum):
    COMPUTES = enum.auto()
    """With every element of its operands."""
    COPIES = enum.auto()
    """One operand, element for element."""
    MOVES = enum.auto()
    """Elements, to places that its other arguments choose."""
    ADDS = enum.auto()
    """Atomically, to the elements that its indices choose."""
    UNKNOWN = enum.auto()
    """It may leave out elements, as a strided convolution does, or have no use for them, as a fill has."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# All these are without the underscore of the form that works in place.
_UNTOUCHING = _names("""
    _assert_tensor_metadata _has_same_storage_numel _unsafe_view empty empty_like empty_permuted empty_strided
    is_pinned is_same_size is_set_to new_empty new_empty_strided record_stream unsafe_split
    unsafe_split_with_sizes
""")
_COPYING = _names("_pin_memory _to_copy clone copy lift_fresh_copy")
_GATHERING = _names("_unsafe_index embedding gather index index_select masked_select take")
_SCATTERING = _names("""
    _index_put_impl _unsafe_index_put index_copy index_fill index_put masked_fill masked_scatter put scatter
""")
_MOVING = _names("""
    block_diag cat channel_shuffle constant_pad_nd diag_embed diagonal_copy diagonal_scatter expand_copy fill
    flip narrow_copy permute_copy pixel_shuffle pixel_unshuffle reflection_pad1d reflection_pad2d
    reflection_pad3d repeat replication_pad1d replication_pad2d replication_pad3d roll rot90 select_copy
    select_scatter slice_copy slice_scatter squeeze_copy stack t_copy transpose_copy tril triu unfold_copy
    unsqueeze_copy where
""")
_ADDING = _names("index_add scatter_add")
_REDUCING_AT_INDICES = _names("index_reduce scatter_reduce")
_COMPUTING = _names("""
    _adaptive_avg_pool2d _addmm_activation _cdist_forward _fft_c2c _fft_r2c _int_mm _local_scalar_dense
    _log_softmax _log_softmax_backward_data _prelu_kernel _safe_softmax _scaled_mm _softmax
    _softmax_backward_data _unique _unique2 addbmm addmm addmv addr all allclose amax amin aminmax any argmax
    argmin baddbmm binary_cross_entropy binary_cross_entropy_with_logits bincount bmm complex count_nonzero
    cummax cummin cumprod cumsum dist dot equal floor_divide glu hardswish histc huber_loss isin kthvalue
    linalg_cross linalg_vector_norm log_sigmoid_forward logcumsumexp logsumexp max mean median min mm mode
    mse_loss multinomial mv nanmedian nansum native_dropout native_group_norm native_layer_norm nonzero norm
    polar prod renorm smooth_l1_loss sort std std_mean sum topk unique_consecutive unique_dim var var_mean
    vdot
""")
_CHOOSERS = _names("condition index indices mask")
_SCALAR_SOURCES = _names("other self value")


@dataclass(frozen=True)
class Flow:
    name: str
    kind: Kind
    names: tuple[str, ...]
    """Of the arguments, in order."""
    read: tuple[str, ...]
    """The tensors whose elements may matter, those that are changed in place among them."""
    written: tuple[str, ...]
    choosers: tuple[str, ...]
    """Indices and masks."""
    sources: tuple[str, ...]
    """The tensors and numbers that an op which moves elements takes them from."""
    chosen_from: str | None
    """The operand of which the op touches only the elements that are chosen."""

    def kind_of(self, given: dict[str, Any]) -> Kind:
        return Kind.ADDS if given.get("accumulate") else self.kind


@cache
def flow_of(op: Any) -> Flow | None:
    """None for an op that touches no element."""
    whole_name = op._schema.name.partition("::")[2]
    name = whole_name if whole_name.endswith("__") else whole_name.removesuffix("_")
    if op.is_view or torch.Tag.inplace_view in op.tags or name in _UNTOUCHING:
        return None
    arguments = op._schema.arguments
    names = tuple(each.name for each in arguments)
    tensors = [each for each in arguments if "Tensor" in str(each.type)]
    # The schemas of collectives, for one, do not say what they write.
    written = [each for each in tensors if op.namespace != "aten" or _is_written(each)]
    unread = {each.name for each in written if each.kwarg_only}
    if name.startswith(("new_", "_new_")) or name.endswith("_like") or name in ("copy", "fill", "zero"):
        unread.add("self")
    read = tuple(each.name for each in tensors if each.name not in unread)
    kind = _kind(name, names) if op.namespace == "aten" else Kind.UNKNOWN
    choosers = tuple(each for each in read if each in _CHOOSERS)
    numbers = [each.name for each in arguments if str(each.type) == "number" and each.name in _SCALAR_SOURCES]
    sources = (*(each for each in read if each not in choosers), *numbers)
    scatters = name != whole_name and name in _SCATTERING | _ADDING | _REDUCING_AT_INDICES
    chosen_from = names[0] if scatters or name in _GATHERING else None
    changed = tuple(each.name for each in written)
    return Flow(whole_name, kind, names, read, changed, choosers, sources, chosen_from)


def _is_written(argument: Any) -> bool:
    return argument.alias_info is not None and argument.alias_info.is_write


def _kind(name: str, arguments: tuple[str, ...]) -> Kind:
    if name in _COPYING:
        return Kind.COPIES
    if name in _ADDING:
        return Kind.ADDS
    if name in _MOVING | _GATHERING | _SCATTERING:
        return Kind.UNKNOWN if "reduce" in arguments else Kind.MOVES
    name = name.removeprefix("_foreach_")
    is_computing = name in _COMPUTING or (name not in _COPYING and _is_pointwise(name))
    return Kind.COMPUTES if is_computing else Kind.UNKNOWN


def _is_pointwise(name: str) -> bool:
    """torch tags only some of an op's overloads."""
    packet = getattr(torch.ops.aten, name, None)
    overloads = packet.overloads() if packet else ()
    return any(torch.Tag.pointwise in getattr(packet, overload).tags for overload in overloads)


def tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, (list, tuple)):
        for each in value:
            yield from tensors_in(each)


def tensors_named(names: tuple[str, ...], given: dict[str, Any]) -> list[Any]:
    return [tensor for name in names for tensor in tensors_in(given.get(name))]
