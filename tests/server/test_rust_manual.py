"""docs/rust.md against the example that .ci/rust runs, and against the server."""

import re
from pathlib import Path

from tilery import ir

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/rust.md").read_text()


def test_the_program_is_the_example():
    program = re.search(r"```rust\n(.*?)```", MANUAL, re.DOTALL)[1]
    assert (ROOT / "clients/rust/examples/src/bin/add_scalar.rs").read_text().endswith(program)


def test_every_number_type_is_listed():
    sentence = re.search(r"The number types are (.*?)\.", MANUAL, re.DOTALL)[1]
    assert set(re.findall(r"`(\w+)`", sentence)) == {number.name for number in ir.NUMBER_TYPES.values()}
