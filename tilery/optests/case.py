"""Reading a case: a Tile IR program whose `//!` comments say how to launch it and what must come out."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from tilery import ir
from tilery.errors import FaultKind, InvalidProgram
from tilery.optests.values import Tolerance, split_words

FORMAT = "1"
SUFFIX = ".mlir"
MARK = "//!"

_DIRECTIVE = re.compile(r"(?P<keyword>[a-z-]+)(?: %(?P<name>[^\s:]+))?(?: within (?P<within>[^:]+))?:(.*)")
_LISTS = ("given", "want")
_SETTINGS = (
    "format", "gpu", "reference", "no-gpu", "grid", "launches", "constants", "prints", "faults", "checked",
    "sums",
)  # fmt: skip


@dataclass
class Directive:
    keyword: str
    name: str | None
    """The value that it is about, without its %."""
    within: str | None
    text: str
    place: ir.Location
    last_line: int

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a ValueError as this directive's fault."""
        try:
            yield
        except ValueError as error:
            raise InvalidProgram(str(error), self.place) from None

    @property
    def words(self) -> list[str]:
        with self.blamed():
            return split_words(self.text)

    @property
    def tolerance(self) -> Tolerance | None:
        if self.within is None:
            return None
        if not re.fullmatch(r"\d+ ulp|\d+(\.\d+)?(e-?\d+)?", self.within):
            raise InvalidProgram("a tolerance is such as 'within 2 ulp' or 'within 1e-5'", self.place)
        return Tolerance(float(self.within.removesuffix(" ulp")), self.within.endswith(" ulp"))


@dataclass
class Case:
    path: Path
    source: str
    settings: dict[str, Directive] = field(default_factory=dict)
    given: dict[str, Directive] = field(default_factory=dict)
    wants: dict[str, Directive] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.stem}"

    def setting(self, keyword: str, *allowed: str) -> str | None:
        if (directive := self.settings.get(keyword)) is None:
            return None
        if allowed and directive.text not in allowed:
            raise InvalidProgram(f"'{keyword}' must be one of {', '.join(allowed)}", directive.place)
        return directive.text

    @property
    def grid(self) -> tuple[int, ...]:
        return self._counts("grid", most=3)

    @property
    def launches(self) -> int:
        return self._counts("launches", most=1)[0]

    @property
    def keeps_constants(self) -> bool:
        return self.setting("constants", "literal") is not None

    @property
    def environment(self) -> dict[str, str]:
        """The variables that the case must run with."""
        if (directive := self.settings.get("sums")) is None:
            return {}
        if not re.fullmatch(r"sm_\d{2,3}", directive.text):
            raise InvalidProgram("'sums' takes an architecture, such as sm_90", directive.place)
        return {"TILERY_MMA": "card", "TILERY_ARCH": directive.text}

    @property
    def printed(self) -> str:
        if (directive := self.settings.get("prints")) is None:
            return ""
        if not re.fullmatch(r'("([^"\\]|\\.)*"\s*)*', directive.text):
            raise InvalidProgram("'prints' takes JSON strings, one to a line", directive.place)
        with directive.blamed():
            return "".join(map(json.loads, directive.text.splitlines()))

    def fault(self, checked: bool) -> str | None:
        """The kind of fault that the launch must end in."""
        keyword = "checked" if checked and "checked" in self.settings else "faults"
        return self.setting(keyword, *get_args(FaultKind))

    def _counts(self, keyword: str, most: int) -> tuple[int, ...]:
        if (directive := self.settings.get(keyword)) is None:
            return (1,)
        words = directive.text.split()
        if not 0 < len(words) <= most or not all(re.fullmatch(r"[1-9]\d{0,7}", word) for word in words):
            raise InvalidProgram(f"'{keyword}' takes positive integers, {most} at most", directive.place)
        return tuple(map(int, words))


def find_cases(path: Path) -> list[Case]:
    """The case in a file, or all those under a folder."""
    return [read_case(file) for file in (sorted(path.rglob(f"*{SUFFIX}")) if path.is_dir() else [path])]


def read_case(path: Path) -> Case:
    try:
        case = Case(path, path.read_text(encoding="utf-8"))
    except (OSError, UnicodeError) as error:
        raise InvalidProgram(f"cannot read {path}: {error}") from None
    for directive in _directives(case):
        table = {"given": case.given, "want": case.wants}.get(directive.keyword, case.settings)
        if table.setdefault(directive.name or directive.keyword, directive) is not directive:
            raise InvalidProgram("an earlier directive says this already", directive.place)
    if (version := case.setting("format")) != FORMAT:
        problem = "has no format" if version is None else f"has format {version}"
        raise InvalidProgram(f"{path} {problem}; this tilery reads cases marked '{MARK} format: {FORMAT}'")
    return case


def _directives(case: Case) -> list[Directive]:
    directives: list[Directive] = []
    for number, line in enumerate(case.source.split("\n"), start=1):
        before, mark, rest = line.rstrip().partition(MARK)
        if not mark or '"' in before or "//" in before:
            continue
        place = ir.Location(str(case.path), number, len(before) + 1, text=line)
        if before.strip():
            raise InvalidProgram("a directive must stand on a line of its own", place)
        if rest.startswith("  ") and directives and directives[-1].last_line == number - 1:
            directives[-1].text = f"{directives[-1].text}\n{rest.strip()}".lstrip()
            directives[-1].last_line = number
        else:
            directives.append(_directive(rest.strip(), place))
    return directives


def _directive(text: str, place: ir.Location) -> Directive:
    match = _DIRECTIVE.fullmatch(text)
    if not match or match["keyword"] not in _LISTS + _SETTINGS:
        keywords = ", ".join(_LISTS + _SETTINGS)
        raise InvalidProgram(f"expected 'KEYWORD: ...', where the keyword is one of {keywords}", place)
    keyword, name, within, rest = match.groups()
    if (keyword in _LISTS) != (name is not None):
        raise InvalidProgram(f"'{keyword}' {'takes no' if name else 'needs a'} %name", place)
    if within and keyword != "want":
        raise InvalidProgram("only 'want' takes a tolerance", place)
    return Directive(keyword, name, within, rest.strip(), place, place.line)
