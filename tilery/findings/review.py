"""The end of a run: its summary, its report and its status."""

from __future__ import annotations

import atexit
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from tilery import exit_status, outputs, settings
from tilery.findings.ledger import Entry, Fate, Ledger

_TICKET = "_tilery_ticket"


class Review:
    """What a run found. A run that it was part of gets the entries too."""

    def __init__(self, entries: Sequence[Entry], folder: str) -> None:
        from tilery.findings.sites import grouped

        self.sites, self._folder = grouped(entries), folder
        self.fails = any(
            not entry.waiver if settings.keep_going() else entry.fate == "collected" and not entry.is_reviewed
            for entry in entries
        )
        """Whether the run must end with a non-zero status, even if all else went well."""
        if outer := Ledger.current():
            with suppress(OSError):
                outer.add(entry._replace(is_reviewed=True) for entry in entries)

    def summary(self, how_to_see_all: str | None) -> list[str]:
        from tilery.findings.summary import summary

        return summary(self.sites, self._folder, how_to_see_all) if self.sites else []

    def annotations(self) -> list[str]:
        from tilery.findings.summary import github_annotations

        return list(github_annotations(self.sites, self._folder))

    def write_report(self, path: str) -> None:
        from tilery.findings import sarif, summary

        outputs.write_outputs({path: sarif.log(self.sites, summary.checkout(self._folder))})


def check_report(path: str) -> None:
    outputs.check_document(path, "report", (".sarif", ".json"), b"{")


def ticket_for(fault: BaseException) -> str:
    """It stays with the fault, also on the way to another process."""
    _listen_at_exit()
    return vars(fault).setdefault(_TICKET, os.urandom(8).hex())


@cache
def _listen_at_exit() -> None:
    atexit.register(lambda: ended_by(getattr(sys, "last_value", None)))


def ended_by(error: BaseException | None) -> None:
    """Note that a test or a program ended with this error, and so with the faults in its traceback."""
    chain = [] if error is None else [error]
    for each in chain:
        context = None if each.__suppress_context__ else each.__context__
        members = each.exceptions if isinstance(each, BaseExceptionGroup) else ()
        chain += [e for e in (each.__cause__, context, *members) if e is not None and e not in chain]
    if ledger := Ledger.current():
        with suppress(OSError):
            ledger.add(Entry("", "raised", "", ticket=vars(e)[_TICKET]) for e in chain if _TICKET in vars(e))


def settled(entries: Sequence[Entry]) -> list[Entry]:
    """With the fate of each raised fault, which is known only now."""
    fatal = {entry.ticket for entry in entries if not entry.site}

    def fate(entry: Entry) -> Fate:
        if not entry.ticket or entry.ticket in fatal:
            return entry.fate
        return "waived" if entry.waiver else "swallowed"

    return [entry._replace(fate=fate(entry), ticket="") for entry in entries if entry.site]


def conclude_program(ledger: Ledger, report: str | None = None) -> bool:
    """Sum up on standard error. Returns whether the findings make the run fail."""
    entries = settled(ledger.end())
    if not entries and not report:
        return False
    review, news = Review(entries, ledger.folder), [entry for entry in entries if not entry.is_reviewed]
    lines = review.annotations() if news else []
    if news and [entry.fate for entry in news] != ["raised"]:  # which its own message has told
        lines += review.summary(f"see {report}" if report else "pass --report FILE")
    with suppress(OSError, ValueError):
        sys.stdout.flush()
        sys.stderr.write("".join(f"{line}\n" for line in lines))
    if report:
        review.write_report(report)
    return review.fails


def at_exit(ledger: Ledger) -> None:
    def conclude() -> None:
        if os.getpid() == ledger.owner:  # a fork inherits the handler
            error = getattr(sys, "last_value", None)
            if conclude_program(ledger) and not isinstance(error, KeyboardInterrupt):
                exit_status.fail()

    atexit.register(conclude)


def at_exit_unless_arranged() -> None:
    """For a program that keeps going but was started by neither `tilery` nor the pytest plugin."""
    processes = sys.modules.get("multiprocessing")  # whose children end unseen
    if Ledger.current() is None and not (processes and processes.parent_process()):
        at_exit(Ledger.begin())
