"""A run's findings, grouped by site."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, get_args

from tilery.findings.ledger import Entry, Fate

FATES: tuple[Fate, ...] = get_args(Fate)
"""From the most serious."""

Line: TypeAlias = tuple[str, int]
"""A file's real path, and a line's number."""


@dataclass(frozen=True)
class Site:
    """The fields from `kind` on are those of its first finding."""

    fates: dict[Fate, int]
    """How many launches ended in each, from the most serious."""
    tests: list[str]
    waiver: str
    kind: str
    kernel: str
    message: str
    text: str
    line: Line | None
    notes: Sequence[tuple[str, Line | None]]

    @property
    def fate(self) -> Fate:
        return next(iter(self.fates))

    @property
    def extent(self) -> str:
        """Such as "raised once and swallowed 2 times, in test_a and 1 other test"."""
        times = " and ".join(f"{fate} {'once' if n == 1 else f'{n} times'}" for fate, n in self.fates.items())
        if len(self.tests) < 2:
            return ", in ".join([times, *self.tests])
        return f"{times}, in {self.tests[0]} and {counted(len(self.tests) - 1, 'other test')}"


def grouped(entries: Iterable[Entry]) -> list[Site]:
    """In an order that does not depend on which process came first."""
    by_site: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_site[entry.site].append(entry)
    sites = []
    for _, group in sorted(by_site.items()):
        group.sort(key=lambda entry: entry.test)
        tests = list(dict.fromkeys(entry.test for entry in group if entry.test))
        fates = Counter(sorted((entry.fate for entry in group), key=FATES.index))
        if example := next((entry.example for entry in group if entry.example), None):
            sites.append(Site(fates, tests, group[0].waiver, **example))
    return sorted(sites, key=lambda site: (FATES.index(site.fate), tuple(site.line or ())))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def seen_from(folder: str, file: str) -> str:
    """Relative if the file lies within the folder."""
    return Path(file).relative_to(folder).as_posix() if Path(file).is_relative_to(folder) else file
