"""Finding what the exits of a loop depend on, from the ops' declarations alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from tilery.ir import Op, TokenType, Value
from tilery.passes.provenance import Reach
from tilery.plugin import Effects, Exit, OpSpec

Node: TypeAlias = Value | Op
"""An op stands for whether, and how often, it runs."""


@dataclass(frozen=True, slots=True)
class LoopFacts:
    """What decides when an unbounded loop ends."""

    feeding: frozenset[Value]
    """The values that feed its exits."""
    reads: tuple[Op, ...]
    """The accesses by which memory does."""
    poll: Op | None
    """An access by which the loop may be waiting for another block."""
    opaque: bool
    """Whether an op with state of its own feeds them, so that no lap need be like the last."""


def analyse_loop(loop: Op, specs: Mapping[str, OpSpec], reach: Reach) -> LoopFacts:
    graph = _Dependences(specs)
    graph.add(loop, [])
    effects = {op: specs[op.name].effects_of(op) for op in loop.regions[0].walk()}
    feeding = graph.closure(graph.endings)
    sources = [op for op in effects if not feeding.isdisjoint(op.results)]
    reads = [op for op in sources if Effects.READS in effects[op]]
    if reads:  # what the loop writes may come back to it through memory
        feeding = graph.closure([*graph.endings, *graph.writes])
    polls = (op for op in reads if Effects.ATOMIC in effects[op] or reach.may_be_written(op))
    return LoopFacts(
        feeding=frozenset(node for node in feeding if isinstance(node, Value)),
        reads=tuple(
            op for op in effects if Effects.READS in effects[op] and not feeding.isdisjoint(op.results)
        ),
        poll=next(polls, None),
        opaque=any(Effects.SERIAL in effects[op] for op in sources),
    )


class _Dependences:
    def __init__(self, specs: Mapping[str, OpSpec]) -> None:
        self._specs = specs
        self._needs: defaultdict[Node, list[Node]] = defaultdict(list)
        self.endings: list[Node] = []
        self.writes: list[Node] = []
        self._early_continues: list[Node] = []
        """Those so far, which decide whether what follows is reached."""

    def closure(self, roots: Iterable[Node]) -> set[Node]:
        found: set[Node] = set()
        pending = list(roots)
        while pending:
            node = pending.pop()
            if node not in found and not (isinstance(node, Value) and isinstance(node.type, TokenType)):
                found.add(node)
                pending += self._needs[node]
        return found

    def add(self, op: Op, parents: list[Op]) -> None:
        spec, inputs = self._specs[op.name], op.inputs()
        if spec.exits is not None:
            self._add_terminator(op, spec.exits, parents)
        elif Exit.CONTINUE in spec.catches:
            self._add_loop(op, Exit.BREAK in spec.catches, parents)
        else:
            for result in op.results:
                self._needs[result] += inputs
            self._needs[op] += [*inputs, *parents[-1:]]
            for region in op.regions:
                for argument in region.arguments:
                    self._needs[argument] += inputs
            if spec.effects_of(op) == Effects.MAY_FAULT and not op.regions:  # an assertion ends a loop too
                self.endings += [op, *self._early_continues]
            if Effects.WRITES in spec.effects_of(op):
                self.writes += [op, *self._early_continues]
        for region in op.regions:
            for inner in region.ops:
                self.add(inner, [*parents, op])

    def _add_loop(self, op: Op, unbounded: bool, parents: list[Op]) -> None:
        arguments, inputs = op.regions[0].arguments, op.inputs()
        carried = arguments if unbounded else arguments[1:]
        bounds, initial = inputs[: len(inputs) - len(carried)], inputs[len(inputs) - len(carried) :]
        self._needs[op] += [*bounds, *parents[-1:]]
        for argument, value in zip(carried, initial):
            self._needs[argument].append(value)
        if not unbounded:
            self._needs[arguments[0]] += bounds
            for result, argument in zip(op.results, carried):
                self._needs[result] += [argument, op]

    def _add_terminator(self, op: Op, exit: Exit, parents: list[Op]) -> None:
        catcher = next((p for p in reversed(parents) if exit in self._specs[p.name].catches), None)
        parent, inputs = parents[-1], op.inputs()
        if catcher is None or (catcher is parents[0] and exit is Exit.BREAK):
            self.endings += [parent, *self._early_continues]
        elif catcher is parents[0] and parent is not catcher:
            self._early_continues.append(parent)
        if catcher is None:
            return
        if catcher is not parents[0]:
            self._needs[catcher].append(parent)
        arguments = catcher.regions[0].arguments
        targets = arguments[len(arguments) - len(inputs) :] if exit is Exit.CONTINUE else catcher.results
        for target, value in zip(targets, inputs):
            self._needs[target] += [value, parent] if catcher is parents[0] else [value, catcher]
