"""What each architecture lacks, as tileiras 13.5 answers. This speaks for it where it cannot be asked."""

from __future__ import annotations

from collections.abc import Iterator

from tilery import ir

ARCHITECTURES = tuple(f"sm_{n}" for n in (80, 86, 87, 88, 89, 90, 100, 103, 107, 110, 120, 121))


def _since(first: str) -> tuple[str, ...]:
    return ARCHITECTURES[ARCHITECTURES.index(first) :]


_ONLY_ON = {
    "the type f8E4M3FN": _since("sm_89"),
    "the type f8E5M2": _since("sm_89"),
    "the type f8E8M0FNU": _since("sm_100"),
    "the type f4E2M1FN": _since("sm_100"),
    "the type fnv8E5M3FNU": ("sm_107",),
    "a multicast pointer": ("sm_100", "sm_103", "sm_107"),
    "an atomic addition of bf16": _since("sm_89"),
}


def first_lack(module: ir.Module, architecture: str) -> tuple[str, ir.Op | None] | None:
    """Why tileiras would refuse the module, and the op at fault."""
    if architecture not in ARCHITECTURES:
        return f"tileiras cannot compile for {architecture}, only for {', '.join(ARCHITECTURES)}", None
    for op in ir.Region((), module.ops).walk():
        for feature in _features(op):
            if architecture not in (having := _ONLY_ON.get(feature, ARCHITECTURES)):
                return f"{feature} is not supported on {architecture}, only on {', '.join(having)}", op
    return None


def _features(op: ir.Op) -> Iterator[str]:
    """A parameter that nothing uses does not count."""
    for value in (*op.inputs(), *op.results):
        part = value.type.tensor if isinstance(value.type, ir.TileViewType) else value.type
        if isinstance(part, ir.TileType | ir.TensorViewType):
            yield f"the type {part.element}"
            if "multicast" in (getattr(part, "attribute", None), getattr(part.element, "attribute", None)):
                yield "a multicast pointer"
            if part.element is ir.BF16 and op.attributes.get("mode") == "addf":
                yield "an atomic addition of bf16"
