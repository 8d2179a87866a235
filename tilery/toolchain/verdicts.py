"""Whether a module may be launched, and making sure that a refusal which comes late is still raised."""

from __future__ import annotations

import atexit
import math
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from tilery import exit_status, settings, toolchain
from tilery.program import Module, Refusal
from tilery.toolchain import architectures, refusals
from tilery.toolchain.compiling import PAUSE_SECONDS, Compilation, NotCompiled

_BRIEF_SECONDS = 0.15
"""A type or an op is refused in a fifth of this."""
_exit_began = threading.Event()
_MOST_PROCESSES = 8
_LATE = "This kernel was launched earlier, while tileiras was still compiling it."


@dataclass(eq=False)
class _Verdict:
    is_known: bool = False
    refusal: Refusal | None = None


@dataclass
class _State:
    lock: threading.RLock = field(default_factory=threading.RLock)
    of_modules: WeakKeyDictionary[Module, dict[str, _Verdict]] = field(default_factory=WeakKeyDictionary)
    of_keys: dict[str, _Verdict] = field(default_factory=dict)
    running: dict[_Verdict, tuple[Compilation, Module, str]] = field(default_factory=dict)
    unraised: dict[_Verdict, Module] = field(default_factory=dict)


_states = [_State()]
"""The last is this process's. The others hold its ancestors' children, which it must leave alone."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _states.append(_State()))


def require(module: Module, *, wait: bool = False) -> None:
    __tracebackhide__ = True
    state, architecture = _states[-1], settings.architecture()
    verdict = state.of_modules.get(module, {}).get(architecture) or _ask(module, architecture)
    if wait:
        _wait_until(lambda: verdict.is_known)
    _collect()
    if verdict.refusal:
        state.unraised.pop(verdict, None)
        raise refusals.error_for(module, verdict.refusal)
    raise_late_refusal()


def raise_late_refusal(*, wait: bool = False) -> None:
    __tracebackhide__ = True
    state = _states[-1]
    if state.running:
        _wait_until(lambda: not (wait and state.running))
    if state.unraised and (errors := _take_late_errors()):
        for other in errors[1:]:
            errors[0].add_note(f"Also: {other}")
        raise errors[0]


def abandon() -> None:
    state = _states[-1]
    with state.lock:
        for compilation, _, _ in state.running.values():
            compilation.abandon()
        _collect()


def _ask(module: Module, architecture: str) -> _Verdict:
    state, lack = _states[-1], architectures.first_lack(module.body, architecture)
    with state.lock:
        try:
            compilation = Compilation(module, architecture)
        except NotCompiled as reason:
            verdict = _Verdict(True, lack and refusals.from_table(module, architecture, *lack))
            toolchain.count(str(reason))
        else:
            verdict = state.of_keys.get(compilation.key) or _start(compilation, module, architecture)
        state.of_modules.setdefault(module, {})[architecture] = verdict
    # Where a refusal is likely, the compiler has the last word: it may be newer than the table.
    is_patient = lack or settings.tileiras() == "wait" or _may_end_unseen()
    _wait_until(lambda: verdict.is_known, math.inf if is_patient else _BRIEF_SECONDS)
    return verdict


def _start(compilation: Compilation, module: Module, architecture: str) -> _Verdict:
    state = _states[-1]
    if compilation.outcome is None:
        # The launch waits for its turn, since in a queue a quick refusal would come late.
        _wait_until(lambda: len(state.running) < min(max(settings.default_threads(), 2), _MOST_PROCESSES))
        compilation.start()
    verdict = state.of_keys[compilation.key] = _Verdict()
    state.running[verdict] = compilation, module, architecture
    return verdict


def _may_end_unseen() -> bool:
    """Such a process skips the exit handlers, or nobody looks at its status."""
    return (
        os.getpid() != toolchain.FIRST_PROCESS
        or multiprocessing.parent_process() is not None
        or _exit_began.is_set()
    )


def _wait_until(is_done: Callable[[], bool], seconds: float = math.inf) -> None:
    deadline = time.monotonic() + seconds
    _collect()
    while not is_done() and time.monotonic() < deadline:
        time.sleep(PAUSE_SECONDS)
        _collect()


def _collect() -> None:
    state = _states[-1]
    if not state.running:
        return
    with state.lock:
        for verdict, (compilation, module, architecture) in list(state.running.items()):
            if compilation.is_over():
                verdict.refusal = _refusal(compilation, module, architecture)
                if verdict.refusal:
                    state.unraised[verdict] = module
                verdict.is_known = True
                del state.running[verdict]


def _refusal(compilation: Compilation, module: Module, architecture: str) -> Refusal | None:
    outcome = compilation.outcome
    assert outcome is not None
    if isinstance(outcome, str):
        toolchain.count(outcome)
        lack = architectures.first_lack(module.body, architecture)
        return lack and refusals.from_table(module, architecture, *lack)
    toolchain.count("refused" if outcome.status else "compiled")
    if outcome.status == 0:
        return None
    return refusals.from_answer(
        module, architecture, outcome, " ".join(compilation.options), compilation.banner
    )


def _take_late_errors() -> list[Exception]:
    state = _states[-1]
    with state.lock:
        late, state.unraised = state.unraised, {}
    errors = [refusals.error_for(module, each.refusal) for each, module in late.items() if each.refusal]
    for error in errors[:1]:
        error.add_note(_LATE)
    return errors


@atexit.register
def _at_exit() -> None:
    _exit_began.set()
    with suppress(KeyboardInterrupt):
        if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
            _wait_until(lambda: not _states[-1].running)
    abandon()
    for error in _take_late_errors():
        exit_status.fail()
        print(f"tilery: {type(error).__name__}: {error}", file=sys.stderr)
