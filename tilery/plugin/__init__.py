"""All that the author of an op or a wrapper imports."""

from tilery import ir, numerics
from tilery.ir import Op, Value
from tilery.plugin.context import Access, Change, Context, Launch, Observer
from tilery.plugin.family import Family
from tilery.plugin.fields import (
    ANY,
    ANY_FLOAT_TILE,
    BOOL_TILE,
    FLOAT_TILE,
    INT_SCALAR,
    INT_TILE,
    NUMBER_TILE,
    POINTER_SCALAR,
    POINTER_TILE,
    TENSOR_VIEW,
    TILE,
    TILE_VIEW,
    TOKEN,
    Attribute,
    Constraint,
    Enum,
    Field,
    Kind,
    Operand,
    Result,
    flag,
    tile_of,
)
from tilery.plugin.hooks import hookimpl
from tilery.plugin.places import Box, Lanes, Place, axis_range, indexed_lanes, per_block
from tilery.plugin.requests import Apply, Branch, Repeat, Requests
from tilery.plugin.rules import same_element, same_rank, same_shape, same_type, type_list
from tilery.plugin.spec import Array, Effects, Exit, OpSpec, Rule, Run
from tilery.plugin.syntax import Parser, Printer, Statement, Syntax
from tilery.plugin.values import Compound, forward

__all__ = [
    "ANY", "ANY_FLOAT_TILE", "BOOL_TILE", "FLOAT_TILE", "INT_SCALAR", "INT_TILE", "NUMBER_TILE",
    "POINTER_SCALAR", "POINTER_TILE", "TENSOR_VIEW", "TILE", "TILE_VIEW", "TOKEN", "Access", "Apply", "Array",
    "Attribute", "Box", "Branch", "Change", "Compound", "Constraint", "Context", "Effects", "Enum", "Exit",
    "Family", "Field", "Kind", "Lanes", "Launch", "Observer", "Op", "OpSpec", "Operand", "Parser", "Place",
    "Printer", "Repeat", "Requests", "Result", "Rule", "Run", "Statement", "Syntax", "Value", "axis_range",
    "flag", "forward", "hookimpl", "indexed_lanes", "ir", "numerics", "per_block", "same_element",
    "same_rank", "same_shape", "same_type", "tile_of", "type_list",
]  # fmt: skip
