"""Precedence of settings, and how the target environment and SPIR-V version are resolved."""

import pytest

import spvcore
from spvcore import Analysis, OptionError, Options, Position
from tests.support.fixtures import SQUARES

COMMENT = "; spvls: --target-env vulkan1.2\n"
RUN = "; RUN: spirv-as --target-env spv1.4 %s -o - | spirv-val --target-env opencl2.2\n"
HEADER = "; SPIR-V\n; Version: 1.1\n"
HEADERLESS = SQUARES[SQUARES.index("               OpCapability") :]


def resolve_target_and_version(text, override=None, fallback=None):
    options = [name and Options.from_flags(["--target-env", name]) for name in (override, fallback)]
    settings = Analysis(text, *options).run_pending_updates().module.settings
    return settings.env.name, str(settings.version)


@pytest.mark.parametrize(
    ("text", "override", "fallback", "expected"),
    [
        ("", None, None, ("spv1.6", "1.6")),
        ("", None, "vulkan1.1", ("vulkan1.1", "1.3")),
        (HEADER, "vulkan1.3", None, ("vulkan1.3", "1.1")),
        (HEADER + RUN, None, "vulkan1.1", ("opencl2.2", "1.4")),
        (RUN + COMMENT, None, None, ("vulkan1.2", "1.4")),
        (COMMENT, "vulkan1.0", None, ("vulkan1.0", "1.0")),
        ("OpNop\n" + HEADER + COMMENT, None, None, ("vulkan1.2", "1.5")),
        (f'%text = OpString "\n{COMMENT}"', None, None, ("spv1.6", "1.6")),
    ],
)
def test_target_and_version_follow_precedence(text, override, fallback, expected):
    assert resolve_target_and_version(text, override, fallback) == expected


def test_precedence_applies_per_option():
    analysis = Analysis(
        "; spvls: --scalar-block-layout", Options.from_flags(["--max-struct-depth=3"]), Options(max_struct_depth=9)
    )
    options = analysis.run_pending_updates().module.settings.options
    assert (options.scalar_block_layout, options.max_struct_depth) == (True, 3)


def test_repeatable_options_merge_by_key():
    project = Options.from_settings({"spec": ["0=64", "1=2", "2=3"], "bind": ["0=1", "1=2", "2:0=3:0"]})
    command_line = Options.from_flags(["--spec", "0=8", "--bind", "1=3"])
    analysis = Analysis("; spvls: --spec 0=16 --spec 1=4\n; spvls: --bind 2:1=3:1\n", command_line, project)
    options = analysis.run_pending_updates().module.settings.options
    assert sorted(options.spec) == [(0, "8"), (1, "4"), (2, "3")]
    assert dict(options.bind) == {(0,): (1,), (1,): (3,), (2, 0): (3, 0), (2, 1): (3, 1)}


def test_assumed_version_error_is_fixed_by_header():
    analysis = Analysis(HEADERLESS)
    [error] = analysis.diagnostics()
    assert "1.6 was assumed" in error.message
    assert ("version", "1.3") in error.fix_hints
    assert "@compute" in spvcore.to_wgsl(HEADERLESS).code
    analysis.edit(Position(0, 0), Position(0, 0), "; Version: 1.3\n")
    assert analysis.diagnostics() == []


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--scalar-blok-layout"], "did you mean --scalar-block-layout"),
        (["--target-env"], "needs a value"),
        (["--target-env", "metal"], "vulkan1.2"),
        (["--max-id-bound", "many"], "takes N"),
        (["--skip-block-layout=no"], "takes no value"),
    ],
)
def test_invalid_flag_error_names_cause(flags, cause):
    with pytest.raises(OptionError, match=cause):
        Options.from_flags(flags)


def summarize_diagnostics(analysis):
    return [
        (diagnostic.code, diagnostic.severity, diagnostic.range.start.line) for diagnostic in analysis.diagnostics()
    ]


def get_version_word(binary):
    return int.from_bytes(binary[4:8], "little")


VULKAN_1_1 = Options.from_flags(["--target-env", "vulkan1.1"])
WARNING_ON_FIRST_LINE = [("questionable-setting", "warning", 0)]


@pytest.mark.parametrize(
    ("comment", "override", "fallback"),
    [("", VULKAN_1_1, None), ("", None, VULKAN_1_1), ("; spvls: --target-env vulkan1.1\n", None, None)],
)
def test_header_version_is_clamped_to_target_with_warning(comment, override, fallback):
    analysis = Analysis(f"; Version: 1.5\n{comment}{HEADERLESS}", override, fallback)
    assert summarize_diagnostics(analysis) == WARNING_ON_FIRST_LINE
    assert get_version_word(analysis.assemble()) == 0x10300
    assert "@compute" in analysis.to_wgsl().code


def test_binary_version_is_not_clamped_to_target():
    analysis = Analysis(spvcore.disassemble(spvcore.assemble(f"; Version: 1.5\n{HEADERLESS}")), VULKAN_1_1)
    analysis.module.mark_as_disassembly()
    assert "is SPIR-V 1.5, but vulkan1.1 accepts at most SPIR-V 1.3" in analysis.diagnostics()[0].message


@pytest.mark.parametrize(
    "header",
    ["; Version: 1.3 (old drivers)", "; Version: 1.3, for Android", "; Version: draft\n; Version: 1.3", ";Version:1.3"],
)
def test_text_may_surround_the_version_header(header):
    analysis = Analysis(f"{header}\n{HEADERLESS}")
    assert analysis.diagnostics() == []
    assert get_version_word(analysis.assemble()) == 0x10300


@pytest.mark.parametrize(
    "comment",
    [
        "; Version: v1.0",
        "; Version: 2.1 of the blur shader",
        "; Version 1.0",
        "; version: 1.0",
        "; spvls --target-env metal",
        "; spvls --scalar-blok-layout",
    ],
)
def test_ineffective_setting_warns(comment):
    analysis = Analysis(f"{comment}\n{HEADERLESS}", VULKAN_1_1)
    assert summarize_diagnostics(analysis) == WARNING_ON_FIRST_LINE
    assert get_version_word(analysis.assemble()) == 0x10300


def test_version_after_first_instruction_warns():
    [warning] = spvcore.validate(f"{HEADERLESS}; Version: 1.0\n", VULKAN_1_1)
    assert "before any instruction" in warning.message


@pytest.mark.parametrize("keyword", ["spvls", "spvls :", "SPVLS:"])
def test_flags_after_malformed_keyword_apply_with_warning(keyword):
    text = f"; {keyword} --target-env vulkan1.1\n{HEADERLESS}"
    assert resolve_target_and_version(text) == ("vulkan1.1", "1.3")
    assert summarize_diagnostics(Analysis(text)) == WARNING_ON_FIRST_LINE


@pytest.mark.parametrize(
    "comment",
    [
        "; spvls checks this file",
        "; spvls check --target-env webgpu squares.spvasm",
        "; spvls --version printed 0.1",
        "; spvls -- the language server",
        "; Version 1.2 of this shader was slower",
    ],
)
def test_prose_is_not_a_setting(comment):
    assert spvcore.validate(f"{comment}\n{HEADERLESS}", VULKAN_1_1) == []


@pytest.mark.parametrize(
    ("run_lines", "expected"),
    [
        (["spirv-val --scalar-block-layout %t --target-env=vulkan1.1"], "--scalar-block-layout --target-env vulkan1.1"),
        (["spirv-as %s -o - | spirv-val \\", "  --max-struct-depth 3 - | FileCheck --flip-y"], "--max-struct-depth 3"),
        (["%if tools %{ spirv-val --target-env %env --private --skip-block-layout %}"], "--skip-block-layout"),
        (["not spirv-val --target-env vulkan1.0 %t", "spirv-val --target-env vulkan1.2 %t"], "--target-env vulkan1.2"),
        (["not spirv-val --target-env vulkan1.0 %t"], "--target-env vulkan1.0"),
        (["spirv-as --target-env spv1.3 %s -o %t", "spirv-val %t", "tool --skip-block-layout"], "--target-env spv1.3"),
    ],
)
def test_validator_flags_on_run_lines_apply(run_lines, expected):
    module = Analysis("".join(f"; RUN: {line}\n" for line in run_lines)).run_pending_updates().module
    assert (module.settings.options, module.directives.errors) == (Options.from_flags(expected.split()), [])


def test_color_codes_are_named_unless_in_comment_or_string():
    [error] = spvcore.validate(SQUARES.replace("OpCapability Shader", "OpCapability Shader\x1b[0m"))
    assert (error.code, "color codes" in error.message) == ("unreadable", True)
    assert spvcore.validate("; \x1b[0m\n" + SQUARES.replace('"values"', '"\n\x1b[0m"')) == []
