"""An op is all in its declaration: under another name, from another plugin, it behaves the same.

The planted bugs in tests/tools run that way too.
"""

from pathlib import Path

import pytest
from support.prefixed import NAMES, prefixed

from tilery.optests.case import find_cases
from tilery.optests.harness import Harness
from tilery.optests.running import run

CASES = find_cases(Path(__file__).parents[2] / "optests")


def seen(harness, module, checked):
    outcome = run(harness, module, checked)
    if fault := outcome.fault:
        return fault.kind, fault.block, fault.location, fault.message.replace("x.", ""), outcome.printed
    return [
        argument.elements_in(array) for argument, array in zip(harness.arguments, outcome.args)
    ], outcome.printed


@pytest.mark.parametrize("checked", [False, True], ids=["plain", "checked"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_same_values_and_verdict(case, checked):
    harness = Harness(case)
    assert seen(harness, prefixed(harness.module()), checked) == seen(harness, harness.module(), checked)


def test_the_cases_have_every_twin_and_no_original():
    entries = [op for case in CASES for op in prefixed(Harness(case).module()).body.ops if op.regions]
    assert {op.name for entry in entries for op in entry.regions[0].walk()} == NAMES
