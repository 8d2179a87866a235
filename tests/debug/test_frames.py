"""What a debugger finds in a kernel's frames, and that the launch is none the worse for it."""

import bdb
import io
import linecache
import pdb
import sys
import threading
import traceback
from contextlib import contextmanager

import numpy as np
import pytest
from support.checking import floats, ints, reported, zeros
from support.kernels import ct, line_of, run
from support.python_twins import traced

import tilery
from tilery import llvm
from tilery.plugin import Unavailable, hookimpl
from tilery.runtime.kernel import Kernel
from tilery.tools.debug import debugger

pytestmark = pytest.mark.filterwarnings("error:tilery")


def stops(kernel, grid, *args):
    """The variables at each line that ends in `# stop`."""
    seen = []

    def note(frame, event, _):
        if event == "line" and linecache.getline(frame.f_code.co_filename, frame.f_lineno).endswith(
            "# stop\n"
        ):
            seen.append({n: v.copy() if isinstance(v, np.ndarray) else v for n, v in frame.f_locals.items()})

    traced(note, run, kernel, grid, *args)
    return seen


def lists(variables, *names):
    return [variables[name].tolist() for name in names]


def test_arrays_tiles_scalars_tuples_and_closures():
    offset = 3

    @ct.kernel
    def kernel(x, out, gain, T: ct.Constant[int]):
        part = x.slice(1, 1, 3)
        tile = ct.load(x, (ct.bid(0), 0), (1, T))
        pair = (tile * 40).astype(ct.uint8), T + offset
        ct.store(out, (ct.bid(0), 0), pair[0].astype(ct.int32))
        ct.scatter(part, (ct.bid(0), 0), gain)  # stop

    first, second = stops(kernel, 2, ints(2, 4), zeros(2, 4), 9, 4)
    assert lists(first, "part", "tile", "gain") == [[[2, 3], [6, 7]], [[1, 2, 3, 4]], 9]
    assert first["out"].tolist() == [[40, 80, 120, 160], [0, 0, 0, 0]]  # the second block has not begun
    assert second["x"][0].tolist() == [1, 9, 3, 4] and second["__block__"] == (1, 0, 0)
    assert second["pair"][0].tolist() == [[200, 240, 24, 64]] and second["pair"][1] == 7
    assert (second["T"], second["offset"]) == (4, 3)


def test_a_debugger_cannot_change_a_tile_or_an_array():
    @ct.kernel
    def kernel(x):
        tile = ct.load(x, (0,), (2,)) + 1
        ct.store(x, (0,), tile)

    def note(frame, event, _):
        if event == "return" and "tile" in frame.f_locals and "__block__" in frame.f_locals:
            writable.extend(frame.f_locals[name].flags.writeable for name in ("tile", "x"))

    writable = []
    traced(note, run, kernel, 1, ints(2))
    assert writable == [False, False]


@ct.kernel
def products(x, out):
    t = ct.load(x, (ct.bid(0),), (64,))
    fused = t * t
    if ct.max(fused) > 0:  # the front end removes this use
        unused = fused + 3.0  # noqa: F841
    shared = t * 1.1
    total = (fused - 1.0) * (shared - 1.0) / shared
    for _ in range(3):
        scaled = total * t
        total = 0.3 - scaled
    ct.store(out, (ct.bid(0),), total)  # stop


def test_the_products_that_a_gpu_fuses_are_fused_and_shown_too():
    x = 1 + np.random.default_rng(0).random(128, np.float32) / 100
    run(products, 2, x, plain := np.zeros_like(x))
    [_, last] = stops(products, 2, x, debugged := np.zeros_like(x))
    assert debugged.tobytes() == plain.tobytes() and (last["fused"] == x[64:] * x[64:]).all()
    total = (x * x - 1) * (x * np.float32(1.1) - 1) / (x * np.float32(1.1))
    for _ in range(3):
        total = np.float32(0.3) - total * x
    assert (total != plain).any() and np.allclose(total, plain)  # so fusing does change these bits


@ct.kernel
def accumulate(x, total):
    for j in range(8):
        term = ct.gather(x, ct.bid(0) * 8 + j)
        before = ct.atomic_add(total, 0, term)  # noqa: F841
    pass  # stop


def test_atomics_keep_their_order_and_blocks_are_shown_one_by_one(monkeypatch):
    monkeypatch.setenv("TILERY_NATIVE", "never")
    x = (
        np.random.default_rng(1).normal(size=48).astype(np.float32)
        * 10 ** np.arange(48, dtype=np.float32) ** 0.3
    )
    run(accumulate, 6, x, plain := np.zeros(1, np.float32))
    seen = stops(accumulate, 6, x, debugged := np.zeros(1, np.float32))
    assert debugged == plain != np.cumsum(x)[-1]
    assert [(each["__block__"][0], each["term"]) for each in seen] == list(enumerate(x[7::8]))
    monkeypatch.setattr(debugger, "MOST_BYTES_WAITING", 0)
    first, second = stops(accumulate, 2, x, debugged)
    assert first["term"] == x[7] and "smaller grid" in repr(second["term"])


def test_blocks_that_wait_for_later_ones():
    @ct.kernel
    def kernel(turn, out):
        me = ct.bid(0)
        while ct.atomic_add(turn, 0, 0) != 2 - me:
            pass
        ticket = ct.atomic_add(turn, 0, 1)
        ct.scatter(out, me, ticket)  # stop

    seen = stops(kernel, 3, zeros(1), out := zeros(3))
    assert [each["ticket"] for each in seen] == out.tolist() == [2, 1, 0]


@pytest.mark.parametrize("check", ["0", "1"])
def test_unused_code_is_shown_unless_it_could_fault_or_wait(check, monkeypatch):
    @ct.kernel
    def kernel(x, out):
        ragged = ct.load(x, (0,), (4,))
        if ct.sum(ragged) > 100:
            pass
        wild = ct.gather(x, 1 << 28, check_bounds=False)
        wilder = wild + 1  # noqa: F841
        while ct.gather(x, 0) > 0:
            pass
        ct.scatter(out, 0, 1)  # stop

    monkeypatch.setenv("TILERY_CHECK", check)
    [seen] = stops(kernel, 1, ints(3), zeros(1))
    assert seen["ragged"][:3].tolist() == [1, 2, 3]
    assert isinstance(seen["wild"], Unavailable) and "not available: nothing uses it" in repr(seen["wilder"])


def test_a_reduction_s_function_and_an_unrolled_loop():
    def larger(a, b):
        return ct.maximum(a, b)  # stop

    @ct.kernel
    def kernel(x):
        for factor in ct.static_iter((2, 5)):
            ct.scatter(x, 0, factor * ct.reduce(ct.load(x, (0,), (4,)), 0, larger, 0))  # stop

    seen = stops(kernel, 1, x := ints(4))
    assert [each.get("factor") for each in seen] == [2, None, 5, None] and x[0] == 40
    assert "each element" in repr(seen[1]["a"])


def must_be_small(labels):
    limit = 6
    ct.assert_(labels < limit)


@pytest.mark.parametrize("atomic", [False, True])
@pytest.mark.parametrize("live", [False, True])
def test_a_fault_has_the_frames_of_its_block(live, atomic, monkeypatch):
    @ct.kernel
    def kernel(x, ATOMIC: ct.Constant[bool]):
        if ATOMIC:
            ct.atomic_add(x, 0, 0)
        for j in range(2):
            mine = ct.load(x, (2 * ct.bid(1) + j,), (2,))
            must_be_small(mine)

    monkeypatch.setenv("TILERY_POST_MORTEM", "0" if live else "1")
    launch = (lambda *args: traced(lambda *_: None, run, *args)) if live else run
    fault = reported(
        "assertion", launch, kernel, (1, 2), np.array([0, 1, 2, 3, 4, 5, 6, 7], np.int32), atomic
    )
    *_, outer, inner = (frame for frame, _ in traceback.walk_tb(fault.__traceback__))
    assert [each.line for each in traceback.extract_tb(fault.__traceback__)[-2:]] == [
        "must_be_small(mine)",
        "ct.assert_(labels < limit)",
    ]
    assert (outer.f_locals["j"], outer.f_locals["__block__"]) == (1, (0, 1, 0))
    assert (inner.f_locals["labels"].tolist(), inner.f_locals["limit"]) == ([6, 7], 6)


def twice(tile):
    doubled = tile + tile
    return doubled


@ct.kernel
def pausing(x):
    tile = ct.load(x, (ct.bid(0),), (2,))
    if ct.bid(0) == 1:
        breakpoint()
        tile += 1
    tile = twice(tile)
    ct.store(x, (ct.bid(0),), tile)


@contextmanager
def typing(commands, monkeypatch):
    session = pdb.Pdb(stdin=io.StringIO(commands), stdout=io.StringIO(), nosigint=True, readrc=False)
    monkeypatch.setattr(sys, "breakpointhook", session.set_trace)
    before = sys.gettrace()
    try:
        yield session.stdout
    finally:
        sys.settrace(before)
        bdb.Breakpoint.clearBreakpoints()


def test_stepping_stays_in_the_kernel_s_source(monkeypatch):
    to_the_call = "n\n" * (1 + (sys.version_info >= (3, 13)))
    with typing(
        f"{to_the_call}s\ns\nn\np doubled\nup\np tile\ndown\nr\nn\np tile * 2\nc\n", monkeypatch
    ) as shown:
        run(pausing, 2, x := ints(4))
    lines = [line.removeprefix("-> ") for line in shown.getvalue().splitlines() if line.startswith("-> ")]
    assert lines[-8:] == [
        "tile = twice(tile)",
        "def twice(tile):",
        "doubled = tile + tile",
        "return doubled",
        "tile = twice(tile)",
        "return doubled",
        "return doubled",
        "ct.store(x, (ct.bid(0),), tile)",
    ]
    for value in (
        "(Pdb) array([ 8, 10]",
        "(Pdb) array([4, 5]",
        "twice()->array([ 8, 10]",
        "(Pdb) array([16, 20]",
    ):
        assert value in shown.getvalue()
    assert x.tolist() == [2, 4, 8, 10]


@pytest.mark.parametrize("distance", [-2, 3])
def test_a_jump_is_refused(distance, monkeypatch):
    line = int(line_of("        breakpoint()").partition(":")[2])
    with (
        typing(f"n\nj {line + distance}\nc\n", monkeypatch),
        pytest.raises(tilery.Unsupported, match="cannot jump"),
    ):
        run(pausing, 3, x := ints(6))
    assert x.tolist() == [2, 4, 3, 4, 5, 6]


def test_quitting_ends_the_launch_where_it_is(monkeypatch):
    def quit():
        raise bdb.BdbQuit

    monkeypatch.setattr(sys, "breakpointhook", quit)
    threads = threading.active_count()
    with pytest.raises(bdb.BdbQuit):
        run(pausing, 3, x := ints(6))
    assert x.tolist() == [2, 4, 3, 4, 5, 6] and threading.active_count() == threads


def test_a_kernel_that_would_now_compile_differently_runs_as_it_did():
    settings = type(sys)("settings")

    @ct.kernel
    def kernel(x):
        ct.scatter(x, 0, settings.value)  # stop

    settings.value = 1
    run(kernel, 1, x := zeros(1))
    settings.value = 2
    with pytest.warns(UserWarning, match="has changed since it was compiled"):
        assert stops(kernel, 1, x) == [] and x[0] == 1


def test_without_a_debugger_nothing_is_compiled_for_one():
    @ct.kernel
    def kernel(x):
        ct.scatter(x, 0, 1.0)

    before = sys.gettrace()
    sys.settrace(None)
    try:
        run(kernel, 1, floats(1))
    finally:
        sys.settrace(before)
    [module] = kernel._on_tilery.modules.values()
    assert module.origin.annotated.cache_info().currsize == 0 and "waypoint" not in str(module)


def test_a_debugger_can_be_kept_to_faults_and_breakpoints(monkeypatch):
    calls = []
    monkeypatch.setattr(sys, "breakpointhook", lambda: calls.append(sys._getframe(1).f_locals["__block__"]))
    monkeypatch.setenv("TILERY_POST_MORTEM", "1")
    assert stops(products, 2, floats(128), floats(128)) == []
    run(pausing, 3, ints(6))
    assert calls == [(1, 0, 0)]


def covered_lines(*launch):
    measurement = pytest.importorskip("coverage").Coverage(None, include=[__file__], config_file=False)
    with measurement.collect():
        run(*launch)
    return int(line_of("total = 0.3 - scaled").partition(":")[2]) in measurement.get_data().lines(__file__)


def steps(*launch):
    with tilery.trace(callback=(seen := []).append):
        run(*launch)
    return seen


@pytest.mark.parametrize("watcher", [stops, covered_lines, steps])
def test_each_launch_of_a_compiled_kernel_is_seen_and_has_its_bits(watcher, monkeypatch):
    monkeypatch.setenv("TILERY_NATIVE", "always")
    x = 1 + np.random.default_rng(0).random(128, np.float32) / 100
    run(products, 2, x, native := np.zeros_like(x))
    for _ in range(2):
        watched = np.zeros_like(x)
        assert watcher(products, 2, x, watched) and watched.tobytes() == native.tobytes()


@pytest.mark.skipif(not llvm.available(), reason="needs llvmlite")
def test_coverage_keeps_a_kernel_native(monkeypatch):
    monkeypatch.setenv("TILERY_NATIVE", "always")
    monkeypatch.delattr(Kernel, "interpret")
    assert covered_lines(products, 2, floats(128), floats(128))


def test_coverage_of_launches_that_overlap():
    @ct.kernel
    def kernel(flags, me):
        if me == 0:
            ct.scatter(flags, 0, 1)  # first
        else:
            ct.scatter(flags, 1, 1)  # second

    class Meanwhile:
        """Makes the second launch in the middle of the first."""

        @hookimpl
        def tilery_observe(self, launch):
            return self

        def access(self, context, access):
            if not flags[1]:
                run(kernel, 1, flags, 1)

    flags = zeros(2)
    measurement = pytest.importorskip("coverage").Coverage(None, include=[__file__], config_file=False)
    with measurement.collect(), tilery.using(Meanwhile()):
        run(kernel, 1, flags, 0)
    lines = {
        linecache.getline(__file__, n).partition("# ")[2] for n in measurement.get_data().lines(__file__)
    }
    assert {"first\n", "second\n"} <= lines
