"""Turns the syntax tree into a module, by calling the parse hook for each statement."""

from __future__ import annotations

import difflib

from tilery import ir
from tilery.errors import Error, InvalidProgram, PluginError, Unsupported
from tilery.plugin.fields import Attribute, Kind
from tilery.plugin.registry import Registry
from tilery.plugin.spec import OpSpec
from tilery.plugin.syntax import Statement
from tilery.text.aliases import Aliases
from tilery.text.cursor import Cursor
from tilery.text.generic import check_signature
from tilery.text.scope import Scope
from tilery.text.source import Source
from tilery.text.statement import StatementParser
from tilery.text.tree import TOO_DEEP, Block, Leaf, Run, first_leaf, read_tree

_PREFIX = "cuda_tile."
_MOST_RESULTS = 1 << 16
# A module is the structure of a file rather than an op in it, and MLIR's own may be wrapped around it.
_WRAPPERS = ("module", "builtin.module")
_WRAPPER = OpSpec(
    "module",
    [Attribute("sym_name", Kind.SYMBOL, optional=True), Attribute("producer", Kind.STRING, optional=True)],
    syntax="($sym_name)? $body",
    regions=["body"],
)


def parse(source: str | bytes, name: str, registry: Registry) -> ir.Module:
    """Read text into a module that has yet to be verified. `name` is the file's, for diagnostics."""
    text = Source(source, name)
    _check_opening(text, registry)
    file = read_tree(text)
    builder = _Builder(Scope(text, Aliases(text, file)), registry)
    try:
        builder.fill(builder.top, file.statements)
    except RecursionError:  # deep attributes inside deep regions, each just within the limit
        raise InvalidProgram(TOO_DEEP, builder.position) from None
    builder.module.ops = builder.top.ops
    return builder.module


def _check_opening(source: Source, registry: Registry) -> None:
    """Refuse a file of another kind by its first word, however long it is."""
    first = first_leaf(source)
    if first is None or first.type in ("ALIAS", "RESULTS", "STRING"):
        return
    if first.type != "WORD":
        raise Cursor(source, [first], first.start).expected("the name of an op")
    mnemonic = first.text.removeprefix(_PREFIX)
    if mnemonic not in _WRAPPERS and mnemonic not in registry.spellings:
        raise _unsupported(mnemonic, source.location(first.start), registry)


def _unsupported(mnemonic: str, position: ir.Location | None, registry: Registry) -> Unsupported:
    mnemonic = mnemonic[:80]
    nearest = difflib.get_close_matches(mnemonic, registry.spellings, n=1, cutoff=0)
    hint = f"; the nearest known op is '{nearest[0]}'" if nearest else ""
    return Unsupported(f"unsupported op '{mnemonic}'{hint}", position)


class _Builder:
    def __init__(self, scope: Scope, registry: Registry) -> None:
        self.module = ir.Module()
        self.top = ir.Region()
        self.position: ir.Location | None = None
        self._scope = scope
        self._registry = registry
        self._implicit_ends = {spec.exits: spec for spec in reversed(registry.specs.values()) if spec.exits}

    def fill(self, region: ir.Region, runs: list[Run]) -> None:
        for run in runs:
            results = run.results
            cursor = Cursor(
                self._scope.source, run.items, results.start + len(results.text) if results else 0
            )
            if cursor.next.type == "LABEL" and not results and region is not self.top:
                self._read_label(region, cursor)
            while results or cursor.next.type != "END":
                self._add_statement(region, cursor, results)
                results = None

    def _read_label(self, region: ir.Region, cursor: Cursor) -> None:
        label = cursor.skip()
        if cursor.next.text == "(":
            if region.arguments:
                raise cursor.error("the op has already named this region's arguments")
            parameters = StatementParser(self._scope, cursor, generic=True).parameters()
            region.arguments = tuple(value for value, _ in parameters)
            self._define_arguments(region, label.start)
        cursor.expect(":")

    def _define_arguments(self, region: ir.Region, offset: int) -> None:
        for value in region.arguments:
            if value.name is not None:
                self._scope.define(value.name, (value,), offset)

    def _add_statement(self, region: ir.Region, cursor: Cursor, results: Leaf | None) -> None:
        names = _result_names(cursor, results) if results else []
        word = cursor.next
        generic = word.type == "STRING" and cursor.after_next().text == "("
        if word.type == "LABEL":
            raise cursor.error("a region holds only one block", word)
        if word.type != "WORD" and not generic:
            raise cursor.expected("the name of an op")
        cursor.skip()
        mnemonic = word.text.strip('"').removeprefix(_PREFIX)
        self.position = cursor.source.location(word.start)
        statement = Statement(mnemonic, sum(count for _, count in names), self.position)
        parser = StatementParser(self._scope, cursor, generic)
        if mnemonic in _WRAPPERS:
            if word.text == _PREFIX + "module" and cursor.next.type != "SYMBOL":
                raise cursor.expected("a symbol such as @name")
            self._unwrap(region, parser, statement)
            return
        op = self._call_hook(statement, parser)
        op.position = statement.position
        op.location = self._scope.locations.trailing(cursor) or op.location or statement.position
        for body, block in parser.bodies:
            self._fill_body(op, body, block, end_implicitly=not generic)
        if results:
            self._bind(op, names, results)
        region.ops.append(op)

    def _call_hook(self, statement: Statement, parser: StatementParser) -> ir.Op:
        try:
            op = self._registry.hook.tilery_parse(statement=statement, parser=parser)
        except (Error, RecursionError):
            raise
        except Exception as error:
            culprit = self._culprit(statement.mnemonic)
            raise PluginError(f"{culprit} failed to parse at {statement.position}: {error!r}") from error
        if op is None:
            # A plugin that only lists its ops gets their declared syntax.
            spec = self._registry.spellings.get(statement.mnemonic)
            if spec is None:
                if parser.generic:
                    check_signature(parser)
                raise _unsupported(statement.mnemonic, statement.position, self._registry)
            return parser.parse(spec, statement)
        if not isinstance(op, ir.Op) or op.name not in self._registry.specs:
            culprit = self._culprit(statement.mnemonic)
            raise PluginError(f"{culprit} did not parse {statement.position} into a declared op")
        return op

    def _culprit(self, mnemonic: str) -> str:
        spec = self._registry.spellings.get(mnemonic)
        return f"plugin '{self._registry.plugin_of[spec.name]}'" if spec else "a plugin's parse hook"

    def _unwrap(self, region: ir.Region, parser: StatementParser, statement: Statement) -> None:
        if region is not self.top or statement.result_count:
            raise parser.error("a module has no results, and can only stand at the top level")
        attributes = parser.parse(_WRAPPER, statement).attributes
        self._scope.locations.trailing(parser.cursor)
        if not region.ops:
            self.module.name = attributes["sym_name"] or self.module.name
            self.module.producer = attributes["producer"]
        for _, block in parser.bodies:
            runs = block.statements
            if runs and [item.type for item in runs[0].items] == ["LABEL", "PUNCTUATION"]:
                runs = runs[1:]
            self.fill(region, runs)

    def _fill_body(self, op: ir.Op, body: ir.Region, block: Block, end_implicitly: bool) -> None:
        with self._scope.region():
            self._define_arguments(body, block.start)
            self.fill(body, block.statements)
        specs = self._registry.specs
        catches = specs[op.name].catches
        if end_implicitly and catches and not (body.ops and specs[body.ops[-1].name].exits):
            end, place = self._implicit_ends[catches[0]], self._scope.source.location(block.closer.start)
            operands = {operand.name: () for operand in end.operands}
            body.ops.append(ir.Op(end.name, dict(operands), location=op.location, position=place))

    def _bind(self, op: ir.Op, names: list[tuple[str, int]], results: Leaf) -> None:
        named = sum(count for _, count in names)
        if named != len(op.results):
            message = f"{op.name} has {len(op.results)} results here, but the statement names {named}"
            raise self._scope.source.error(message, results.start)
        first = 0
        for name, count in names:
            self._scope.define(name, op.results[first : first + count], results.start)
            if count == 1:
                op.results[first].name = name
            first += count


def _result_names(cursor: Cursor, results: Leaf) -> list[tuple[str, int]]:
    """Each name, with the number of results that it stands for."""
    names = []
    for part in results.text[:-1].split(","):
        name, _, digits = part.partition(":")
        count = cursor.to_integer(digits.strip(), results) if digits else 1
        if not 0 < count <= _MOST_RESULTS:
            raise cursor.error(f"a name stands for 1 to {_MOST_RESULTS} results, not {count}", results)
        names.append((name.strip()[1:], count))
    return names
