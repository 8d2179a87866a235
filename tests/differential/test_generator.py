"""The random kernels exercise what they are meant to."""

import re

import numpy as np

import tilery
from parity.random_kernels import differing, digest, generate, module_text

KERNELS = [generate(seed) for seed in range(400)]
FEATURES = """
    if else for loop break continue reduce scan mmaf mmai reshape broadcast permute cat extract insert
    addf mulf divf fma sqrt maxf cmpf muli mulhii divi remi shli shri ftof ftoi itof exti trunci bitcast
    load_ptr_tko store_ptr_tko load_view_tko store_view_tko atomic_rmw_tko atomic_cas_tko atomic_red_view_tko
    partition_view strided_view gather_scatter_view dim_map i8 i16 i64 f16 bf16 f64 tf32 f8E4M3FN f8E5M2
"""


def test_a_seed_decides_the_kernel():
    assert generate(7).fingerprint == KERNELS[7].fingerprint
    assert len({kernel.fingerprint for kernel in KERNELS}) == len(KERNELS)


def test_every_feature_occurs():
    text = module_text(KERNELS)
    assert set(FEATURES.split()) <= set(re.split(r"\W+(?:\d+x)*", text))
    assert re.search(r"^ {6,}return$", text, re.MULTILINE), "no return from a nested region"
    assert {len(kernel.grid) for kernel in KERNELS} == {1, 2, 3}


def test_kernels_write_to_their_outputs_alone_and_seldom_nothing_but_nan():
    informative = 0
    for kernel in KERNELS[:50]:
        args = kernel.fresh_arguments()
        tilery.launch(module_text([kernel]), kernel.grid, args)
        changed = [after[differing(after, before)] for after, before in zip(args, kernel.arguments)]
        assert {position for position, new in enumerate(changed) if new.size} <= set(kernel.outputs)
        informative += any((new == new).any() for new in changed)
    assert informative >= 45


def test_comparison_is_of_bits_except_between_nans():
    got = np.array([0.0, np.nan, np.nan, 1.0, 1.0], np.float32)
    want = np.array([-0.0, -np.nan, 1.0, np.nan, 1.0], np.float32)
    assert differing(got, want).tolist() == [True, False, True, True, False]
    assert [digest([got[[i]]]) != digest([want[[i]]]) for i in range(5)] == [True, False, True, True, False]
