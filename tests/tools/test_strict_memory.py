"""Strict mode's record of memory and streams, told of the host's work by hand instead of by the stand-in."""

import gc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.checking import ints, lines_of, reported, zeros
from support.kernels import ct, run

from tilery.tools.strict import streams, unwritten
from tilery.tools.strict.buffers import buffers

seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.fixture(autouse=True, scope="module")
def strict_mode():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TILERY_STRICT", "1")
        yield


def empty(size):
    array = np.zeros(size, np.int32)
    return array, unwritten.allocated(array, array.ctypes.data, array.nbytes)


@ct.kernel
def copy(x, out):
    ct.store(out, (ct.bid(0),), ct.load(x, (ct.bid(0),), (8,)))


def test_what_a_launch_leaves_out_is_reported_by_the_host_and_by_the_next_launch():
    out, buffer = empty(20)  # allocation
    run(copy, 2, ints(20), out)
    unwritten.require_written(buffer, out[:16], "is summed")
    fault = reported("undefined-value", unwritten.require_written, buffer, out[::3], "is summed")
    assert "is summed: index [6] of shape (7,), 1 in all" in fault.message
    run(copy, 2, out, zeros(16))
    fault = reported("undefined-value", run, copy, 3, out, zeros(20))
    assert "index [16]" in fault.message and "unwritten.allocated" in lines_of(fault)[2]
    run(copy, 1, ints(4), out[16:])
    assert not unwritten.has_unwritten(buffer)


@ct.kernel
def update(x, exchange: ct.Constant[bool]):
    (ct.atomic_xchg if exchange else ct.atomic_add)(x, ct.bid(0), 1)


def test_an_exchange_writes_what_another_atomic_would_compute_with():
    x, _ = empty(4)
    run(update, 3, x, True)
    run(update, 3, x, False)
    assert "index [3], which nothing wrote" in reported("undefined-value", run, update, 4, x, False).message


VIEWS = st.tuples(
    st.sampled_from(["i1", "i2", "i4", "i8"]), st.integers(0, 3), st.sampled_from([1, 2, 3, -1])
)


def view_of(array, dtype, start, step):
    return array.view(dtype)[start::step]


def bytes_of(flags, dtype, start, step):
    return flags.reshape(-1, np.dtype(dtype).itemsize)[start::step]


@seeded
@given(st.lists(st.tuples(VIEWS, st.booleans()), max_size=5), VIEWS)
def test_unwritten_elements_equal_a_flag_for_each_byte(writes, looked_at):
    (array, buffer), flags = empty(8), np.ones(32, bool)
    for view, is_copy_of_unwritten in writes:
        unwritten.set_numbers(buffer, view_of(array, *view), int(is_copy_of_unwritten))
        bytes_of(flags, *view)[...] = is_copy_of_unwritten
    numbers, want = (
        unwritten.numbers_in(buffer, view_of(array, *looked_at)),
        bytes_of(flags, *looked_at).any(1),
    )
    assert (not want.any()) if numbers is None else (numbers != 0).tolist() == want.tolist()


def test_a_buffer_ends_with_its_memory():
    array, buffer = empty(8)
    assert buffers.at(buffer.end - 1) is buffer and buffers.at(buffer.end) is not buffer
    del array
    gc.collect()
    assert buffers.at(buffer.start) is None and not buffer.unwritten


def launch_on(timeline, *args):
    with streams.working(timeline, "a launch"):
        run(*args)


def test_launches_race_on_the_elements_that_they_touch_and_not_on_their_arguments():
    first, second, x, out = streams.Timeline("one"), streams.Timeline("two"), ints(32), zeros(32)
    launch_on(first, copy, 2, x, out)
    launch_on(second, copy, 2, x, out[16:])
    assert "from byte 60" in reported("data-race", launch_on, second, copy, 1, out[15:], zeros(8)).message


def test_atomics_on_two_streams_do_not_race():
    x = zeros(300)
    for name in "one", "two":
        launch_on(streams.Timeline(name), update, 300, x, False)
    reported("data-race", launch_on, streams.Timeline("three"), copy, 1, x[292:], zeros(8))


@pytest.mark.parametrize("count", [1, 95, 96, 97, 400])
def test_the_last_of_a_long_run_on_one_stream_still_races(count):
    array, first = zeros(400), streams.Timeline("one")
    buffer = buffers.of(array, array.ctypes.data, array.nbytes)

    def write(timeline, view):
        with streams.working(timeline, "work") as work:
            work.add(buffer, "writes", view)

    for index in range(count):
        write(first, array[index : index + 1])
    assert len(buffer.uses) < 100
    reported(
        "data-race", write, streams.Timeline("two"), np.broadcast_to(array[count - 1 :], (2, 401 - count))
    )


STREAM = st.integers(0, 3)
STEPS = st.one_of(
    st.tuples(st.sampled_from(["reads", "writes"]), STREAM, VIEWS),
    st.tuples(st.sampled_from(["record", "wait", "host waits"]), STREAM, st.integers(0, 1)),
)


@settings(seeded, max_examples=300)
@given(st.lists(STEPS, max_size=12))
def test_a_race_is_reported_exactly_when_no_chain_of_waits_orders_the_pair(steps):
    """Stream 0 is the default one, and 1 is blocking."""
    timelines = [streams.DEFAULT, streams.Timeline("1", is_blocking=True), *map(streams.Timeline, "23")]
    array, events = zeros(8), [{}, {}]
    buffer = buffers.of(array, array.ctypes.data, array.nbytes)
    done, follows, known, over = [], [set() for _ in timelines], [set(), set()], set()
    for step, stream, detail in steps:
        if step != "wait" and step != "host waits" and stream < 2:
            follows[stream] |= follows[1 - stream]
        if step == "record":
            events[detail], known[detail] = timelines[stream].record(), set(follows[stream])
        elif step == "wait":
            timelines[stream].wait_for(events[detail])
            follows[stream] |= known[detail]
        elif step == "host waits":
            streams.synchronize(events[detail])
            over |= known[detail]
        else:
            bytes_of(flags := np.zeros(32, bool), *detail)[...] = True

            def work(step=step, stream=stream, detail=detail):
                with streams.working(timelines[stream], "work") as gathered:
                    gathered.add(buffer, step, view_of(array, *detail))

            unordered = (each for n, each in enumerate(done) if n not in follows[stream] | over)
            if any("writes" in (step, other) and (flags & theirs).any() for other, theirs in unordered):
                reported("data-race", work)
                return
            work()
            follows[stream].add(len(done))
            done.append((step, flags))
