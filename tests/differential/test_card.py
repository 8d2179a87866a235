"""Random kernels give the bits that a GPU gave. `parity.gpu.differential --record` wrote card.json."""

import json
from pathlib import Path

import pytest
from support.seeds import seeds

import tilery
from parity.random_kernels import digest, generate, module_text

RECORDED = json.loads(Path(__file__).with_name("card.json").read_text())["seeds"]


@pytest.mark.parametrize("seed", [seed for seed in seeds(250) if str(seed) in RECORDED])
def test_same_bits_as_the_card(seed):
    kernel, (fingerprint, wanted) = generate(seed), RECORDED[str(seed)].split()
    assert kernel.fingerprint == fingerprint, "the generator has changed: run its kernels on a GPU again"
    args = kernel.fresh_arguments()
    tilery.launch(module_text([kernel]), kernel.grid, args)
    assert digest(args) == wanted, kernel.text
