"""What an op's declaration says about its encoding in one version.

An op is its opcode, result types, flags, attributes, operands and regions, in that order.
"""

from __future__ import annotations

from functools import lru_cache

from tilery.plugin import Kind, Op, OpSpec
from tilery.plugin.fields import Version


class OpLayout:
    """The fields that the version has. `bits` gives the flag bit of those that can be absent."""

    def __init__(self, spec: OpSpec, version: Version) -> None:
        self.spec = spec
        self.results = tuple(field for field in spec.results if field.since <= version)
        self.attributes = tuple(field for field in spec.attributes if field.since <= version)
        self.operands = tuple(field for field in spec.operands if field.since <= version)

        flagged = [field.name for field in self.attributes if field.optional or field.kind is Kind.FLAG]
        flagged += [field.name for field in self.operands if field.optional]
        self.bits = {name: 1 << position for position, name in enumerate(flagged)}

        self.variadic_results = any(field.variadic for field in self.results)
        self.counts_results = self.variadic_results or any(field.variadic for field in spec.operands)
        self.late_results = len(spec.results) - len(self.results)
        """Results that the version predates. They are tokens, come last and get no number."""
        variable = [field for field in spec.operands if field.variadic or field.optional]
        self.one_operand_count = len(variable) == 1 and variable[0].variadic
        """Whether one count covers all operands. Otherwise each variadic has its own."""

        self.per_index = tuple(field.name for field in self.attributes if field.kind is Kind.BOOLS)
        """Lists with a boolean for each variadic operand. In a module, `()` stands for all false."""

        self.default_attributes = {field.name: field.default for field in spec.attributes}
        self.default_operands = {field.name: () if field.variadic else None for field in spec.operands}

    def all_false(self, op: Op) -> tuple[bool, ...]:
        return tuple(False for field in self.operands if field.variadic for _ in op.variadic(field.name))


@lru_cache(maxsize=2048)
def layout_of(spec: OpSpec, version: Version) -> OpLayout:
    return OpLayout(spec, version)
