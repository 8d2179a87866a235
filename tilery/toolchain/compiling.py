"""Asking tileiras about a module, in the background. Callers hold the lock of `verdicts`."""

from __future__ import annotations

import hashlib
import re
import subprocess
import time
from functools import cache

from tilery import bytecode, ir, ops, toolchain
from tilery.errors import Unsupported
from tilery.program import Module, default_registry, load
from tilery.toolchain import answers, installation
from tilery.toolchain.answers import Answer
from tilery.toolchain.process import Process

PAUSE_SECONDS = 0.002
_DIALECT = frozenset(spec.name for family in ops.FAMILIES for spec in family.tilery_ops())
_NAMES_THE_CAUSE = re.compile(r'loc\(".*error: |--gpu-name option|Incompatibility with|uses too much')
_BROKEN = "tileiras does not work here"


class NotCompiled(Exception):
    """Its text says why."""


class Compilation:
    """`outcome` is None until it is known, and then an answer or the reason why there is none."""

    def __init__(self, module: Module, architecture: str) -> None:
        if reason := toolchain.why_nothing_compiles():
            raise NotCompiled(reason)
        self._program = str(installation.find())
        self.banner = _banner(self._program)
        self._bytecode = _bytecode_of(module, _newest_version(self.banner))
        level = module.origin.optimization(architecture) if module.origin else 3
        self.options = ["--gpu-name", architecture, f"-O{level}", "--lineinfo"]
        self.key = hashlib.sha256(repr((self.banner, self.options)).encode() + self._bytecode).hexdigest()
        self.outcome: Answer | str | None = answers.recall(self.key)
        self._process: Process | None = None

    def start(self) -> None:
        try:
            self._process = Process(self._program, self._bytecode, self.options)
        except OSError as error:
            self.outcome = f"{_BROKEN} ({error.strerror})"

    def is_over(self) -> bool:
        if self._process and self._process.is_over():
            self.outcome = self._trusted(self._process.end())
            self._process = None
        return self.outcome is not None

    def abandon(self) -> None:
        if self._process:
            self._process.end()
            self._process, self.outcome = None, "interrupted"

    def _trusted(self, outcome: Answer | str) -> Answer | str:
        if isinstance(outcome, str):
            return outcome
        if outcome.status == 0 or _NAMES_THE_CAUSE.search(outcome.message):
            answers.keep(self.key, outcome)
            return outcome
        # A broken installation or a full disk also gets a bare "failed to compile".
        return outcome if self._compiles_an_empty_kernel() else _BROKEN

    def _compiles_an_empty_kernel(self) -> bool:
        empty = load("cuda_tile.module @empty { entry @kernel() { return } }").body
        written = bytecode.write(empty, default_registry(), bytecode.VERSIONS[0])
        try:
            process = Process(self._program, written, self.options)
        except OSError:
            return False
        try:
            while not process.is_over():
                time.sleep(PAUSE_SECONDS)
        finally:
            outcome = process.end()
        return outcome == Answer(0, "")


@cache
def _banner(program: str) -> str:
    try:
        command, environment = [program, "--version"], installation.environment()
        return subprocess.run(command, env=environment, capture_output=True, timeout=60).stdout.decode(
            "latin-1"
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _newest_version(banner: str) -> tuple[int, int]:
    """A release reads the bytecode of its own number, and older."""
    if release := re.search(r"release (\d+)\.(\d+)", banner):
        return min((int(release[1]), int(release[2])), bytecode.VERSIONS[-1])
    raise NotCompiled(_BROKEN)


def _bytecode_of(module: Module, newest: tuple[int, int]) -> bytes:
    version = module.body.version or newest
    if module.origin:
        if version <= newest:
            return module.origin.bytecode
        module = load(module.origin.bytecode)
    if any(op.name not in _DIALECT for op in ir.Region((), module.body.ops).walk()):
        raise NotCompiled("ops of a plugin")
    try:
        return bytecode.write(module.body, module.registry, min(version, newest))
    except Unsupported:
        raise NotCompiled("too new for this tileiras") from None
