"""Ramps and strided pieces give what the general, element by element path gives, faults included."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.kernels import Bystander, ct, run

import tilery
from tilery import ir, using
from tilery.plugin import Box
from tilery.runtime.memory import strided, transfer
from tilery.runtime.memory.locate import BadAccess, locate, locate_lanes
from tilery.runtime.memory.space import Memory
from tilery.runtime.scheduling import chunks

seeded = settings(derandomize=True, deadline=None, max_examples=400, database=None)
CELLS = 700


def outcome(memory, find, box):
    try:
        footprint = find()
    except BadAccess as bad:
        return bad.problem
    full = (1, 3, 4, *box.shape)
    loaded = np.broadcast_to(transfer.read(memory, footprint, ir.I32, np.int32(-1)), full).tolist()
    transfer.write(memory, footprint, ir.I32, np.full(footprint.shape, -5, np.int32))
    return loaded, [allocation.array.tolist() for allocation in memory.allocations.values()]


@seeded
@given(
    data=st.data(), shape=st.lists(st.sampled_from([1, 2, 8]), max_size=3).map(tuple), stable=st.booleans()
)
def test_strided_pieces_equal_lanes(data, shape, stable):
    def scalars(values, batches=((1,), (4,), (3, 1), (1, 3, 4))):
        batch = data.draw(st.sampled_from(batches))
        if data.draw(st.booleans()):
            evenly = data.draw(values) + np.arange(np.prod(batch)) * data.draw(st.sampled_from([0, 1, 2]))
            return evenly.reshape(batch)
        return np.array([data.draw(values) for _ in range(np.prod(batch))]).reshape(batch)

    def fresh_memory():
        memory = Memory()
        arrays = np.arange(2 * CELLS, dtype=np.int32).reshape(2, -1)
        for allocation in [memory.add(f"array {i}", array.copy()) for i, array in enumerate(arrays)]:
            allocation.is_stable = stable
        return memory, np.array([allocation.pointer for allocation in memory.allocations.values()])

    which, skip = scalars(st.integers(0, 1), ((1,), (1,), (4,))) % 2, scalars(st.integers(0, 40))
    starts, extents = (tuple(scalars(st.integers(low, 12)) for _ in shape) for low in (-1, 0))
    strides = tuple(np.array([data.draw(st.integers(0, 30))]) for _ in shape)
    results = []
    for general in (False, True):
        memory, bases = fresh_memory()
        box = Box(ir.I32, shape, bases[which] + 4 * skip, starts, extents, strides)
        find = (lambda: locate_lanes(memory, box.lanes())) if general else (lambda: locate(memory, box))  # noqa: B023
        results.append(outcome(memory, find, box))
    assert results[0] == results[1]


def spread(name, scalar, element):
    return f"""
  %{name}0 = reshape {scalar} : tile<{element}> -> tile<1x1x{element}>
  %{name} = broadcast %{name}0 : tile<1x1x{element}> -> tile<4x8x{element}>"""


def address_kernel(narrow, extension, predicate, signedness, table):
    """Copies `x[(block * a + row) * b + column * c - d]` where row < e and `index predicate f`."""
    tile, mask, pointers = f"tile<4x8x{narrow}>", "tile<4x8xi1>", "tile<4x8xptr<i32>>"
    rows = f"constant <{narrow}: [3, 0, 7, 1]>" if table else "iota"
    return f"""entry @k(%x: tile<ptr<i32>>, %out: tile<ptr<i32>>, %copy: tile<ptr<i32>>,
                        {", ".join(f"%p{name}: tile<{narrow}>" for name in "abcdef")}) {{
  %bx, %by, %bz = get_tile_block_id : tile<i32>
  %b64 = exti %bx signed : tile<i32> -> tile<i64>
  %bn = trunci %b64 : tile<i64> -> tile<{narrow}>
  {"".join(spread(name, f"%p{name}", narrow) for name in "abcdef")} {spread("block", "%bn", narrow)}
  {"".join(spread(f"all_{name}", f"%{name}", "ptr<i32>") for name in ("x", "copy"))}
  %r0 = {rows} : tile<4x{narrow}>
  %r1 = reshape %r0 : tile<4x{narrow}> -> tile<4x1x{narrow}>
  %row = broadcast %r1 : tile<4x1x{narrow}> -> {tile}
  %k0 = iota : tile<8x{narrow}>
  %k1 = reshape %k0 : tile<8x{narrow}> -> tile<1x8x{narrow}>
  %column = broadcast %k1 : tile<1x8x{narrow}> -> {tile}
  %0 = muli %block, %a : {tile}
  %1 = addi %0, %row : {tile}
  %2 = muli %b, %1 : {tile}
  %3 = muli %column, %c : {tile}
  %4 = addi %2, %3 : {tile}
  %index = subi %4, %d : {tile}
  %wide = exti %index {extension} : {tile} -> tile<4x8xi64>
  %m0 = cmpi less_than %row, %e, signed : {tile} -> {mask}
  %m1 = cmpi {predicate} %index, %f, {signedness} : {tile} -> {mask}
  %mask = andi %m0, %m1 : {mask}
  %from = offset %all_x, %wide : {pointers}, tile<4x8xi64> -> {pointers}
  %to = offset %all_copy, %index : {pointers}, {tile} -> {pointers}
  %padding = trunci %wide : tile<4x8xi64> -> tile<4x8xi32>
  %got, %t0 = load_ptr_tko weak %from, %mask, %padding
      : {pointers}, {mask}, tile<4x8xi32> -> tile<4x8xi32>, token
  %t1 = store_ptr_tko weak %to, %got, %mask : {pointers}, tile<4x8xi32>, {mask} -> token
  %t = make_tensor_view %out, shape = [20, 8], strides = [8, 1] : tensor_view<20x8xi32, strides=[8,1]>
  %v = make_partition_view %t : partition_view<tile=(4x8), tensor_view<20x8xi32, strides=[8,1]>>
  %t2 = store_view_tko weak %got, %v[%bx, %by] : tile<4x8xi32>,
      partition_view<tile=(4x8), tensor_view<20x8xi32, strides=[8,1]>>, tile<i32> -> token
}}"""


def launched(module, scalars, check):
    x, out, copy = np.arange(CELLS, dtype=np.int32) + 1000, np.zeros(160, np.int32), np.zeros(CELLS, np.int32)
    try:
        tilery.launch(module, (5,), [x, out, copy, *scalars], check=check)
    except tilery.KernelFault as fault:
        # Of several races at one line, the paths may find different ones first.
        return f"a race at {fault.location}" if fault.kind == "data-race" else str(fault)
    return out.tolist(), copy.tolist()


@pytest.mark.parametrize("check", [False, True])
def test_ramps_equal_elements(check, monkeypatch):
    rng, ramp_pieces, faults = np.random.default_rng(0), [], 0
    real = strided._piece
    monkeypatch.setattr(
        strided, "_piece", lambda *args: ramp_pieces.append(args[1].base.size > 1) or real(*args)
    )
    for _ in range(40):
        narrow, signs = rng.choice(["i8", "i32"]), rng.choice(["signed", "unsigned"], 2)
        predicate = rng.choice(["less_than", "less_than", "less_than_or_equal", "greater_than", "not_equal"])
        text = address_kernel(narrow, signs[0], predicate, signs[1], rng.random() < 0.3)
        module, general = tilery.load(text), tilery.load(text, plugins=[Bystander()])
        most = 127 if narrow == "i8" else 2**31 - 1
        for _ in range(15):
            choices = [
                [4, 0, 1],
                [8, 9, 0, 30, most],
                [1, 1, 2, 0, -1],
                [0, 0, -3, 5],
                [4, 4, 2, 0],
                [0, 37, 100, most],
            ]
            scalars = [int(rng.choice(options)) for options in choices]
            fast = launched(module, scalars, check)
            assert launched(general, scalars, check) == fast
            faults += isinstance(fast, str)
    assert sum(ramp_pieces) > 200 and 30 < faults < (550 if check else 400)


def reduction(element, step, dim, detour):
    """With `detour`, the body has more ops, which keeps it off the one-pass path."""
    tile, scalar, pointers = f"tile<64x64x{element}>", f"tile<{element}>", f"tile<ptr<{element}>>"
    tensor = f"tensor_view<64x64x{element}, strides=[64,1]>"
    view, row = (f"partition_view<tile=({rows}x64), {tensor}>" for rows in (64, 1))
    return f"""entry @k(%x: {pointers}, %zero: tile<i32>) {{
  %t = make_tensor_view %x, shape = [64, 64], strides = [64, 1] : {tensor}
  %v = make_partition_view %t : {view}
  %in, %t0 = load_view_tko weak %v[%zero, %zero] : {view}, tile<i32> -> {tile}, token
  %r = reduce %in dim={dim} identities=[0.0 : {element}] : {tile} -> tile<64x{element}>
  (%a: {scalar}, %b: {scalar}) {{
    %c = {step} %a, %b : {scalar}
    %d = negf %c : {scalar}
    %e = negf %d : {scalar}
    yield {"%e" if detour else "%c"} : {scalar}
  }}
  %out = reshape %r : tile<64x{element}> -> tile<1x64x{element}>
  %w = make_partition_view %t : {row}
  %t1 = store_view_tko weak %out, %w[%zero, %zero] : tile<1x64x{element}>, {row}, tile<i32> -> token
}}"""


@pytest.mark.parametrize("dim", [0, 1])
@pytest.mark.parametrize("step", ["addf", "maxf", "minf"])
@pytest.mark.parametrize("element", ["f16", "bf16", "f32", "f64"])
def test_one_pass_reductions_equal_running_the_body(element, step, dim):
    x = np.random.default_rng(1).standard_normal((64, 64)).astype(ir.NUMBER_TYPES[element].dtype)
    quick, general = x.copy(), x.copy()
    tilery.launch(reduction(element, step, dim, False), (1,), [quick, 0])
    tilery.launch(reduction(element, step, dim, True), (1,), [general, 0])
    assert quick.tobytes() == general.tobytes() != x.tobytes()


@ct.kernel
def product(a, b, out, M: ct.Constant[int], N: ct.Constant[int], K: ct.Constant[int]):
    i, j = ct.bid(0), ct.bid(1)
    left, right = ct.load(a, (i, 0), (M, K)), ct.load(b, (0, j), (K, N))
    ct.store(out, (i, j), ct.mma(left, right, ct.zeros((M, N), ct.float32)))


@pytest.mark.parametrize(
    "tile", [(1, 64, 64), (64, 1, 64), (1, 1, 512), (2, 2, 256), (16, 8, 32), (64, 64, 128)]
)
def test_a_product_does_not_depend_on_layout_or_batching(tile, monkeypatch):
    rng, (m, n, k) = np.random.default_rng(2), tile
    a, b = rng.standard_normal((5 * m, k), np.float32), rng.standard_normal((k, 3 * n), np.float32)

    def result(a, b):
        out = np.zeros((5 * m, 3 * n), np.float32)
        run(product, (5, 3), a, b, out, *tile)
        return out

    want = result(a, b)
    np.testing.assert_allclose(want, a.astype(float) @ b, atol=1e-4)
    assert np.array_equal(result(np.asfortranarray(a), np.asfortranarray(b)), want)
    monkeypatch.setattr(chunks, "CHUNK_ELEMENTS", 1)
    with using(Bystander()):
        assert np.array_equal(result(a, b), want)
