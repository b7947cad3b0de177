import json

import pytest

import spvcore
from tests.support.fixtures import SQUARES
from tests.support.grammars import WIDGET_MODULE, write_vendor_grammar
from tests.support.programs import require_installed


def load_options(directory):
    return spvcore.Options.from_flags(["--grammar", str(directory)])


def list_codes(text, options=None):
    return [diagnostic.code for diagnostic in spvcore.validate(text, options)]


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    return load_options(write_vendor_grammar(tmp_path_factory.mktemp("vendor") / "grammar"))


def test_private_names_validate_and_round_trip(options):
    assert spvcore.validate(WIDGET_MODULE, options) == []
    binary = spvcore.assemble(WIDGET_MODULE, options)
    text = spvcore.disassemble(binary, options)
    assert " = OpSpinACME %uint " in text
    assert spvcore.assemble(text, options) == binary
    assert "OpUnknown(60001, 5)" in spvcore.disassemble(binary)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (" Clockwise", "", "missing-operand"),
        ("Clockwise", "Clockwize", "unknown-enumerant"),
        ("%widget Clockwise", "%gadget Clockwise", "undefined-id"),
        ("OpCapability WidgetsACME", "OpCapability Shader", "missing-capability"),
        ("Polish %turns", "Polish", "missing-operand"),
    ],
)
def test_private_instruction_is_checked_by_its_grammar(options, old, new, code):
    assert set(list_codes(WIDGET_MODULE.replace(old, new), options)) == {code}


def test_built_in_rules_still_apply(options):
    [error] = spvcore.validate(WIDGET_MODULE.replace("OpIAdd", "OpFAdd"), options)
    assert error.range.start.line == 18


def test_renamed_opcode_disassembles_to_its_new_name(options):
    assert spvcore.disassemble(spvcore.assemble("OpNop"), options).endswith(" OpNothing\n")


@pytest.mark.parametrize(
    ("old", "new"),
    [("OpReturn\n", "OpIdleACME\nOpReturn\n"), ("OpDecorate", "OpDecorate %index ShinyACME\nOpDecorate")],
)
def test_translator_rejects_private_names(options, old, new):
    text = SQUARES.replace(old, new, 1)
    assert spvcore.validate(text, options) == []
    with pytest.raises(spvcore.Error, match="only --grammar defines"):
        spvcore.to_wgsl(text, options)


def test_analyses_with_different_grammars_alternate(options):
    expected = spvcore.validate(WIDGET_MODULE)
    private, standard = spvcore.Analysis(WIDGET_MODULE, options), spvcore.Analysis(WIDGET_MODULE)
    for _ in zip(private.iter_steps(), standard.iter_steps(), strict=False):
        pass
    assert (private.diagnostics(), standard.diagnostics()) == ([], expected)
    assert expected


def test_khronos_headers_load():
    assert list_codes(SQUARES, load_options(require_installed("vulkan/include/spirv") / "unified1")) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "has no spirv.core.grammar.json"),
        ("{", "line 1 column 2"),
        ("[]", "is not valid in a SPIR-V grammar"),
        ("{}", "has no key 'instructions'"),
        ({"opcode": 70000}, "OpA .* from 0 to 65535, but is 70000"),
        ({"operands": [{"kind": "Gadget"}]}, "OpA names the undefined operand kind or capability 'Gadget'"),
        ({"capabilities": ["Gadgets"]}, "OpA names the undefined operand kind or capability 'Gadgets'"),
        ({"operands": [{"kind": "IdRef", "quantifier": "+"}]}, "OpA .* quantifier"),
    ],
)
def test_invalid_directory_error_names_cause(tmp_path, content, cause):
    if isinstance(content, dict):
        content = json.dumps({"instructions": [{"opname": "OpA", "opcode": 60000} | content]})
    if content:
        (tmp_path / "spirv.core.grammar.json").write_text(content)
    with pytest.raises(spvcore.OptionError, match=cause):
        load_options(tmp_path)


@pytest.mark.parametrize("line", ["OpCapability Float4EXT", "%f = OpTypeFloat 6 Float6E2M3EXT", "OpSpinACME"])
def test_unknown_name_states_grammar_version_and_suggests_no_other_type(line):
    [message] = [error.message for error in spvcore.validate(line) if error.code.startswith("unknown-")]
    assert "SPIRV-Headers 1.4." in message
    assert "did you mean" not in message


def test_misspelled_type_is_still_corrected():
    assert any("did you mean Float8EXT?" in error.message for error in spvcore.validate("OpCapability Flaot8EXT"))
