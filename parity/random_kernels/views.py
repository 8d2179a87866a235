"""Loads and stores through ragged, strided and transposed views."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from parity.random_kernels.tiles import INDEX, Tile, Value, random_numbers
from parity.random_kernels.writer import Writer, commas


@dataclass(frozen=True)
class View:
    name: str
    type: str
    indices: Sequence[Value]

    @property
    def place(self) -> str:
        return f"{self.name}[{commas(self.indices)}]"

    @property
    def types(self) -> str:
        types = [index.type for index in self.indices]
        return commas([self.type, *(types if len(set(types)) > 1 else types[:1])])


def _ragged(w: Writer, count: int, step: int) -> int:
    """An extent that holds `count` tiles, the last of them perhaps only in part."""
    return count * step - w.pick(0, w.random.randrange(step), w.random.randrange(step))


def _tensor(w: Writer, extents: Sequence[int], allocate: Callable[[int], Value]) -> tuple[str, str]:
    """A tensor view, its axes in any order in memory and perhaps with gaps, in a tight buffer."""
    axes, strides = list(range(len(extents)))[::-1], [0] * len(extents)
    if w.chance(0.3):
        w.random.shuffle(axes)
    stride = w.pick(1, 1, 1, 2)
    for axis in axes:
        strides[axis] = stride
        stride = stride * extents[axis] + w.pick(0, 0, 1, 3)
    start = w.pick(0, 0, 1, 3)
    base = allocate(start + 1 + sum((extent - 1) * stride for extent, stride in zip(extents, strides)))
    if start:
        base = w.op(
            base.type, f"offset {base}, {w.constant(INDEX, start)} : {base.type}, {INDEX} -> {base.type}"
        )
    sizes = [w.parameter(size) if w.chance(0.5) else size for size in (*extents, *strides)]
    known = [str(size) if isinstance(size, int) else "?" for size in sizes]
    rank, element = len(extents), base.type.element.removeprefix("ptr<").removesuffix(">")
    name, type = (
        w.name(),
        f"tensor_view<{'x'.join(known[:rank])}x{element}, strides=[{','.join(known[rank:])}]>",
    )
    operands = f"{base}, shape = [{commas(sizes[:rank])}], strides = [{commas(sizes[rank:])}]"
    w.line(f"{name} = make_tensor_view {operands} : {f'{INDEX} -> ' * ('?' in known)}{type}")
    return name, type


def _view(
    w: Writer,
    kind: str,
    tile: Tile,
    extents: Sequence[int],
    allocate: Callable[[int], Value],
    indices: Sequence[Value],
    options: Sequence[str] = (),
    sparse_axis: int | None = None,
) -> View:
    """`extents` are along the tile's axes."""
    axes, after = list(range(tile.rank)), []
    if sparse_axis is not None:
        after.append(f"sparse_dim={sparse_axis}")
    elif tile.rank > 1 and w.chance(0.25):
        w.random.shuffle(axes)
        after.append(f"dim_map={axes}")
    tensor, tensor_type = _tensor(w, [extents[axes.index(axis)] for axis in range(tile.rank)], allocate)
    parts = commas((f"tile=({'x'.join(map(str, tile.shape))})", *options, tensor_type, *after))
    view = View(w.name(), f"{kind}<{parts}>", indices)
    w.line(f"{view.name} = make_{kind} {tensor} : {view.type}")
    return view


def padding(w: Writer, tile: Tile) -> str:
    special = ("neg_zero", "nan", "pos_inf", "neg_inf") * tile.is_float
    return f"padding_value = {w.pick('zero', 'zero', *special)}"


def load(w: Writer, tile: Tile) -> Value | None:
    """A tile of an input. The indices are in range, but the tile may overhang."""
    if not tile.rank or tile.element == "i1":
        return None

    def allocate(count: int) -> Value:
        return w.buffer(tile.element, random_numbers(w.random, tile.element, count))

    counts = [w.pick(1, 2, 3 if tile.rank > 1 else 5) for _ in tile.shape]
    kind = w.pick(*["partition_view"] * 5, "strided_view", *["gather_scatter_view"] * (tile.rank == 2))
    steps, options, sparse_axis = list(tile.shape), [padding(w, tile)], None
    if kind == "strided_view":
        steps = [w.random.randint(1, extent + 2) for extent in tile.shape]
        options.insert(0, f"traversal_strides={steps}")
    extents = [_ragged(w, count, step) for count, step in zip(counts, steps)]
    indices = [w.varying(bound) for bound in (extents if kind == "gather_scatter_view" else counts)]
    if kind == "gather_scatter_view":
        sparse_axis = w.pick(0, 1)
        rows = w.value(INDEX.shaped(tile.shape[sparse_axis]))
        indices[sparse_axis] = w.binary("remi", rows, extents[sparse_axis], "unsigned")
    return read(w, _view(w, kind, tile, extents, allocate, indices, options, sparse_axis), tile)


def read(w: Writer, view: View, tile: Tile, ordered: bool = False) -> Value:
    value = w.new(tile)
    w.access(f"load_view_tko weak {view.place}", view.types, value, ordered)
    return value


def own_tile(w: Writer, tile: Tile, allocate: Callable[[int], Value], padded: bool) -> View:
    """A tile of a new buffer that is this block's alone."""
    width = w.grid[0]
    places = [(w.block, w.blocks)]
    if tile.rank > 1 and len(w.grid) > 1 and w.chance(0.7):
        places = [(w.ids[0], width), (w.row, w.blocks // width)]
    elif w.chance(0.2):
        places = [(w.binary("subi", w.constant(INDEX, w.blocks - 1), w.block), w.blocks)]
    places += [(w.constant(INDEX, 0), 1) for _ in range(tile.rank - len(places))]
    w.random.shuffle(places)
    extents = [_ragged(w, count, step) for (_, count), step in zip(places, tile.shape)]
    indices = [index for index, _ in places]
    return _view(w, "partition_view", tile, extents, allocate, indices, [padding(w, tile)] * padded)


def shared_tile(w: Writer, tile: Tile, allocate: Callable[[int], Value]) -> View:
    """One of a few tiles of a new buffer."""
    counts = [w.pick(1, 2) for _ in tile.shape]
    extents = [_ragged(w, count, step) for count, step in zip(counts, tile.shape)]
    return _view(w, "partition_view", tile, extents, allocate, [w.varying(count) for count in counts])
