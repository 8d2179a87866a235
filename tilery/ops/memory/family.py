from typing import Any

from tilery.ops.common import ordering, semantics
from tilery.plugin import Effects, Family, Op

family = Family("memory", effects=Effects.PURE, batched=True)

LOAD_ORDER, STORE_ORDER = ordering("weak", "relaxed", "acquire"), ordering("weak", "relaxed", "release")
ORDER = "$memory_ordering_semantics ($memory_scope)?"


def _effects(op: Op, direction: Effects) -> Effects:
    weak = op.attributes["memory_ordering_semantics"] == "weak"
    return direction | Effects.MAY_FAULT | (Effects.PURE if weak else Effects.ATOMIC)


LOADS: dict[str, Any] = {"effects": lambda op: _effects(op, Effects.READS), "ordering": semantics}
STORES: dict[str, Any] = {"effects": lambda op: _effects(op, Effects.WRITES), "ordering": semantics}
