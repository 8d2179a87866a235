"""Several of the user's threads, and forks, around one kernel."""

import os
import subprocess
import sys

import pytest

PRELUDE = """
import os, signal, sys, threading
import numpy as np, tilery

def adding(number):
    return tilery.load('''
    entry @add(%p: tile<ptr<i32>>) {
      %old, %t = load_ptr_tko weak %p : tile<ptr<i32>> -> tile<i32>, token
      %step = constant <i32: NUMBER> : tile<i32>
      %new = addi %old, %step : tile<i32>
      %u = store_ptr_tko weak %p, %new token = %t : tile<ptr<i32>>, tile<i32> -> token
      return
    }'''.replace("NUMBER", str(number)))
"""
AT_ONCE = """
module, counts, start = adding(1), np.zeros((4, 1), np.int32), threading.Barrier(4)

def work(count):
    start.wait()
    for _ in range(50):
        tilery.launch(module, (1,), [count])

sys.setswitchinterval(1e-5)
threads = [threading.Thread(target=work, args=[count]) for count in counts]
[each.start() for each in threads], [each.join() for each in threads]
assert (counts == 50).all(), counts
"""
FORKING = """
def compile_many(modules):
    for module in modules:
        tilery.launch(module, (1,), [np.zeros(1, np.int32)])

compile_many([adding(1)])
thread = threading.Thread(target=compile_many, args=[[adding(number) for number in range(2, 40)]])
thread.start()
for _ in range(8):
    if not os.fork():
        signal.alarm(20)
        compile_many([adding(-1)])
        os._exit(0)
    assert os.wait()[1] == 0
thread.join()
"""


@pytest.mark.parametrize(
    "script",
    [AT_ONCE, pytest.param(FORKING, marks=pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"))],
    ids=["threads", "forks"],
)
def test_the_first_launches_of_a_process_may_overlap(script, tmp_path):
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    command = [sys.executable, "-c", PRELUDE + script]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
