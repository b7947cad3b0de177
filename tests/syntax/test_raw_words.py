"""Instructions with raw words are checked like any other."""

import random
import re

import pytest

import spvcore
from spvcore import Analysis, Options, Position
from spvcore.binary.assembler import compute_id_numbers
from tests.support.fixtures import SQUARES
from tests.support.programs import run_spirv_as, run_spirv_val

SHADER = """\
; Version: 1.3
OpCapability Shader
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpName %total "total"
%void = OpTypeVoid
%fn = OpTypeFunction %void
%int = OpTypeInt 32 1
%pointer = OpTypePointer Function %int
%seven = OpConstant %int 7
%main = OpFunction %void None %fn
%entry = OpLabel
%total = OpVariable %pointer Function
%magnitude = OpExtInst %int %glsl SAbs %seven
OpStore %total %magnitude
OpBranch %exit
%exit = OpLabel
OpReturn
OpFunctionEnd
"""


def get_codes(text, options=None):
    return [diagnostic.code for diagnostic in spvcore.validate(text, options)]


def get_id_numbers(text):
    return {
        symbol.name: number
        for symbol, number in compute_id_numbers(Analysis(text).run_pending_updates().module).items()
    }


@pytest.mark.parametrize(
    ("named", "raw", "expected"),
    [
        ("%total %magnitude", "%total !10", []),
        ("%total %magnitude", "!3 10", []),
        ("%total %magnitude", "%total !7", ["operand-kind"]),
        ("%total %magnitude", "%total !3", ["operand-type"]),
        ("%total %magnitude", "%total !99", ["undefined-id"]),
        ("%total %magnitude", "%total !0", ["undefined-id"]),
        ("SAbs %seven", "SAbs !10", ["forward-reference"]),
        ("%glsl SAbs %seven", "!1 5 8", []),
        ("%glsl SAbs %seven", "!1 5 3", ["operand-type"]),
        ("%int 7", "!6 7", []),
        ("OpBranch %exit", "OpBranch !11", []),
        ("%void = OpTypeVoid", "%void = OpTypeVoid\nOpUnknown(20, 2) !50", ["raw-words"]),
        ("%fn = OpTypeFunction %void", "%fn = OpTypeFunction %void\nOpUnknown(20, 2) !5", ["redefined-id"]),
    ],
)
def test_raw_id_resolves_by_number(named, raw, expected):
    text = SHADER.replace(named, raw)
    assert get_codes(text) == expected
    binary = run_spirv_as(text, "--target-env", "spv1.3")
    assert spvcore.assemble(text)[12:] == binary[12:]
    assert (run_spirv_val(binary) is not None) == bool(expected)


def test_raw_ids_use_preserved_numbers():
    text = SHADER.replace("%total %magnitude", "%total !40").replace("%magnitude", "%40")
    assert get_codes(text, Options(preserve_numeric_ids=True)) == []
    assert get_codes(text) == ["undefined-id"]


def test_syntax_error_leaves_raw_ids_unresolved():
    text = SHADER.replace("%total %magnitude", "%total !10").replace("OpName %total", "OpNam %total")
    assert get_codes(text) == ["unknown-opcode", "unchecked-words"]


def test_raw_id_translates_like_named_id():
    text = SQUARES.replace("%slot %square", f"%slot !{get_id_numbers(SQUARES)['%square']}")
    assert text != SQUARES
    assert spvcore.to_wgsl(text).code == spvcore.to_wgsl(SQUARES).code


@pytest.mark.parametrize("seed", range(10))
def test_raw_ids_follow_edits_that_renumber_ids(seed):
    rng, numbers = random.Random(seed), get_id_numbers(SHADER)
    text = re.sub(r"%\w+$", lambda name: rng.choice([name[0], f"!{numbers[name[0]]}"]), SHADER, flags=re.M)
    lines = text.replace("%glsl SAbs", "!1 !5").splitlines(keepends=True)
    analysis = Analysis("".join(lines))
    for _ in range(20):
        index = rng.randrange(len(lines))
        inserted = rng.choice([*lines, 'OpName %extra "extra"\n', "; spvls: --preserve-numeric-ids\n", "OpNam\n"])
        stop = index + rng.randrange(2)
        lines[index:stop] = [inserted]
        analysis.edit(Position(index, 0), Position(stop, 0), inserted)
        assert analysis.diagnostics() == spvcore.validate("".join(lines))


def test_unknown_set_is_reported_once_in_raw_words_and_binary():
    text = SHADER.replace('"GLSL.std.450"', "!0x74736574 !0").replace("SAbs", "!5")
    assert get_codes(text) == ["unknown-set"]
    [error] = spvcore.validate(spvcore.disassemble(spvcore.assemble(text)))
    assert error.message.startswith('"test" is not an extended instruction set of the built-in grammar')


@pytest.mark.parametrize(("width", "literal"), [(16, 65529), (32, 4294967289), (64, 2**64 - 7)])
def test_signed_overflow_suggests_negative_literal(width, literal):
    with pytest.raises(spvcore.Error) as raised:
        spvcore.assemble(f"%int = OpTypeInt {width} 1\n%value = OpConstant %int {literal}")
    [error] = raised.value.diagnostics
    assert "`-7`" in error.message
    assert error.fix_hints == (("replace", "-7"),)
