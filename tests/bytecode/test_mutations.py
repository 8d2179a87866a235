"""Damaged bytecode either loads, prints, is written and runs, or raises a `tilery.Error`."""

import random
from pathlib import Path

import pytest
from support.any_input import exercise

import tilery
from tilery import bytecode

SAMPLE = Path(__file__).with_name("everything.mlir")
MUTANTS = 400
TELLING = [
    b"\0",
    b"\1",
    b"\x7f",
    b"\x80",
    b"\xff",
    b"\xff" * 9 + b"\1",
    b"\x80" * 8 + b"\x40",
    bytes(7) + b"\x80",
]


def mutate(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at, source = rng.randrange(len(data)), rng.randrange(len(data))
        match rng.randrange(8):
            case 0 | 1:
                data[at] ^= 1 << rng.randrange(8)
            case 2 | 3:
                data[at] = (data[at] + rng.choice([-2, -1, 1, 2])) % 256
            case 4 | 5:
                patch = rng.choice(TELLING)
                data[at : at + len(patch)] = patch
            case 6:
                data[at : at + 4] = data[source : source + 4]
            case 7:
                data[at : at + rng.randrange(4)] = rng.randbytes(rng.randrange(4))
    return bytes(data)


@pytest.mark.parametrize("version", [(13, 3), (13, 5)])
def test_mutants(version):
    module = tilery.load(SAMPLE)
    for op in module.body.symbols("entry").values():
        # Without most of the debug section, more of the damage lands in the code.
        for inner in list(op.regions[0].walk())[4:]:
            inner.location = None
    original = bytecode.write(module.body, module.registry, version)
    assert exercise(original)
    loaded = 0
    for seed in range(MUTANTS):
        try:
            loaded += exercise(mutate(original, random.Random(f"{version} {seed}")))
        except Exception as error:
            error.add_note(f"mutant {seed}")
            raise
    assert 0 < loaded < MUTANTS
