import struct

import pytest

import spvcore
from spvcore import Options
from spvcore.grammar import CORE, EXTENDED_SET_NAMES, get_extended_set
from tests.support.fixtures import EXAMPLES, RULE_FIXTURES, read_fixture
from tests.support.programs import run_program

INT64 = "%long = OpTypeInt 64 1\n%big = OpConstant %long -5000000000\n"
GLSL = '%glsl = OpExtInstImport "GLSL.std.450"\n'

ACCEPTED = [
    INT64 + "OpSwitch %big %default -1 %a 0x100000000 %b",
    "%half = OpTypeFloat 16\n%x = OpConstant %half -0x1.8p+3",
    "OpStore %p %v MakePointerAvailable|Aligned|Volatile 16 %scope",
    "OpCopyMemory %a %b Aligned 4 Aligned 8",
    "%x = OpIAdd ; the type follows\n  %int\n  %a %b %y =\nOpISub %int %x %a OpNop",
    "%x\n= OpUndef %int",
    'OpName %x "a \\"quoted\\" ; name\r\nover two lines"',
    'OpSource GLSL 450 %file "#include "inner.h"\n"',
    'OpName %x "größe 😀"',
    "%k = OpSpecConstantOp %int VectorShuffle %a %b 0 3",
    GLSL + "%y = OpExtInst %float %glsl FClamp %x %low %high",
    '%notes = OpExtInstImport "NonSemantic.Mine"\n%n = OpExtInst %void %notes 7 %a %b',
    "!0x00020011 !1 !0x00020011 !10",
    "OpCapability Shader\n!0x00020011 !10",
    "%p = OpTypePointer !7 %int",
    '%x = OpLoad !9 %p 1.5 "text" -3',
    "OpUnknown(20, 2) %bool OpUnknown (9999,3) 1 %bool",
    GLSL + "%y = OpExtInst %float %glsl Sin %x\n!0x00010000",
    'OpDecorateStringGOOGLE %x HlslSemanticGOOGLE "COLOR"',
    "; only a comment",
]
REJECTED = [
    "",
    "%x = OpConstant %undeclared 1",
    "%x = OpConstant %later 1\n%later = OpTypeInt 32 0",
    "%t = OpTypeInt 8 0\n%x = OpConstant %t 256",
    "%t = OpTypeInt 32 0\n%t = OpTypeFloat 32",
    "%t = OpTypeFloat 32 BFloat16KHR",
    GLSL + GLSL,
    GLSL + "%y = OpExtInst %float %glsl Sin %x %x",
    '%set = OpExtInstImport "Mine"',
    "OpUnknown(20, 2) %bool 5",
    "%x = OpUnknown(20, 2)",
    "; Version: 1.3\n%copy = OpCopyLogical %b %a",
    'OpName %x\u00a0"x"',
    "OpNop\fOpNop",
    'OpName %x "' + "x" * 262_140 + '"',
]


def strip_generator_word(binary):
    return binary[:8] + binary[12:]


def assemble_with_spvcore(text, *flags):
    try:
        return strip_generator_word(spvcore.assemble(text, Options.from_flags(flags)))
    except spvcore.Error:
        return None


def assemble_with_spirv_as(text, *flags):
    process = run_program("spirv-as", *flags, "-", "-o", "-", stdin=text.encode())
    return strip_generator_word(process.stdout) if process.returncode == 0 else None


def assemble_words(text, *flags):
    return [word for (word,) in struct.iter_unpack("<I", spvcore.assemble(text, Options.from_flags(flags)))]


@pytest.mark.parametrize("text", ACCEPTED, ids=range(len(ACCEPTED)))
def test_binary_matches_spirv_as(text):
    expected = assemble_with_spirv_as(text)
    assert expected is not None
    assert assemble_with_spvcore(text) == expected


@pytest.mark.parametrize("text", REJECTED, ids=range(len(REJECTED)))
def test_rejections_match_spirv_as(text):
    assert (assemble_with_spvcore(text), assemble_with_spirv_as(text)) == (None, None)


def test_agrees_with_spirv_as_on_every_fixture():
    for path in [*EXAMPLES, *RULE_FIXTURES]:
        text = read_fixture(path)
        if "error[bad-setting]" not in text:
            assert assemble_with_spvcore(text, "--target-env", "spv1.6") == assemble_with_spirv_as(
                text, "--target-env", "spv1.6"
            ), path


def make_sample_operand(spec):
    kind = spec.kind
    if kind.by_name:
        enumerant = list(kind.by_value.values())[-1]
        return " ".join([enumerant.name, *map(make_sample_operand, enumerant.operands)])
    samples = {"LiteralString": '"s"', "PairIdRefIdRef": "%v %v", "PairIdRefLiteralInteger": "%v 1"}
    return "%int" if kind.is_id else samples.get(kind.name, "1")


def iter_grammar_instructions():
    """Yield each opcode, enumerant and extended instruction of the grammar, with sample operands."""
    context_dependent_ops = {
        "OpExtInst",
        "OpExtInstWithForwardRefsKHR",
        "OpExtInstImport",
        "OpSpecConstantOp",
        "OpSwitch",
        "OpTypeFloat",
    }
    yield "%int = OpTypeInt 32 0"
    for name, spec in CORE.by_name.items():
        if name not in context_dependent_ops:
            operands = [make_sample_operand(operand) for operand in spec.operands if operand.kind.name != "IdResult"]
            yield " ".join([f"%r{name} =" if spec.has_result else "", name, *operands])
    for head, kind in [
        ("OpDecorate %v", "Decoration"),
        ("OpExecutionMode %v", "ExecutionMode"),
        ("OpCapability", "Capability"),
    ]:
        for name, enumerant in CORE.get_kind(kind).by_name.items():
            yield " ".join([head, name, *map(make_sample_operand, enumerant.operands)])
    for number, name in enumerate(EXTENDED_SET_NAMES):
        yield f'%set{number} = OpExtInstImport "{name}{"100" if name.endswith(".") else ""}"'
        for spec in get_extended_set(name).by_opcode.values():
            yield " ".join(
                [
                    f"%e{number}_{spec.opcode} = OpExtInst %int %set{number}",
                    spec.name,
                    *map(make_sample_operand, spec.operands),
                ]
            )


def test_every_grammar_instruction_round_trips():
    binary = spvcore.assemble("\n".join(iter_grammar_instructions()))
    assert spvcore.assemble(spvcore.disassemble(binary)) == binary


def test_ids_are_numbered_as_they_first_occur_in_the_binary():
    assert assemble_words("%7 = OpUndef %type")[3:] == [3, 0, 0x30001, 1, 2]


def test_numeric_ids_can_be_preserved_and_names_fill_the_gaps():
    assert assemble_words("%1 = OpIAdd %type %30 %name", "--preserve-numeric-ids")[3:] == [31, 0, 0x50080, 2, 1, 30, 3]


@pytest.mark.parametrize(
    ("header", "flags", "version"),
    [
        ("", [], 0x10600),
        ("; Version: 1.2\n", [], 0x10200),
        ("; Version: 1.2\n", ["--target-env", "vulkan1.1"], 0x10300),
    ],
)
def test_explicit_target_overrides_header_version(header, flags, version):
    assert assemble_words(header + "OpNop", *flags)[1] == version


def test_error_lists_every_diagnostic():
    with pytest.raises(spvcore.Error) as raised:
        spvcore.assemble("OpCapability Shadr\nOpNop\nOpMemoryModel Logical")
    assert [(d.range.start.line, d.code) for d in raised.value.diagnostics] == [
        (0, "unknown-enumerant"),
        (2, "missing-operand"),
    ]


def test_redefined_type_is_unassemblable():
    with pytest.raises(spvcore.Error, match="%t is already declared") as raised:
        spvcore.assemble("%t = OpTypeInt 32 0\n%t = OpTypeFloat 32")
    assert [(d.range.start.line, d.code) for d in raised.value.diagnostics] == [(1, "unassemblable")]
