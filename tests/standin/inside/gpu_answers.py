"""One-line probes of torch and CuPy, against what real GPUs answered.

An H100 gave `answers_h100.json` and an H200 `answers_h200.json`, both with torch 2.11 and CuPy 14.2.
To record a file again, or after adding a probe to it, run `python gpu_answers.py FILE` on a GPU.
"""

import json
import sys
import warnings
from pathlib import Path

import cupy as cp
import numpy as np
import torch

KNOWN_DIFFERENCES = {
    # Which ops take a host tensor as a number changes from release to release.
    "torch.addcmul(d, h[0], h[0])",
    "d.clamp(min=h[0])",
    # A packed sequence's lengths go with either side.
    'torch.nn.utils.rnn.pack_padded_sequence(d[:, None], torch.tensor([4], device="cuda"))',
    # torch 2.13 lists this op for autocast, and 2.11 does not.
    'torch.autocast("cuda")(lambda: torch.nn.functional.rms_norm(d.half(), (4,)).dtype)()',
}


def answer(probe):
    """The repr of its last expression, or the first built-in class of what it raised."""
    names = {"torch": torch, "cp": cp, "np": np}
    names |= {"d": torch.ones(4, device="cuda"), "h": torch.ones(4), "c": cp.ones(4, "f")}
    *statements, last = probe.split("; ")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for statement in statements:
                exec(statement, names)
            return repr(eval(last, names))
    except Exception as error:
        return "raises " + next(
            each.__name__ for each in type(error).__mro__ if each.__module__ == "builtins"
        )


def test_the_stand_in_answers_as_a_gpu_did():
    recorded = {}
    for gpu in "h100", "h200":
        recorded |= json.loads(Path(__file__).with_name(f"answers_{gpu}.json").read_text())
    answers = {probe: answer(probe) for probe in recorded if probe not in KNOWN_DIFFERENCES}
    assert answers == {probe: recorded[probe] for probe in answers}
    assert recorded.keys() >= KNOWN_DIFFERENCES


if __name__ == "__main__":
    file = Path(sys.argv[1])
    answers = {probe: answer(probe) for probe in json.loads(file.read_text())}
    file.write_text(json.dumps(answers, indent=1) + "\n")
