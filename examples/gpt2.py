"""GPT-2 small as cuTile kernels, with the real weights from Hugging Face.

    pip install ".[gpt2]"
    python examples/gpt2.py "The meaning of life is" --tokens 12

It continues the prompt greedily, then compares its logits with those of the `transformers` model.
"""

import tilery.cpu  # noqa: F401

import argparse
import sys
from collections.abc import Callable

import cuda.tile as ct
import numpy as np

MODEL = "openai-community/gpt2"
LAYERS, HEADS, HEAD_SIZE, WIDTH, CONTEXT = 12, 12, 64, 768, 1024
PADDED_WIDTH = 1024
TOLERANCE = 1e-3
ZERO = ct.PaddingMode.ZERO
Int, Flag = ct.Constant[int], ct.Constant[bool]


@ct.kernel
def embed(tokens, token_table, position_table, out):
    position = ct.bid(0)
    token = ct.load(tokens, (position,), ())
    row = ct.load(token_table, (token, 0), (1, PADDED_WIDTH))
    ct.store(out, (position, 0), row + ct.load(position_table, (position, 0), (1, PADDED_WIDTH)))


@ct.kernel
def layer_norm(x, weight, bias, out):
    row = ct.load(x, (ct.bid(0), 0), (1, PADDED_WIDTH), padding_mode=ZERO)
    inside = ct.arange(PADDED_WIDTH, dtype=ct.int32) < WIDTH
    centred = ct.where(inside, row - ct.sum(row, 1, keepdims=True) / WIDTH, 0.0)
    normal = centred * ct.rsqrt(ct.sum(centred * centred, 1, keepdims=True) / WIDTH + 1e-5)
    scaled = normal * ct.load(weight, (0,), (PADDED_WIDTH,)) + ct.load(bias, (0,), (PADDED_WIDTH,))
    ct.store(out, (ct.bid(0), 0), scaled)


def product_tile(x, weight, rows, columns):
    """This block's tile of `x @ weight`."""
    depth = 128
    total = ct.zeros((rows, columns), ct.float32)
    for k in range(ct.num_tiles(x, 1, (rows, depth))):
        left = ct.load(x, (ct.bid(1), k), (rows, depth), padding_mode=ZERO)
        right = ct.load(weight, (k, ct.bid(0)), (depth, columns), padding_mode=ZERO)
        total = ct.mma(left, right, total)
    return total


@ct.kernel
def linear(x, weight, bias, out, ROWS: Int, COLUMNS: Int, GELU: Flag, ADD_TO_OUT: Flag):
    y = product_tile(x, weight, ROWS, COLUMNS) + ct.load(bias, (ct.bid(0),), (COLUMNS,))
    if GELU:  # the tanh form, written as a sigmoid
        y = y / (1.0 + ct.exp(-1.5957691216057308 * (y + 0.044715 * y * y * y)))
    if ADD_TO_OUT:
        y += ct.load(out, (ct.bid(1), ct.bid(0)), (ROWS, COLUMNS))
    ct.store(out, (ct.bid(1), ct.bid(0)), y)


@ct.kernel
def unembed(x, weight, out, ROWS: Int, COLUMNS: Int):
    ct.store(out, (ct.bid(1), ct.bid(0)), product_tile(x, weight, ROWS, COLUMNS))


@ct.kernel
def causal_attention(qkv, out, ROWS: Int):
    me, head = ct.bid(0), ct.bid(1)
    shape, lanes = (ROWS, HEAD_SIZE), ct.arange(ROWS, dtype=ct.int32)
    queries = ct.load(qkv, (me, head), shape, padding_mode=ZERO) * HEAD_SIZE**-0.5
    top = ct.full((ROWS, 1), -1e30, ct.float32)
    total, mixed = ct.zeros((ROWS, 1), ct.float32), ct.zeros(shape, ct.float32)
    for j in range(me + 1):
        keys = ct.load(qkv, (j, HEADS + head), shape, padding_mode=ZERO)
        values = ct.load(qkv, (j, 2 * HEADS + head), shape, padding_mode=ZERO)
        scores = ct.mma(queries, keys.transpose(), ct.zeros((ROWS, ROWS), ct.float32))
        if j == me:
            scores = ct.where(lanes[:, None] >= lanes[None, :], scores, -1e30)
        new_top = ct.maximum(top, ct.max(scores, 1, keepdims=True))
        weights, shrink = ct.exp(scores - new_top), ct.exp(top - new_top)
        total = total * shrink + ct.sum(weights, 1, keepdims=True)
        mixed = ct.mma(weights, values, mixed * shrink)
        top = new_top
    ct.store(out, (me, head), mixed / total)


class GPT2:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = weights
        self.output_weight = np.ascontiguousarray(weights["wte.weight"].T)

    def logits(self, tokens: list[int], last_only: bool = False) -> np.ndarray:
        x = np.empty((len(tokens), WIDTH), np.float32)
        tables = self.weights["wte.weight"], self.weights["wpe.weight"]
        ct.launch(None, (len(x),), embed, (np.array(tokens, np.int32), *tables, x))
        for layer in range(LAYERS):
            qkv = self._linear(self._norm(x, f"h.{layer}.ln_1"), f"h.{layer}.attn.c_attn")
            self._linear(self._attend(qkv), f"h.{layer}.attn.c_proj", add_to=x)
            hidden = self._linear(self._norm(x, f"h.{layer}.ln_2"), f"h.{layer}.mlp.c_fc", gelu=True)
            self._linear(hidden, f"h.{layer}.mlp.c_proj", add_to=x)
        x = self._norm(x[-1:] if last_only else x, "ln_f")
        out = np.empty((len(x), self.output_weight.shape[1]), np.float32)
        grid, tile = _tiling(out)
        ct.launch(None, grid, unembed, (x, self.output_weight, out, *tile))
        return out

    def _parameters(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _norm(self, x: np.ndarray, name: str) -> np.ndarray:
        out = np.empty_like(x)
        ct.launch(None, (len(x),), layer_norm, (x, *self._parameters(name), out))
        return out

    def _linear(
        self, x: np.ndarray, name: str, gelu: bool = False, add_to: np.ndarray | None = None
    ) -> np.ndarray:
        weight, bias = self._parameters(name)
        out = np.empty((len(x), len(bias)), np.float32) if add_to is None else add_to
        grid, tile = _tiling(out)
        ct.launch(None, grid, linear, (x, weight, bias, out, *tile, gelu, add_to is not None))
        return out

    def _attend(self, qkv: np.ndarray) -> np.ndarray:
        out, rows = np.empty((len(qkv), WIDTH), np.float32), 64
        ct.launch(None, (ct.cdiv(len(qkv), rows), HEADS), causal_attention, (qkv, out, rows))
        return out


def _tiling(out: np.ndarray) -> tuple[tuple[int, int], tuple[int, int]]:
    rows, columns = 32 if len(out) <= 32 else 128, 128
    return (ct.cdiv(out.shape[1], columns), ct.cdiv(len(out), rows)), (rows, columns)


def load_model() -> GPT2:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    return GPT2(load_file(hf_hub_download(MODEL, "model.safetensors")))


def load_reference() -> Callable[[list[int]], np.ndarray]:
    """A function from tokens to the logits of the PyTorch model."""
    import torch
    from transformers import GPT2LMHeadModel

    model = GPT2LMHeadModel.from_pretrained(MODEL).eval()
    return torch.no_grad()(lambda tokens: model(torch.tensor([tokens]), use_cache=False).logits[0].numpy())


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("prompt", nargs="?", default="The meaning of life is")
    parser.add_argument("--tokens", type=int, default=12, help="how many to generate")
    options = parser.parse_args()
    try:
        from tokenizers import Tokenizer

        tokenizer, model, reference = Tokenizer.from_pretrained(MODEL), load_model(), load_reference()
    except ImportError as error:
        sys.exit(f'{error}. In the checkout, run: pip install ".[gpt2]"')
    tokens = tokenizer.encode(options.prompt).ids
    if not tokens or len(tokens) + options.tokens > CONTEXT:
        parser.error(f"the prompt must not be empty, and with what is generated must fit {CONTEXT} tokens")
    for _ in range(options.tokens):
        tokens.append(int(model.logits(tokens, last_only=True).argmax()))
    print(tokenizer.decode(tokens))
    difference = np.abs(model.logits(tokens) - reference(tokens)).max()
    print(f"largest difference from the reference logits: {difference:.1e} (tolerance {TOLERANCE})")
    return 0 if difference <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
