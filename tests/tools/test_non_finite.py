import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.checking import lines_of, reported, run_text
from support.kernels import ct, run
from support.seeds import seeds

import tilery
from parity.random_kernels import generate, module_text
from tilery.plugin import FLOAT_TILE, Effects, Family, Operand, PassesOn, Result, hookimpl
from tilery.tools.nan import births

INF, NAN = np.inf, np.nan


@pytest.fixture(autouse=True)
def nan_mode(monkeypatch):
    monkeypatch.delenv("TILERY_CHECK")
    monkeypatch.setenv("TILERY_NAN", "1")


def f32(*values):
    return np.array(values, np.float32)


def notes_of(kernel, grid, *args):
    return [note for note, _ in reported("non-finite", run, kernel, grid, *args).notes]


@ct.kernel
def quotients(a, b, out):
    quotient = ct.load(a, (0,), (4,), padding_mode=ct.PaddingMode.ZERO)
    quotient /= ct.load(b, (0,), (4,), padding_mode=ct.PaddingMode.ZERO)
    ct.store(out, (0,), -quotient * 2)


def test_the_report_has_the_line_the_operands_and_the_element():
    fault = reported("non-finite", run, quotients, 1, f32(1, 2, 7), f32(1, 1, 0), f32(0, 0, 0))
    assert fault.message == "an infinity is stored to argument 'out' at index [2] (at [2] in the tile)"
    assert fault.notes[0][0] == "inf is made here by `divf` in f32, from 7.0 and 0.0 (at [2] in the tile)"
    assert "ct.store" in lines_of(fault)[0] and "/=" in lines_of(fault)[1]
    assert (fault.argument, fault.index) == ("out", (2,))


SPECIAL = st.sampled_from([0.0, -0.0, 1.0, -3.0, 3e38, 1e-30, INF, -INF, NAN])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(SPECIAL, SPECIAL), min_size=1, max_size=4))
def test_an_element_is_reported_if_it_is_worse_than_its_inputs(pairs):
    a, b = (f32(*each) for each in zip(*pairs))
    with np.errstate(all="ignore"):
        out = -(a / b) * 2
    made = np.where(
        np.isnan(out), ~np.isnan(a) & ~np.isnan(b), np.isinf(out) & np.isfinite(a) & np.isfinite(b)
    )
    if made.any():
        assert made[reported("non-finite", run, quotients, 1, a, b, out).index]
    else:
        run(quotients, 1, a, b, out)


@ct.kernel
def naive_softmax(x, out):
    powers = ct.exp(ct.load(x, (0,), (4,)))
    ct.store(out, (0,), powers / ct.sum(powers))


def test_a_nan_names_the_overflow_that_led_to_it():
    assert notes_of(naive_softmax, 1, f32(1, 100, 2, 3), f32(0, 0, 0, 0)) == [
        "NaN is made here by `divf` in f32, from inf and inf (at [1] in the tile)",
        "inf is made here by `exp` in f32, from 100.0 (at [1] in the tile)",
    ]


@ct.kernel
def harmless(x, out):
    t = ct.load(x, (0,), (4,))
    ct.store(out, (0,), 1 / (1 + ct.exp(t)))
    ct.store(out, (1,), ct.where(t > 0, ct.log(t), -INF))
    ct.store(out, (2,), ct.maximum(ct.sqrt(t), -INF))
    ct.store(out, (3,), ct.bitcast(ct.full((4,), 0x7F800000, ct.int32), ct.float32))
    ct.scatter(out, ct.arange(4, dtype=ct.int32) + 16, ct.rsqrt(t), mask=t > 0)


def test_what_is_absorbed_masked_or_meant_is_clean(whoever_declares_the_ops):
    out = np.zeros(20, np.float32)
    run(harmless, 1, f32(200, -1, 0, 1), out)
    assert out[[0, 5, 9, 12, 17]].tolist() == [0, -INF, -INF, INF, 0]


@ct.kernel
def sums_of_roots(x, out):
    total = ct.zeros((4,), ct.float32)
    for i in range(2):
        for j in range(ct.bid(0), 6, 2):
            total += ct.sqrt(ct.load(x, (i, j, 0), (1, 1, 4)).reshape((4,)))
    ct.store(out, (ct.bid(0), 0), total[None, :])


def test_the_counters_and_operands_are_those_of_the_stored_element():
    x, out = np.ones((2, 6, 4), np.float32), np.zeros((2, 3), np.float32)
    x[..., 3] = -9  # in a lane that the store clips, from the first lap on
    x[1, 3, 1], x[1, 5, 1] = -2, -5
    fault = reported("non-finite", run, sums_of_roots, 2, x, out)
    [(note, _)] = fault.notes
    assert fault.block == (1, 0, 0) and "from -2.0 (at [1] in the tile), when " in note
    assert " is 1 and " in note and note.endswith(" is 3")


def test_beyond_the_memory_bound_the_line_is_still_known(monkeypatch):
    monkeypatch.setattr(births, "_MOST_BYTES_KEPT", 0)
    x = np.ones((2, 6, 4), np.float32)
    x[..., 3], x[0, 0, 0] = -9, -1
    fault = reported("non-finite", run, sums_of_roots, 1, x, np.zeros((1, 3), np.float32))
    assert fault.notes[0][0] == "a non-finite value is made here by `sqrt`" and "sqrt" in lines_of(fault)[1]


@ct.kernel
def squaring(x, lock):
    while ct.atomic_cas(lock, 0, 0, 1, memory_order=ct.MemoryOrder.ACQUIRE) == 1:
        pass
    t, left = ct.load(x, (0,), (1,)), 4
    while left > 0:
        t, left = t * t, left - 1
    ct.store(x, (0,), t)
    ct.atomic_xchg(lock, 0, 0, memory_order=ct.MemoryOrder.RELEASE)


def test_a_loop_without_a_counter_gives_its_lap_also_among_blocks_that_wait():
    fault = reported("non-finite", run, squaring, 3, f32(2), np.zeros(1, np.int32))
    assert fault.block == (1, 0, 0) and fault.notes[0][0].endswith("is in lap 3")  # 2**(16 * 2**3)


@ct.kernel
def many_to_one(x, out, HOW: ct.Constant[int]):
    t = ct.log(ct.load(x, (0, 0), (4, 4)))
    if HOW == 0:
        result = ct.sum(t, 1)
    elif HOW == 1:
        result = ct.extract(ct.cumsum(t, 1), (0, 2), (4, 1)).reshape((4,))
    else:
        result = ct.max(ct.mma(t, ct.ones((4, 4), ct.float32), ct.zeros((4, 4), ct.float32)), 1)
    ct.store(out, (0,), result)


@pytest.mark.parametrize("how", range(3))
def test_rows_keep_their_own_origins_through_sums_scans_and_products(how):
    x = np.ones((4, 4), np.float32)
    x[3] = -1, -2, -3, -4
    run(many_to_one, 1, x, f32(0, 0, 0), how)
    x[1, 1:3] = -5, -6
    [note] = notes_of(many_to_one, 1, x, f32(0, 0, 0), how)
    assert note == "NaN is made here by `log` in f32, from -5.0 (at [1, 1] in the tile)"


@ct.kernel
def totals(x, out, FLOOR: ct.Constant[bool]):
    t = ct.load(x, (0, 0), (2, 2))
    if FLOOR:
        ct.store(out, (0,), ct.reduce(t, 1, lambda a, b: ct.where(a < b, -INF, a + b), 0.0))
    else:
        ct.store(out, (0,), ct.sum(t, 1))


@pytest.mark.parametrize("floor", [False, True])
def test_a_reduction_that_overflows(floor):
    run(totals, 1, f32([1, 2], [INF, 1]), f32(0, 0), floor)
    [note] = notes_of(totals, 1, f32([2, 1], [3e38, 3e38]), f32(0, 0), floor)
    assert note == "inf is made here by `reduce` in f32, from values of 1.0 to 3e+38 (at [1] in the tile)"


@ct.kernel
def accumulate(x, total):
    ct.atomic_add(total, 0, ct.gather(x, ct.bid(0)))


def test_an_atomic_sum_that_overflows():
    run(accumulate, 2, f32(1, INF), f32(0))
    run(accumulate, 2, f32(1, 2), f32(NAN))
    fault = reported("non-finite", run, accumulate, 2, f32(3e38, 3e38), f32(0))
    assert fault.message == "finite values overflow in an atomic on argument 'total' at index [0]"


@ct.kernel
def narrowing(x, out):
    ct.store(out, (0,), ct.load(x, (0,), (1,)).astype(ct.float16))


def test_an_unsigned_operand_is_shown_as_such():
    [note] = notes_of(narrowing, 1, np.array([2**32 - 2], np.uint32), np.zeros(1, np.float16))
    assert "in f16, from 4294967294 " in note


@ct.kernel
def unpadded(x, out):
    t = ct.load(x, (0,), (4,))
    ct.store(out, (0,), t / t)


def test_it_includes_checked_mode():
    reported("undefined-value", run, unpadded, 1, f32(1, 2, 3), f32(0, 0, 0, 0))


@ct.kernel
def root_plus_padding(x, out):
    root = ct.sqrt(ct.load(x, (0,), (1,)))
    padding = ct.load(x, (0,), (4,))
    ct.store(out, (0,), root + ct.sum(padding / padding))


@pytest.mark.parametrize("undefined", ["", "poison"])
@pytest.mark.parametrize(("first", "makers"), [(-1, ["sqrt"]), (1, [])])
def test_an_undefined_value_hides_no_nan_and_makes_none(first, makers, undefined, monkeypatch):
    monkeypatch.setenv("TILERY_UNDEFINED", undefined)
    with tilery.using(taken := Taker()):
        run(root_plus_padding, 1, f32(first, 2, 3), f32(0))
    assert [fault.kind for fault in taken].count("undefined-value") == 1
    assert [fault.notes[0][0].split("`")[1] for fault in taken if fault.kind == "non-finite"] == makers


def test_a_plugin_whose_rule_merges_with_or():
    family = Family("mine", effects=Effects.PURE, batched=True)
    family.op(
        "my.mean",
        [Operand("a", FLOAT_TILE), Operand("b", FLOAT_TILE), Result("c", FLOAT_TILE)],
        syntax="$a, $b : shared_type($c $a $b)",
        undefined=PassesOn(lambda op, operands, marks: marks[0] | marks[1]),
    )(lambda op: lambda context, a, b: (a + b) / 2)
    body = """%r = sqrt %x : tile<f32>
    %m = my.mean %r, %x : tile<f32>
    %t = store_ptr_tko weak %out, %m : tile<ptr<f32>>, tile<f32> -> token"""
    with pytest.raises(tilery.KernelFault, match=r"by `sqrt` in f32, from -4\.0\n"):
        run_text("%x: tile<f32>, %out: tile<ptr<f32>>", body, -4.0, f32(0), plugins=[family])


class Taker(list):
    @hookimpl
    def tilery_finding(self, finding):
        self.append(finding)
        return True


@pytest.mark.parametrize("seed", seeds(15))
def test_a_random_kernel_keeps_its_bits(seed):
    kernel = generate(seed)
    module, plain, watched = tilery.load(module_text([kernel])), *(kernel.fresh_arguments() for _ in "ab")
    tilery.launch(module, kernel.grid, plain, check=False)
    with tilery.using(taken := Taker()):
        tilery.launch(module, kernel.grid, watched)
    assert [each.tobytes() for each in plain] == [each.tobytes() for each in watched]
    for fault in (fault for fault in taken if fault.kind == "non-finite" and fault.notes):
        assert "NaN" not in fault.notes[-1][0].partition(" from ")[2]
