import runpy
from pathlib import Path

import pytest
from support.snippets import first_op, kernel, refusal

import tilery
from tilery import ir
from tilery.plugin import TILE, Attribute, Enum, Family, Kind, Operand, OpSpec, Result, Syntax, flag, hookimpl
from tilery.program import default_registry

ROOT = Path(__file__).parents[2]
FIELDS = [Operand("a", TILE), Attribute("steps", Kind.INT, 1), flag("fast"), Result("result", TILE)]


def family_with(syntax, **options):
    family = Family("mine")
    family.declare("my.op", FIELDS, syntax=syntax, **options)
    return [family]


def test_an_op_brings_its_own_words_and_punctuation():
    plugins = family_with("'('$a (* $steps)?')' : type($a) to type($result) $fast")
    for line in "%y = my.op (%x * 3) : tile<f32> to tile<i8> fast", "%y = my.op (%x) : tile<f32> to tile<i8>":
        assert str(tilery.load(kernel(line), plugins=plugins)).split("\n")[1].strip() == line


def test_what_the_syntax_leaves_out_goes_in_a_dictionary():
    plugins = family_with("$a : type($result)")
    line = "%y = my.op %x attributes {steps = 5, fast = true} : tile<f32>"
    assert first_op(line, plugins=plugins).attributes == {"steps": 5, "fast": True}
    assert line in str(tilery.load(kernel(line), plugins=plugins))


@pytest.mark.parametrize("syntax", ["$b", "($a", "$a)", "(x)? $a", "type($steps)", "$a"])
def test_a_mistake_in_the_syntax_names_the_op(syntax):
    assert "'my.op'" in str(refusal(kernel("%y = my.op %x"), tilery.PluginError, plugins=family_with(syntax)))


def test_a_rule_that_crashes_names_the_plugin():
    plugins = family_with("$a : type($result)", rules=[lambda op: op.operand("nothing")])
    assert "plugin 'mine'" in str(
        refusal(kernel("my.op %x : tile<f32>"), tilery.PluginError, plugins=plugins)
    )


def test_a_print_function_that_crashes_names_the_plugin():
    syntax = Syntax(lambda parser, op: parser.read("$a : type($result)"), lambda printer, op: 1 // 0)
    module = tilery.load(kernel("my.op %x : tile<f32>"), plugins=family_with(syntax))
    with pytest.raises(tilery.PluginError, match="plugin 'mine' failed to print"):
        str(module)


def test_a_parse_hook_can_build_a_declared_op_itself():
    class Shorthand:
        @hookimpl
        def tilery_parse(self, statement, parser):
            if statement.mnemonic != "minus":
                return None
            source = parser.operand()
            return ir.Op("negf", {"source": source}, results=(ir.Value(source.type),))

    assert first_op("%y = minus %x", plugins=[Shorthand()]).name == "negf"


def test_the_testing_ops():
    family = runpy.run_path(str(ROOT / "plugins/tilery-testing-ops/tilery_testing_ops.py"))["family"]
    plugins = [] if "testing$func" in default_registry().specs else [family]
    source = """testing$func @f(%a: tile<2xf32>) -> (tile<2xf32>, token) {
  testing$bytecode_test_new_attribute new_flag new_param = 7
  %t = testing$bytecode_test_evolution (%a : tile<2xf32>) priority = <high> -> token
  return %a, %t : tile<2xf32>, token
}
"""
    assert str(tilery.load(source, plugins=plugins)) == source
    wrong = source.replace("-> (tile<2xf32>, token)", "-> token")
    assert "expects (token), not (tile<2xf32>, token)" in refusal(wrong, plugins=plugins).message


def test_the_parse_hook_is_the_only_way_to_an_op(monkeypatch):
    plugins = family_with("$a : type($result)")
    text = kernel("%y = my.op %x : tile<f32>")
    assert tilery.load(text, plugins=plugins).entries == ["k"]
    monkeypatch.setattr(Family, "tilery_parse", hookimpl(lambda self, statement, parser: None))
    assert "unsupported op 'entry'" in refusal(text, tilery.Unsupported, plugins=plugins).message


def test_a_plugin_that_only_lists_its_ops_gets_their_declared_syntax():
    class Listing:
        @hookimpl
        def tilery_ops(self):
            return [OpSpec("my.op", FIELDS, syntax="$a * $steps : type($result)", aliases=["my.old"])]

    assert first_op("%y = my.old %x * 4 : tile<f32>", plugins=[Listing()]).attributes["steps"] == 4


OWN_FIELDS = [
    Operand("a", TILE),
    Operand("rest", TILE, variadic=True),
    Attribute("n", Kind.INT, 1),
    Attribute("s", Kind.STRING, ""),
    Attribute("t", Kind.TYPE, ir.I8),
    Attribute("e", Enum("layout", ("rows", "dense", "tile", "nan")), "rows"),
    Result("result", TILE),
]


@pytest.mark.parametrize(
    ("syntax", "written"),
    [
        ("$a tile = $n token loc in at strides", "%x tile = 4 token loc in at strides"),
        ("tile<$n> ptr<$a>", "tile<4> ptr<%x>"),
        ("$a tile<$n, $e> ptr<$t>", "%x tile<4, dense> ptr<f16>"),
        ("$a tile<$e>", "%x tile<tile>"),
        ("$a tile<$t>", "%x tile<f16>"),
        ("$a array<$n> dense<$e> bounded<$t>", "%x array<4> dense<nan> bounded<tile<2xf32>>"),
        ("loc'('$a')'", "loc(%x)"),
        ("$a loc'('$s')'", '%x loc("here")'),
        ("$a <$t : $n>", "%x <i32 : 4>"),
        ("{$a}", "{%x}"),
        ("{from = $a, by = $n}", "{from = %x, by = 4}"),
        ("$a {by = $n, as = $t}", "%x {by = 4, as = tile<2xf32>}"),
        ("$s'('$a')' : '('type($a)')' -> $t", '"callee"(%x) : (tile<f32>) -> f16'),
        ("$a as $t", "%x as (f32, tile<2xf32>) -> (token)"),
        ("$a[$n, $rest] :: $e", "%x[4,] :: dense"),
        ("$a, $rest, $e", "%x, dense"),
    ],
)
def test_own_syntax_may_look_like_fixed_syntax(syntax, written):
    family = Family("mine")
    family.declare("my.op", OWN_FIELDS, syntax=syntax + " : type($result)")
    line = f"%y = my.op {written} : tile<f32>"
    assert str(tilery.load(kernel(line), plugins=[family])).split("\n")[1].strip() == line
