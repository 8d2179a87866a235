"""Reductions and scans. Both combine neighbours in a tree, which keeps long sums accurate and gives the same
bits however blocks are batched. Strict mode shuffles the elements of a reduction first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from tilery.ops.common import arguments_problem
from tilery.ops.indexing import index_matches, interleaved
from tilery.plugin import (
    TILE,
    Apply,
    Array,
    Attribute,
    Code,
    Context,
    Effects,
    Exit,
    Family,
    Kind,
    LazyTile,
    Op,
    Operand,
    PassesOn,
    Register,
    Requests,
    Result,
    Rule,
    Run,
    Stretch,
    Target,
    along,
    any_of,
    axis_bits,
    ir,
    log2,
    merging,
    numerics,
    same_shape,
    type_list,
)


def scalars(op: Op, exit: Exit = Exit.YIELD) -> list[ir.Type]:
    return [ir.TileType((), operand.tile.element) for operand in op.variadic("operands")]


family = Family(
    "reduce",
    effects=Effects.PURE,
    batched=True,
    regions=["body"],
    catches=[Exit.YIELD],
    receives=scalars,
    pure_regions=True,
)

OPERANDS, RESULTS = Operand("operands", TILE, variadic=True), Result("results", TILE, variadic=True)
DIM, IDENTITIES = Attribute("dim", Kind.INT), Attribute("identities", Kind.ARRAY)
TYPES_AND_BODY = "identities=$identities : type($operands) -> type($results) parameters($body)"

EVENS, ODDS = slice(0, None, 2), slice(1, None, 2)
_COSTLIEST_TO_HALVE = 24


def operands_combine(op: Op) -> str | None:
    tiles, dim = [operand.tile for operand in op.variadic("operands")], op.attributes["dim"]
    if not tiles or len(tiles) != len(op.results):
        return f"expected one result for each of one or more operands, not {len(op.results)} for {len(tiles)}"
    if not 0 <= dim < tiles[0].rank:
        return f"dim {dim} is out of range for {tiles[0]}"
    identities = op.attributes["identities"]
    if len(identities) != len(tiles):
        return f"expected {len(tiles)} identities, one for each operand, not {len(identities)}"
    for index, (tile, identity) in enumerate(zip(tiles, identities)):
        # NVIDIA's verifier lets the two 16-bit floats stand for each other.
        allowed = (ir.F16, ir.BF16) if tile.element in (ir.F16, ir.BF16) else (tile.element,)
        if not isinstance(identity, ir.Scalar) or identity.type not in allowed:
            return f"identity {index} must be a number of its operand's type, {tile.element}"
    return None


def results_follow(op: Op, keeps_axis: bool) -> str | None:
    dim = op.attributes["dim"]
    tiles = [operand.tile for operand in op.variadic("operands")]
    if not keeps_axis:
        tiles = [ir.TileType(tile.shape[:dim] + tile.shape[dim + 1 :], tile.element) for tile in tiles]
    given = [result.type for result in op.results]
    return None if given == tiles else f"the results must be {type_list(tiles)}, not {type_list(given)}"


def body_takes_pairs(op: Op) -> str | None:
    wanted = [scalar for scalar in scalars(op) for _ in ("accumulator", "element")]
    return arguments_problem(op.regions[0], wanted)


def rules(keeps_axis: bool) -> list[Rule]:
    follow = partial(results_follow, keeps_axis=keeps_axis)
    return [same_shape("operands"), operands_combine, follow, body_takes_pairs]


def dependences(op: Op) -> list[set[int]]:
    """For each result, the operands that can affect it."""
    body, count = op.regions[0], len(op.results)
    if any(inner.regions for inner in body.ops):
        return [set(range(count))] * count
    feeds: defaultdict[ir.Value, set[int]] = defaultdict(set)
    for position, argument in enumerate(body.arguments):
        feeds[argument].add(position // 2)
    for inner in body.ops:
        for result in inner.results:
            feeds[result] = {position for value in inner.inputs() for position in feeds[value]}
    sources = [feeds[value] | {position} for position, value in enumerate(body.ops[-1].inputs())]
    for _ in range(count):
        sources = [{further for position in direct for further in sources[position]} for direct in sources]
    return sources


def combined(op: Op, marks: Sequence[Array]) -> list[Array]:
    return [any_of(*(marks[position] for position in sources)) for sources in dependences(op)]


@PassesOn
def reduced_marks(op: Op, operands: Sequence[Any], marks: Sequence[Any]) -> list[Array]:
    return [along(each, Axis(op).index) for each in combined(op, marks[0])]


@PassesOn
def scanned_marks(op: Op, operands: Sequence[Any], marks: Sequence[Any]) -> list[Array]:
    axis, direction = Axis(op), scan_direction(op)
    in_order = axis.take(combined(op, marks[0]), direction)
    return axis.take([merging(each).accumulate(each, axis.index) for each in in_order], direction)


def scan_direction(op: Op) -> slice:
    return slice(None, None, -1 if op.attributes["reverse"] else 1)


class Axis:
    """The axis that an op works along."""

    def __init__(self, op: Op) -> None:
        self.rank = op.variadic("operands")[0].tile.rank
        self.index = op.attributes["dim"] - self.rank
        self._after = (slice(None),) * (-self.index - 1)

    def key(self, part: slice) -> tuple[object, ...]:
        return (..., part, *self._after)

    def take(self, tiles: Sequence[Array], part: slice) -> list[Array]:
        key = self.key(part)
        return [tile[key] for tile in tiles]  # type: ignore[index]

    def combine(self, earlier: Sequence[Array], later: Sequence[Array]) -> Apply:
        """The body's arguments alternate: accumulator, element, accumulator, element."""
        return Apply([tile for pair in zip(earlier, later) for tile in pair], self.rank)

    def pair_up(self, tiles: Sequence[Array]) -> Apply:
        return self.combine(self.take(tiles, EVENS), self.take(tiles, ODDS))


def lazy_bits(op: Op) -> range:
    """The bits of an element's index that count along the axis."""
    return axis_bits(op.inputs()[0].shape, op.attributes["dim"])


def lazy_halves(code: Code, tiles: Sequence[LazyTile], bit: int) -> list[list[LazyTile]]:
    """The evens and the odds. Each has the code of the whole tile, so a costly one is kept first."""
    if max(tile.cost for tile in tiles) > _COSTLIEST_TO_HALVE:
        tiles = code.keep(*tiles)
    others = [each for each in range(log2(tiles[0].size)) if each != bit]
    return [[tile.picked(others, side << bit) for tile in tiles] for side in (0, 1)]


def lazy_combination(code: Code, earlier: Sequence[LazyTile], later: Sequence[LazyTile]) -> list[LazyTile]:
    return code.apply(*(tile for pair in zip(earlier, later) for tile in pair))


def lower_reduce(code: Code, tiles: Sequence[LazyTile]) -> Sequence[LazyTile]:
    bits = lazy_bits(code.op)
    for _ in bits:
        tiles = lazy_combination(code, *lazy_halves(code, tiles, bits.start))
    return code.keep(*tiles) if len(tiles) > 1 else tiles


@family.op(
    "reduce",
    [OPERANDS, DIM, IDENTITIES, RESULTS],
    opcode=88,
    syntax=f"$operands dim=$dim {TYPES_AND_BODY}",
    rules=rules(keeps_axis=False),
    undefined=reduced_marks,
    takes_target=True,
    lower=lower_reduce,
)
def reduce(op: Op, target: Target) -> Run:
    """Combine the elements along an axis."""
    axis, shortcut = Axis(op), one_pass_reduction(op)
    order = None if target.seed is None else shuffled(target.seed, op.inputs()[0].shape[axis.index])

    def run(context: Context, tiles: tuple[Array, ...]) -> Requests:
        if order is not None:
            tiles = tuple(tile.take(order, axis.index, mode="wrap") for tile in tiles)
        if shortcut and (result := shortcut(tiles[0], axis.index)) is not None:
            return (result,)
        while tiles[0].shape[axis.index] > 1:
            tiles = yield axis.pair_up(tiles)
        return tuple(tile.squeeze(axis.index) for tile in tiles)

    return run


def shuffled(seed: int, length: int) -> Array:
    """A GPU combines the elements in an order of its own, which is the same each time."""
    return np.random.default_rng([seed, length]).permutation(length)


def one_pass_reduction(op: Op) -> Callable[[Array, int], Array | None] | None:
    """A quicker way to the same bits, if the body is one float sum, maximum or minimum."""
    body = op.regions[0]
    if len(body.ops) != 2 or len(body.arguments) != 2:
        return None
    step, end = body.ops
    if step.name not in ("addf", "maxf", "minf") or step.attributes["flush_to_zero"]:
        return None
    if set(step.inputs()) != set(body.arguments) or end.inputs() != list(step.results):
        return None
    if step.name == "addf":
        return numerics.reduce_sum if step.attributes["rounding_mode"] == "nearest_even" else None
    return partial(numerics.reduce_extreme, largest=step.name == "maxf")


def lower_scan(code: Code, tiles: Sequence[LazyTile]) -> Sequence[LazyTile]:
    bits = lazy_bits(code.op)
    flipped = sum(1 << bit for bit in bits) if code.op.attributes["reverse"] else 0

    def in_order(tiles: Sequence[LazyTile]) -> list[LazyTile]:
        return [code.rearrange(tile, range(log2(tile.size)), flipped) for tile in tiles]

    return in_order(lazy_prefixes(code, in_order(tiles), bits))


@family.op(
    "scan",
    [OPERANDS, DIM, Attribute("reverse", Kind.BOOL), IDENTITIES, RESULTS],
    opcode=94,
    syntax=f"$operands dim=$dim reverse=$reverse {TYPES_AND_BODY}",
    rules=rules(keeps_axis=True),
    undefined=scanned_marks,
    lower=lower_scan,
)
def scan(op: Op) -> Run:
    """Combine each element along an axis with all before it."""
    axis, direction = Axis(op), scan_direction(op)

    def run(context: Context, tiles: tuple[Array, ...]) -> Requests:
        scanned = yield from prefixes(axis, axis.take(tiles, direction))
        return tuple(axis.take(scanned, direction))

    return run


def prefixes(axis: Axis, tiles: Sequence[Array]) -> Requests:
    """Scan the sums of pairs, which gives every odd position, and take each even one a step from there."""
    length = tiles[0].shape[axis.index]
    if length == 1:
        return tiles
    odds = yield from prefixes(axis, (yield axis.pair_up(tiles)))
    parts = [(slice(0, 1), axis.take(tiles, slice(0, 1))), (ODDS, odds)]
    if length > 2:
        later_evens = slice(2, None, 2)
        parts.append(
            (later_evens, (yield axis.combine(axis.take(odds, slice(-1)), axis.take(tiles, later_evens))))
        )
    results = []
    for i, tile in enumerate(tiles):
        batch = np.broadcast_shapes(*(values[i].shape[: -axis.rank] for _, values in parts))
        results.append(np.empty(batch + tile.shape[-axis.rank :], tile.dtype))
        for positions, values in parts:
            results[i][axis.key(positions)] = values[i]  # type: ignore[index]
    return results


def lazy_prefixes(code: Code, tiles: Sequence[LazyTile], bits: range) -> Sequence[LazyTile]:
    if not bits:
        return tiles
    evens, odds = lazy_halves(code, code.keep(*tiles), bits.start)
    odds = code.keep(*lazy_prefixes(code, lazy_combination(code, evens, odds), bits[:-1]))
    if len(bits) > 1:
        is_first = index_matches(code, evens[0].size, bits[:-1], 0)
        later = lazy_combination(code, [delayed(tile, 1 << bits.start) for tile in odds], evens)
        evens = code.keep(
            *(code.map(old.kind, Register.select, is_first, old, new) for old, new in zip(evens, later))
        )
    return [interleaved(code, *pair, bits.start) for pair in zip(evens, odds)]


def delayed(kept: LazyTile, distance: int) -> LazyTile:
    """Each element is the one so far before it. The first few are anything."""

    def compute(at: Stretch) -> Register:
        start = at.start.builder.intrinsic("smax", at.start - distance, -at.lanes)
        return kept.read(at.moved(start, at.lanes))

    return LazyTile(kept.size, kept.kind, compute, 2)
