import _thread
import io
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.kernels import ct, line_of, run

import tilery
from tilery import settings, storage
from tilery.runtime.scheduling import progress

pytestmark = pytest.mark.usefixtures("small_chunks")


@ct.kernel
def checked_roots(x, out):
    tile = ct.load(x, (ct.bid(0),), (16,))
    for _ in range(3):
        ct.assert_(tile >= 0, "negative")
        tile = ct.sqrt(tile)
    ct.store(out, (ct.bid(0),), tile)


def roots(x):
    out = np.zeros_like(x)
    run(checked_roots, len(x) // 16, x, out)
    return out


X = np.random.default_rng(0).random(16 * 200, np.float32)
ROOTS = np.sqrt(np.sqrt(np.sqrt(X)))


@pytest.mark.parametrize("threads", ["1", "2", "7"])
@pytest.mark.usefixtures("either_tier")
def test_results_text_and_fault_do_not_depend_on_the_thread_count(threads, monkeypatch, capsys):
    monkeypatch.setenv("TILERY_THREADS", threads)
    assert np.array_equal(roots(X), ROOTS)
    x = X.copy()
    x[[16 * 41 + 3, 16 * 41 + 5, *range(16 * 44, len(x))]] = -1
    with pytest.raises(tilery.KernelFault, match=line_of("ct.assert_")) as caught:
        roots(x)
    assert (caught.value.kind, caught.value.block) == ("assertion", (41, 0, 0))
    lines = capsys.readouterr().out.splitlines()
    assert [line.partition("tile block: ")[2] for line in lines] == [
        f"[41, 0, 0], position: [{lane}]: negative" for lane in (3, 5)
    ]


def test_only_large_launches_start_threads(monkeypatch):
    monkeypatch.setenv("TILERY_THREADS", "3")
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: started.append(self) or start(self))
    roots(X[:32])
    assert not started
    roots(X)
    assert len(started) == 2 and not any(thread.is_alive() for thread in started)


def test_xdist_workers_share_the_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(8), raising=False)
    for workers, threads in (("", 8), ("3", 2), ("16", 1)):
        monkeypatch.setenv("PYTEST_XDIST_WORKER_COUNT", workers)
        assert settings.default_threads() == threads


@pytest.mark.usefixtures("either_tier")
def test_launching_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: roots(X[: 16 * n]), range(1, 200, 7)))
    assert all(np.array_equal(result, ROOTS[: len(result)]) for result in results)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.usefixtures("either_tier")
def test_launching_after_a_fork(monkeypatch):
    monkeypatch.setenv("TILERY_THREADS", "2")
    roots(X)
    if (child := os.fork()) == 0:
        status = 1
        try:
            status = int(not np.array_equal(roots(X), ROOTS))
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0


@ct.kernel
def for_ages(out, laps):
    total = ct.zeros((16,), ct.int32)
    for i in range(laps):
        total += i
    ct.store(out, (ct.bid(0),), total)


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.usefixtures("either_tier")
def test_ctrl_c_stops_every_thread(threads, monkeypatch, ctrl_c):
    monkeypatch.setenv("TILERY_THREADS", threads)
    out = np.zeros(16 * 40, np.int32)
    run(for_ages, 40, out, 1)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, _thread.interrupt_main).start()
        run(for_ages, 40, out, 2**31 - 1)
    assert not [thread for thread in threading.enumerate() if thread.name == "tilery"]


@pytest.mark.parametrize(("terminal", "long"), [(True, True), (True, False), (False, True)])
def test_progress_shows_for_long_launches_on_a_terminal(terminal, long, monkeypatch):
    stderr = io.StringIO()
    stderr.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0 if long else 1e9)
    roots(X)
    assert ("checked_roots" in stderr.getvalue()) if terminal and long else not stderr.getvalue()


@ct.kernel
def prints_in_parts():
    ct.printf("%d:", ct.bid(0))
    for i in range(ct.bid(0) % 3):
        ct.printf(" %d", i)
    ct.printf("\n")


def test_printed_lines_are_whole_and_in_block_order(monkeypatch, capsys):
    monkeypatch.setenv("TILERY_THREADS", "4")
    run(prints_in_parts, 600)
    assert capsys.readouterr().out.splitlines() == [f"{n}:" + " 0 1"[: 2 * (n % 3)] for n in range(600)]


@ct.kernel
def chatters():
    for i in range(30):
        ct.printf("%d %d\n", ct.bid(0), i)


def test_lines_stay_in_block_order_when_too_many_to_hold_back(monkeypatch, capsys):
    monkeypatch.setattr("tilery.runtime.execution.output._MOST_HELD_BACK", 100)
    run(chatters, 100)
    assert capsys.readouterr().out.splitlines() == [f"{n} {i}" for n in range(100) for i in range(30)]


TICKET = """
global @count <i32: 0> : tile<65536xi32>
entry @ticket(%out: tile<ptr<i32>>) {
  %p = get_global @count : tile<ptr<i32>>
  %one = constant <i32: 1> : tile<i32>
  %old, %t = atomic_rmw_tko relaxed device %p, add, %one : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
  %s = store_ptr_tko weak %out, %old : tile<ptr<i32>>, tile<i32> -> token
}"""


def test_first_launches_from_threads_share_the_globals(monkeypatch):
    module, tickets, allocate = tilery.load(TICKET), np.zeros((4, 1), np.int32), storage.allocate_globals
    together = threading.Barrier(4, timeout=60)
    monkeypatch.setattr(storage, "allocate_globals", lambda body: (allocate(body), together.wait())[0])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda ticket: tilery.launch(module, (1,), [ticket]), tickets))
    assert sorted(tickets.ravel().tolist()) == [0, 1, 2, 3]


@ct.kernel
def count(counters, tickets):
    lanes = ct.arange(64, dtype=ct.int32)
    ct.store(tickets, (ct.bid(0),), ct.atomic_add(counters, lanes % 32, 1))


def test_atomics_are_atomic_between_launches():
    counters, interval = np.zeros(32, np.int32), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: run(count, 100, counters, np.zeros(6400, np.int32)), range(8)))
    finally:
        sys.setswitchinterval(interval)
    assert (counters == 8 * 100 * 2).all()
