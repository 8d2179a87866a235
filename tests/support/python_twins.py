"""Random kernels that are also plain Python, which is the reference for what frames and coverage show."""

import importlib.util
import random
import sys
from types import SimpleNamespace

import numpy as np
from support.kernels import ct

VARIABLES = "abc"


class _Writer:
    def __init__(self, seed):
        self.random, self.loops = random.Random(seed), 0

    def number(self, helpers):
        left, right = (self.random.choice([*VARIABLES, "1", "2", "N"]) for _ in range(2))
        choices = [
            f"({left} + {right}) % 7",
            f"({left} * 3 + {right}) % 5",
            f"({left} +\n{' ' * 40}{right}) % 4",
        ]
        choices += [f"{helper}({left}, {right}, N)" for helper in helpers]
        return self.random.choice(choices)

    def condition(self, helpers):
        plain = f"{self.number(helpers)} {self.random.choice(['<', '>', '=='])} {self.random.randrange(4)}"
        return self.random.choice([plain, plain, f"{plain} or a > 3", "N > 1", "N < 1"])

    def block(self, depth, helpers, leave, in_loop=False):
        lines = [
            line
            for _ in range(self.random.randint(1, 3))
            for line in self.statement(depth, helpers, leave, in_loop)
        ]
        return ["    " + line for line in lines]

    def statement(self, depth, helpers, leave, in_loop):
        kind = self.random.choice(
            ["set", "set", "pass", "if", "else", "jump", "for", "while"][: 8 if depth else 3]
        )
        self.loops += 1
        if kind == "set":
            return [f"{self.random.choice(VARIABLES)} = {self.number(helpers)}"]
        if kind == "jump":
            jump = self.random.choice([leave, *["break", "continue"] * in_loop])
            return [f"if {self.random.choice(VARIABLES)} == {self.random.randrange(4)}:", f"    {jump}"]
        if kind in ("if", "else"):
            lines = [f"if {self.condition(helpers)}:", *self.block(depth - 1, helpers, leave, in_loop)]
            return lines + ["else:", *self.block(depth - 1, helpers, leave, in_loop)] * (kind == "else")
        if kind == "for":
            i = f"i{self.loops}"
            split = [f"    if {i} < 1:", f"        a = (a + {i} + 1) % 7"] * self.random.randrange(2)
            return [
                f"for {i} in range({self.random.choice('abc2')}):",
                *split,
                *self.block(depth - 1, helpers, leave, True),
            ]
        if kind == "while":
            k = f"k{self.loops}"
            return [
                f"{k} = b",
                f"while {k} < 3:",
                f"    {k} += 1",
                *self.block(depth - 1, helpers, leave, True),
            ]
        return ["pass"]


def source(seed):
    writer = _Writer(seed)
    lines = [
        "def helper(a, b, N):",
        '    """Some words."""',
        "    c = a",
        *writer.block(2, [], "return b"),
        "    return c",
    ]
    lines += [
        "@ct.kernel",
        "def kernel(out, N: ct.Constant[int]):",
        "    a = ct.bid(0)",
        "    b, c = a % 2, a // 2",
    ]
    lines += [*writer.block(3, ["helper"], "return"), "    ct.scatter(out, ct.bid(0), a + 10 * b)"]
    return "\n".join([*lines, *writer.block(1, ["helper"], "return"), ""])


def load(path, cutile):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    module.ct = cutile
    spec.loader.exec_module(module)
    return module


def run_as_kernel(path, blocks):
    out = np.zeros(blocks, np.int32)
    ct.launch(None, (blocks,), load(path, ct).kernel, (out, 2))
    return out.tolist()


def run_as_python(path, blocks):
    out = np.zeros(blocks, np.int32)
    fake = SimpleNamespace(kernel=lambda function: function, Constant=list, scatter=np.put)
    kernel = load(path, fake).kernel
    for block in range(blocks):
        fake.bid = lambda axis, block=block: block
        kernel(out, 2)
    return out.tolist()


def traced(note, function, *args):
    """Call `note(frame, event, result)` as a debugger would be called."""

    def tracer(frame, event, result):
        note(frame, event, result)
        return tracer

    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        return function(*args)
    finally:
        sys.settrace(before)
