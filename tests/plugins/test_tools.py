"""The interface for tools, and the example tool that is built on it."""

import gc
import runpy
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.kernels import Bystander, ct, line_of, run

import tilery
from tilery.plugin import INT_SCALAR, Effects, Family, Needs, Result, ShadowMemory, hookimpl

SOURCE = Path(__file__).parents[2] / "plugins" / "tilery-traffic" / "tilery_traffic.py"
Traffic = runpy.run_path(str(SOURCE))["Traffic"]


class Watching:
    def __init__(self, on_access=lambda context, access: None, needs=Needs.ACCESSES):
        self.access, self.needs, self.launches = on_access, needs, []

    @hookimpl
    def tilery_needs(self):
        return self.needs

    @hookimpl
    def tilery_observe(self, launch):
        self.launches.append(launch)
        return self


@ct.kernel
def product(a, b, out):
    i, j = ct.bid(0), ct.bid(1)
    left = ct.load(a, (i, 0), (8, 16), padding_mode=ct.PaddingMode.ZERO)
    ct.store(out, (i, j), ct.mma(left, ct.load(b, (0, j), (16, 8)), ct.zeros((8, 8), ct.float32)))


@ct.kernel
def add_first(x, out):
    at = ct.bid(0) * 16 + ct.arange(16, dtype=ct.int32)
    ct.scatter(out, at, ct.gather(x, at) + ct.gather(x, 0))  # sum


@pytest.mark.parametrize("others", [(), (Bystander(),)], ids=["optimized", "as written"])
def test_what_blocks_share_counts_for_each_and_what_overhangs_for_none(others):
    a, b, out = np.ones((20, 16), np.float32), np.ones((16, 32), np.float32), np.ones((20, 32), np.float32)
    with tilery.using(traffic := Traffic(), *others):
        run(product, (3, 4), a, b, out)
        run(add_first, 5, np.ones(70, np.int8), np.ones(70, np.int8))
    assert traffic.read == {"a": 4 * a.nbytes, "b": 3 * b.nbytes, "x": 70 + 5}
    assert traffic.written == {"out": out.nbytes + 70}


def test_a_shadow_outlives_its_launch_and_follows_views():
    x, out = np.ones(32, np.int32), np.zeros(64, np.int32)
    with tilery.using(traffic := Traffic()):
        run(add_first, 2, x, out[::2])
        run(add_first, 2, x, out[1::2])
        run(add_first, 2, out[:32], x.copy())
        assert traffic.wasted == []
        run(add_first, 2, x, out[20:52])
    [report] = traffic.wasted
    assert line_of("# sum") in report and "'out' at index [12]" in report


def test_a_shadow_follows_the_storage_of_a_tensor():
    torch = pytest.importorskip("torch")
    x, out = torch.ones(32), torch.zeros(64)
    with tilery.using(traffic := Traffic()):
        run(add_first, 2, x, out[:32])
        run(add_first, 2, x, out[32:])
        assert traffic.wasted == []
        run(add_first, 2, x, out[::2])
    assert len(traffic.wasted) == 1


@ct.kernel
def fill(out):
    ct.scatter(out, ct.bid(0), 1)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from(["i1", "i2", "i4"]), st.integers(0, 7), st.integers(1, 5))))
def test_shadow_memory_equals_a_number_for_each_byte(stores):
    memory, model, shadow = np.zeros(16, np.int32), np.zeros((64, 1), int), ShadowMemory(int)
    for number, (dtype, start, step) in enumerate(stores, 1):
        view = memory.view(dtype)[start::step]
        with tilery.using(Watching(lambda context, access, number=number: shadow.write(access, number))):
            run(fill, len(view), view)
        model.reshape(-1, view.itemsize)[start::step] = number
    assert shadow.of(memory.view("i1")).tolist() == model.ravel().tolist()
    assert shadow.of(memory[::3]).tolist() == model.reshape(-1, 4).max(axis=1)[::3].tolist()


def test_a_shadow_is_dropped_with_its_memory():
    shadow, array = ShadowMemory(bool), np.zeros(4)
    assert not shadow.of(array[1:]).any() and shadow._mirrors
    del array
    gc.collect()
    assert not shadow._mirrors


def test_observers_share_the_optimized_plan_and_see_plain_pointers():
    pointers = []
    tools = Watching(lambda context, access: pointers.append(access.place.pointers)), Watching()
    for tool in tools:
        with tilery.using(tool):
            run(add_first, 2, np.ones(32, np.int8), np.ones(32, np.int8))
    first, second = (tool.launches[0].entry for tool in tools)
    assert first is second and "assume" not in {op.name for op in first.regions[0].walk()}
    assert np.diff(pointers[0].ravel()).tolist() == [1] * 31


def test_a_wrapper_is_planned_once_for_a_with_block():
    class Counting:
        planned = 0

        @hookimpl(wrapper=True)
        def tilery_execute(self):
            self.planned += 1
            return (yield)

    with tilery.using(tool := Counting()):
        run(fill, 1, np.zeros(1))
        once = tool.planned
        run(fill, 1, np.zeros(1))
    assert tool.planned == once > 0


def test_a_tool_that_needs_an_order_gets_the_blocks_in_it_on_one_thread(monkeypatch):
    monkeypatch.setenv("TILERY_THREADS", "2")
    monkeypatch.setattr("tilery.runtime.scheduling.chunks.CHUNK_ELEMENTS", 4)
    seen = []

    def note(context, access):
        seen.extend((block, threading.get_ident()) for block in context.block_numbers.ravel().tolist())

    with tilery.using(Watching(note, Needs.ORDER)):
        run(fill, (20, 20), np.zeros(20))
    assert seen == [(block, threading.get_ident()) for block in range(400)]


@ct.kernel
def three_bugs(x, flag, sums, means):
    ct.scatter(flag, 0, 1)
    ct.store(sums, (ct.bid(0),), ct.sum(ct.load(x, (ct.bid(0), 0), (1, 32)), 1))
    ct.scatter(means, ct.bid(0), 12 // ct.bid(0))


def test_a_sink_that_takes_the_findings_lets_the_launch_end(monkeypatch):
    class Sink(list):
        @hookimpl
        def tilery_finding(self, finding):
            self.append(finding.kind)
            return True

    monkeypatch.setenv("TILERY_CHECK", "1")
    flag, sums, means = np.zeros((3, 4), np.int32)
    with tilery.using(sink := Sink()):
        run(three_bugs, 4, np.ones((4, 30), np.int32), flag, sums, means)
    assert sink == ["data-race", "undefined-value", "undefined-behavior"]
    assert (sums.tolist(), means[1:].tolist()) == ([30] * 4, [12, 6, 4])


def test_an_op_is_planned_for_each_architecture(monkeypatch):
    family = Family("card", effects=Effects.PURE, takes_target=True, syntax=": type($result)")

    @family.op("card.number", [Result("result", INT_SCALAR)])
    def number(op, target):
        return lambda context: np.int32(target.architecture.removeprefix("sm_"))

    text = """entry @k(%p: tile<ptr<i32>>) {
      %n = card.number : tile<i32>
      %t = store_ptr_tko weak %p, %n : tile<ptr<i32>>, tile<i32> -> token }"""
    module, out = tilery.load(text, plugins=[family]), np.zeros(1, np.int32)
    for wanted in 90, 120, 90:
        monkeypatch.setenv("TILERY_ARCH", f"sm_{wanted}")
        tilery.launch(module, (1,), [out])
        assert out[0] == wanted
