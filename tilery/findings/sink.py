"""The one place where a finding is waived, collected or raised."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from tilery import settings
from tilery.errors import InvalidLaunch, KernelFault
from tilery.findings import review, waivers
from tilery.findings.ledger import Entry, Fate, Ledger, real_path
from tilery.ir import ForDisplay, Location

_described: set[tuple[str, str]] = set()
"""The ledgers and sites for which this process has given an example."""


def goes_on(finding: KernelFault, hooks: Any, launch_state: dict[object, Any]) -> bool:
    """Whether the finding is waived, taken or collected. If not, the caller raises it."""
    lines = (finding.location, *(line for _, line in finding.notes))
    if any(isinstance(line, ForDisplay) for line in lines):  # a GPU never runs that op
        return True
    waived: dict[object, Location | None] = launch_state.setdefault(waivers, {})
    if (named := (finding.kind, *lines)) not in waived:
        waived[named] = waivers.waiver_of(finding)
    if not (waiver := waived[named]) and hooks.tilery_finding(finding=finding):
        outcome = "taken"
    elif waiver or settings.keep_going():
        outcome = "waived" if waiver else "collected"
    else:
        return False
    key = outcome, _site(finding, waiver)
    if key not in (seen := launch_state.setdefault(goes_on, set())):
        if outcome != "taken" and not _enter(finding, "waived" if waiver else "collected", waiver):
            return False
        seen.add(key)
        hooks.tilery_outcome(finding=finding, outcome=outcome)
    return True


def raised(fault: KernelFault, hooks: Any) -> None:
    """Note a fault on its way to the program, which may well swallow it."""
    if waiver := waivers.waiver_of(fault):
        fault.add_note(f"It is waived at {waiver}, but a launch cannot go on after this fault.")
    _enter(fault, "raised", waiver)
    hooks.tilery_outcome(finding=fault, outcome="raised")


def _site(finding: KernelFault, waiver: Location | None) -> str:
    """Its kind and its lines, whichever calls led to them, and whichever of two racing lines came first."""
    lines = {str(line) for line in (finding.location, *(line for _, line in finding.notes)) if line}
    return "\n".join([finding.kind + " waived" * bool(waiver), *sorted(lines or [finding.kernel])])


def _enter(finding: KernelFault, fate: Fate, waiver: Location | None) -> bool:
    """False if nobody would hear of a collected finding, which is then better raised."""
    site = _site(finding, waiver)
    place = f"{real_path(waiver.file)}:{waiver.line}" if waiver else ""
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
    with suppress(OSError):
        if fate == "collected":
            review.at_exit_unless_arranged()
        if ledger := Ledger.current():
            example = None if (ledger.path, site) in _described else _example(finding)
            ticket = review.ticket_for(finding) if fate == "raised" else ""
            ledger.add([Entry(site, fate, test, place, example, ticket=ticket)])
            _described.add((ledger.path, site))
            return True
    return fate != "collected"


def _example(finding: KernelFault) -> dict[str, Any]:
    def line(location: Location | None) -> tuple[str, int] | None:
        return (real_path(location.file), location.line) if location else None

    return {
        "kind": finding.kind,
        "kernel": finding.kernel,
        "message": finding.message,
        "text": str(finding),
        "line": line(finding.location),
        "notes": [(note, line(location)) for note, location in finding.notes],
    }


with suppress(InvalidLaunch):  # a launch refuses a wrong value
    if settings.keep_going():  # now, so that the processes which this one starts share its ledger
        review.at_exit_unless_arranged()
