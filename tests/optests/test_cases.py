"""The case format, and that a wrong case fails for the right reason."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilery
from tilery import ir
from tilery.optests.case import read_case
from tilery.optests.running import executed_ops, problems
from tilery.optests.values import Tolerance, join_words, matches, parse_bits, spell, split_words

HEAD = "//! format: 1\n//! reference: arithmetic\n"
DOUBLE = """
  %x = constant <f32: [1.5, -0.0]> : tile<2xf32>
  %y = addf %x, %x : tile<2xf32>
"""
STORE = """
  %one = constant <i32: 1> : tile<i32>
  %t = store_ptr_tko weak %p, %one : tile<ptr<i32>>, tile<i32> -> token
"""
POINTER = "%p: tile<ptr<i32>>"


@pytest.fixture
def case(tmp_path):
    def write(body, head=HEAD, parameters=""):
        path = tmp_path / "case.mlir"
        path.write_text(f"{head}entry @k({parameters}) {{\n{body}\n  return\n}}\n")
        return read_case(path)

    return write


@pytest.mark.parametrize(
    ("want", "problem"),
    [
        ("%y: 3 -0", None),
        ("%y: 0x40400000 ?", None),
        ("%y:\n//!   3\n//!   -0", None),
        ("%y within 1 ulp: 3.0000002 -0", None),
        ("%y within 0.01: 3.005 0", None),
        ("%y: 3 0", "case.mlir:7: %y differs in 1 of 2: [1] is -0, not 0"),
        ("%y: 3.0000002 -0", "[0] is 3, not 3.0000002"),
        ("%y within 1 ulp: 3.0000005 -0", "[0] is 3, not 3.0000005"),
        ("%y within 9 ulp: 3 0", "[1] is -0, not 0"),
        ("%y within 0.01: 3.02 0", "[0] is 3, not 3.02"),
        ("%y: 3 nan", "[1] is -0, not nan"),
        ("%y: 3", "has 2 elements, but 1 are expected"),
        ("%y:", "has no expected values"),
        ("%y: ? ?", "has no expectation"),
    ],
)
def test_a_wanted_tile_is_compared(case, want, problem):
    found = problems(case(f"{DOUBLE}//! want {want}"))
    assert problem in found[0] if problem else found == []


@pytest.mark.parametrize(
    ("body", "head", "problem"),
    [
        ("//! given %p: 0 5\n//! want %p: 1 5" + STORE, HEAD, None),
        ("//! given %p: 0 5\n//! want %p: 1 6" + STORE, HEAD, "[1] is 5, not 6"),
        (f"//! given %p: 0{STORE}//! want %one: 1", HEAD, "%p was changed, but has no 'want'"),
        ("//! given %p: 0" + STORE, HEAD, "has no expectation"),
        ("//! given %p: 0\n//! want %p: 1" + STORE, "//! format: 1\n", "where the expectations come from"),
        ("//! given %p: 0" + STORE, HEAD + "//! faults: assertion\n", "expected the fault assertion"),
        ("//! given %p: 0\n//! want %p: 1" + STORE, HEAD + "//! checked: data-race\n", "expected the fault"),
        (
            "//! given %p: 0\n//! want %p: 1" + STORE,
            HEAD + "//! grid: 2\n",
            "expected no fault, got data-race",
        ),
        ('//! given %p: 0\n%t = print_tko "a\\n" -> token', HEAD + '//! prints: "a\\n"\n', None),
        ('//! given %p: 0\n%t = print_tko "a\\n" -> token', HEAD + '//! prints: "b\\n"\n', "printed 'a\\n'"),
    ],
)
def test_buffers_faults_and_output_are_compared(case, body, head, problem):
    found = problems(case(body, head, POINTER))
    assert problem in found[0] if problem else found == []


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ("wnat %y: 1", "the keyword is one of"),
        ("want: 1", "needs a %name"),
        ("want %z: 1", "%z is not defined"),
        ("want %y: 3 three", "'three' is not a value of f32"),
        ("want %y: 3 1e39", "'1e39' is not a value of f32"),
        ("want %y: 1*99999999999", "limited to"),
        ("want %y: 0..99999999999", "limited to"),
        ("want %y within much: 3 0", "a tolerance is such as"),
        ("want %y: 3 -0\n//! want %y: 3 -0", "says this already"),
        ("want %y: 3 -0\n//! given %y: 1", "not a parameter"),
        ("want %y: 3 -0\n//! grid: 0", "positive integers"),
        ("want %y: 3 -0\n//! prints: unquoted", "JSON strings"),
        ("want %y: 3 -0\n//! faults: crash", "must be one of"),
    ],
)
def test_a_malformed_directive_is_named_by_its_line(case, directive, message):
    with pytest.raises(tilery.InvalidProgram, match=rf"case\.mlir:[78]:1: .*{message}"):
        problems(case(f"{DOUBLE}//! {directive}"))


@pytest.mark.parametrize(("head", "message"), [("", "has no format"), ("//! format: 2\n", "has format 2")])
def test_only_a_known_format_is_read(case, head, message):
    with pytest.raises(tilery.InvalidProgram, match=message):
        case(DOUBLE, head)


def test_only_the_ops_that_run_count_as_executed(case):
    body = """
      %no = constant <i1: false> : tile<i1>
      if %no {
        %x = iota : tile<2xi32>
      }
      //! want %no: 0
    """
    assert executed_ops(case(body)) == {"module", "entry", "constant", "if", "return"}
    assert "constant" not in executed_ops(case(body), as_on_gpu=True)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(list(ir.NUMBER_TYPES.values())), st.integers(0, 2**64 - 1), st.integers(0, 63))
def test_a_spelled_value_reads_back(element, bits, shift):
    bits = (bits >> shift) % 2**element.bits
    word = spell(bits, element)
    assert matches(bits, word, element, None)
    assert word == "nan" or parse_bits(word, element) == bits


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["0..6", "7", "-0*7", "-3..-1", "?*6", "0.5", "0*3"])))
def test_joined_words_split_again(items):
    words = split_words(" ".join(items))
    assert split_words(join_words(words)) == words


def test_an_ulp_of_tf32_is_its_own():
    one, next_up = 0x3F800000, "1.0009765625"
    assert matches(one, next_up, ir.TF32, Tolerance(1, in_ulp=True))
    assert not matches(one, next_up, ir.F32, Tolerance(1, in_ulp=True))
