"""However a random, race-free kernel is run, it gives the bits that it gives one block at a time."""

from functools import lru_cache

import pytest
from support.seeds import seeds

import tilery
from parity.random_kernels import differing, generate, module_text
from tilery import using
from tilery.plugin import hookimpl
from tilery.runtime import kernel as runtime_kernel
from tilery.runtime.scheduling import chunks, independent


class Wrapper:
    """That a plugin wraps execution is enough to turn simplifications and fast paths off."""

    @hookimpl(wrapper=True)
    def tilery_execute(self, op, spec):
        return (yield)


def run(kernel, module, native="never", **options):
    args = kernel.fresh_arguments()
    module.kernels.clear()  # a plan remembers its chunks
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TILERY_NATIVE", native)
        tilery.launch(module, kernel.grid, args, **options)
    return args


def run_in_chunks(kernel, module, blocks, threads=1):
    cuts = []

    def cut(plan, grid):
        patch.setattr(chunks, "CHUNK_ELEMENTS", blocks * plan.largest_tile)
        cuts.append(chunks.Chunks(plan, grid))
        return cuts[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runtime_kernel, "Chunks", cut)
        patch.setattr(independent, "_FEWEST_CHUNKS_FOR_THREADS", 2)
        patch.setenv("TILERY_THREADS", str(threads))
        args = run(kernel, module)
    assert cuts[0].count >= max(3, kernel.blocks / blocks)
    return args


def run_unsimplified(kernel, module):
    with using(Wrapper()):
        return run(kernel, module)


def run_poisoned(kernel, module):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TILERY_UNDEFINED", "poison")
        return run(kernel, module)


WAYS = {
    "one_chunk": run,
    "chunks_of_two": lambda kernel, module: run_in_chunks(kernel, module, 2),
    "chunks_of_three_on_two_threads": lambda kernel, module: run_in_chunks(kernel, module, 3, threads=2),
    "chunks_of_a_third": lambda kernel, module: run_in_chunks(kernel, module, kernel.blocks // 3),
    "unsimplified": run_unsimplified,
    "poisoned": run_poisoned,
    "reprinted": lambda kernel, module: run(kernel, tilery.load(str(module))),
    "native": lambda kernel, module: run(kernel, module, native="always"),
    "checked": lambda kernel, module: run(kernel, module, check=True),
}


@lru_cache(maxsize=1)
def block_by_block(seed):
    kernel = generate(seed)
    module = tilery.load(module_text([kernel]))
    return kernel, module, run_in_chunks(kernel, module, 1)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("seed", seeds(60))
def test_same_bits_as_one_block_at_a_time(seed, way):
    kernel, module, wanted = block_by_block(seed)
    for position, (got, want) in enumerate(zip(WAYS[way](kernel, module), wanted)):
        assert not differing(got, want).any(), f"%arg{position} differs in\n{kernel.text}"
