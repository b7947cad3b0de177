import re
import struct

import pytest

import spvcore
from spvcore import Options, embedding
from tests.support.hosts import INVALID_MODULE, MODULE, SUFFIXES, build_host

TYPO = [("undefined-id", "%sevne")]
# StorageBuffer needs an extension before SPIR-V 1.3.
MODULE_1_3 = MODULE.replace("%main = OpF", "%buffer = OpTypePointer StorageBuffer %uint\n%main = OpF")
# From SPIR-V 1.4, the interface must list a Private variable.
MODULE_BEFORE_1_4 = MODULE.replace("%local = OpVariable %pointer Function\n", "").replace(
    "Pointer Function %uint\n", "Pointer Private %uint\n%local = OpVariable %pointer Private\n"
)
INT64_MODULE = MODULE.replace("Shader\n", "Shader\nOpCapability Addresses\n", 1)


def check_host(name, text, **options):
    """Return the code and the underlined host text of each diagnostic."""
    lines = re.split(r"\r\n|\r|\n", text)
    results = []
    for diagnostic in embedding.check_text(name, text, **options).diagnostics:
        start, end = diagnostic.range
        units = lines[start.line].encode("utf-16-le")
        results.append((diagnostic.code, units[2 * start.character : 2 * end.character].decode("utf-16-le")))
    return results


def list_codes(name, text, **options):
    return [code for code, _ in check_host(name, text, **options)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_each_module_is_checked_at_host_positions(suffix, newline):
    text = build_host(suffix, MODULE, INVALID_MODULE, MODULE).replace("\n", newline)
    assert check_host(f"test.{suffix}", text) == TYPO
    assert len(embedding.check_text(f"test.{suffix}", text).analyses) == 3


@pytest.mark.parametrize("suffix", ["cpp", "amber", "vkscript", "md"])
def test_host_without_assembly_has_no_regions(suffix):
    assert embedding.check_text(f"test.{suffix}", build_host(suffix)) == ([], [], 0)


@pytest.mark.parametrize("suffix", ["cpp", "amber", "vkscript", "md"])
def test_error_from_assumed_version_is_reported_only_once_the_version_is_known(suffix):
    assert check_host(f"test.{suffix}", build_host(suffix, MODULE_BEFORE_1_4)) == []
    text = build_host(suffix, "; Version: 1.4\n" + MODULE_BEFORE_1_4)
    assert list_codes(f"test.{suffix}", text) == ["missing-interface"]


def test_single_module_equals_its_analysis():
    text = "; SPIR-V\n; spvls: --bogus\n; SPIR-V\n" + MODULE_BEFORE_1_4
    assert embedding.check_text("a.asm.comp", text).diagnostics == spvcore.validate(text) != []


def test_leading_settings_govern_every_module_and_later_ones_their_own():
    header = "; SPIR-V\n"
    vulkan = "; spvls: --target-env vulkan1.2\n"
    universal = "; spvls: --target-env spv1.5\n"
    text = vulkan + header + MODULE + universal + header + MODULE + header + MODULE + header + universal + MODULE
    targets = [analysis.module.settings.env.name for analysis in embedding.check_text("a.spvasm", text).analyses]
    assert targets == ["vulkan1.2", "spv1.5", "vulkan1.2", "spv1.5"]
    assert check_host("a.spvasm", "; spvls: ignore[undefined-id]\n" + 2 * (header + INVALID_MODULE)) == []


def test_header_in_string_or_after_instruction_starts_no_module():
    text = MODULE.replace("%void = OpTypeVoid", '%file = OpString "\n; SPIR-V\nOpNop\n"\n%void = OpTypeVoid ; SPIR-V')
    assert embedding.check_text("a.spvasm", text).region_count == 1


def test_unclosed_string_does_not_merge_modules():
    text = build_host("spvasm", MODULE.replace('"main"', '"main'), MODULE)
    assert embedding.check_text("a.spvasm", text).region_count == 2


def test_amber_target_sets_version_despite_header_and_project():
    script = "#!amber\nSHADER compute shader SPIRV-ASM \\\n  TARGET_ENV {} # comment\n; Version: 1.0\n{}END # shader\n"
    fallback = Options.from_flags(["--target-env", "vulkan1.0"])
    assert check_host("script", script.format("spv1.3", MODULE_1_3), fallback=fallback) == []
    assert list_codes("script", script.format("spv1.0", MODULE_1_3)) == ["missing-extension"]
    assert check_host("script", script.format("spv9", MODULE)) == [("bad-setting", "spv9")]


def test_amber_shaders_without_inline_assembly():
    text = f"""#!amber
VIRTUAL_FILE "shared.spvasm"
{INVALID_MODULE}END
SHADER vertex first PASSTHROUGH
SHADER compute second SPIRV-ASM FILE other.spvasm
SHADER compute third SPIRV-ASM VIRTUAL_FILE "shared.spvasm"
# SHADER compute disabled SPIRV-ASM
SHADER fragment fourth GLSL
void main() {{}}
END
SHADER compute fifth SPIRV-ASM
{INVALID_MODULE}END
"""
    assert check_host("a.amber", text) == 2 * TYPO


def test_shader_test_ignores_hash_comments_and_other_sections():
    text = f"[vertex shader]\nOpBogus\n[compute shader spirv]\n# It's generated\n{INVALID_MODULE}\n# Run\n[test]\nclear"
    assert check_host("a.shader_test", text) == TYPO


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        (f"```\n{INVALID_MODULE}```", TYPO),
        (f"1. ~~~~ SPIR-V\n{INVALID_MODULE}   ~~~~", TYPO),
        (f"```python\n{INVALID_MODULE}```", []),
        (f"````markdown\n```spirv\n{INVALID_MODULE}```\n````", []),
        ("```\nerror: line 4: this is wrong\n  %a = OpIAdd %b\nExit status 1\n```", []),
        ("```spirv\n%a = OpIAdd %int %b %c\n...\n%d = OpIMull %int %a %a\n```", [("unknown-opcode", "OpIMull")]),
        (f"```spirv\n{INVALID_MODULE.replace('OpReturn', '...')}```", []),
    ],
)
def test_markdown_fences(block, expected):
    assert check_host("README.md", f"Use ```OpNop``` here.\n\n{block}\n") == expected


@pytest.mark.parametrize(
    "source",
    [
        'auto text = u8R"spv({})spv";',
        'char quote = \'"\'; int count = 1\'000; /* R"( */ Run("R\\"(", R"({})");',
        '// R"(\nRun(R"(#version 450\nvoid main() {{}})", R"({})");',
        'auto text = std::string(R"({})");',
    ],
)
def test_cpp_raw_string_forms(source):
    assert check_host("a.cc", source.format(INVALID_MODULE)) == TYPO


def test_cpp_first_line_columns_count_utf16_units():
    text = 'Run("😀", R"({})");'.format(MODULE.replace("Shader", "Shadre"))
    assert check_host("a.cpp", text)[0] == ("unknown-enumerant", "Shadre")


@pytest.mark.parametrize(
    "statement",
    [
        'text = header + R"({})";',
        'text = header + std::string(R"({})");',
        'text += R"({})";',
        'text.append(R"({})");',
        'text = R"({})" /* more */ + footer;',
        'text = R"({})" FOOTER;',
        'text = "OpCapability Int64\\n" R"({})";',
        'text = R"({}${{functions}})";',
    ],
)
def test_piece_of_concatenation_gets_only_syntax_checks(statement):
    assert check_host("a.cpp", statement.format(INVALID_MODULE)) == []
    assert check_host("a.cpp", statement.format(MODULE.replace("OpIAdd", "OpIAd"))) == [("unknown-opcode", "OpIAd")]


def test_every_split_of_a_valid_module_has_no_diagnostics():
    module = MODULE.replace("%void =", 'OpName %main "a name; OpBad" ; a comment\n%void =')
    for offset in range(len(module)):
        text = f'text = R"({module[:offset]})" + middle + R"({module[offset:]})";'
        assert check_host("a.cpp", text) == [], text


def test_placeholder_for_any_token_has_no_diagnostics():
    for token in re.finditer(r"\S+", MODULE):
        # Where an id is defined, `%s` is one.
        for placeholder in ("${value}", "{0}", "$0" if token[0].startswith("%") else "%s"):
            text = build_host("cpp", MODULE[: token.start()] + placeholder + MODULE[token.end() :])
            assert check_host("a.cpp", text) == [], text


def test_shared_preamble_is_a_fragment():
    for marker in ("%void =", "%main = OpF", "OpReturn"):
        assert check_host("a.cpp", build_host("cpp", MODULE[: MODULE.index(marker)])) == []


def test_fragment_reports_certain_errors():
    body = "%a = OpIAdd %int %b\nOpDecorate %a Flta\nOpKil ; spvls: ignore[unknown-opcode]\n%c = OpIMull ${type} %a\n"
    assert list_codes("a.cpp", build_host("cpp", body)) == ["missing-operand", "unknown-enumerant", "unknown-opcode"]


def test_cpp_comment_sets_the_target_of_the_next_string_only():
    statement = f'auto text =\n    R"({INT64_MODULE})";\n'
    text = f"// spvls: --target-env vulkan1.1\n{statement}{statement}"
    targets = [analysis.module.settings.env.name for analysis in embedding.check_text("a.cpp", text).analyses]
    assert targets == ["vulkan1.1", "spv1.6"]
    assert check_host("a.cpp", f"/* spvls: --bogus */ {statement}") == [("bad-setting", "/* spvls: --bogus */")]
    assert check_host("a.cpp", f'// spvls: ignore[undefined-id]\nRun(R"({INVALID_MODULE})");') == []


def format_xxd(data):
    chunks = [(offset, data[offset : offset + 16]) for offset in range(0, len(data), 16)]
    return "".join(f"{offset:08x}: {chunk.hex(' ', -2):39}  ab 12.#..\n" for offset, chunk in chunks)


def format_words(data, pattern, separator=", "):
    return separator.join(pattern.format(word) for (word,) in struct.iter_unpack("<I", data))


@pytest.mark.parametrize(
    ("name", "format_binary", "expected"),
    [
        ("a.h", lambda data: f"uint32_t k[] = {{ // header\n{format_words(data, '{:#010x}u')} }};", "0x00050080u"),
        ("a.c", lambda data: f"unsigned k[] = {{{format_words(data, '{}')}}};", str(0x50080)),
        ("a.h", lambda data: f"char k[] = {{{','.join(f'{byte:#04x}' for byte in data)}}};", "0x80,0x00,0x05,0x00"),
        ("a.inc", lambda data: f"// 1113.1.1\n{format_words(data, '{:#x}')}\n", "0x50080"),
        ("a.hex", lambda data: format_words(data, "{:08X}", "\n"), "00050080"),
        ("a.txt", lambda data: data.hex(" "), "80 00 05 00"),
        ("a.txt", format_xxd, "8000 0500"),
        (
            "a.amber",
            lambda data: f"SHADER compute a SPIRV-HEX\n0x{data.hex(' ').replace(' ', ' 0x')}\nEND",
            "0x80 0x00 0x05 0x00",
        ),
        ("a.shader_test", lambda data: f"[compute shader binary]\n{format_words(data, '{:x}', ' ')}\n", "50080"),
    ],
)
def test_word_list_is_checked_as_a_binary(name, format_binary, expected):
    assert embedding.check_text(name, format_binary(spvcore.assemble(MODULE))).analyses
    assert check_host(name, format_binary(spvcore.assemble(MODULE))) == []
    assert check_host(name, format_binary(spvcore.assemble(INVALID_MODULE))) == [("undefined-id", expected)]


def test_malformed_word_list_has_one_error():
    words = format_words(spvcore.assemble(MODULE), "{:08x}", " ")
    assert check_host("a.hex", words + " 00050080") == [("bad-binary", "07230203")]
    assert check_host("a.hex", words + " 0005zz") == [("bad-binary", "0005zz")]


def test_magic_number_outside_a_literal_array_is_no_binary():
    text = "const auto kMagic = 0x07230203;\nuint32_t header[] = {0x07230203, version, 0, 0, 0, 0, 0, 0};"
    assert embedding.check_text("a.cpp", text).region_count == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a.frag\n// Module Version 10000\n// Id's are bound by 9\n\n   Capability Shader\n", "glslang -H listing"),
        ("119734787 65536 393230 9 0\n2 Capability Addresses\n", ".spt text format"),
    ],
)
def test_other_text_format_gets_one_message(text, expected):
    (diagnostic,) = embedding.check_text("a.spvasm", text).diagnostics
    assert expected in diagnostic.message
    assert diagnostic.code == "not-assembly"
