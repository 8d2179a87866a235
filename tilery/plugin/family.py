"""A plugin made from op declarations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tilery.ir import Op
from tilery.plugin.fields import Field
from tilery.plugin.hooks import hookimpl
from tilery.plugin.spec import Lowering, OpSpec, Run, Target
from tilery.plugin.syntax import Parser, Statement

Execute = Callable[..., Run]


class Family:
    """A named group of ops that implements the list, parse, execute and lower hooks for them.

    `defaults` are `OpSpec` arguments that all its ops share unless they say otherwise.
    """

    def __init__(self, name: str, **defaults: Any) -> None:
        self.name = name
        self._defaults = defaults
        self._specs: dict[str, OpSpec] = {}
        self._declared: list[OpSpec] = []

    def declare(self, name: str, fields: Sequence[Field], **options: Any) -> None:
        spec = OpSpec(name, fields, **(self._defaults | options))
        self._declared.append(spec)
        self._specs.update(dict.fromkeys((name, *spec.aliases), spec))

    def op(self, name: str, fields: Sequence[Field], **options: Any) -> Callable[[Execute], Execute]:
        """Declare an op around its `execute` function, whose docstring becomes the summary."""

        def register(execute: Execute) -> Execute:
            summary = (execute.__doc__ or "").strip().partition("\n")[0]
            self.declare(name, fields, **({"execute": execute, "summary": summary} | options))
            return execute

        return register

    @hookimpl
    def tilery_ops(self) -> Iterable[OpSpec]:
        return self._declared

    @hookimpl
    def tilery_parse(self, statement: Statement, parser: Parser) -> Op | None:
        spec = self._specs.get(statement.mnemonic)
        return None if spec is None else parser.parse(spec, statement)

    @hookimpl
    def tilery_execute(self, op: Op) -> Run | None:
        spec = self._specs.get(op.name)
        return spec.execute(op) if spec and spec.execute and not spec.takes_target else None

    @hookimpl
    def tilery_lower(self, op: Op) -> Lowering | None:
        spec = self._specs.get(op.name)
        return spec.lower if spec else None

    @hookimpl(specname="tilery_execute")
    def tilery_execute_for_target(self, op: Op, target: Target) -> Run | None:
        spec = self._specs.get(op.name)
        return spec.execute(op, target) if spec and spec.execute and spec.takes_target else None
