import pickle

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided

import tilery
from tilery import InvalidLaunch, KernelFault, Tensor
from tilery.launching import find_entry
from tilery.runtime.arguments import Signature
from tilery.runtime.arrays import NamedArray


def storing(element):
    return f"""entry @put(%out: tile<ptr<{element}>>, %x: tile<{element}>) {{
      %t = store_ptr_tko weak %out, %x : tile<ptr<{element}>>, tile<{element}> -> token
    }}"""


@pytest.mark.parametrize(
    ("element", "dtype", "number", "stored"),
    [
        ("i1", bool, True, True),
        ("i8", np.int8, -128, -128),
        ("i8", np.uint8, 255, 255),
        ("i32", np.int32, 2.0, 2),
        ("i32", np.int32, np.int64(7), 7),
        ("i64", np.uint64, 2**64 - 1, 2**64 - 1),
        ("f16", np.float16, 65519.0, 65504),
        ("bf16", ml_dtypes.bfloat16, 1 + 2**-8 + 2**-40, 1 + 2**-7),
        ("bf16", ml_dtypes.bfloat16, ml_dtypes.bfloat16(3), 3),
        ("f32", np.float32, -np.inf, -np.inf),
        ("f64", np.float64, 3, 3),
    ],
)
def test_a_scalar_is_converted_to_its_parameter(element, dtype, number, stored):
    out = np.zeros(1, dtype)
    tilery.launch(storing(element), (1,), [out, number])
    assert out.item() == stored


def test_a_repeated_launch_tells_the_zeros_apart():
    module, out = tilery.load(storing("f32")), np.ones(1, np.float32)
    for zero in (0.0, -0.0, 0.0):
        tilery.launch(module, (1,), [out, zero])
        assert np.signbit(out[0]) == np.signbit(zero)


@pytest.mark.parametrize(
    ("element", "dtype", "number"),
    [
        ("i1", bool, 2),
        ("i8", np.int8, 256),
        ("i8", np.int8, -129),
        ("i32", np.int32, 1.5),
        ("i32", np.int32, float("nan")),
        pytest.param("i64", np.int64, 10**5000, id="huge"),
        ("f16", np.float16, 65520.0),
        ("f32", np.float32, 1e39),
        pytest.param("f64", np.float64, 10**400, id="huge-float"),
        ("f32", np.float32, "1"),
        ("f32", np.float32, None),
        ("f32", np.float32, 1j),
        ("f32", np.float32, np.zeros(1, np.float32)),
    ],
)
def test_a_scalar_that_does_not_fit_is_refused(element, dtype, number):
    out = np.zeros(1, dtype)
    with pytest.raises(InvalidLaunch, match="argument 1 of 'put'"):
        tilery.launch(storing(element), (1,), [out, number])
    assert not out.any()


@pytest.mark.parametrize(
    ("array", "complaint"),
    [
        (np.zeros(2), "has dtype float64, but must have float32"),
        (np.zeros(2, np.dtype(np.float32).newbyteorder()), "byte-swapped"),
        (np.zeros(2, np.float32)[::-1], "negative stride"),
        (np.zeros(2, "f4,u1")["f0"], "whole number of elements"),
        ([0.0], "must be an array, not list"),
        (4096, "must be an array, not int"),
    ],
)
def test_a_bad_array_is_refused(array, complaint):
    with pytest.raises(InvalidLaunch, match=f"argument 0 .*{complaint}"):
        tilery.launch(storing("f32"), (1,), [array, 1.0])


@pytest.mark.parametrize("grid", [(), (1, 1, 1, 1), (0,), (1, -1), (2**24,), (1.0,), 4, None, "11"])
def test_a_bad_grid_is_refused(grid):
    with pytest.raises(InvalidLaunch, match="grid"):
        tilery.launch(storing("f32"), grid, [np.zeros(1, np.float32), 1.0])


def test_a_wrong_count_is_refused():
    with pytest.raises(
        InvalidLaunch, match=r"takes 2 arguments \(ptr<f32>, f32\), but got 4 once each Tensor"
    ):
        tilery.launch(storing("f32"), (1,), [Tensor(np.zeros(1, np.float32)), 1.0])


def test_entries_are_chosen_by_name():
    module, out = tilery.load(storing("i32") + "\nentry @other() {}"), np.zeros(1, np.int32)
    tilery.launch(module, (1,), [out, 5], entry="put")
    assert out[0] == 5
    for entry in (None, "missing", ["put"]):
        with pytest.raises(InvalidLaunch, match="'put', 'other'"):
            tilery.launch(module, (1,), [out, 5], entry=entry)


SIZES = """entry @k(%x: tile<ptr<i32>>, %m: tile<i8>, %n: tile<i8>, %s: tile<i8>, %t: tile<i8>) {
  print_tko "%d %d %d %d", %m, %n, %s, %t : tile<i8>, tile<i8>, tile<i8>, tile<i8> -> token
}"""


def test_a_tensor_expands_to_extents_and_strides_in_elements(capsys):
    tilery.launch(SIZES, (1,), [Tensor(np.zeros((6, 10), np.int32)[::2, ::5].T)])
    assert capsys.readouterr().out == "2 3 5 20"
    with pytest.raises(InvalidLaunch, match="argument 0 of 'k' has a size of 200, which does not fit i8"):
        tilery.launch(SIZES, (1,), [Tensor(np.zeros((200, 1), np.int32))])


def test_a_read_only_array_is_never_written():
    out = np.zeros(1, np.float32)
    out.flags.writeable = False
    with pytest.raises(KernelFault, match="argument 0, which is read-only") as caught:
        tilery.launch(storing("f32"), (1,), [out, 1.0])
    assert out[0] == 0
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.kind, str(copy)) == ("out-of-bounds", str(caught.value))


@pytest.mark.parametrize("name", ["TILERY_CHECK", "TILERY_UNDEFINED", "TILERY_THREADS", "TILERY_NATIVE"])
def test_a_bad_setting_is_named(name, monkeypatch):
    monkeypatch.setenv(name, "lots")
    with pytest.raises(InvalidLaunch, match=f"{name} must be .*, not 'lots'"):
        tilery.launch(storing("f32"), (1,), [np.zeros(1, np.float32), 1.0])


@pytest.mark.parametrize("error", [tilery.InvalidProgram, tilery.Unsupported, InvalidLaunch, KernelFault])
def test_no_error_is_a_runtime_error(error):
    assert issubclass(error, tilery.Error)
    assert not issubclass(error, RuntimeError)


def signature_of(text):
    return Signature(find_entry(tilery.load(text).body, None))


MIXED = signature_of("entry @k(%n: tile<i8>, %x: tile<ptr<i16>>, %f: tile<f32>, %y: tile<ptr<i16>>) {}")


def test_raw_arguments_are_addresses_wrapped_integers_and_bits():
    x, y = np.zeros(3, np.int16), np.frombuffer(bytes(4), np.uint16)
    words, _ = MIXED.raw([255, x, -2.0, NamedArray(y)])
    assert words == [-1, x.ctypes.data, 0xC0000000, y.ctypes.data, 6, 4]
    *_, item = MIXED.raw([0, y, 0.0, NamedArray(y, "list", [NamedArray(x)])])[1]
    assert item[:2] == (x.ctypes.data, x.ctypes.data + 6)
    with pytest.raises(InvalidLaunch, match=r"argument 3 .*negative stride"):
        MIXED.raw([0, x, 0.0, y[::-1]])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), max_size=3))
def test_a_span_runs_from_the_first_element_to_the_last(axes):
    cells = np.arange(100, dtype=np.int16)[7:]
    view = as_strided(cells, [extent for extent, _ in axes], [2 * stride for _, stride in axes])
    (start, end, _), _ = MIXED.raw([0, view, 0.0, cells])[1]
    own = set(view.ravel().tolist())
    assert (start, end - start) == (view.ctypes.data, 2 * (max(own, default=6) - 6))
