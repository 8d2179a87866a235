import runpy
from pathlib import Path

import pytest
from support.snippets import first_op, kernel, refusal

import tilery
from tilery import ir
from tilery.plugin import TILE, Attribute, Family, Kind, Operand, Result, Syntax, flag, hookimpl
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
