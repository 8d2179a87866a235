"""Gives the types, attributes and locations of one file their values, within the limits on aliases."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

from tilery import ir
from tilery.bytecode.expansion import EXPANSION_LIMIT, expansion_allowance
from tilery.errors import InvalidProgram
from tilery.limits import MAX_NESTING
from tilery.plugin.fields import Enum, Kind
from tilery.text import literals
from tilery.text.source import Source
from tilery.text.transformer import Transformer, transform
from tilery.text.tree import DEPTH_CHANGE, RULE_OF_KIND, TOO_DEEP, Tree, as_rule, span, subtrees

# Their values stay small however they refer to each other.
_DEBUG_RULES = ("location", "debug_location", "file_scope", "inner_scope")


@cache
def describe(kind: Kind | Enum) -> str:
    if isinstance(kind, Kind):
        return kind.value
    name = f"{'an' if kind.name[0] in 'aeiou' else 'a'} {kind.name.replace('_', ' ')}"
    return literals.describe_choice(name, kind.allowed or kind.cases)


class Reader:
    """`aliases` are the trees of `#name = attribute` and `!name = type`. One may follow its uses."""

    def __init__(self, source: Source, aliases: list[Tree]) -> None:
        self._source = source
        self._aliases: dict[str, Tree] = {}
        for head, value in (alias.children for alias in aliases):
            name = head.rstrip("=").rstrip()
            if name in self._aliases:
                raise source.error(f"the alias {name} is defined twice", head.start_pos)
            self._aliases[name] = value
        self._transformer = Transformer(source, self._aliases)
        self._allowance = expansion_allowance(len(source.text))
        self._alias_measures: dict[str, tuple[int, int]] = {}
        self._by_spelling: dict[tuple[str, str], tuple[Any, int]] = {}
        """Each value, with the length of its text were the aliases in it written out."""

    def read(self, tree: Tree, rule: str) -> Any:
        start, end = span(tree)
        key = self._source.text[start:end], rule
        if key not in self._by_spelling:
            tree = as_rule(self._source, self._resolve(tree), rule)
            length, _ = self._measure(tree)
            self._by_spelling[key] = transform(self._transformer, tree), length
        value, length = self._by_spelling[key]
        self._allowance -= length
        if self._allowance < 0:
            raise self._source.error(f"the aliases, written out, exceed {EXPANSION_LIMIT}", start)
        return value

    def declared(self, tree: Tree, kind: Kind | Enum) -> Any:
        """The value of a field, in an op's own syntax or in a dictionary."""
        if isinstance(kind, Kind):
            return self.read(tree, RULE_OF_KIND[kind])
        try:
            case = self.read(tree, "case")
        except InvalidProgram:  # the list of cases says more than the syntax error
            case = self._source.text[slice(*span(tree))]
        if isinstance(case, int) and 0 <= case < len(kind.cases):
            return kind.cases[case]
        # A case that exists but is not allowed here is left to the verifier, which says so.
        if (name := str(case).strip('"')) not in kind.cases:
            raise self._source.error(f"expected {describe(kind)}, found '{name[:40]}'", span(tree)[0])
        return name

    def dictionary(self, tree: Tree, kinds: Mapping[str, Kind | Enum]) -> dict[str, Any]:
        """A key that stands alone is true."""
        entries = (entry.children for entry in subtrees(as_rule(self._source, tree, "dictionary")))
        found = literals.to_dictionary(self._source, ((parts[0], parts) for parts in entries))
        for name, (key, *rest) in found.items():
            if rest:
                value = rest[-1]
                found[name] = (
                    self.declared(value, kinds[name]) if name in kinds else self.read(value, "attribute")
                )
            elif kinds.get(name, Kind.FLAG) in (Kind.FLAG, Kind.BOOL):
                found[name] = True
            else:
                raise self._source.error(f"expected a value for the attribute '{name}'", key.start_pos)
        return found

    def parameters(self, tree: Tree) -> list[tuple[ir.Value, dict[str, Any]]]:
        return [
            (ir.Value(spelled, name), dict(more)) for name, spelled, more in self.read(tree, "parameters")
        ]

    def _resolve(self, tree: Tree) -> Tree:
        """What a tree stands for, if it is just an alias."""
        for _ in range(MAX_NESTING):
            start, end = span(tree)
            if (name := self._source.text[start:end]) not in self._aliases:
                return tree
            tree = self._aliases[name]
        raise self._source.error(TOO_DEEP, start)

    def _measure(self, tree: Tree, outer_depth: int = 0) -> tuple[int, int]:
        """How long a tree's text is with its aliases written out, and how deep it then nests."""
        start, end = span(tree)
        length, depth, deepest = end - start, outer_depth, outer_depth
        for token in tree.scan_values(bool):
            depth += DEPTH_CHANGE.get(token.value, 0)
            if (
                token.value in self._aliases
                and token.value not in self._alias_measures
                and depth < MAX_NESTING
            ):
                meaning = self._aliases[token.value]
                measures = self._measure(meaning, depth + 1)
                self._alias_measures[token.value] = (0, 0) if meaning.data in _DEBUG_RULES else measures
            more, height = self._alias_measures.get(token.value, (0, 0))
            length, deepest = length + more, max(deepest, depth + height)
            if deepest >= MAX_NESTING:
                raise self._source.error(TOO_DEEP, token.start_pos)
        return length, deepest - outer_depth
