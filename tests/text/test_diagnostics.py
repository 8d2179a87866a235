import gc
import itertools

import pytest
from support.snippets import kernel, refusal

import tilery
from tilery.limits import MAX_NESTING, MAX_RANK
from tilery.text.source import Source


def test_file_line_column_and_caret(tmp_path):
    path = tmp_path / "k.mlir"
    path.write_bytes(kernel("\t%y = addf %x %x : tile<f32>").replace("\n", "\r\n").encode("utf-16"))
    assert str(refusal(path)).split("\n") == [
        f"{path}:2:15: expected ',', found '%x'",
        "  \t%y = addf %x %x : tile<f32>",
        "  \t             ^",
    ]


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("%y = addf %x, ^%z : tile<f32>", "%z is not defined here"),
        ("%y = addf %x, ^%y : tile<f32>", "%y is not defined here"),
        ("if %c { %y = negf %x : tile<f32> } negf ^%y : tile<f32>", "%y is not defined here"),
        ("%y = negf ^%x#1 : tile<f32>", "no result #1"),
        ("^%x = negf %x : tile<f32>", "%x is already defined"),
        ("^%y, %z = negf %x : tile<f32>", "has 1 results here, but the statement names 2"),
        ("%y = addf %x, ^%n : tile<f32>", "%n is a tile<i32>, but is used here as a tile<f32>"),
        ("%y = negf %x^\nreturn", "expected ':', found 'return'"),
        ("%y = negf %x :^", "expected a type, found the end of the statement"),
        ("%y =^", "expected the name of an op"),
        ("%y = negf %x : tile<f32>^, tile<f32>", "expected the name of an op, found ','"),
        ("%y = negf %x : tile^<f32", "expected '>' to close this '<'"),
        ("%y = negf %x : tile<^f33>", "unknown type 'f33'"),
        ("%y = iota : ^tile<3xi32>", "powers of two"),
        (
            "%y = addf %x, %x rounding<^up> : tile<f32>",
            "one of nearest_even, zero, negative_inf, positive_inf",
        ),
        ("%y, %t = load_ptr_tko relaxed ^gpu %p", "a memory scope (one of tl_blk, device, sys) or a value"),
        ("%y = constant <i8: [1, ^256]> : tile<2xi8>", "256 is out of range for i8"),
        ("%y = constant <f32: ^1> : tile<f32>", "a float with a decimal point"),
        ("%y = constant <i8: ^" + "9" * 5000 + "> : tile<i8>", "out of range"),
        ('%y = constant <i16: ^"0x010203"> : tile<2xi16>', "3 bytes do not make 2 elements"),
        ('assert %c, ^"open : tile<i1>', "to end this string"),
        (r'assert %c, ^"\q" : tile<i1>', "unknown escape"),
        ("%y = negf %x ^\u201c: tile<f32>", r"unexpected character '\u201c'"),
        ("%y = addf %x,^, %x : tile<f32>", "unexpected ','"),
        ("%y = negf %x : tile<^4>", "expected a type, found '4'"),
        ("%y = negf %x : tensor_view<4xf32^>", "expected ',' and 'strides'"),
        ("%y = negf %x {a = 1, ^a = 2} : tile<f32>", "'a' is given twice"),
        ("%y = addf %x, %x {^rounding_mode} : tile<f32>", "expected a value for the attribute"),
        ("%y = addf %x, %x {rounding_mode = ^9 : i32} : tile<f32>", "expected a rounding (one of"),
        ("%y = permute %x [0, ^1.5] : tile<f32> -> tile<f32>", "expected an integer, found '1.5'"),
        ("%y = assume bounded<0^>, %n : tile<i32>", "expected ',', found '>'"),
        ("%y = extract %x^[%n : tile<f32> -> tile<f32> %z = iota", "expected ']' to close this '['"),
        ("^# a remark", "a comment starts with //"),
        ("return loc(^#nowhere)", "alias #nowhere is not defined"),
    ],
    ids=lambda value: value[:40],
)
def test_what_was_expected_and_where(marked, message):
    error = refusal(kernel(marked.replace("^", "")))
    assert message in error.message
    assert (error.location.line, error.location.column) == (2, marked.index("^") + 1)


@pytest.mark.parametrize(
    "statement",
    [
        "%y = adf %x, %x : tile<f32>",
        "%y = cuda_tile.adf some [odd] <syntax = 3> to tile<f32> { nested }",
        '%y = "adf"(%x) : (tile<f32>) -> !other.type',
        'assert %c, "" : tile<i1> adf',
    ],
)
def test_an_unknown_mnemonic_is_unsupported(statement):
    error = refusal(kernel(statement), tilery.Unsupported)
    assert error.message == "unsupported op 'adf'; the nearest known op is 'addf'"
    assert error.location.line == 2


@pytest.mark.parametrize(
    ("marked", "advice"),
    [
        ("%y = constant <f32: ^-inf> : tile<4xf32>", "as f32 that is 0xFF800000"),
        ("%y = constant <f32: ^-Infinity> : tile<4xf32>", "as f32 that is 0xFF800000"),
        ("%y = constant <f16: [1.0, ^+INF]> : tile<2xf16>", "as f16 that is 0x7C00"),
        ("%y = constant <tf32: ^inf> : tile<tf32>", "as tf32 that is 0x3FC00"),
        ("%y = constant dense<^NaN> : tile<bf16>", "as bf16 that is 0x7FC0"),
        ("%y = constant <f32: ^-nan> : tile<f32>", "as f32 that is 0xFFC00000"),
        ("%y = constant <f8E4M3FN: ^inf> : tile<f8E4M3FN>", "f8E4M3FN has no infinity"),
        ("%y = constant <f4E2M1FN: ^nan> : tile<2xf4E2M1FN>", "f4E2M1FN has no NaN"),
        ("%y = constant <i32: ^-inf> : tile<i32>", "expected an integer, found '-inf'"),
        ("%y = reduce %x dim=0 identities=[^-inf : f32] : tile<f32>", "as f32 that is 0xFF800000"),
        ("%y = reduce %x dim=0 identities=[^inf : f16] : tile<f32>", "as f16 that is 0x7C00"),
        ("return {note = ^Infinity}", "as f64 that is 0x7FF0000000000000"),
        (
            "%y = iota : partition_view<tile=(2), ^padding_value = -inf, tensor_view<2xf32, strides=[1]>>",
            "pos_inf, neg_inf), found '-inf'",
        ),
    ],
)
def test_a_word_for_an_infinity_or_a_nan(marked, advice):
    error = refusal(kernel(marked.replace("^", "")))
    assert error.message.endswith(advice)
    assert error.location.column == marked.index("^") + 1


def nested_ifs(depth, innermost=""):
    return kernel("if %c {" * (depth - 1) + innermost + "}" * (depth - 1))


DOUBLING_ALIASES = "#a0 = 1\n" + "".join(f"#a{i + 1} = [#a{i}, #a{i}]\n" for i in range(40))


def test_nesting_up_to_the_limit():
    assert str(tilery.load(str(tilery.load(nested_ifs(MAX_NESTING))))).count("if") == MAX_NESTING - 1


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (nested_ifs(MAX_NESTING + 1), "nesting"),
        (nested_ifs(100_000), "nesting"),
        (nested_ifs(MAX_NESTING, "return " + "{a = " * 105 + "1" + "}" * 105), "nesting"),
        (kernel("%y = iota : " + "tile<" * 150 + "i32" + ">" * 150), "nesting"),
        (kernel("%y = constant <i8: " + "[" * 5000), "nesting"),
        ("{" * 5000, "nesting"),
        (kernel("return {x = #a40}") + DOUBLING_ALIASES, "expansion"),
        (kernel(f"%y = iota : tile<{'1x' * 100_000}i8>"), "rank"),
        (kernel(f"return {{x = {'[' * 60}#a{']' * 60}}}") + f"#a = {'[' * 60}{']' * 60}", "nesting"),
        (kernel("%y = iota : !a") + "!a = !b\n!b = !a", "nesting"),
        (kernel("return loc(#a)") + "#a = loc(#a)", "nesting"),
        (kernel(f"%y = iota : tile<{1 << 40}xi64>"), "tile size"),
        (kernel(f"%y = constant <i8: 0> : tile<{'1x' * (MAX_RANK + 1)}i8>"), "rank"),
    ],
    ids=lambda value: str(len(value)),
)
def test_a_refusal_names_its_limit(text, limit):
    assert f"{limit} limit" in refusal(text).message
    assert gc.isenabled()


def test_aliases_cannot_blow_up_a_call_stack():
    aliases = "".join(f"#l{i + 1} = loc(callsite(#l{i} at #l{i}))\n" for i in range(30))
    module = tilery.load(kernel("return loc(#l30)") + '#l0 = loc("a.py":1:1)\n' + aliases)
    assert len(list(module.body.ops[0].regions[0].ops[0].location.frames())) <= MAX_NESTING


def test_an_excerpt_is_safe_to_print(tmp_path):
    path = tmp_path / "k.mlir"
    path.write_bytes(kernel("negf %z // caf\xe9 \x1b[2J").encode("latin-1"))
    assert str(refusal(path)).split("\n")[1] == "  negf %z // caf? ?[2J"


def test_lines_and_columns_in_any_order():
    text = "a\n\nbc\nd\n"
    source = Source(text, "k")
    for offsets in itertools.product(range(len(text) + 1), repeat=2):
        for offset in offsets:
            location, before = source.location(offset), text[:offset].split("\n")
            assert (location.line, location.column) == (len(before), len(before[-1]) + 1)
            assert location.text == text.split("\n")[location.line - 1]
