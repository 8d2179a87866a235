"""`tilery run`."""

from __future__ import annotations

import hashlib
import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from tilery import ir, outputs, settings, toolchain
from tilery.cli import files
from tilery.cli.arguments import Argument, bind
from tilery.cli.usage import CommandError
from tilery.errors import KernelFault
from tilery.findings import review
from tilery.findings.ledger import Ledger
from tilery.launching import find_entry, launch
from tilery.plugin import Array
from tilery.view import View


def run(options: Namespace) -> int:
    if options.report is not None:
        review.check_report(options.report)
    if options.nan:
        os.environ["TILERY_NAN"] = "1"
    if options.keep_going:
        os.environ["TILERY_KEEP_GOING"] = "1"
    ledger = Ledger.begin()
    try:
        _run(options)
    except KernelFault as fault:
        review.ended_by(fault)
        review.conclude_program(ledger, options.report)
        raise
    except BaseException:  # there was no whole run to report on
        review.conclude_program(ledger)
        raise
    return int(review.conclude_program(ledger, options.report))


def _run(options: Namespace) -> None:
    module = files.load_program(options.file)
    entry = find_entry(module.body, options.entry)
    arguments = bind(options.arguments, [parameter.type for parameter in entry.regions[0].arguments])
    _check_numbers([*options.print, *(number for number, _ in options.save)], arguments)
    if options.print and any(path == outputs.STANDARD_STREAM for _, path in options.save):
        raise CommandError("--print cannot share standard output with --save")
    inputs = [options.file, *(argument.path for argument in arguments if argument.path)]
    reports = filter(None, [options.report, options.view])
    outputs.check_outputs([*(path for _, path in options.save), *reports], inputs, options.force)

    prints_results = not (options.print or options.save or options.quiet)
    arrays = {number: argument for number, argument in enumerate(arguments) if argument.is_array}
    before = {number: _fingerprint(argument.value) for number, argument in arrays.items() if prints_results}
    values = [argument.for_launch() for argument in arguments]
    if options.strict:
        os.environ["TILERY_STRICT"] = "1"
    try:
        with _tracing(options), nullcontext() if options.view is None else View(options.view):
            launch(module, options.grid, values, entry=options.entry, check=options.check)
        toolchain.raise_late_refusal(wait=True)
    finally:
        toolchain.abandon()
    if settings.strict() and not options.quiet:
        toolchain.warn_of_what_was_not_compiled()

    outputs.write_outputs({path: _npy(arguments[number].value) for number, path in options.save})
    for number in options.print:
        _print(number, arguments[number], threshold=sys.maxsize)
    for number, fingerprint in before.items():
        if arrays[number].is_blank or _fingerprint(arrays[number].value) != fingerprint:
            _print(number, arrays[number], threshold=None)


def _tracing(options: Namespace) -> AbstractContextManager[None]:
    if not (options.trace or options.trace_block):
        return nullcontext()
    from tilery.tools.trace import trace

    for block in options.trace_block:
        if any(index >= count for index, count in zip(block, (*options.grid, 1, 1))):
            raise CommandError(f"block {block} is outside the grid {options.grid}")
    return trace(options.trace_block or [0], file=sys.stderr)


def _check_numbers(numbers: Sequence[int], arguments: Sequence[Argument]) -> None:
    for number in numbers:
        if not 0 <= number < len(arguments):
            raise CommandError(f"there is no argument {number}: {len(arguments)} are given, numbered from 0")
        if not arguments[number].is_array:
            raise CommandError(f"argument {number} ({arguments[number].word}) is not an array")


def _fingerprint(array: Array) -> bytes:
    return hashlib.blake2b(array.reshape(-1).view(np.uint8).data).digest()


def _is_foreign(array: Array) -> bool:
    """Whether the dtype comes from `ml_dtypes`."""
    return array.dtype.type.__module__ != "numpy"


def _npy(array: Array) -> bytes:
    file = io.BytesIO()
    np.save(file, array.view(f"V{array.itemsize}") if _is_foreign(array) else array)
    return file.getvalue()


def _print(number: int, argument: Argument, threshold: int | None) -> None:
    array = argument.value
    if _is_foreign(array):
        array = array.astype(np.int8 if array.dtype == ir.I4.dtype else np.float32)
    print(f"argument {number} ({argument.word[:80]}):")
    print(np.array2string(array, threshold=threshold, floatmode="unique"))
