"""Other CPUs get other code. Its bits are the same, and LLVM compiles it."""

import numpy as np
import pytest
from support.seeds import seeds

import tilery
from parity import tiers
from parity.random_kernels import generate, module_text
from tilery import llvm, passes
from tilery.launching import find_entry
from tilery.llvm import libraries
from tilery.native.code import write_kernel
from tilery.plugin import Target

ARM = llvm.Host("aarch64-unknown-linux-gnu", "neoverse-n1", "+neon", 16, 32)
AVX_512 = llvm.Host("x86_64-unknown-linux-gnu", "skylake-avx512", "", 64, 32)


@pytest.mark.parametrize("seed", seeds(8))
@pytest.mark.parametrize("vector_bytes", [16, 64])
def test_the_width_of_vectors_changes_no_bit(seed, vector_bytes, monkeypatch):
    here = llvm.host()._replace(vector_bytes=vector_bytes)
    monkeypatch.setattr(llvm, "host", lambda: here)
    assert tiers.verdict(1000 + seed) != "differ"


@pytest.mark.parametrize("machine", [ARM, AVX_512], ids=lambda machine: machine.cpu)
def test_code_is_generated_for_other_machines(machine, monkeypatch):
    binding = pytest.importorskip("llvmlite.binding")
    binding.initialize_all_targets(), binding.initialize_all_asmprinters()
    monkeypatch.setattr(llvm, "host", lambda: machine)
    machines = []
    for seed in range(6):
        module = tilery.load(module_text([generate(seed)]))
        registry = module.registry.extended([passes.family])
        if source := write_kernel(find_entry(module.body, None), registry, Target("sm_90"), aliased=False):
            machines.append(int(np.frombuffer(libraries.object_code(source.text, machine), "<u2", 1, 18)[0]))
    assert set(machines) == {183 if machine is ARM else 62}  # ELF's numbers for them
