from typing import Any

from tilery.ops.common import semantics
from tilery.plugin import Effects, Family, Op

family = Family("memory", effects=Effects.PURE, batched=True)


def _effects(op: Op, direction: Effects) -> Effects:
    weak = op.attributes["memory_ordering_semantics"] == "weak"
    return direction | Effects.MAY_FAULT | (Effects.PURE if weak else Effects.ATOMIC)


LOADS: dict[str, Any] = {"effects": lambda op: _effects(op, Effects.READS), "ordering": semantics}
STORES: dict[str, Any] = {"effects": lambda op: _effects(op, Effects.WRITES), "ordering": semantics}
