from tilery.plugin import Effects, Family, Op

family = Family("memory", effects=Effects.PURE, batched=True)


def reads(op: Op) -> Effects:
    return _access(op, Effects.READS)


def writes(op: Op) -> Effects:
    return _access(op, Effects.WRITES)


def _access(op: Op, direction: Effects) -> Effects:
    weak = op.attributes["memory_ordering_semantics"] == "weak"
    return direction | Effects.MAY_FAULT | (Effects.PURE if weak else Effects.ATOMIC)
