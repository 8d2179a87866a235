"""One invalid op for each rule. parity/formats/dialect.py has many more, from upstream's own tests."""

import subprocess
import sys

import pytest
from support.snippets import KERNELS, kernel, refusal

import tilery
from parity.formats import dialect
from tilery import bytecode, text
from tilery.program import default_registry


def changed(name, old, new):
    [source] = [source for source in KERNELS if f"@{name}(" in source]
    assert old in source
    return source.replace(old, new)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("root_mode", "approx", "full", "'rounding_mode' must be one of"),
        ("integer_power", "i32", "i64", "operand 'exponent' must be"),
        ("integer_arithmetic", "%i signed", "%i unsigned", "not allowed with 'unsigned'"),
        ("comparisons", "-> tile<4xi1>", "-> tile<2xi1>", "same shape"),
        ("float_to_float", "4xf16", "4xf32", "must change the type"),
        ("float_to_float", "4xf16", "4xf8E5M2", "must be one of nearest_even, not zero"),
        ("integer_to_float", "-> tile<4xf32>", "-> tile<4xf8E8M0FNU>", "cannot be converted"),
        ("widths", "4xi64", "4xi1", "must be wider"),
        ("bits", "4xi32", "4xtf32", "as wide as"),
        ("packing", "64xi8", "32xi8", "same size"),
        ("shapes", "[1, 0]", "[1, 1]", "each of the 2 dimensions once"),
        ("shapes", "dim = 1", "dim = 0", "must have shape [4, 4]"),
        ("shapes", "%x[%z, %n]", "%x[%z]", "expected 2 indices"),
        ("shapes", "1x2xf32", "4x2xf32", "must divide"),
        ("counting", "4xi32", "4xi1", "cannot count"),
        ("reduction", "dim=1", "dim=2", "out of range"),
        ("reduction", "dim=1", "dim=0", "results must be (tile<4xf32>)"),
        ("reduction", "0xFF800000 : f32", "0", "identity 0"),
        ("reduction", "%r: tile<f32>", "%r: tile<f32>, %e: tile<f32>", "region's arguments"),
        ("reduction", "yield %s : tile<f32>", "", "expects (tile<f32>), not ()"),
        ("reduction", "yield %s : tile<f32>", "return", "cannot leave the 'reduce'"),
        ("reduction", "yield", 'loop { print_tko "" break } yield', "only pure ops"),
        ("float_matrices", "4x8xf16", "8x8xf16", "the shapes must be"),
        ("float_matrices", "f32", "f64", "accumulated in f16 or f32"),
        ("scaled_matrices", "f8E8M0FNU", "f8E4M3FN", "must scale 16 elements"),
        ("pointers", "acquire device", "acquire", "scope is required"),
        ("pointers", "ptr<f32>", "ptr<f16>", "must point to f32"),
        ("modify", "addf", "umax", "'umax' works only with i32, i64"),
        ("partition", "[false, true]", "[true]", "2 entries in 'inbounds'"),
        ("partition", "%v[%z, %z]", "%v[%z]", "expected 2 indices"),
        ("gathered", "tile=(4x2)", "tile=(8x2)", "index for sparse_dim"),
        ("strided", "f32", "i32", "is not a float type"),
        ("multimem_reduce", "i64", "i8", "elements must be one of"),
        ("multimem_store", "multicast", "unicast", "must be of a multicast pointer"),
        ("tokens", "%a, %b :", "%a :", "two or more"),
        ("storage", 'get_global @"a table"', "get_global @storage", "no global @storage"),
        ("storage", "alignment = 4", "alignment = 2", "at least the 4 bytes"),
        ("loops", "continue %c : tile<4xf32>", "break", "cannot leave the 'for'"),
        ("loops", "continue %c : tile<4xf32>", "return", "cannot leave the 'for'"),
        ("loops", "break %x : tile<4xf32>", "break", "expects (tile<4xf32>), not ()"),
        ("printing", "%d%%", "%d%d", "asks for 3 arguments"),
        ("assumptions", "div_by<16>", "div_by<12>", "power of two"),
        ("assumptions", "along 0", "along 1", "out of range"),
        ("assumptions", "<0, ?>", "<1, 0>", "must not exceed"),
    ],
)
def test_a_valid_kernel_with_one_change(name, old, new, message):
    assert message in refusal(changed(name, old, new)).message


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (kernel("return return"), "must be the last op"),
        (kernel("yield"), "cannot leave the 'entry'"),
        (kernel("%y = if %c -> (tile<f32>) { yield %x : tile<f32> }"), "must have an 'else'"),
        (kernel("%y = loop : tensor_view<f32> { }"), "only tiles and tokens"),
        (kernel("entry @inner() { }"), "only stand at the top level"),
        (kernel('"cuda_tile.loop"() ({ iota : tile<2xi8> }) : () -> ()'), "must end with a terminator"),
        (kernel('"cuda_tile.loop"() : () -> ()'), "expected 1 regions"),
        (kernel('"cuda_tile.assert"(%c) : (tile<i1>) -> ()'), "'message' is missing"),
        (kernel('"cuda_tile.negf"(%x) : (tile<f32>) -> tile<f64>'), "same type"),
        (kernel("%h = ftof %x : tile<f32> -> tile<f16> sqrt %h flush_to_zero : tile<f16>"), "only with f32"),
        (kernel("") * 2, "@k is already defined"),
        ("entry @k(%a: tile<2xi32>) { }", "must be a scalar"),
        ("%y = iota : tile<2xi32>", "only entries and globals"),
    ],
    ids=range(13),
)
def test_structure(source, message):
    assert message in refusal(source).message


def test_bytecode_is_refused_at_the_line_of_its_kernel():
    source = kernel("""%t = make_tensor_view %q, shape = [8], strides = [1]
        : tensor_view<8xf8E5M2, strides=[1]>
      %v = make_partition_view %t
        : partition_view<tile=(4), padding_value = neg_inf, tensor_view<8xf8E5M2, strides=[1]>>
        loc("attention.py":12:4)""").replace("%p: tile<ptr<f32>>", "%q: tile<ptr<f8E5M2>>")
    valid = bytes(tilery.load(source))
    other = bytes(tilery.load(source.replace("f8E5M2", "f8E4M3FN").replace("neg_inf", "zero")))
    zero = bytes(tilery.load(source.replace("neg_inf", "zero")))
    # The padding of the first with the element type of the second.
    error = refusal(bytes(a ^ b ^ c for a, b, c in zip(valid, other, zero, strict=True)))
    assert "f8E4M3FN has no infinity" in error.message
    assert str(error).startswith("attention.py:12")


def test_bytecode_without_locations_is_refused_at_its_offset():
    registry = default_registry()
    module = text.parse(kernel("%y = negf %n : tile<i32>"), "k", registry)
    for op in (module.ops[0], *module.ops[0].regions[0].ops):
        op.location = None
    assert str(refusal(bytecode.write(module, registry))).startswith("byte offset")


def test_bytecode_does_not_pay_for_the_text_parser():
    data = bytes(tilery.load(kernel("")))
    script = f"import sys, tilery; tilery.load({data!r}); sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_the_parity_script_wants_the_marked_line_and_reason():
    def problem(mark, statement):
        source = kernel(f"// expected-error @below{{{{{mark}}}}}\n{statement}")
        chunk = dialect.Chunk("chunk", source, list(dialect.expectations_of(source.split("\n"))))
        return dialect.refusal_problem(chunk, [])

    mark = "use of value '%n' expects different type"
    assert problem(mark, "negf %n : tile<f32>") is None
    assert problem(mark, "negf %c : tile<f32>")
    assert problem(mark, "negf %n : tile<i32>")
    assert problem(mark, "negf %x : tile<f32>\nnegf %n : tile<f32>")
    assert problem(mark, "negf %x : tile<f32>") == "accepted"
