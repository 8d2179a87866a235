"""Launches from several threads, and from a child that was forked beside them."""

import ctypes
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from support.cutile_kernels import ct, increment, output_of

import tilery
from tilery import using
from tilery.plugin import hookimpl

PATIENCE = 60
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


class Protocol:
    def __cuda_stream__(self):
        return 0, 4096


DEFAULT = [None, 0, 1, SimpleNamespace(ptr=0), SimpleNamespace(handle=ctypes.c_void_p(0))]
ANOTHER = [4096, SimpleNamespace(cuda_stream=4096), SimpleNamespace(handle=ctypes.c_void_p(4096)), Protocol()]


def add_one(stream, x):
    ct.launch(stream, (len(x) // 1024,), increment, (x, 1024))
    return x


def zeros(blocks=1):
    return np.zeros(1024 * blocks, np.int32)


class BeforeStore:
    """A plugin that calls back from inside a launch."""

    def __init__(self, callback):
        self.callback = callback

    @hookimpl(wrapper=True)
    def tilery_execute(self, op):
        inner = yield

        def run(context, *operands):
            self.callback()
            return inner(context, *operands)

        return run if op.name == "store_view_tko" else inner


@contextmanager
def busy(stream):
    """Another thread is in the middle of a launch on `stream`."""
    started, finish = threading.Event(), threading.Event()

    def launch():
        with using(BeforeStore(lambda: started.set() or finish.wait(PATIENCE))):
            add_one(stream, zeros())

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(launch)
        try:
            assert started.wait(PATIENCE)
            yield running
        finally:
            finish.set()
        running.result()


@pytest.mark.parametrize("spellings", [DEFAULT, ANOTHER])
def test_launches_on_one_stream_do_not_overlap(spellings):
    x = zeros(64)
    with ThreadPoolExecutor(len(spellings)) as pool:
        list(pool.map(lambda stream: [add_one(stream, x) for _ in range(100)], spellings))
    assert (x == 100 * len(spellings)).all()


@pytest.mark.parametrize(("first", "second"), [(None, 4096), (4096, 0), (4096, 8192), (2, 2)])
def test_a_launch_does_not_wait_for_another_stream(first, second):
    with busy(first) as other:
        assert add_one(second, zeros()).all()
        assert not other.done()


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs signals")
def test_ctrl_c_ends_the_wait_for_a_stream(ctrl_c):
    x = zeros()
    with busy(None), pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
        add_one(None, x)
    assert (add_one(None, x) == 1).all()


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_a_launch_that_is_cut_short_frees_its_stream(error):
    def stop():
        raise error

    with using(BeforeStore(stop)), pytest.raises((error, tilery.Error)):
        add_one(None, zeros())
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(add_one, None, zeros()).result(PATIENCE).all()


def test_a_callback_can_launch_from_each_of_the_launchs_threads(tmp_path):
    source = """
        import faulthandler, os, threading
        import numpy as np
        from support.cutile_kernels import ct, increment
        import tilery
        from tilery import using
        from tilery.plugin import hookimpl

        faulthandler.dump_traceback_later(60, exit=True)
        os.environ["TILERY_THREADS"] = "2"
        both, counts = threading.Barrier(2), {}

        class Launching:
            @hookimpl(wrapper=True)
            def tilery_execute(self, op):
                inner = yield

                def run(context, *operands):
                    if (thread := threading.get_ident()) not in counts:
                        counts[thread] = np.zeros(1)
                        both.wait()
                        ct.launch(None, (1,), increment, (counts[thread], 1))
                    return inner(context, *operands)

                return run if op.name == "store_view_tko" else inner

        with using(Launching()):
            ct.launch(None, (1024,), increment, (np.zeros(1 << 24, np.int8), 1 << 14))
        print(*counts.values())
    """
    assert output_of(tmp_path, source) == "[1.] [1.]\n"


FORK = """
import gc, os, signal, sys, threading, time
import numpy as np
from support.cutile_kernels import ct, increment
from tilery.collector import collector_paused
from tilery.stream_order import run_in_turn

reached = threading.Event()

def linger():
    reached.set()
    time.sleep(0.5)
    return 1

@ct.kernel
def slow_to_compile(x):
    ct.scatter(x, 0, ct.static_eval(linger()))

def compiling():
    ct.launch(None, (1,), slow_to_compile, (np.zeros(1, np.int32),))

def launching():
    run_in_turn(None, linger)

def importing(module):
    def watch(event, arguments):
        if event == "exec" and module in arguments[0].co_filename and not reached.is_set():
            linger()

    sys.addaudithook(watch)
    ct.launch(None, (1,), increment, (np.zeros(1 << 14), 1 << 14))

def importing_a_tool():
    os.environ["TILERY_CHECK"] = "1"
    importing(os.path.join("tools", "check"))

def importing_llvm():
    os.environ["TILERY_NATIVE"] = "always"
    importing("llvmlite")

def loading():
    with collector_paused():
        linger()

threading.Thread(target={}).start()
reached.wait()
if os.fork() == 0:
    signal.alarm(60)
    x = np.zeros(1)
    ct.launch(None, (1,), increment, (x, 1))
    print(x, gc.isenabled(), flush=True)
    os._exit(0)
os.wait()
"""


@needs_fork
@pytest.mark.parametrize(
    "activity", ["compiling", "launching", "loading", "importing_a_tool", "importing_llvm"]
)
def test_a_child_forked_while_another_thread_is_busy_can_launch(tmp_path, activity):
    assert output_of(tmp_path, FORK.format(activity)) == "[1.] True\n"
