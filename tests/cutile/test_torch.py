import pytest
from support.cutile_kernels import copy, copy_matrix, ct, output_of

import tilery

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("dtype", ["bool", "int64", "uint16", "float16", "bfloat16", "float8_e5m2"])
def test_dtypes(dtype):
    source = torch.arange(8).to(getattr(torch, dtype))
    target = torch.zeros_like(source)
    ct.launch(None, (2,), copy, (source, target, 4))
    assert target.tolist() == source.tolist()


def test_views_of_tensors_that_require_a_gradient():
    source = torch.nn.Parameter(torch.arange(64.0).reshape(8, 8))
    target = torch.zeros(8, 8, requires_grad=True)
    ct.launch(None, (1,), copy_matrix, (source.T[1:], target[:7]))
    assert target.tolist() == [*source.T[1:].tolist(), [0] * 8]


def test_a_tensor_can_still_be_resized():
    target = torch.zeros(4)
    ct.launch(None, (1,), copy, (torch.ones(4), target, 4))
    assert target.resize_(1000)[:4].tolist() == [1] * 4


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 0)])
def test_an_empty_tensor_has_no_address(shape):
    @ct.kernel
    def columns(x, out):
        ct.scatter(out, 0, x.shape[1])

    out = torch.ones(1, dtype=torch.int32)
    ct.launch(None, (1,), columns, (torch.empty(shape), out))
    assert out.item() == shape[1]


COMPILED = """
import torch
{}
from support.cutile_kernels import copy, ct
import tilery.cpu

alias, graphs = ct.launch, []

def backend(graph, inputs):
    graphs.append(graph)
    return graph

def step(x):
    doubled, out = x * 2, torch.empty_like(x)
    alias(None, (len(x) // 4,), copy, (doubled, out, 4))
    return out + 1

for size in (8, 8, 12):
    assert torch.compile(step, backend=backend)(torch.ones(size)).tolist() == [3] * size
    assert size == 12 or len(graphs) == 2, graphs

torch.compiler.reset()
try:
    torch.compile(step, backend=backend, fullgraph=True)(torch.ones(8))
except torch._dynamo.exc.Unsupported:
    print("refused")
"""


@pytest.mark.parametrize("before", ["", "import torch._dynamo"])
def test_torch_compile_breaks_its_graph_at_the_first_launch_too(tmp_path, before):
    assert output_of(tmp_path, COMPILED.format(before)) == "refused\n"


def test_a_bare_launch_takes_bfloat16():
    source = """
        entry @double(%p: tile<ptr<bf16>>) {
          %x, %t = load_ptr_tko weak %p : tile<ptr<bf16>> -> tile<bf16>, token
          %y = addf %x, %x : tile<bf16>
          %u = store_ptr_tko weak %p, %y token=%t : tile<ptr<bf16>>, tile<bf16> -> token
        }"""
    x = torch.full((1,), 1.5, dtype=torch.bfloat16)
    tilery.launch(source, (1,), [x])
    assert x.item() == 3
