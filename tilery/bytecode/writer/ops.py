"""The ops of a function."""

from __future__ import annotations

from tilery import ir
from tilery.bytecode.layout import OpLayout, layout_of
from tilery.bytecode.writer.attributes import Attributes
from tilery.bytecode.writer.debug import DebugInfo
from tilery.bytecode.writer.encoder import Encoder, Inexpressible, require
from tilery.bytecode.writer.types import Types
from tilery.errors import Unsupported
from tilery.plugin import Kind
from tilery.plugin.fields import Version
from tilery.plugin.registry import Registry


def refusal(op: ir.Op, reason: Inexpressible) -> Unsupported:
    place = op.position if isinstance(op.position, ir.Location) else op.location or op.position
    return Unsupported(str(reason), place)


class OpWriter:
    def __init__(
        self, registry: Registry, version: Version, types: Types, attributes: Attributes, debug: DebugInfo
    ) -> None:
        self._registry = registry
        self._version = version
        self._types = types
        self._attributes = attributes
        self._debug = debug
        self._numbers: dict[ir.Value, int] = {}
        self._unnumbered: dict[ir.Value, tuple[Version, str]] = {}

    def write(self, body: ir.Region) -> Encoder:
        out = Encoder()
        self._block(out, body)
        return out

    def _block(self, out: Encoder, region: ir.Region) -> None:
        outer = len(self._numbers)
        self._define(region.arguments)
        for op in region.ops:
            try:
                self._op(out, op)
            except Inexpressible as reason:
                raise refusal(op, reason) from None
        while len(self._numbers) > outer:
            self._numbers.popitem()

    def _define(self, values: tuple[ir.Value, ...]) -> None:
        for value in values:
            self._numbers[value] = len(self._numbers)

    def _op(self, out: Encoder, op: ir.Op) -> None:
        spec = self._registry.specs[op.name]
        if spec.opcode is None:
            plugin = self._registry.plugin_of[op.name]
            raise Inexpressible(f"'{op.name}' of plugin '{plugin}' has no opcode, so it exists in text only")
        layout = layout_of(spec, self._version)
        self._check_version(op, layout)
        self._debug.add(op.location)
        results = op.results[: len(op.results) - layout.late_results]
        out.varints(spec.opcode)
        if layout.counts_results:
            out.varints(len(results))
        out.varints(*[self._types.of(result.type) for result in results])
        if layout.bits:
            out.varints(_flags(op, layout))
        self._op_attributes(out, op, layout)
        self._operands(out, op, layout)
        if spec.regions:
            out.varints(len(op.regions))
        for region in op.regions:
            self._region(out, region)
        self._define(results)
        for value, field in zip(op.results[len(results) :], spec.results[len(layout.results) :]):
            self._unnumbered[value] = (field.since, f"using the result '{field.name}' of '{op.name}'")

    def _check_version(self, op: ir.Op, layout: OpLayout) -> None:
        require(layout.spec.since, self._version, f"'{op.name}'")
        for attribute in layout.spec.attributes:
            if attribute.since > self._version:
                value = op.attributes[attribute.name]
                if any(value) if attribute.kind is Kind.BOOLS else value != attribute.default:
                    require(attribute.since, self._version, f"'{attribute.name}' on '{op.name}'")
        for operand in layout.spec.operands:
            if operand.since > self._version and op.operands[operand.name]:
                require(operand.since, self._version, f"the operand '{operand.name}' of '{op.name}'")

    def _op_attributes(self, out: Encoder, op: ir.Op, layout: OpLayout) -> None:
        for field in layout.attributes:
            value = op.attributes[field.name]
            if field.kind is Kind.FLAG or value is None:
                continue
            if field.name in layout.per_index:
                value = value or layout.all_false(op)
            self._attributes.declared(out, field.kind, value, bool(op.results))

    def _operands(self, out: Encoder, op: ir.Op, layout: OpLayout) -> None:
        if layout.one_operand_count:
            out.counted([*map(self._number, op.inputs())])
            return
        for field in layout.operands:
            operand = op.operands[field.name]
            if isinstance(operand, tuple):
                out.counted([*map(self._number, operand)])
            elif operand is not None:
                out.varints(self._number(operand))

    def _number(self, value: ir.Value) -> int:
        if value in self._unnumbered:
            since, use = self._unnumbered[value]
            require(since, self._version, use)
        return self._numbers[value]

    def _region(self, out: Encoder, region: ir.Region) -> None:
        out.varints(bool(region.ops))
        if region.ops:
            out.counted([self._types.of(argument.type) for argument in region.arguments])
            self._block(out.varints(len(region.ops)), region)


def _flags(op: ir.Op, layout: OpLayout) -> int:
    present = [field.name for field in layout.operands if op.operands[field.name] is not None]
    for field in layout.attributes:
        value = op.attributes[field.name]
        if value if field.kind is Kind.FLAG else value is not None:
            present.append(field.name)
    return sum(layout.bits.get(name, 0) for name in present)
