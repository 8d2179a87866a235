"""debugpy, driven as VS Code drives it: by the Debug Adapter Protocol, here over its adapter's pipes."""

import json
import subprocess
import sys

import pytest

pytest.importorskip("cuda.tile")
pytest.importorskip("debugpy")
pytestmark = pytest.mark.timeout(120)

SCRIPT = """\
import cuda.tile as ct, numpy as np, tilery.cpu

def helper(t, gain):
    scaled = t * gain
    return scaled + 1.0

@ct.kernel
def kernel(x, gain, T: ct.Constant[int]):
    acc = ct.zeros((T,), ct.float32)
    for j in range(3):
        mine = ct.load(x, (ct.bid(0),), (T,))
        acc = acc + helper(mine, gain)
    if ct.bid(0) == 2:
        breakpoint()
        ct.assert_(acc < 0)
    ct.store(x, (ct.bid(0),), acc)

ct.launch(None, (3,), kernel, (np.arange(6, dtype=np.float32), 7.0, 2))
"""


class Editor:
    def __init__(self, adapter):
        self._adapter, self._sent, self._unread = adapter, 0, []

    def send(self, command, **arguments):
        self._sent += 1
        message = json.dumps(
            {"seq": self._sent, "type": "request", "command": command, "arguments": arguments}
        )
        self._adapter.stdin.write(f"Content-Length: {len(message)}\r\n\r\n{message}".encode())
        self._adapter.stdin.flush()
        return self._sent

    def wait(self, field, value):
        while not (found := [message for message in self._unread if message.get(field) == value]):
            length = int(self._adapter.stdout.readline().partition(b":")[2])
            self._unread.append(json.loads(self._adapter.stdout.read(2 + length)))
            assert self._unread[-1].get("event") != "exited" or value == "exited", self._unread
        self._unread.remove(found[0])
        assert found[0].get("success", True), found[0]
        return found[0].get("body")

    def ask(self, command, **arguments):
        return self.wait("request_seq", self.send(command, **arguments))

    def stack_after(self, command):
        """Go on. The script's own frames where it stops next, innermost first."""
        self.ask(command, threadId=getattr(self, "_thread", None))
        self._thread = self.wait("event", "stopped")["threadId"]
        self._frames = self.ask("stackTrace", threadId=self._thread)["stackFrames"]
        own = (frame for frame in self._frames if frame["source"]["path"].endswith("script.py"))
        return [(frame["name"], frame["line"]) for frame in own]

    def value(self, expression, up=0):
        return self.ask("evaluate", expression=expression, frameId=self._frames[up]["id"])["result"]

    def local_names(self):
        scope = self.ask("scopes", frameId=self._frames[0]["id"])["scopes"][0]
        variables = self.ask("variables", variablesReference=scope["variablesReference"])["variables"]
        return {variable["name"] for variable in variables}


@pytest.fixture
def editor():
    command = [sys.executable, "-m", "debugpy.adapter"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as adapter:
        yield Editor(adapter)


def test_breakpoints_steps_variables_and_a_fault(editor, tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    editor.ask("initialize", adapterID="test", linesStartAt1=True, pathFormat="path")
    editor.send("launch", program=str(script), cwd=str(tmp_path), console="internalConsole")
    editor.wait("event", "initialized")
    breakpoints = [{"line": 11, "condition": "__block__ == (1, 0, 0) and j == 1"}]
    editor.ask("setBreakpoints", source={"path": str(script)}, breakpoints=breakpoints)
    editor.ask("setExceptionBreakpoints", filters=["uncaught"])

    assert editor.stack_after("configurationDone") == [("kernel", 11), ("<module>", 18)]
    assert editor.local_names() >= {"x", "gain", "T", "acc", "j"}
    assert editor.value("acc.tolist(), T") == "([15.0, 22.0], 2)"
    assert editor.stack_after("next")[0] == ("kernel", 12)
    assert editor.stack_after("stepIn")[:2] == [("helper", 4), ("kernel", 12)]
    assert editor.stack_after("next")[0] == ("helper", 5)
    assert (editor.value("scaled.tolist()"), editor.value("int(j)", up=1)) == ("[14.0, 21.0]", "1")
    assert editor.stack_after("stepOut")[0] == ("kernel", 12)

    assert editor.stack_after("continue")[0] in [("kernel", 14), ("kernel", 15)]
    assert editor.value("__block__") == "(2, 0, 0)"
    assert editor.stack_after("continue")[0] == ("kernel", 15)
    assert editor.value("acc.tolist()") == "[87.0, 108.0]"
    editor.ask("continue", threadId=0)
    assert editor.wait("event", "exited")["exitCode"] == 1
