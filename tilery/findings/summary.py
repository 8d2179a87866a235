"""Sites as text: for a terminal, and as annotations for GitHub Actions."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tilery.findings.sites import Line, Site, counted, seen_from

_SCREEN = 60
_DATA_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _DATA_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})
_COMMAND_START = re.compile(r"(?:^|[\r\n])\s*:(?=:)|#(?=#\[)")
"""GitHub would take what follows for a command, though it is a user's name or source."""


def summary(sites: Sequence[Site], folder: str, how_to_see_all: str | None) -> list[str]:
    """What the user has not seen yet comes in full if that fits a screen, or if there is no other way."""
    fates = ", ".join(f"{n} {fate}" for fate, n in Counter(site.fate for site in sites).items())
    head = f"tilery has findings at {counted(len(sites), 'site')}: {fates}"
    unseen = [site for site in sites if site.fate in ("collected", "swallowed")]
    is_brief = bool(how_to_see_all) and sum(site.text.count("\n") + 3 for site in unseen) > _SCREEN
    lines = [head]
    for site in sites:
        if site.fate == "waived":
            waiver = seen_from(folder, site.waiver)
            lines.append(f"{_place(folder, site.line)}{site.kind} {site.extent}, by {waiver}")
        elif is_brief or site.fate == "raised":
            lines += _in_brief(site, folder)
        else:
            lines += ["", *site.text.splitlines(), site.extent]
            lines += [""] * (site is unseen[-1] and site is not sites[-1])
    lines += [f"For each report in full, {how_to_see_all}."] * is_brief
    return [_COMMAND_START.sub(r"\g<0> ", line) for line in lines] if _is_on_github() else lines


def _in_brief(site: Site, folder: str) -> Iterator[str]:
    yield f"{_place(folder, site.line)}{site.kind}: {' '.join(site.message.splitlines())}"
    yield from (f"  {_place(folder, line)}{note}" for note, line in site.notes if line != site.line)
    yield f"  {site.extent}"


def _place(folder: str, line: Line | None) -> str:
    return f"{seen_from(folder, line[0])}:{line[1]}: " if line else ""


def github_annotations(sites: Sequence[Site], folder: str) -> Iterator[str]:
    """The commands that make GitHub show each site beside its line."""
    if not _is_on_github():
        return
    for site in (site for site in sites if site.fate != "waived"):
        properties = {"title": f"tilery {site.kind}"}
        if site.line and site.line[1] > 0:
            properties |= {"file": seen_from(checkout(folder), site.line[0]), "line": str(site.line[1])}
        listed = ",".join(f"{key}={value.translate(_PROPERTY_ESCAPES)}" for key, value in properties.items())
        text = f"{site.text}\n{site.extent}".translate(_DATA_ESCAPES)
        yield f"::{'warning' if site.fate == 'swallowed' else 'error'} {listed}::{text}"


def _is_on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def checkout(folder: str) -> str:
    """GitHub wants paths from the root of the repository, wherever the run began."""
    return os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or folder)
