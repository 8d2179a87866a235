"""All that the author of an op or a tool imports."""

from tilery import ir, numerics
from tilery.errors import KernelFault
from tilery.ir import Op, Value
from tilery.llvm import Register
from tilery.numerics.formulas import Formula
from tilery.plugin.allocations import Allocation, Element, overlapping
from tilery.plugin.context import Access, Change, Context, Launch, Observer
from tilery.plugin.definedness import MARKS, Hazard, PassesOn, along, any_of, merging, moved_by, where_defined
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
    Array,
    Attribute,
    Constraint,
    Enum,
    Field,
    Kind,
    Operand,
    Result,
    Role,
    flag,
    tile_of,
)
from tilery.plugin.footprint import Footprint, Piece
from tilery.plugin.hooks import hookimpl
from tilery.plugin.lazy import (
    LazyBox,
    LazyLanes,
    LazyPlace,
    LazyTile,
    Stretch,
    axis_bits,
    kind_of,
    log2,
    vector_lanes,
)
from tilery.plugin.lowering import Code, lanewise
from tilery.plugin.places import Box, Lanes, Place, axis_range, first_lane, in_tile, indexed_lanes, per_block
from tilery.plugin.registry import report
from tilery.plugin.requests import Apply, Branch, Repeat, Requests
from tilery.plugin.rules import same_element, same_rank, same_shape, same_type, type_list
from tilery.plugin.shadows import Mirror, ShadowMemory, piece_of, whole_of
from tilery.plugin.spec import Effects, Exit, Lowering, OpSpec, Rule, Run, Target
from tilery.plugin.syntax import Parser, Printer, Statement, Syntax
from tilery.plugin.tools import Needs, is_timed, using
from tilery.plugin.values import Compound, forward, forwarding
from tilery.plugin.waypoints import (
    Assembled,
    BlockValues,
    Computed,
    Event,
    Follower,
    Known,
    SourceFrame,
    SourceFunction,
    Tally,
    Unavailable,
    Variable,
    Waypoint,
    follow,
    tally_of,
)

__all__ = [
    "ANY", "ANY_FLOAT_TILE", "BOOL_TILE", "FLOAT_TILE", "INT_SCALAR", "INT_TILE", "MARKS", "NUMBER_TILE",
    "POINTER_SCALAR", "POINTER_TILE", "TENSOR_VIEW", "TILE", "TILE_VIEW", "TOKEN", "Access", "Allocation",
    "Apply", "Array", "Assembled", "Attribute", "BlockValues", "Box", "Branch", "Change", "Code", "Compound",
    "Computed", "Constraint", "Context", "Effects", "Element", "Enum", "Event", "Exit", "Family", "Field",
    "Follower", "Footprint", "Formula", "Hazard", "KernelFault", "Kind", "Known", "Lanes", "Launch",
    "LazyBox", "LazyLanes", "LazyPlace", "LazyTile", "Lowering", "Mirror", "Needs", "Observer", "Op",
    "OpSpec", "Operand", "Parser", "PassesOn", "Piece", "Place", "Printer", "Register", "Repeat", "Requests",
    "Result", "Role", "Rule", "Run", "ShadowMemory", "SourceFrame", "SourceFunction", "Statement", "Stretch",
    "Syntax", "Tally", "Target", "Unavailable", "Value", "Variable", "Waypoint", "along", "any_of",
    "axis_bits", "axis_range", "first_lane", "flag", "follow", "forward", "forwarding", "hookimpl", "in_tile",
    "indexed_lanes", "ir", "is_timed", "kind_of", "lanewise", "log2", "merging", "moved_by", "numerics",
    "overlapping", "per_block", "piece_of", "report", "same_element", "same_rank", "same_shape", "same_type",
    "tally_of", "tile_of", "type_list", "using", "vector_lanes", "where_defined", "whole_of",
]  # fmt: skip
