"""Turning a refusal into an error at the source line."""

from __future__ import annotations

import os
import re

from tilery import ir
from tilery.errors import InvalidProgram, Unsupported
from tilery.program import Module, Refusal
from tilery.toolchain.answers import Answer

_PLACE = re.compile(r'"((?:[^"\\\n]|\\.)*)":(\d+):(\d+)')
_BEFORE_THE_MESSAGE = re.compile(r"^(?:(?:loc\(|#).*?: )?error: ", re.MULTILINE)
_LAST_WORDS = "failed to compile Tile IR program"
_LACKS = re.compile(r"Incompatibility with|--gpu-name option|uses too much|not supported|unsupported")


def from_answer(module: Module, architecture: str, answer: Answer, flags: str, banner: str) -> Refusal:
    said = _BEFORE_THE_MESSAGE.sub("", answer.message).replace(_LAST_WORDS, "").strip() or _LAST_WORDS
    message = f"tileiras refuses this for {architecture}: {said}"
    return Refusal(message, _place(module, answer.message), answer.status, flags, banner)


def from_table(module: Module, architecture: str, message: str, op: ir.Op | None) -> Refusal:
    place = (op and op.location) or _entry_place(module)
    return Refusal(message, place, 5 if op else 1, f"--gpu-name {architecture}")  # tileiras's statuses


def error_for(module: Module, refusal: Refusal) -> Exception:
    if module.origin:
        return module.origin.error(refusal)
    is_lack = not refusal.compiler or _LACKS.search(refusal.message)
    return (Unsupported if is_lack else InvalidProgram)(refusal.message, refusal.location)


def _place(module: Module, message: str) -> ir.Location | None:
    """Our own location of the op that it names, which has the line's text and the callers."""
    first = next((line for line in message.splitlines() if "error: " in line and _PLACE.search(line)), "")
    named = [(int(line), int(column)) for _, line, column in _PLACE.findall(first)]
    places = [op.location for op in ir.Region((), module.body.ops).walk() if op.location]
    matching = [each for each in places if [(at.line, at.column) for at in each.frames()] == named]
    matching = matching or [each for each in places if [(each.line, each.column)] == named[:1]]
    return max(matching, key=lambda each: os.path.basename(each.file) in first, default=_entry_place(module))


def _entry_place(module: Module) -> ir.Location | None:
    return next((entry.location for entry in module.body.symbols(ir.ENTRY).values()), None)
