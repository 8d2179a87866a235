"""Turns the syntax tree into a module, by calling the parse hook for each statement."""

from __future__ import annotations

import difflib
from contextlib import suppress

from tilery import ir
from tilery.errors import Error, InvalidProgram, PluginError, Unsupported
from tilery.plugin.fields import Attribute, Kind
from tilery.plugin.registry import Registry
from tilery.plugin.spec import OpSpec
from tilery.plugin.syntax import Statement
from tilery.text.cursor import Cursor
from tilery.text.reader import Reader
from tilery.text.scope import ValueScope
from tilery.text.source import Source
from tilery.text.statement import StatementParser
from tilery.text.transformer import UnknownType
from tilery.text.tree import TOO_DEEP, Token, Tree, first_token, read_tree, subtrees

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


def parse(content: str | bytes, name: str, registry: Registry) -> ir.Module:
    """Read text into a module that has yet to be verified. `name` is the file's, for diagnostics."""
    source = Source(content, name)

    def check_first(token: Token) -> None:
        """Refuse a file of another kind by its first word, however long it is."""
        mnemonic = token.removeprefix(_PREFIX)
        if token.type == "WORD" and mnemonic not in _WRAPPERS and mnemonic not in registry.spellings:
            raise _unsupported(mnemonic, source.location(token.start_pos), registry)

    parts = read_tree(source, check_first=check_first).children
    builder = _Builder(source, Reader(source, [part for part in parts if part.data == "alias"]), registry)
    try:
        builder.fill(builder.top, [part for part in parts if part.data == "statement"])
    except RecursionError:  # deep attributes inside deep regions, each just within the limit
        raise InvalidProgram(TOO_DEEP, builder.position) from None
    builder.module.ops = builder.top.ops
    return builder.module


def _unsupported(mnemonic: str, position: ir.Location | None, registry: Registry) -> Unsupported:
    mnemonic = mnemonic[:80]
    nearest = difflib.get_close_matches(mnemonic, registry.spellings, n=1, cutoff=0)
    hint = f"; the nearest known op is '{nearest[0]}'" if nearest else ""
    return Unsupported(f"unsupported op '{mnemonic}'{hint}", position)


class _Builder:
    def __init__(self, source: Source, reader: Reader, registry: Registry) -> None:
        self.module = ir.Module()
        self.top = ir.Region()
        self.position: ir.Location | None = None
        self._source = source
        self._scope = ValueScope(source)
        self._reader = reader
        self._registry = registry
        self._implicit_ends = {spec.exits: spec for spec in reversed(registry.specs.values()) if spec.exits}

    def fill(self, region: ir.Region, statements: list[Tree]) -> None:
        for statement in statements:
            items = statement.children
            if statement.data == "label":
                self._read_label(region, *subtrees(statement))
                continue
            results = items[0] if first_token(items[0]).type == "RESULTS" else None
            cursor = Cursor(self._source, items[1:] if results else items, items[0])
            while cursor.token.type != "END":
                self._add_statement(region, cursor, results)
                results = None

    def _read_label(self, region: ir.Region, parameters: Tree | None = None) -> None:
        if parameters is not None:
            offset = first_token(parameters).start_pos
            if region.arguments or region is self.top:
                raise self._source.error("the op has already named this region's arguments", offset)
            region.arguments = tuple(value for value, _ in self._reader.parameters(parameters))
            self._define_arguments(region, offset)

    def _define_arguments(self, region: ir.Region, offset: int) -> None:
        for value in region.arguments:
            if value.name is not None:
                self._scope.define(value.name, (value,), offset)

    def _add_statement(self, region: ir.Region, cursor: Cursor, results: Token | None) -> None:
        names = self._result_names(results) if results else []
        word, generic = cursor.token, cursor.next if cursor.at("generic") else None
        if word.type == "LABEL":
            raise cursor.error("a region holds only one block", word)
        if word.type != "WORD" and not generic:
            raise cursor.expected("the name of an op")
        cursor.skip()
        mnemonic = word.value.strip('"').removeprefix(_PREFIX)
        self.position = self._source.location(word.start_pos)
        statement = Statement(mnemonic, sum(count for _, count in names), self.position)
        parser = StatementParser(self._scope, self._reader, cursor, generic)
        if mnemonic in _WRAPPERS:
            if word.value == _PREFIX + "module" and cursor.token.type != "SYMBOL":
                raise cursor.expected("a symbol such as @name")
            self._unwrap(region, parser, statement)
            return
        op = self._call_hook(statement, parser)
        op.position = statement.position
        op.location = self._trailing_location(cursor) or op.location or statement.position
        for inner, tree in parser.unfilled:
            self._fill_region(op, inner, tree, end_implicitly=not generic)
        if results:
            self._bind(op, names, results)
        region.ops.append(op)

    def _trailing_location(self, cursor: Cursor) -> ir.Location | None:
        if cursor.token.value != "loc" or cursor.after_next().value != "(":
            return None
        return self._reader.read(cursor.phrase("a location"), "location")

    def _call_hook(self, statement: Statement, parser: StatementParser) -> ir.Op:
        try:
            op = self._registry.hook.tilery_parse(statement=statement, parser=parser)
        except (Error, RecursionError):
            raise
        except Exception as error:
            culprit = self._culprit(statement.mnemonic)
            raise PluginError(f"{culprit} failed to parse at {statement.position}: {error!r}") from error
        if op is None:
            if parser.generic:  # a malformed Tile IR type is an error whatever plugin is missing
                with suppress(UnknownType):
                    self._reader.read(parser.generic.children[-1], "type")
            raise _unsupported(statement.mnemonic, statement.position, self._registry)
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
        self._trailing_location(parser.cursor)
        if not region.ops:
            self.module.name = attributes["sym_name"] or self.module.name
            self.module.producer = attributes["producer"]
        for _, tree in parser.unfilled:
            self.fill(region, subtrees(tree))

    def _fill_region(self, op: ir.Op, body: ir.Region, tree: Tree, end_implicitly: bool) -> None:
        with self._scope.region():
            self._define_arguments(body, tree.children[0].start_pos)
            self.fill(body, subtrees(tree))
        specs = self._registry.specs
        catches = specs[op.name].catches
        if end_implicitly and catches and not (body.ops and specs[body.ops[-1].name].exits):
            end, place = self._implicit_ends[catches[0]], self._source.location(tree.children[-1].start_pos)
            operands = {operand.name: () for operand in end.operands}
            body.ops.append(ir.Op(end.name, dict(operands), location=op.location, position=place))

    def _bind(self, op: ir.Op, names: list[tuple[str, int]], results: Token) -> None:
        named = sum(count for _, count in names)
        if named != len(op.results):
            message = f"{op.name} has {len(op.results)} results here, but the statement names {named}"
            raise self._source.error(message, results.start_pos)
        first = 0
        for name, count in names:
            self._scope.define(name, op.results[first : first + count], results.start_pos)
            if count == 1:
                op.results[first].name = name
            first += count

    def _result_names(self, results: Token) -> list[tuple[str, int]]:
        """Each name, with the number of results that it stands for."""
        names = []
        for part in results.value[:-1].split(","):
            name, _, digits = part.partition(":")
            count = int(digits.strip()[:20]) if digits else 1
            if not 0 < count <= _MOST_RESULTS:
                message = f"a name stands for 1 to {_MOST_RESULTS} results, not {digits.strip()[:40]}"
                raise self._source.error(message, results.start_pos)
            names.append((name.strip()[1:], count))
        return names
