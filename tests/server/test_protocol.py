"""The server, driven as a client in another language would from docs/rust.md."""

import io
import json
import struct
import subprocess
import sys

import numpy as np
import pytest

import tilery
from tilery import ir
from tilery.server.channel import Channel, ProtocolError


def kernel(parameters, body):
    return f"cuda_tile.module @kernels {{ entry @main({parameters}) {{\n{body}\nreturn\n}} }}"


def store(element):
    types = f"tile<ptr<{element}>>", f"tile<{element}>"
    body = f"%done = store_ptr_tko weak %out, %value : {types[0]}, {types[1]} -> token"
    return kernel(f"%out: {types[0]}, %value: {types[1]}", body)


class Client:
    def __init__(self, *python_args):
        command = [sys.executable, *(python_args or ["-m", "tilery.server"])]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        self.greeting = self.read_header()
        self.output = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()

    def read_header(self):
        return json.loads(self.process.stdout.readline())

    def send(self, header, payloads=()):
        header = {**header, "sizes": [len(payload) for payload in payloads]}
        self.process.stdin.write(b"".join([json.dumps(header).encode(), b"\n", *payloads]))
        self.process.stdin.flush()

    def ask(self, header, payloads=()):
        self.send(header, payloads)
        self.output = ""
        while "output" in (reply := self.read_header()):
            self.output += reply["output"]
        return reply, [self.process.stdout.read(size) for size in reply.get("sizes", [])]

    def launch_header(self, program, args=()):
        reply, _ = self.ask({"request": "load"}, [program.encode() if isinstance(program, str) else program])
        assert "module" in reply, reply
        return {"request": "launch", "module": reply["module"], "grid": [1], "args": list(args)}

    def store(self, element, before, value, program=None):
        args = [{"type": f"ptr<{element}>", "writable": True}, {"type": element}]
        return self.ask(self.launch_header(program or store(element), args), [before, value])


@pytest.fixture(scope="module")
def client():
    with Client() as shared:
        yield shared


def test_the_greeting_has_both_versions(client):
    assert client.greeting == {"protocol": 1, "tilery": tilery.__version__}


def test_bytecode_runs_and_only_writable_payloads_come_back(client):
    bytecode = bytes(tilery.load(store("i32")))
    answer = client.store("i32", struct.pack("2i", 1, 2), struct.pack("i", -7), bytecode)
    assert answer == ({"sizes": [8]}, [struct.pack("2i", -7, 2)])


@pytest.mark.parametrize("number", [n for n in ir.NUMBER_TYPES.values() if n.bits >= 8], ids=str)
def test_scalars_keep_their_bits(client, number):
    size = number.dtype.itemsize
    nans = {ir.F16: 0x7C01, ir.BF16: 0x7F81, ir.F32: 0x7F80_0001, ir.F64: 0x7FF0_0000_0000_0001}
    special = {ir.I1: [1], ir.TF32: [0x3FC0_2000]}
    for bits in special.get(number, [nans.get(number, 1), 1 << 8 * size - 1, (1 << 8 * size) - 1]):
        value = bits.to_bytes(size, sys.byteorder)
        assert client.store(number.name, bytes(size), value) == ({"sizes": [size]}, [value])


def test_memory_is_aligned_as_on_a_gpu(client):
    body = """%address = ptr_to_int %out : tile<ptr<i64>> -> tile<i64>
              %done = store_ptr_tko weak %out, %address : tile<ptr<i64>>, tile<i64> -> token"""
    header = client.launch_header(
        kernel("%out: tile<ptr<i64>>", body), [{"type": "ptr<i64>", "writable": True}]
    )
    for size in range(8, 80, 8):
        _, [memory] = client.ask(header, [bytes(size)])
        assert np.frombuffer(memory, np.int64)[0] % 256 == 0


def test_globals_last_as_long_as_their_module(client):
    program = """cuda_tile.module @kernels {
      global @count <i32: [0]> : tile<1xi32>
      entry @main() {
        %count = get_global @count : tile<ptr<i32>>
        %one = constant <i32: 1> : tile<i32>
        %old, %done = atomic_rmw_tko relaxed device %count, add, %one
            : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
        print_tko "%d", %old : tile<i32> -> token
        return
      }
    }"""
    first, second = client.launch_header(program), client.launch_header(program)
    for header, expected in [(first, "0"), (first, "1"), (second, "0")]:
        client.ask(header)
        assert client.output == expected


def test_a_fault_follows_what_the_kernel_printed(client):
    body = r"""print_tko "started\n" -> token
               %no = constant <i1: 0> : tile<i1>
               assert %no, "gave up" : tile<i1>"""
    reply, payloads = client.ask(client.launch_header(kernel("", body)))
    assert (client.output.splitlines()[0], payloads) == ("started", [])
    assert "gave up" in reply["error"].pop("message")
    assert reply["error"] == {
        "type": "KernelFault",
        "kind": "assertion",
        "kernel": "main",
        "block": [0, 0, 0],
        "location": {"file": "<text>", "line": 4},
    }


POINTER = {"type": "ptr<i32>", "writable": True}


@pytest.mark.parametrize(
    ("change", "sizes", "error", "message"),
    [
        ({"request": "dance"}, [4, 4], "ProtocolError", "no request 'dance'"),
        ({"request": "load"}, [4, 4], "ProtocolError", "one payload, not 2"),
        ({"module": -1}, [4, 4], "ProtocolError", "no module -1"),
        ({"grid": None}, [4, 4], "ProtocolError", "'grid' is missing"),
        ({"check": 1}, [4, 4], "ProtocolError", "'check' must be true or false"),
        ({"args": [POINTER, 5]}, [4, 4], "ProtocolError", "args[1] must be"),
        ({"args": [POINTER, {"type": "u32"}]}, [4, 4], "ProtocolError", "unknown type 'u32'"),
        ({}, [4], "ProtocolError", "2 arguments came with 1"),
        ({}, [6, 4], "ProtocolError", "args[0] has 6 bytes"),
        ({}, [4, 8], "ProtocolError", "args[1] has 8 bytes"),
        ({"args": [POINTER, {"type": "f32", "name": "x"}]}, [4, 4], "InvalidLaunch", "x is f32, not i32"),
        ({"args": [POINTER]}, [4], "InvalidLaunch", "takes (ptr<i32>, i32), but was given (ptr<i32>)"),
        ({"grid": ["1"]}, [4, 4], "InvalidLaunch", "grid"),
        ({"entry": "other"}, [4, 4], "InvalidLaunch", "other"),
    ],
)
def test_a_bad_request_is_refused_and_the_next_one_served(client, change, sizes, error, message):
    header = client.launch_header(store("i32"), [POINTER, {"type": "i32"}])
    reply, _ = client.ask(header | change, [bytes(size) for size in sizes])
    assert reply["error"]["type"] == error
    assert message in reply["error"]["message"]
    assert client.ask(header | {"from the future": 1}, [bytes(4), b"abcd"])[1] == [b"abcd"]


@pytest.mark.parametrize(
    ("stream", "message"),
    [
        (b"hello\n", "not JSON"),
        (b"[]\n", "JSON object"),
        (b"{}", "newline"),
        (b'{"sizes": [-1]}\n', "not a number of bytes"),
        (b'{"sizes": [100000000000000000000]}\n', "does not fit in memory"),
        (b'{"sizes": [8]}\n1234', "after 4 of a payload's 8 bytes"),
    ],
)
def test_broken_framing_is_named(stream, message):
    with pytest.raises(ProtocolError, match=message):
        Channel(io.BytesIO(stream), io.BytesIO()).receive()


def test_broken_framing_ends_the_server_with_one_line():
    with Client() as client:
        _, stderr = client.process.communicate(b"[]\n", timeout=60)
    assert stderr.decode().splitlines() == ["tilery serve: a header must be a JSON object"]
    assert client.process.returncode == 2


def test_it_ends_with_its_input():
    with Client() as client:
        assert client.process.communicate(timeout=60) == (b"", b"")
    assert client.process.returncode == 0


def test_it_ends_when_the_client_goes_during_a_launch():
    body = """
        %zero = constant <i64: 0> : tile<i64>
        %one = constant <i64: 1> : tile<i64>
        %many = constant <i64: 1000000000000> : tile<i64>
        for %i in (%zero to %many, step %one) : tile<i64> {
          %done = store_ptr_tko weak %out, %i : tile<ptr<i64>>, tile<i64> -> token
        }"""
    with Client() as client:
        args = [{"type": "ptr<i64>", "writable": True}]
        client.send(client.launch_header(kernel("%out: tile<ptr<i64>>", body), args), [bytes(8)])
        assert client.read_header() == {"output": ""}
        client.process.stdout.close()
        assert client.process.wait(timeout=60) == 1


def test_stray_output_and_bugs_in_the_vm_leave_the_protocol_whole():
    script = """import os, tilery, tilery.server
tilery.launch = lambda *args, **options: os.write(1, b"stray") / 0
tilery.server.main()"""
    with Client("-c", script) as client:
        reply, _ = client.ask(client.launch_header(kernel("", "")))
        assert client.process.communicate(timeout=60) == (b"", b"stray")
    assert reply["error"]["type"] == "InternalError"
    assert "ZeroDivisionError" in reply["error"]["message"]
