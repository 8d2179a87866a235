import numpy as np
import pytest
from support.growth import calls, peak_bytes
from support.kernels import ct, line_of, run

import tilery
from tilery import ir

pytestmark = pytest.mark.usefixtures("either_tier")


@ct.kernel
def unchecked_copy(x, out, shift):
    at = ct.bid(0) * 16 + ct.arange(16, dtype=ct.int32)
    ct.scatter(out, at + shift, ct.gather(x, at), check_bounds=False)  # may stray


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize(("shift", "block", "element"), [(1, 15, 256), (-1, 0, -1), (2**30, 0, 2**30)])
def test_a_stray_pointer_faults_and_writes_nothing_outside(shift, block, element):
    around = np.zeros(300, np.float32)
    with pytest.raises(tilery.KernelFault, match=line_of("may stray")) as caught:
        run(unchecked_copy, 16, np.ones(256, np.float32), around[20:276], shift)
    assert (caught.value.kind, caught.value.block) == ("out-of-bounds", (block, 0, 0))
    assert f"element {element} of argument 'out'" in str(caught.value)
    assert not around[:20].any() and not around[276:].any()


def test_a_pointer_may_walk_into_an_argument_cut_from_the_same_buffer():
    whole = np.arange(32, dtype=np.float32)
    run(unchecked_copy, 1, whole[16:], whole[:16], 8)
    assert whole.tolist() == [*range(8), *range(16, 32), *range(24, 32)]


@ct.kernel
def swap(a, b):
    at = (ct.bid(0),)
    first, second = ct.load(a, at, (1024,)), ct.load(b, at, (1024,))
    ct.store(a, at, second)
    ct.store(b, at, first)


def test_a_load_keeps_its_values_when_memory_changes():
    a, b = np.zeros(8192, np.float32), np.ones(8192, np.float32)
    run(swap, 8, a, b)
    assert a.all() and not b.any()


@ct.kernel
def copy_after_clearing(x, cleared, out):
    at = (ct.bid(0),)
    tile = ct.load(x, at, (1024,))
    ct.store(cleared, at, ct.zeros((1024,), ct.float32))
    ct.store(out, at, tile)


def test_a_load_keeps_its_values_when_an_alias_changes():
    x, out = np.ones(8192, np.float32), np.zeros(8192, np.float32)
    run(copy_after_clearing, 8, x, np.frombuffer(memoryview(x), np.float32), out)
    assert out.all() and not x.any()


@ct.kernel
def overhang(x, out):
    ct.store(out, (0,), ct.load(x, (0,), (4,)))


def test_undefined_values_read_as_zero_or_as_poison(monkeypatch):
    floats, integers = np.ones(4, np.float32), np.ones(4, np.int16)
    for out in (floats, integers):
        run(overhang, 1, np.ones(3, out.dtype), out)
        assert out.tolist() == [1, 1, 1, 0]
    monkeypatch.setenv("TILERY_UNDEFINED", "poison")
    for out in (floats, integers):
        run(overhang, 1, np.ones(3, out.dtype), out)
    assert np.isnan(floats).tolist() == [False, False, False, True]
    assert integers.view(np.uint16).tolist() == [1, 1, 1, 0xABAB]


FOLLOW = """entry @k(%table: tile<ptr<i64>>, %a: tile<ptr<f32>>, %b: tile<ptr<f32>>) {
  %address, %t0 = load_ptr_tko weak %table : tile<ptr<i64>> -> tile<i64>, token
  %p = int_to_ptr %address : tile<i64> -> tile<ptr<f32>>
  %one = constant <f32: 1.0> : tile<f32>
  %t1 = store_ptr_tko weak %p, %one : tile<ptr<f32>>, tile<f32> -> token
  %own = ptr_to_int %a : tile<ptr<f32>> -> tile<i64>
  %t2 = store_ptr_tko weak %table, %own : tile<ptr<i64>>, tile<i64> -> token
}"""


def test_pointers_in_memory_are_host_addresses():
    a, b = np.zeros(4, np.float32), np.zeros(4, np.float32)
    table = np.array([b[2:].ctypes.data])
    tilery.launch(FOLLOW, (1,), [table, a, b])
    assert b.tolist() == [0, 0, 1, 0]
    assert table[0] == a.ctypes.data


def test_an_address_outside_the_arguments_faults():
    a, b, stranger = (np.zeros(4, np.float32) for _ in range(3))
    for address in (0, -4, stranger.ctypes.data):
        with pytest.raises(tilery.KernelFault) as caught:
            tilery.launch(FOLLOW, (1,), [np.array([address]), a, b])
        assert caught.value.kind == "out-of-bounds"
    with pytest.raises(tilery.KernelFault, match="not aligned"):
        tilery.launch(FOLLOW, (1,), [np.array([a.ctypes.data + 2]), a, b])
    assert not (a.any() or b.any() or stranger.any())


SCRATCH = """entry @k(%out: tile<ptr<i32>>, %at: tile<i32>) {
  %me, %y, %z = get_tile_block_id : tile<i32>
  %room = alloca num_elem = 4, alignment = 16 : tile<ptr<i32>>
  %p = offset %room, %at : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
  %t0 = store_ptr_tko weak %p, %me : tile<ptr<i32>>, tile<i32> -> token
  %back, %t1 = load_ptr_tko weak %p token=%t0 : tile<ptr<i32>> -> tile<i32>, token
  %q = offset %out, %me : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
  %t2 = store_ptr_tko weak %q, %back : tile<ptr<i32>>, tile<i32> -> token
}"""


@pytest.mark.usefixtures("small_chunks")
def test_each_block_has_its_own_bounded_alloca():
    out = np.zeros(200, np.int32)
    tilery.launch(SCRATCH, (200,), [out, 3])
    assert out.tolist() == list(range(200))
    with pytest.raises(tilery.KernelFault, match="outside the 4 of the alloca"):
        tilery.launch(SCRATCH, (200,), [out, 4])


def test_a_kernel_past_the_working_memory_limit_is_refused():
    with pytest.raises(tilery.InvalidProgram, match="working memory limit"):
        tilery.launch(
            SCRATCH.replace("num_elem = 4", f"num_elem = {2**40}"), (1,), [np.zeros(1, np.int32), 0]
        )


@ct.kernel
def square(x):
    at = (ct.bid(0),)
    tile = ct.load(x, at, (16,))
    ct.store(x, at, tile * tile)


def test_working_memory_does_not_grow_with_the_grid(monkeypatch):
    monkeypatch.setenv("TILERY_THREADS", "1")
    x = np.full(16 * 10**6, 2, np.int8)
    run(square, 4096, np.zeros(2**16, np.int8))
    peak = peak_bytes(run, square, 10**6, x)
    assert (x == 4).all()
    assert peak < x.nbytes / 4


def test_numpy_warnings_stay_inside_and_its_error_state_is_kept():
    x = np.full(16, 1e30, np.float32)
    with np.errstate(all="raise"):
        run(square, 1, x)
        assert set(np.geterr().values()) == {"raise"}
    assert np.isinf(x).all()


@ct.kernel
def double_first(outs, ins):
    ct.store(outs[0], (0,), 2 * ct.load(ins[0], (0,), (4,)))


def test_a_read_only_view_in_a_list_leaves_its_array_writable():
    x = np.ones(4, np.float32)
    view = x.view()
    view.flags.writeable = False
    run(double_first, 1, [x], [view])
    assert (x == 2).all()


@ct.kernel
def running_total(x, total):
    ct.store(x, (0,), ct.atomic_add(total, ct.zeros((8192,), ct.int32), ct.load(x, (0,), (8192,))))


def test_contended_float_atomics_flush_each_partial_sum():
    x = (np.random.default_rng(0).standard_normal(8192) * 3e-38).astype(np.float32)
    want = [np.float32(0)]
    for value in x:
        partial = want[-1] + (value if abs(value) >= 2.0**-126 else 0)
        want.append(partial if abs(partial) >= 2.0**-126 else np.float32(0))
    total = np.zeros(1, np.float32)
    run(running_total, 1, x, total)
    assert [*x, *total] == want


def test_a_printed_pointer_is_the_host_address(capsys):
    x = np.zeros(1, np.int32)
    tilery.launch('entry @k(%p: tile<ptr<i32>>) { print_tko "%p", %p : tile<ptr<i32>> -> token }', (1,), [x])
    assert int(capsys.readouterr().out, 16) == x.ctypes.data


@pytest.mark.parametrize("element", [t for t in ir.FLOAT_TYPES if t is not ir.F4E2M1FN], ids=str)
def test_poison_is_nan_in_every_float_type_that_has_one(element, monkeypatch):
    monkeypatch.setenv("TILERY_UNDEFINED", "poison")
    pointer, scalar, x = f"tile<ptr<{element}>>", f"tile<{element}>", np.ones(1, element.dtype)
    text = f"""entry @k(%p: {pointer}, %mask: tile<i1>) {{
      %x, %t0 = load_ptr_tko weak %p, %mask : {pointer}, tile<i1> -> {scalar}, token
      %t1 = store_ptr_tko weak %p, %x : {pointer}, {scalar} -> token
    }}"""
    tilery.launch(text, (1,), [x, False], check=False)
    assert np.isnan(x.astype(np.float32)).all()


@ct.kernel
def swap_pairs(source, target):
    i = 2 * ct.bid(0)
    first, second = ct.load(source, i, 64), ct.load(source, i + 1, 64)
    ct.store(target, i, second)
    ct.store(target, i + 1, first)


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_load_keeps_its_values_when_a_second_mapping_of_its_file_changes(library, tmp_path):
    data, path = np.arange(64 * 128, dtype=np.int32), tmp_path / "data.npy"
    np.save(path, data)
    mapped = [np.load(path, mmap_mode="r+") for _ in range(2)]
    run(
        swap_pairs,
        64,
        *(mapped if library == "numpy" else map(pytest.importorskip("torch").from_numpy, mapped)),
    )
    assert np.array_equal(mapped[1], data.reshape(-1, 2, 64)[:, ::-1].ravel())


@ct.kernel
def copy_head(sources, targets):
    ct.store(targets[ct.bid(0)], 0, ct.load(sources[0], 0, 32).extract(1, 16))


@pytest.mark.parametrize("checked", ["0", "1"])
def test_list_items_that_overlap_keep_their_own_rights(checked, monkeypatch):
    monkeypatch.setenv("TILERY_CHECK", checked)
    buffer = np.arange(80, dtype=np.int32)
    source = buffer[8:]
    source.flags.writeable = False
    run(copy_head, 2, [source], [buffer[48:64], buffer[64:], buffer[:16]])
    assert buffer[48:].tolist() == [*range(24, 40)] * 2


@ct.kernel
def sum_list(xs, out):
    total = ct.zeros((16,), ct.int32)
    for i in range(len(xs)):
        total += ct.load(xs[i], 0, 16)
    ct.store(out, 0, total)


@ct.kernel
def double_each(xs, out):
    ct.store(xs[ct.bid(0)], 0, ct.load(xs[ct.bid(0)], 0, 16) * 2)


@pytest.mark.parametrize("checked", ["0", "1"])
@pytest.mark.parametrize("kernel", [sum_list, double_each])
@pytest.mark.parametrize("items", ["separate", "rows", "columns"])
def test_a_list_costs_as_much_for_each_item_however_long(kernel, items, checked, monkeypatch):
    monkeypatch.setenv("TILERY_CHECK", checked)

    def cost(count):
        whole = np.ones((16, count), np.int32).T if items == "columns" else np.ones((count, 16), np.int32)
        xs = [row.copy() if items == "separate" else row for row in whole]
        launch = run, kernel, 1 if kernel is sum_list else count, xs, np.zeros(16, np.int32)
        launch[0](*launch[1:])
        return calls(*launch), peak_bytes(*launch)

    assert all(long < 13 * short for short, long in zip(cost(20), cost(200)))


@ct.kernel
def swaps(cells, table, found):
    at, expected, new = (
        ct.load(table, (0, 0), (1, 32)),
        ct.load(table, (1, 0), (1, 32)),
        ct.load(table, (2, 0), (1, 32)),
    )
    ct.store(found, (0, 0), ct.atomic_cas(cells, at, expected, new))


def test_contended_swaps_equal_one_after_the_other():
    random = np.random.default_rng(0)
    for values in [2, 3, 40] * 20:
        table = random.integers(0, [[4], [values], [values]], (3, 32)).astype(np.int32)
        cells, found = np.zeros(4, np.int32), np.zeros((1, 32), np.int32)
        model, seen = [0] * 4, []
        for at, expected, new in table.T.tolist():
            seen.append(model[at])
            model[at] = new if model[at] == expected else model[at]
        run(swaps, 1, cells, table, found)
        assert (cells.tolist(), found[0].tolist()) == (model, seen)
