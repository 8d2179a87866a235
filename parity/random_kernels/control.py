"""Statements, and branches and loops that differ between blocks. Every loop is bounded by its counter."""

from __future__ import annotations

from collections.abc import Sequence

from parity.random_kernels import writes
from parity.random_kernels.tiles import CONDITION, INDEX, Tile, Value
from parity.random_kernels.writer import Rule, Writer, commas, types_of

_DEEPEST_NESTING = 3


def statement(w: Writer) -> None:
    w.fuel -= 1
    kind = w.random.random()
    if kind < 0.15:
        writes.contended_atomic(w)
    elif kind < 0.22:
        writes.private_atomic(w)
    else:
        writes.store(w, w.value(writes.random_tile(w)))


def _condition(w: Writer, one_in: int) -> Value:
    if w.fuel > 0 and w.chance(0.15):
        return w.value(CONDITION)
    return w.compare("equal", w.varying(one_in), w.random.randrange(one_in))


def maybe_leave(w: Writer, probability: float) -> None:
    """Some blocks return, break or continue here."""
    if w.exits and w.chance(probability):
        with w.region(f"if {_condition(w, w.pick(2, 3, 5, 7))}"):
            if w.fuel > 0 and w.chance(0.2):
                statement(w)
            w.pick(*w.exits.values())()


def _body(w: Writer, tiles: Sequence[Tile], leaving: float) -> list[Value]:
    maybe_leave(w, leaving)
    values = [w.value(tile) for tile in tiles]
    if w.chance(0.2 if w.fuel > 0 else 0.08):
        statement(w)
    maybe_leave(w, leaving)
    return values


def _hand_on(w: Writer, terminator: str, values: Sequence[Value]) -> None:
    w.line(f"{terminator} {commas([*values, w.token])} : {_types(values)}")


def _types(values: Sequence[Value]) -> str:
    return f"{types_of(values)}, token"


def _latest(w: Writer, values: Sequence[Value]) -> list[Value]:
    """For each value, the newest in scope of its type."""
    return [next(other for other in w.in_scope[::-1] if other.type == value.type) for value in values]


def _advance(w: Writer, carried: Sequence[Value]) -> list[Value]:
    """The next trip's values, each of which depends on this trip's."""
    w.in_scope += carried
    fresh = _body(w, [value.type for value in carried], leaving=0.3)
    return [
        w.binary("subf" if old.type.is_float else w.pick("xori", *["subi"] * old.type.is_integer), new, old)
        for old, new in zip(carried, fresh)
    ]


def _initial(w: Writer, tile: Tile) -> list[Value]:
    return [w.value(each) for each in (tile, *[writes.random_tile(w)] * w.chance(0.15))]


def _bindings(w: Writer, carried: Sequence[Value], initial: Sequence[Value], token: str) -> str:
    return f"iter_values({commas(f'{a} = {b}' for a, b in zip([*carried, token], [*initial, w.token]))})"


def _finish(w: Writer, results: Sequence[Value], token: str) -> Value:
    w.token = token
    for extra in results[1:]:
        writes.store(w, extra)
    return results[0]


def branch(w: Writer, tile: Tile) -> Value | None:
    if w.nesting >= _DEEPEST_NESTING:
        return None
    condition, result, token = _condition(w, w.pick(2, 2, 3)), w.new(tile), w.name()
    for head in (f"{result}, {token} = if {condition} -> ({_types([result])})", "else"):
        with w.region(head):
            _hand_on(w, "yield", _body(w, [tile], leaving=0.12))
    return _finish(w, [result], token)


def counted_loop(w: Writer, tile: Tile) -> Value | None:
    if w.nesting >= _DEEPEST_NESTING - 1:
        return None
    initial, element, unsigned = _initial(w, tile), w.pick("i32", "i32", "i32", "i64"), w.chance(0.15)
    lower = w.varying(3) if w.chance(0.4) else w.constant(INDEX, w.pick(0, 0, 1 if unsigned else -2))
    upper = w.varying(w.pick(4, 7)) if w.chance(0.8) else w.parameter(w.pick(0, 1, 4))
    step = w.binary("addi", w.varying(3), 1) if w.chance(0.25) else w.constant(INDEX, w.pick(1, 1, 2))
    lower, upper, step = (w.resize(bound, element) for bound in (lower, upper, step))
    results, carried = ([w.new(value.type) for value in initial] for _ in range(2))
    counter, token, inner_token = w.new(lower.type), w.name(), w.name()
    bounds = f"{'unsigned ' * unsigned}{counter} in ({lower} to {upper}, step {step}) : {counter.type}"
    bindings = _bindings(w, carried, initial, inner_token)
    with w.region(f"{commas([*results, token])} = for {bounds} {bindings} -> ({_types(results)})"):
        w.token = inner_token
        w.counters.append(w.resize(counter, "i32"))
        w.exits = {"continue": lambda: _hand_on(w, "continue", _latest(w, carried))}
        _hand_on(w, "continue", _advance(w, carried))
    return _finish(w, results, token)


def open_loop(w: Writer, tile: Tile) -> Value | None:
    if w.nesting >= _DEEPEST_NESTING - 1:
        return None
    initial, trips, first = _initial(w, tile), w.varying(w.pick(3, 6)), w.constant(INDEX, 0)
    results, carried = ([w.new(value.type) for value in initial] for _ in range(2))
    counter, token, inner_token = w.new(INDEX), w.name(), w.name()
    bindings = _bindings(w, [counter, *carried], [first, *initial], inner_token)
    types = f"{_types([counter, *carried])} -> {_types(results)}"
    with w.region(f"{commas([*results, token])} = loop {bindings} : {types}"):
        w.token = inner_token
        with w.region(f"if {w.compare('greater_than_or_equal', counter, trips)}"):
            _hand_on(w, "break", carried)
        following = w.binary("addi", counter, 1)
        w.counters.append(counter)
        w.exits["break"] = lambda: _hand_on(w, "break", _latest(w, carried))
        w.exits["continue"] = lambda: _hand_on(w, "continue", [following, *_latest(w, carried)])
        _hand_on(w, "continue", [following, *_advance(w, carried)])
    return _finish(w, results, token)


RULES: dict[Rule, int] = {branch: 9, counted_loop: 7, open_loop: 7}
