"""Small pieces of Tile IR text for the tests of the text format and the verifier."""

from pathlib import Path

import pytest

import tilery

# Model-written. tileirdisasm 13.5 accepts each kernel but the one with erf, which is newer.
KERNELS = (Path(__file__).with_name("every_op.mlir")).read_text(encoding="utf-8").split("\n\n")[1:]

PARAMETERS = "%p: tile<ptr<f32>>, %n: tile<i32>, %x: tile<f32>, %c: tile<i1>"


def kernel(body):
    """`body` starts on line 2."""
    return f"entry @k({PARAMETERS}) {{\n{body}\n}}\n"


def first_op(body, **options):
    return tilery.load(kernel(body), **options).body.ops[0].regions[0].ops[0]


def refusal(text, kind=tilery.InvalidProgram, **options):
    with pytest.raises(kind) as caught:
        tilery.load(text, **options)
    return caught.value
