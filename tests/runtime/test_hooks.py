"""A plugin that wraps execution and follows a shadow, using only the public hooks."""

import numpy as np
import pytest
from support.kernels import ct, run

import tilery
from tilery import using
from tilery.plugin import BOOL_TILE, Family, Result, hookimpl, ir

pytestmark = pytest.mark.usefixtures("small_chunks")


class Depth:
    """Shadows each float with the number of additions that led to it, and notes those that are stored."""

    def __init__(self):
        self.stored = {}
        self.planned = []

    @hookimpl
    def tilery_shadows(self):
        return ["depth"]

    @hookimpl(wrapper=True)
    def tilery_execute(self, op):
        inner = yield
        self.planned.append(op)
        tiles = [value for value in op.inputs() if isinstance(value.type, ir.TileType)]

        def add(context, *operands):
            depths = [context.shadow("depth", tile) for tile in tiles]
            deepest = np.zeros((1, *op.results[0].type.shape), int)
            for depth in depths:
                deepest = deepest if depth is None else np.maximum(deepest, depth)
            context.set_shadow("depth", op.results[0], deepest + 1)
            return inner(context, *operands)

        def store(context, *operands):
            depth = context.shadow("depth", tiles[0])
            blocks, depths = np.broadcast_arrays(context.block_ids[0], 0 if depth is None else depth[..., 0])
            self.stored.update(zip(blocks.ravel().tolist(), depths.ravel().tolist()))
            return inner(context, *operands)

        return {"addf": add, "store_view_tko": store}.get(op.name, inner)


@ct.kernel
def divergent(out, step):
    me = ct.bid(0)
    value = ct.zeros((4,), ct.float32)
    if me % 2 == 0:
        value = ct.full((4,), step, ct.float32) + step  # hoisted, and so is its shadow
    i = 0
    while i < me % 7:
        i += 1
        if i == 2:
            continue
        value = value + step
        if me % 5 == 0:
            break
    ct.store(out, (me,), value)


def test_a_shadow_follows_its_value_through_a_divergent_loop():
    plugin, out = Depth(), np.zeros((70, 4), np.float32)
    with using(plugin):
        run(divergent, 70, out.reshape(-1), 1.0)
    laps = [min(me % 7, 1) if me % 5 == 0 else me % 7 - (me % 7 >= 2) for me in range(70)]
    assert plugin.stored == {me: laps[me] + (me % 2 == 0) for me in range(70)}
    assert out[:, 0].tolist() == [laps[me] + 2 * (me % 2 == 0) for me in range(70)]
    assert len(plugin.planned) == len(set(plugin.planned))


class Recorder:
    def __init__(self):
        self.events = []

    @hookimpl(wrapper=True)
    def tilery_execute(self, op):
        inner = yield

        def around(context, *operands):
            self.events.append(("enter", context.block_ids[0].item()))
            results = yield from inner(context, *operands)
            self.events.append(("leave", context.block_ids[0].item()))
            return results

        return around if op.name == "loop" else inner

    @hookimpl
    def tilery_observe(self):
        return self

    def access(self, context, access):
        self.events.append((access.kind, context.block_ids[0].item()))


@ct.kernel
def waits_for_the_next(flag):
    if ct.bid(0) == 0:
        while ct.atomic_add(flag, 0, 0) == 0:
            pass
    else:
        ct.atomic_xchg(flag, 0, 1)


def test_a_block_pauses_inside_a_wrapper_and_an_observer_sees_every_access():
    with using(recorder := Recorder()):
        run(waits_for_the_next, 2, np.zeros(1, np.int32))
    assert recorder.events == [("enter", 0), ("update", 0), ("update", 1), ("update", 0), ("leave", 0)]


def test_an_op_that_declares_no_effects_may_have_state_that_ends_a_loop():
    family, answers = Family("test"), iter([False] * 100 + [True])
    ready = {"syntax": ": type($result)", "execute": lambda op: lambda context: np.array(next(answers))}
    family.declare("test.ready", [Result("result", BOOL_TILE)], **ready)
    text = "entry @k() { loop { %r = test.ready : tile<i1>\n if %r { break } } }"
    tilery.launch(tilery.load(text, plugins=[family]), (1,), [])
    assert next(answers, "used up") == "used up"
