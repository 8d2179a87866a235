"""Any text either raises a `tilery.Error`, or loads, prints, is read back and runs."""

import random
import re

import pytest
from support.any_input import exercise
from support.snippets import KERNELS

import tilery

_PIECE = re.compile(r"[%@#!]?[A-Za-z_][\w.]*|\d+|->|\s+|.")
_ODDITIES = [
    "0", "-1", "1e999", "0x", "9" * 20, "?", '"', "\\", "{}", "{a}", "<>", "()", "[]", "^bb0:", "#a=", "\0",
    "é", "loc(unknown)", "%x#9", "%r:2=", "i1", "i4", "tf32", "f4E2M1FN", "token", "tile<i32>", "ptr<f32>",
    "module", "true", "attributes {dim = 0}", "dense<1>", "yield", "break",
]  # fmt: skip
_VOCABULARY = sorted(set(_PIECE.findall("".join(KERNELS))))


def mutate(text, rng):
    pieces = _PIECE.findall(text)
    at, other = rng.randrange(len(pieces)), rng.randrange(len(pieces))
    match rng.randrange(7):
        case 0:
            del pieces[at : at + rng.randint(1, 4)]
        case 1:
            pieces.insert(at, f" {rng.choice(_ODDITIES)} ")
        case 2:
            pieces[at] = rng.choice(_VOCABULARY + _ODDITIES)
        case 3:
            pieces[at], pieces[other] = pieces[other], pieces[at]
        case 4:  # a consistent change gets past the parser to the verifier and the runtime
            old = rng.choice(re.findall(r"[if]\d\d|\d+x", text) or ["i32"])
            new = ["", "1x", "16x", "2x2x"] if old[-1] == "x" else ["i1", "i8", "i64", "bf16", "f64", "tf32"]
            return text.replace(old, rng.choice(new))
        case 5:
            values = [index for index, piece in enumerate(pieces) if piece[0] == "%"] or [at]
            pieces[rng.choice(values)] = pieces[rng.choice(values)]
        case 6:
            lines = text.split("\n")
            lines.insert(rng.randrange(len(lines)), rng.choice(rng.choice([text, *KERNELS]).split("\n")))
            return "\n".join(lines)
    return "".join(pieces)


@pytest.mark.parametrize("seed", range(4))
def test_mutants(seed):
    rng, loaded, count = random.Random(seed), 0, 600
    for _ in range(count):
        text = rng.choice(KERNELS)
        for _ in range(rng.choice([1, 1, 2, 3])):
            text = mutate(text, rng)
        try:
            # A rule that crashes is reported as a PluginError, which must not pass for a refusal.
            tilery.load(text)
            loaded += exercise(text.encode())
        except (tilery.InvalidProgram, tilery.Unsupported) as error:
            assert error.location is not None
        except Exception as error:
            error.add_note(text)
            raise
    assert count // 30 < loaded < count // 2
