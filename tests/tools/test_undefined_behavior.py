import itertools
import operator

import numpy as np
import pytest
from support.checking import floats, ints, lines_of, reported, run_text, zeros
from support.kernels import ct, run

import tilery

pytestmark = pytest.mark.usefixtures("whoever_declares_the_ops")
KIND = "undefined-behavior"


@ct.kernel
def divide(a, b, out, remainder: ct.Constant[bool], padding: ct.Constant):
    x, y = ct.load(a, (0,), (8,), padding_mode=padding), ct.load(b, (0,), (8,), padding_mode=padding)
    result = x % y if remainder else x // y  # origin
    ct.store(out, (0,), result)


@pytest.mark.parametrize("remainder", [False, True])
def test_division_by_zero_counts_only_in_lanes_that_are_kept(remainder):
    run(divide, 1, -ints(5), ints(5) + 1, out := zeros(5), remainder, ct.PaddingMode.ZERO)
    assert out.tolist() == [1 if remainder else -1] * 5
    fault = reported(KIND, run, divide, 1, ints(5), ints(5) - 3, out, remainder, ct.PaddingMode.ZERO)
    assert "division by zero is stored to argument 'out' at index [2]" in fault.message
    assert lines_of(fault)[1].endswith("# origin")


def test_an_undefined_divisor_is_blamed_on_its_load():
    reported(
        "undefined-value", run, divide, 1, ints(8), ints(5), zeros(8), False, ct.PaddingMode.UNDETERMINED
    )


def test_the_least_integer_over_minus_one():
    least = np.full(8, -(2**31), np.int32)
    run(divide, 1, least + 1, zeros(8) - 1, zeros(8), False, ct.PaddingMode.ZERO)
    assert (
        "overflows"
        in reported(KIND, run, divide, 1, least, zeros(8) - 1, zeros(8), False, ct.PaddingMode.ZERO).message
    )


@ct.kernel
def convert(x, out):
    ct.store(out, (0,), ct.load(x, (0,), (2,), padding_mode=ct.PaddingMode.NAN).astype(out.dtype))


@pytest.mark.parametrize(
    "source, target, fitting, unfitting",
    [
        (np.float32, np.int8, [127.9, -128.9], [128, -129, np.nan, np.inf]),
        (np.float16, np.uint8, [-0.9, 255.5], [-1, 256]),
        (np.float32, np.int32, [-(2.0**31), 2.0**31 - 128], [2.0**31, -np.inf]),
        (np.float64, np.int32, [-(2.0**31) - 0.5, 2.0**31 - 0.5], [2.0**31, -(2.0**31) - 1]),
        (np.float64, np.uint64, [2.0**64 - 2048], [2.0**64]),
        (np.float32, np.bool_, [7, -3, np.nan], []),
    ],
)
def test_float_to_integer_at_the_ends_of_the_range(source, target, fitting, unfitting):
    for number in fitting:
        run(convert, 1, np.array([number], source), np.zeros(1, target))
    for number in unfitting:
        reported(KIND, run, convert, 1, np.array([number], source), np.zeros(1, target))


@ct.kernel
def slice_of(x, out, step, limit):
    if ct.bid(0) < limit:
        ct.store(out, (ct.bid(0),), ct.load(x, (0,), (16,)).extract((ct.bid(0) * step,), (4,)))


def test_extract_of_a_slice_that_does_not_exist():
    run(slice_of, 6, floats(16), floats(24), 1, 4)
    assert reported(KIND, run, slice_of, 6, floats(16), floats(24), 1, 6).block == (4, 0, 0)
    assert "slice -1" in reported(KIND, run, slice_of, 2, floats(16), floats(24), -1, 2).message


def test_insert_of_a_slice_that_does_not_exist():
    body = """%whole = iota : tile<8xi32>
              %part = iota : tile<2xi32>
              %r = insert %part, %whole[%i] : tile<2xi32>, tile<8xi32>"""
    run_text("%i: tile<i32>", body, 3)
    assert "only 4" in reported(KIND, run_text, "%i: tile<i32>", body, 4).message


@ct.kernel
def guarded_assumption(out, start, guard):
    if start % guard == 0:
        ct.scatter(out, 0, ct.assume_divisible_by(start, 16))


def test_an_assumption_holds_only_in_its_branch():
    run(guarded_assumption, 1, zeros(1), 24, 16)
    assert "24 is not divisible by 16" in reported(KIND, run, guarded_assumption, 1, zeros(1), 24, 8).message


@pytest.mark.parametrize(
    "predicate, true, false",
    [
        ("div_by<4>", [0, -4, 8, 12], [0, 4, 6, 8]),
        ("div_by<4, every 2 along 0>", [4, 5, -8, -7], [4, 5, 8, 10]),
        ("div_by<4, every 2 along 0>", [4, 5, -8, -7], [4, 5, 6, 7]),
        ("bounded<-1, 5>", [-1, 5, 0, 0], [0, 0, 6, 0]),
        ("bounded<0, ?>", [0, 2**31 - 1, 0, 0], [0, -1, 0, 0]),
        ("same_elements<[2]>", [1, 1, 7, 7], [1, 1, 7, 8]),
    ],
)
def test_each_predicate(predicate, true, false):
    def assume(values):
        run_text(
            "", f"%x = constant <i32: {values}> : tile<4xi32>\n%y = assume {predicate}, %x : tile<4xi32>"
        )

    assume(true)
    reported(KIND, assume, false)


def test_a_misaligned_pointer_breaks_its_assumption():
    room = np.zeros(64, np.uint8)
    aligned = room[-room.ctypes.data % 16 :]
    program = "%p: tile<ptr<i8>>", "%q = assume div_by<16>, %p : tile<ptr<i8>>"
    run_text(*program, aligned)
    assert "an address in argument 0" in reported(KIND, run_text, *program, aligned[4:]).message


EDGES = [-128, -127, -64, -2, -1, 0, 1, 2, 7, 8, 11, 12, 16, 64, 127]


@pytest.mark.parametrize("flag", ["no_signed_wrap", "no_unsigned_wrap"])
@pytest.mark.parametrize(
    "name, exact",
    [
        ("addi", operator.add),
        ("subi", operator.sub),
        ("muli", operator.mul),
        ("shli", lambda a, b: a << (b % 256)),
    ],
)
def test_overflow_flags_against_python_integers(name, exact, flag):
    module = tilery.load(f"""entry @k(%p: tile<ptr<i8>>, %a: tile<i8>, %b: tile<i8>) {{
        %r = {name} %a, %b overflow<{flag}> : tile<i8>
        %t = store_ptr_tko weak %p, %r : tile<ptr<i8>>, tile<i8> -> token
        return
    }}""")
    least = -128 if flag == "no_signed_wrap" else 0
    for a, b in itertools.product(EDGES, EDGES):
        launch = module, (1,), (np.zeros(1, np.int8), a, b)
        if least <= exact(*((n - least) % 256 + least for n in (a, b))) < least + 256:
            tilery.launch(*launch)
        else:
            reported(KIND, tilery.launch, *launch)


@pytest.mark.parametrize(
    "statement, fitting, unfitting",
    [
        ("%r = trunci %a overflow<no_signed_wrap> : tile<i32> -> tile<i8>", -128, 128),
        ("%r = trunci %a overflow<no_unsigned_wrap> : tile<i32> -> tile<i8>", 255, -1),
        (
            "%b = trunci %a : tile<i32> -> tile<i8>\n%r = negi %b overflow<no_signed_wrap> : tile<i8>",
            127,
            128,
        ),
    ],
)
def test_overflow_flags_of_one_operand(statement, fitting, unfitting):
    body = f"{statement}\n%t = store_ptr_tko weak %p, %r : tile<ptr<i8>>, tile<i8> -> token"
    program = "%p: tile<ptr<i8>>, %a: tile<i32>", body, np.zeros(1, np.int8)
    run_text(*program, fitting)
    reported(KIND, run_text, *program, unfitting)


@ct.kernel
def fold_by_division(x, out):
    rows = ct.load(x, (0, 0), (2, 2), padding_mode=ct.PaddingMode.ZERO)
    ct.store(out, (0,), ct.reduce(rows, 1, lambda a, b: a // b, 1))


def test_division_by_zero_inside_a_reduction_spoils_its_own_row():
    run(fold_by_division, 1, ints(1, 2), zeros(1))
    assert "index [1]" in reported(KIND, run, fold_by_division, 1, ints(1, 2), zeros(2)).message


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize("first, end, step", [(5, 0, -1), (5, 0, 0), (0, 5, -1), (0, 5, 0)])
def test_a_step_that_is_not_positive(first, end, step, check):
    text = (
        "entry @k(%a: tile<i8>, %b: tile<i8>, %c: tile<i8>) { for %i in (%a to %b, step %c) : tile<i8> {} }"
    )
    tilery.launch(text, (1,), [first, first, step], check=check)
    assert "positive" in reported(KIND, tilery.launch, text, (1,), [first, end, step], check=check).message


@pytest.mark.parametrize("elements", [2**61, 2**62, -(2**61) - 1, -(2**63), -(2**61)])
def test_an_offset_that_overflows(elements):
    body = """%q = offset %p, %n : tile<ptr<i32>>, tile<i64> -> tile<ptr<i32>>
              %v, %t = load_ptr_tko weak %q, %m : tile<ptr<i32>>, tile<i1> -> tile<i32>, token"""
    program = "%p: tile<ptr<i32>>, %n: tile<i64>, %m: tile<i1>", body, ints(4)
    run_text(*program, elements, False)
    assert "`offset` that overflows" in reported(KIND, run_text, *program, elements, True).message
    reported("out-of-bounds", run_text, *program, 2**60, True)


@pytest.mark.parametrize(
    "query, fitting", [("get_tensor_shape %t : TENSOR", 255), ("get_index_space_shape %v : VIEW", 510)]
)
def test_a_shape_that_does_not_fit_its_result(query, fitting):
    body = f"""%t = make_tensor_view %p, shape = [%n], strides = [1] : tile<i32> -> TENSOR
               %v = make_partition_view %t : VIEW
               %size = {query} -> tile<i8>"""
    body = body.replace("VIEW", "partition_view<tile=(2), TENSOR>").replace(
        "TENSOR", "tensor_view<?xi32, strides=[1]>"
    )
    program = "%p: tile<ptr<i32>>, %n: tile<i32>", body, ints(600)
    run_text(*program, fitting)
    assert "256 of axis 0 does not fit i8" in reported(KIND, run_text, *program, fitting + 1).message


def test_a_negative_scale_spoils_its_row():
    body = """%a = constant <f4E2M1FN: 1.0> : tile<2x16xf4E2M1FN>
        %b = constant <f4E2M1FN: 1.0> : tile<16x2xf4E2M1FN>
        %c = constant <f32: 0.0> : tile<2x2xf32>
        %left = constant <f8E4M3FN: [[1.0], [-1.0]]> : tile<2x1xf8E4M3FN>
        %right = constant <f8E4M3FN: 1.0> : tile<1x2xf8E4M3FN>
        %r = mmaf_scaled %a, %b, %c, %left, %right : tile<2x16xf4E2M1FN>, tile<16x2xf4E2M1FN>, tile<2x2xf32>,
            tile<2x1xf8E4M3FN>, tile<1x2xf8E4M3FN>
        %one = extract %r[%row, %row] : tile<2x2xf32> -> tile<1x1xf32>
        %x = reshape %one : tile<1x1xf32> -> tile<f32>
        %t = store_ptr_tko weak %p, %x : tile<ptr<f32>>, tile<f32> -> token"""
    program = "%p: tile<ptr<f32>>, %row: tile<i32>", body, floats(1)
    run_text(*program, 0)
    assert "negative scale" in reported(KIND, run_text, *program, 1).message


@pytest.mark.parametrize("first, end, step", [(122, 127, 5), (0, 127, 1), (127, 127, 5), (-128, 100, 127)])
def test_a_counter_that_overflows_on_its_last_step(first, end, step):
    program = (
        "%a: tile<i8>, %b: tile<i8>, %c: tile<i8>",
        "for %i in (%a to %b, step %c) : tile<i8> { continue }",
    )
    run_text(*program, first, end, step)
    assert "counter" in reported(KIND, run_text, *program, 120, 127, 5).message
