"""Stores and atomics. Each has a buffer to itself, so a wrong buffer points at one statement."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from parity.random_kernels import pointers, views
from parity.random_kernels.arithmetic import small_integers
from parity.random_kernels.tiles import NUMBERS, Tile, Value, dtype_of, random_shape
from parity.random_kernels.writer import Writer, commas, types_of

_COMMUTATIVE = ("add", "add", "and", "or", "xor", "max", "min", "umax", "umin")


def random_tile(w: Writer, element: str | None = None) -> Tile:
    """More often than not, the shape of a value in scope, so that values are used again."""
    if w.in_scope and w.chance(0.6) and (shape := w.pick(*w.in_scope).type).size <= 32:
        return shape.of(element or w.pick(*NUMBERS))
    size = w.pick(1, 4, 8, 8, 16, 16, 32, 32, 64, 128)
    return Tile(element or w.pick(*NUMBERS), random_shape(w.random, size) if size > 1 else ())


def _output(w: Writer, element: str) -> Callable[[int], Value]:
    def allocate(count: int) -> Value:
        return w.buffer(element, (np.arange(count) % 61 - 20).astype(dtype_of(element)), is_output=True)

    return allocate


def store(w: Writer, value: Value) -> None:
    """Sometimes what was there is loaded first, and is still of use after it has been overwritten."""
    tile, swaps, old = value.type, w.chance(0.15), None
    if tile.rank and w.chance(0.55):
        view = views.own_tile(w, tile, _output(w, tile.element), padded=swaps)
        if swaps:
            old = views.read(w, view, tile, ordered=True)
        w.access(f"store_view_tko weak {value}, {view.place}", f"{tile}, {view.types}")
    else:
        place = pointers.own_elements(w, tile.shape, _output(w, tile.element))
        if swaps:
            old = pointers.read(w, place, tile, ordered=True)
        operands = place.operands(value)
        w.access(f"store_ptr_tko weak {commas(operands)}", types_of(operands))
    if old:
        store(w, old)


def _modify(w: Writer, place: pointers.Pointers, mode: str, value: Value) -> Value:
    operands, old = place.operands(value), w.new(value.type)
    operation = f"atomic_rmw_tko relaxed device {operands[0]}, {mode}, {commas(operands[1:])}"
    w.access(operation, types_of(operands), old)
    return old


def contended_atomic(w: Writer) -> None:
    """Many blocks and elements update the same words, in a way that commutes."""
    tile = random_tile(w, w.pick("i32", "i32", "i64", "f32"))
    mode, value = (
        ("addf", small_integers(w, tile)) if tile.is_float else (w.pick(*_COMMUTATIVE), w.value(tile))
    )
    if tile.rank and w.chance(0.25):
        view = views.shared_tile(w, tile, _output(w, tile.element))
        w.access(f"atomic_red_view_tko relaxed device {view.place}, {mode}, {value}", f"{tile}, {view.types}")
    else:
        _modify(w, pointers.anywhere(w, tile.shape, _output(w, tile.element)), mode, value)


def private_atomic(w: Writer) -> None:
    """Each element has a word to itself, so the old values are determined too."""
    tile = random_tile(w, w.pick("i32", "i64"))
    value, place = w.value(tile), pointers.own_elements(w, tile.shape, _output(w, tile.element))
    if w.chance(0.7):
        old = _modify(w, place, w.pick("xchg", "xchg", *_COMMUTATIVE), value)
    else:
        expected = w.resize(w.binary("subi", w.iota(tile.shape), w.pick(20, 12)), tile.element)
        operation = f"atomic_cas_tko relaxed device {commas(place.operands(expected, value))}"
        w.access(operation, types_of(place.operands(value)), old := w.new(tile))
    store(w, w.select(place.mask, old, 0) if place.mask else old)
