"""Faults that only cuTile source shows: an index off its axis, and a bad slice."""

from typing import Annotated

import numpy as np
import pytest
from support.checking import ints, reported, zeros
from support.kernels import ct, run

from tilery.cutile import frontend, release


def lanes(count=8):
    return ct.arange(count, dtype=ct.int32)


@ct.kernel
def gather_at(x, rows, columns, out):
    index = ct.load(rows, (0,), (4,)), ct.load(columns, (0,), (4,))
    ct.store(out, (0,), ct.gather(x, index, check_bounds=False))


@pytest.mark.parametrize(
    ("rows", "columns", "dtype", "shown"),
    [
        ([0, 1, 1, 2], [0, 1, 300, 0], np.int32, "x[1, 300]"),
        ([0, 0, 2, 0], [0, 0, -100, 0], np.int32, "x[2, -100]"),
        ([0, 0, 2, 0], [0, 0, -100, 0], np.int8, "x[2, -100]"),
        ([0, 0, 0, 0], [0, 0, 200, 0], np.uint8, "x[0, 200]"),
        ([0, 0, 1, 0], [0, 0, 2**64 - 1, 0], np.uint64, f"x[1, {2**64 - 1}]"),
        ([0, 0, 4, 0], [0, 0, 0, 0], np.int64, "x[4, 0]"),
        ([0, 0, -1, 0], [0, 0, 5, 0], np.int16, "x[-1, 5]"),
    ],
)
def test_an_index_off_its_axis(rows, columns, dtype, shown):
    indices = np.array(rows, dtype), np.array(columns, dtype)
    fault = reported("out-of-bounds", run, gather_at, 1, ints(4, 160), *indices, zeros(4))
    assert f"{shown} is outside argument 'x', whose shape is [4, 160] (at [2] in the tile)" in str(fault)
    assert "ct.gather(x, index" in fault.location.source_line()


def test_a_large_unsigned_index_is_not_negative():
    rows, columns, out = np.zeros(4, np.uint8), np.array([0, 127, 128, 159], np.uint8), zeros(4)
    run(gather_at, 1, ints(4, 160), rows, columns, out)
    assert out.tolist() == [1, 128, 129, 160]


def test_plain_mode_reads_the_next_row(monkeypatch):
    monkeypatch.delenv("TILERY_CHECK")
    run(gather_at, 1, ints(4, 4), zeros(4), ints(4) + 2, out := zeros(4))
    assert out.tolist() == [4, 5, 6, 7]


@pytest.mark.parametrize("access", [ct.scatter, ct.atomic_add, ct.atomic_cas])
def test_a_write_is_reported_before_it_happens(access):
    compares = access is ct.atomic_cas

    @ct.kernel
    def kernel(x):
        index = lanes(2)[:, None] * 2, lanes(4) + ct.bid(0) * 4
        if compares:
            access(x, index, 0, 1, check_bounds=False)
        else:
            access(x, index, 1, check_bounds=False)

    fault = reported("out-of-bounds", run, kernel, 3, x := zeros(4, 9))
    assert "x[0, 9]" in str(fault) and fault.block == (2, 0, 0)
    assert not x[1].any()


def test_masked_lanes_are_not_judged():
    @ct.kernel
    def kernel(x, out, limit):
        ct.store(out, (0,), ct.gather(x, (1, lanes()), mask=lanes() < limit, check_bounds=False))

    run(kernel, 1, ints(4, 4), out := zeros(8), 4)
    assert out.tolist() == [5, 6, 7, 8, 0, 0, 0, 0]
    assert "x[1, 4]" in str(reported("out-of-bounds", run, kernel, 1, ints(4, 4), out, 5))


def test_an_undefined_index_is_reported_as_undefined():
    reported("undefined-value", run, gather_at, 1, ints(4, 4), zeros(4), zeros(3), zeros(4))


def test_an_index_into_a_slice_or_an_item_of_a_list():
    @ct.kernel
    def kernel(xs, out, start, length):
        part = xs[ct.bid(0)].slice(0, start, start + length)
        ct.store(out, (ct.bid(0),), ct.gather(part, lanes(4), check_bounds=False))

    run(kernel, 2, [ints(8), ints(9)], out := zeros(8), 2, 4)
    assert out.tolist() == [3, 4, 5, 6] * 2
    fault = reported("out-of-bounds", run, kernel, 1, [ints(8), ints(9)], out, 2, 3)
    assert "xs[0][3] is outside a slice of argument 'xs[0]', whose shape is [3]" in str(fault)


@pytest.mark.skipif(not release.HAS_TUPLES, reason="static shapes came with tuples")
def test_a_constant_index_into_a_static_shape():
    @ct.kernel
    def kernel(x: Annotated[ct.Array, ct.ArrayAnnotation(static_shape_dims=(0, 1))]):
        ct.scatter(x, (0, 4), 1, check_bounds=False)

    assert "x[0, 4]" in str(reported("out-of-bounds", run, kernel, 1, zeros(4, 4)))


def test_each_half_of_a_split_loop_has_its_own_index():
    @ct.kernel
    def kernel(x, split, early, late):
        middle = split + ct.bid(0)
        for i in range(4):
            column = early if i < middle else late
            ct.scatter(x.slice(0, i, i + 1), (0, column), i + 1, check_bounds=False)

    run(kernel, 1, x := zeros(4, 2), 4, 1, 2)
    run(kernel, 1, x, 0, 2, 0)
    assert x.tolist() == [[1, 1], [2, 2], [3, 3], [4, 4]]
    assert "x[0, 2]" in str(reported("out-of-bounds", run, kernel, 1, x, 2, 0, 2))
    assert "x[0, 3]" in str(reported("out-of-bounds", run, kernel, 1, x, 2, 3, 0))


def test_an_extent_that_the_kernel_never_loads_is_not_guessed():
    @ct.kernel
    def kernel(x, ends, out):
        part = x.slice(0, 1, ct.gather(ends, 0))
        ct.store(out, (0,), ct.gather(part, lanes(4), check_bounds=False))

    run(kernel, 1, ints(8), np.array([5], np.int32), out := zeros(4))
    assert out.tolist() == [2, 3, 4, 5]


@ct.kernel
def copy_slice(x, out, start, stop):
    part = x.slice(-1, start, stop)
    ct.store(out, (0,), ct.gather(part, (0, lanes(4))))


@pytest.mark.parametrize(
    ("start", "stop", "kind", "problem"),
    [
        (4, 3, "undefined-behavior", "runs backwards"),
        (-1, 3, "out-of-bounds", "reaches outside it"),
        (4, 7, "out-of-bounds", "reaches outside it"),
    ],
)
def test_a_bad_slice(start, stop, kind, problem):
    fault = reported(kind, run, copy_slice, 1, ints(2, 6), zeros(4), start, stop)
    subject = f"slice(axis=1, start={start}, stop={stop}) of argument 'x'"
    assert f"{subject}, whose extent along that axis is 6, {problem}" in str(fault)
    assert "x.slice(-1" in fault.location.source_line()


@pytest.mark.parametrize(("start", "stop", "want"), [(4, 6, [5, 6, 0, 0]), (2, 2, [0] * 4), (6, 6, [0] * 4)])
def test_a_slice_may_be_empty_or_reach_the_end(start, stop, want):
    run(copy_slice, 1, ints(2, 6), out := ints(4), start, stop)
    assert out.tolist() == want


def test_a_slice_of_which_only_the_shape_is_used():
    @ct.kernel
    def kernel(x, stop):
        ct.scatter(x, 0, x.slice(0, 3, stop).shape[0])

    assert "start=3, stop=1" in str(reported("undefined-behavior", run, kernel, 1, zeros(4), 1))


def test_a_slice_that_is_hoisted_from_a_loop():
    @ct.kernel
    def kernel(x, laps, stop):
        for i in range(laps):
            ct.scatter(x.slice(0, 2, stop), i, 1)

    run(kernel, 1, x := zeros(4), 0, 9)
    assert not x.any()
    assert "start=2, stop=1" in str(reported("undefined-behavior", run, kernel, 1, x, 1, 1))


def test_the_front_end_writes_what_it_writes_unwatched(monkeypatch):
    @ct.kernel
    def kernel(x, stop):
        ct.scatter(x.slice(0, 1, stop), (0, lanes(4)), 1, check_bounds=False)

    calls, compile_to_bytecode = [], frontend.compile_to_bytecode

    def recording(*call):
        calls.append((call, compile_to_bytecode(*call)))
        return calls[-1][1]

    monkeypatch.setattr(frontend, "compile_to_bytecode", recording)
    reported("out-of-bounds", run, kernel, 1, zeros(4, 3), 3)
    [(call, watched)] = calls
    assert compile_to_bytecode(*call) == watched


def test_a_kernel_that_is_compiled_inside_another_s_compilation():
    def launch_another():
        run(ct.kernel(copy_slice._pyfunc), 1, ints(2, 6), out := zeros(4), 1, 3)
        return int(out[0])

    @ct.kernel
    def kernel(x):
        ct.scatter(x, (0, ct.static_eval(launch_another())), 1, check_bounds=False)

    assert "x[0, 2]" in str(reported("out-of-bounds", run, kernel, 1, zeros(4, 2)))
