"""Sites as a log in SARIF 2.1.0, which editors and code review tools read."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tilery.findings.sites import Line, Site, seen_from
from tilery.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROOT = "SRCROOT"


def log(sites: Sequence[Site], folder: str) -> bytes:
    rules = [{"id": kind} for kind in sorted({site.kind for site in sites})]
    run = {
        "tool": {"driver": {"name": "tilery", "version": __version__, "rules": rules}},
        "originalUriBaseIds": {_ROOT: {"uri": Path(folder).as_uri().removesuffix("/") + "/"}},
        "results": [_result(site, folder) for site in sites],
    }
    return f"{json.dumps({'$schema': _SCHEMA, 'version': '2.1.0', 'runs': [run]}, indent=2)}\n".encode()


def _result(site: Site, folder: str) -> dict[str, Any]:
    notes = [(note, line) for note, line in site.notes if line]
    suppression = {
        "kind": "external" if site.waiver.rpartition(":")[0].endswith(".toml") else "inSource",
        "justification": f"waived at {seen_from(folder, site.waiver)}",
    }
    return {
        "ruleId": site.kind,
        "level": "warning" if site.fate == "swallowed" else "error",
        "message": _message(site.text),
        "locations": [_location(site.line, folder)] if site.line else [],
        "relatedLocations": [
            {"id": number, "message": _message(note), **_location(line, folder)}
            for number, (note, line) in enumerate(notes)
        ],
        "occurrenceCount": sum(site.fates.values()),
        "suppressions": [suppression] * (site.fate == "waived"),
        "properties": {"fate": site.fate, "kernel": site.kernel, "tests": site.tests},
    }


def _message(text: str) -> dict[str, str]:
    """Source such as `table[i](x)` would be a link, and `{0}` a placeholder."""
    text = re.sub(r"\[([^][]*)\]\(", r"\\[\1\\](", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _location(line: Line, folder: str) -> dict[str, Any]:
    file = seen_from(folder, line[0])
    artifact = {"uri": quote(os.fsencode(file)), "uriBaseId": _ROOT}
    place = {"artifactLocation": {"uri": Path(file).as_uri()} if os.path.isabs(file) else artifact}
    return {"physicalLocation": place | ({"region": {"startLine": line[1]}} if line[1] > 0 else {})}
