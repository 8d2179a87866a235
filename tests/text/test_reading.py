import codecs

import numpy as np
import pytest
from support.snippets import PARAMETERS, first_op, kernel
from support.structure import structure

import tilery
from tilery import ir

PLAIN = kernel('%y = addf %x, %x rounding<zero> : tile<f32>\nassert %c, "é" : tile<i1>')


def same_module(source, expected=PLAIN):
    return structure(tilery.load(source).body) == structure(tilery.load(expected).body)


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("\n", " // note\r").encode(),
        PLAIN.replace(" ", "\t").rstrip().encode(),
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + PLAIN.encode("utf-16-be"),
        PLAIN.encode("utf-16-le"),
        PLAIN.encode("utf-32"),
        "// größe\n".encode("latin-1") + PLAIN.encode() + "// 完".encode(),
    ],
)
def test_files_as_people_save_them(data, tmp_path):
    (tmp_path / "k.mlir").write_bytes(data)
    assert same_module(tmp_path / "k.mlir")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", " "),
        PLAIN.replace(" ", "\n"),
        PLAIN.replace("tile<", "!cuda_tile.tile <").replace("addf", "cuda_tile.addf"),
        PLAIN.replace("é", r"\C3\A9").replace("}", "return }"),
        f"cuda_tile.module @m {{ {PLAIN} }}",
        f"module {{ cuda_tile.module @m {{ {PLAIN} }} loc(unknown) }}",
        "!s = !cuda_tile.tile<f32>\n" + PLAIN.replace("tile<f32>", "!s"),
        PLAIN.replace("rounding<zero>", "{rounding_mode = #cuda_tile.rounding<zero>, my.note = [1, {a}]}"),
        f""""cuda_tile.module"() <{{sym_name = "m"}}> ({{
          "cuda_tile.entry"() <{{function_type = (tile<i1>) -> (), sym_name = "k"}}> ({{
          ^bb0({PARAMETERS}):
            %y = "cuda_tile.addf"(%x, %x) <{{rounding_mode = 1 : i32}}> : (tile<f32>, tile<f32>) -> tile<f32>
            "cuda_tile.assert"(%c) {{message = "é"}} : (tile<i1>) -> ()
            "cuda_tile.return"() : () -> ()
          }}) : () -> ()
        }}) : () -> ()""",
    ],
)
def test_other_spellings(text):
    assert same_module(text)


def test_statements_without_a_signature_end_where_their_op_does():
    body = "%t = make_token : token %u = memory_fence_alias_tko %t memory_fence_alias_tko %u return"
    names = [op.name for op in tilery.load(kernel(body)).body.ops[0].regions[0].ops]
    assert names == ["make_token", "memory_fence_alias_tko", "memory_fence_alias_tko", "return"]


def test_result_groups_and_names_in_sibling_regions():
    body = """%r:3 = get_tile_block_id : tile<i32>
      if %c { %v = addi %r, %r#2 : tile<i32> } else { %v = negi %r#1 : tile<i32> }"""
    ids, branch, _ = tilery.load(kernel(body)).body.ops[0].regions[0].ops
    assert branch.regions[0].ops[0].inputs() == [ids.results[0], ids.results[2]]
    assert [[op.name for op in region.ops] for region in branch.regions] == [
        ["addi", "yield"],
        ["negi", "yield"],
    ]


def test_flags_come_in_any_order():
    op = first_op("%y = maxf %x, %x propagate_nan flush_to_zero : tile<f32>")
    assert op.attributes == {"propagate_nan": True, "flush_to_zero": True}


def test_padding_without_a_mask():
    op = first_op("%y, %t = load_ptr_tko weak %p, %x : tile<ptr<f32>>, tile<f32> -> tile<f32>, token")
    assert op.operands["mask"] is None
    assert op.operands["paddingValue"].name == "x"


@pytest.mark.parametrize(
    ("literal", "shape", "expected"),
    [
        ("i8: [255, -128]", "2xi8", [-1, -128]),
        ("i64: 0xFFFFFFFFFFFFFFFF", "i64", -1),
        ("i1: [[true, 0], [-1, false]]", "2x2xi1", [[True, False], [True, False]]),
        ("f16: [70000.0, 0xBC00]", "2xf16", [np.inf, -1]),
        ("f8E5M2: [1.0e9, 1.2]", "2xf8E5M2", [np.inf, 1.25]),
        ("tf32: [1.0004, 0x1FC01]", "2xtf32", [1, 1 + 2**-10]),
        # Just above a tie, which rounding through f32 would lose.
        ("bf16: 1.0039062500001", "bf16", 1 + 2**-7),
        ('i16: "0x01000200"', "2xi16", [1, 2]),
    ],
)
def test_constants(literal, shape, expected):
    value = first_op(f"%y = constant <{literal}> : tile<{shape}>").attributes["value"]
    assert value.array().astype(np.float64).tolist() == expected


def test_debug_locations_may_be_defined_after_their_use():
    text = kernel("%y = negf %x : tile<f32> loc(callsite(#inner at fused[unknown, #outer]))")
    text += """#file = #cuda_tile.di_file<"k.py" in "src">
      #helper = #cuda_tile.di_subprogram<file = #file, line = 1, name = "helper", linkageName = "h">
      #block = #cuda_tile.di_lexical_block<scope = #helper, file = #file, line = 2, column = 0>
      #inner = #cuda_tile.di_loc<loc("k.py":3:4) in #block>
      #outer = loc("call"("main.py":9:1 to :7))"""
    op = tilery.load(text).body.ops[0].regions[0].ops[0]
    assert op.location == ir.Location("src/k.py", 3, 4, "helper", ir.Location("main.py", 9, 1))
    assert (op.position.line, op.position.column) == (2, 6)
