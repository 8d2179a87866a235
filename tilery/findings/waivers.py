"""Waivers: `# tilery: ignore[KIND, ...]` on a line, and `ignore` under `[tool.tilery]` in pyproject.toml."""

from __future__ import annotations

import linecache
import os
import posixpath
import re
import tokenize
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from functools import lru_cache
from io import StringIO
from pathlib import Path
from typing import NamedTuple, get_args

from tilery.errors import FaultKind, InvalidProgram, KernelFault
from tilery.findings.ledger import Ledger, real_path
from tilery.ir import Location

_KINDS = get_args(FaultKind)
_COMMENT = re.compile(r"(?:#|//)\s*tilery\s*:\s*ignore\b\s*(?:\[([^]]*)\])?", re.IGNORECASE)
_BRACKET = re.compile(r"""'[^']*'|"[^"]*"|#.*|([][()])""")
"""It matches strings and comments too, but captures nothing in them."""
_LONGEST_CALL = 100
_TABLE_FORM = 'expected ignore = { "PATTERN" = ["KIND", ...] } under [tool.tilery]'


class _Rule(NamedTuple):
    pattern: str
    kinds: frozenset[str]
    place: Location

    def covers(self, file: str) -> bool:
        names = [os.path.basename(file), file]
        if Path(file).drive == Path(self.place.file).drive:
            names.append(os.path.relpath(file, os.path.dirname(self.place.file)))
        patterns = self.pattern, self.pattern.replace("**/", ""), f"{self.pattern}/*"
        return any(fnmatch(name, pattern) for name in names for pattern in patterns)


def waiver_of(finding: KernelFault) -> Location | None:
    """The place of the comment or the setting that waives it."""
    lines = _lines([finding.location, *(location for _, location in finding.notes)])
    if commented := [line for line in lines if finding.kind in _kinds_on(line)]:
        return commented[0]
    for file in dict.fromkeys(real_path(line.file) for line in lines):
        for rule in (*_rules_above(os.path.dirname(file)), *_rules_above(_home())):
            if finding.kind in rule.kinds and rule.covers(file):
                return rule.place
    return None


def verify(locations: Iterable[Location | None] = ()) -> None:
    """Refuse a mistaken waiver in these lines' files or in this run's settings, before it is needed."""
    lines = _lines(locations)
    for file in {line.file for line in lines if line.file.endswith(".py") and line.source_line()}:
        lines += [Location(file, number) for number in _commented("".join(linecache.getlines(file)))]
    for line in lines:
        _kinds_on(line)
    files = map(real_path, {line.file for line in lines})
    for folder in {_home(), *map(os.path.dirname, files)}:
        _rules_above(folder)


def _lines(locations: Iterable[Location | None]) -> list[Location]:
    frames = (frame for location in dict.fromkeys(locations) if location for frame in location.frames())
    return [line for frame in frames for line in (frame, *_continuation(frame))]


def _continuation(first: Location) -> Iterator[Location]:
    """The further lines of a wrapped call. A formatter may move its comment to any of them."""
    line, depth = first, 0
    for _ in range(_LONGEST_CALL):
        for bracket in _BRACKET.findall(line.source_line()):
            depth = depth + 1 if bracket in ("(", "[") else max(depth - bool(bracket), 0)
        if not depth:
            return
        yield (line := Location(first.file, line.line + 1))


@lru_cache(maxsize=32)
def _commented(source: str) -> list[int]:
    """The lines of a Python file that have a waiver in a comment, and not just in a string."""
    numbers = []
    with suppress(tokenize.TokenError, SyntaxError):  # the file may have changed since it was imported
        for token in tokenize.generate_tokens(StringIO(source).readline) if _COMMENT.search(source) else ():
            if token.type == tokenize.COMMENT and _COMMENT.search(token.string):
                numbers.append(token.start[0])
    return numbers


def _home() -> str:
    """Where the run began. Tests and child processes may have moved on from there."""
    return ledger.folder if (ledger := Ledger.current()) else real_path(os.curdir)


def _kinds_on(line: Location) -> set[str]:
    kinds: set[str] = set()
    for comment in _COMMENT.finditer(text := line.source_line()):
        place = Location(line.file, line.line, comment.start() + 1, text=text)
        if not (words := (comment[1] or "").replace(",", " ").split()):
            raise InvalidProgram("a waiver must name its kinds, as in `tilery: ignore[data-race]`", place)
        kinds.update(_kind(word, place) for word in words)
    return kinds


def _kind(word: str, place: Location) -> str:
    if (kind := word.strip().lower()) not in _KINDS:
        raise InvalidProgram(f"unknown kind '{word}' in a waiver; the kinds are {', '.join(_KINDS)}", place)
    return kind


def _rules_above(folder: str) -> list[_Rule]:
    """Those of the nearest pyproject.toml that has a table for tilery."""
    for each in (Path(folder), *Path(folder).parents):
        try:
            text = (each / "pyproject.toml").read_text(encoding="utf-8-sig", errors="replace")
        except (OSError, ValueError):
            continue
        if "\0".join("tilery") in text:
            raise InvalidProgram(f"{each / 'pyproject.toml'}: it is saved as UTF-16, and TOML must be UTF-8")
        if "tilery" in text and (rules := _parse(str(each / "pyproject.toml"), text)) is not None:
            return rules
    return []


@lru_cache(maxsize=32)
def _parse(path: str, text: str) -> list[_Rule] | None:
    lines = list(enumerate(text.split("\n"), 1))

    def place(word: str, after: int = 1) -> Location:
        """tomllib keeps no positions, so this is the next line that has the word outside a comment."""
        found = (each for each in lines[after - 1 :] if word in each[1].partition("#")[0])
        number, line = next(found, lines[after - 1])
        return Location(path, number, line.find(word) + 1, text=line)

    try:
        tools = tomllib.loads(text).get("tool")
    except tomllib.TOMLDecodeError as error:
        raise InvalidProgram(f"{path}: {error}") from None
    if not isinstance(tools, dict) or (table := tools.get("tilery")) is None:
        return None
    start = place("tool.tilery").line
    if not isinstance(table, dict) or not isinstance(table.get("ignore", {}), dict):
        raise InvalidProgram(_TABLE_FORM, place("ignore", start))
    if unknown := [key for key in table if key != "ignore"]:
        raise InvalidProgram(f"unknown setting '{unknown[0]}': {_TABLE_FORM}", place(unknown[0], start))
    rules = []
    for pattern, words in table.get("ignore", {}).items():
        at = place(pattern, start)
        if not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
            raise InvalidProgram(_TABLE_FORM, at)
        kinds = frozenset(_kind(word, place(word, at.line)) for word in words)
        rules.append(_Rule(posixpath.normpath(pattern.replace("\\", "/")), kinds, at))
    return rules
