"""The passes give valid IR that prints, reads back and computes the same."""

import pytest
from support.kernels import Bystander
from support.seeds import seeds

import tilery
from parity.random_kernels import differing, generate, module_text
from tilery import passes, text
from tilery.launching import optimized

KERNEL = """
entry @k(%p: tile<ptr<i32>>, %n: tile<i32>) {
  %root = make_token : token
  %x, %y, %z = get_tile_block_id : tile<i32>
  %m = assume bounded<0, ?>, %n : tile<i32>
  for %i in (%y to %m, step %m) : tile<i32> {
    %twice = addi %m, %m : tile<i32>
    %again = addi %n, %n : tile<i32>
    %unused = muli %x, %x : tile<i32>
    %sum = addi %again, %x : tile<i32>
    %t = store_ptr_tko weak %p, %sum token=%root : tile<ptr<i32>>, tile<i32> -> token
  }
  %lanes = iota : tile<8xi32>
  %doubled = addi %lanes, %lanes : tile<8xi32>
  %u = print_tko "%d", %doubled : tile<8xi32> -> token
}"""


def test_what_each_pass_does():
    module = tilery.load(KERNEL)
    before = str(module)
    [entry] = optimized(module)[0].ops
    assert [op.name for op in entry.regions[0].walk()] == [
        *("addi", "iota", "addi", "tilery.materialize"),
        *("get_tile_block_id", "for", "addi", "store_ptr_tko", "continue", "print_tko", "return"),
    ]
    assert str(module) == before


@pytest.mark.parametrize("seed", seeds(25))
def test_the_printed_result_runs_as_the_original_does(seed):
    kernel = generate(seed)
    source = module_text([kernel])
    printed = text.render(*optimized(tilery.load(source)))
    results = []
    for program in source, printed:
        results.append(kernel.fresh_arguments())
        tilery.launch(tilery.load(program, plugins=[passes.family, Bystander()]), kernel.grid, results[-1])
    assert not any(differing(got, want).any() for got, want in zip(*results))
