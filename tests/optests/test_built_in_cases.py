"""What the cases in optests/ must cover between them. That each op is executed is tested there."""

from pathlib import Path

import pytest

from tilery import ir, ops
from tilery.optests.case import find_cases
from tilery.optests.harness import Harness
from tilery.plugin import Enum, Kind

OPTESTS = Path(__file__).parents[2] / "optests"
CASES = find_cases(OPTESTS)
SPECS = [spec for family in ops.FAMILIES for spec in family.tilery_ops()]
# These are promises, or matter only between blocks or modules that run at once.
CHANGE_NO_RESULT = {"overflow", "memory_ordering_semantics", "memory_scope", "symbol_visibility"}
ONE_DEVICE_NEEDS_NO_REDUCTION = "multimem_load_reduce_view_tko"


@pytest.fixture(scope="module")
def written_ops():
    return [op for case in CASES for op in Harness(case).own_ops]


def test_each_family_has_a_folder():
    assert {case.path.parent.name for case in CASES} == {family.name for family in ops.FAMILIES}


def test_a_case_has_a_gpu_golden_or_says_why_not():
    assert [case.name for case in CASES if bool(case.setting("gpu")) == bool(case.setting("no-gpu"))] == []


def test_every_element_type_occurs(written_ops):
    types = {result.type for op in written_ops for result in op.results}
    elements = {tile.element for tile in types if isinstance(tile, ir.TileType)}
    assert set(ir.NUMBER_TYPES.values()) - elements == set()
    views = [view for view in types if isinstance(view, ir.TileViewType)]
    assert {view.padding_value for view in views} == {None, *ir.PADDING_VALUES}


def test_every_attribute_that_changes_a_result_takes_each_of_its_values(written_ops):
    missing = []
    for spec in SPECS:
        for attribute in spec.attributes if spec.name != ONE_DEVICE_NEEDS_NO_REDUCTION else ():
            kind = attribute.kind
            if isinstance(kind, Enum) and attribute.name not in CHANGE_NO_RESULT:
                values = kind.allowed or kind.cases
            else:
                values = (False, True) if kind in (Kind.FLAG, Kind.BOOL) else ()
            seen = [op.attributes[attribute.name] for op in written_ops if op.name == spec.name]
            missing += [f"{spec.name} {attribute.name}={value}" for value in values if value not in seen]
    assert missing == []
