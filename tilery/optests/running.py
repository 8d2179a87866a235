"""Running a case on tilery, and judging what came out of tilery or a GPU."""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from unittest import mock

from tilery import ir
from tilery.bytecode.format import spell as spell_version
from tilery.errors import KernelFault
from tilery.launching import launch
from tilery.optests.case import MARK, Case, Directive
from tilery.optests.harness import Argument, Harness
from tilery.optests.values import ANYTHING, matches, spell
from tilery.plugin import Context, Needs, Run, hookimpl, using
from tilery.program import Module, load

_MOST_SHOWN = 4


@dataclass
class Observed:
    args: Sequence[Any]
    printed: str
    fault: KernelFault | None = None


def problems(case: Case) -> list[str]:
    """What is wrong when the case runs from text, from bytecode and in checked mode."""
    if missing := list(omissions(case)):
        return missing
    for route, harness, module, checked in _routes(case):
        outcome = run(harness, module, checked)
        if found := list(_judge(harness, outcome, case.fault(checked))):
            origin = case.setting("gpu") or case.setting("reference")
            return [*found, f"This was the run {route}. The expectations come from: {origin}"]
    return []


def omissions(case: Case) -> Iterator[str]:
    """What a case lacks to be a test."""
    for want in case.wants.values():
        if not want.words:
            yield f"{want.place}: %{want.name} has no expected values"
    has_values = any(word != ANYTHING for want in case.wants.values() for word in want.words)
    if not (has_values or case.printed or case.fault(checked=False)):
        yield f"{case.path}: the case has no expectation: it needs a 'want', 'prints' or 'faults'"
    if not (case.setting("gpu") or case.setting("reference")):
        yield f"{case.path}: say where the expectations come from, with '{MARK} gpu:' or '{MARK} reference:'"


def run(harness: Harness, module: Module, checked: bool = False) -> Observed:
    args, fault = [argument.fresh() for argument in harness.arguments], None
    environment = mock.patch.dict(os.environ, harness.case.environment)
    with environment, contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            for _ in range(harness.case.launches):
                launch(module, harness.case.grid, args, check=checked)
        except KernelFault as error:
            fault = error
    return Observed(args, printed.getvalue(), fault)


def differences(argument: Argument, array: Any) -> Iterator[str]:
    """Where an argument is not as wanted after the launch. A buffer with no `want` must be unchanged."""
    got = argument.elements_in(array)
    if argument.want is not None:
        yield from _wrong_elements(argument.want, argument.element, got)
    elif argument.given is not None and got != argument.elements:
        yield f"{argument.given.place}: %{argument.given.name} was changed, but has no 'want'"


def executed_ops(case: Case, as_on_gpu: bool = False) -> set[str]:
    """The mnemonics of the case's own ops that a launch is seen to reach."""
    harness = Harness(case, as_on_gpu)
    recorder = _Recorder()
    with using(recorder):
        run(harness, harness.module())
    names = {op.name for op in recorder.reached & harness.own_ops}
    # These three have no callable: they take effect by being launched or pointed to.
    return names | {"module", ir.ENTRY} | ({ir.GLOBAL} if "get_global" in names else set())


class _Recorder:
    def __init__(self) -> None:
        self.reached: set[ir.Op] = set()

    @hookimpl
    def tilery_needs(self) -> Needs:
        """An op must not be hoisted out of a branch that nothing takes."""
        return Needs.LINES

    @hookimpl(wrapper=True)
    def tilery_execute(self, op: ir.Op) -> Generator[None, Run, Run]:
        inner = yield

        def record(context: Context, *operands: Any) -> Any:
            self.reached.add(op)
            return inner(context, *operands)

        return record


def _routes(case: Case) -> Iterator[tuple[str, Harness, Module, bool]]:
    as_written = Harness(case)
    yield "from text", as_written, as_written.module(), False
    as_on_gpu = Harness(case, as_on_gpu=True)
    encodings = as_on_gpu.encodings()
    for version in sorted({min(encodings), max(encodings)} if encodings else ()):
        yield f"from bytecode {spell_version(version)}", as_on_gpu, load(encodings[version]), False
    yield "in checked mode", as_written, as_written.module(), True


def _judge(harness: Harness, outcome: Observed, fault: str | None) -> Iterator[str]:
    case = harness.case
    if (outcome.fault.kind if outcome.fault else None) != fault:
        yield f"{case.path}: expected {f'the fault {fault}' if fault else 'no fault'}, got {outcome.fault}"
        return
    stopped_early = fault is not None and not (case.printed and fault == case.fault(checked=False))
    if not stopped_early and outcome.printed != case.printed:
        yield f"{case.path}: printed {outcome.printed!r}, expected {case.printed!r}"
    if fault is None:  # after a fault the arrays are unspecified
        for argument, array in zip(harness.arguments, outcome.args):
            yield from differences(argument, array)


def _wrong_elements(want: Directive, element: ir.NumberType, got: list[int]) -> Iterator[str]:
    words, tolerance = want.words, want.tolerance
    if len(words) != len(got):
        yield f"{want.place}: %{want.name} has {len(got)} elements, but {len(words)} are expected"
        return
    with want.blamed():
        wrong = [i for i, word in enumerate(words) if not matches(got[i], word, element, tolerance)]
    if wrong:
        shown = (f"[{i}] is {spell(got[i], element)}, not {words[i]}" for i in wrong[:_MOST_SHOWN])
        yield f"{want.place}: %{want.name} differs in {len(wrong)} of {len(got)}: {'; '.join(shown)}"
