"""No control or bidirectional character of a shader is displayed unescaped."""

import re

import pytest

from tests.support.lsp import FULL_RANGE

CONTROLS = "\x1b\x07\x7f\x85\u202e\u2066\u200f\u2028"


def iter_strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iter_strings(item)


@pytest.mark.parametrize(
    "changes",
    [
        ('"total"', '"to@tal"', '"power"', '"po@wer"', '"main"', '"ma@in"', "lights.frag", "@.frag", "sqrt(x)", "@"),
        ("OpReturnValue", 'OpName %x "@"\nOpReturnValue'),
        ("%root %scale", "%root %sc@ale", "OpFAdd", "OpF@Add", "%dim = OpFunction", "OpFunction @"),
        ("%float 0.5", "%float ; @\n 0.5", '"GLSL.std.450"', '"@"', "Binding 3", 'UserSemantic "@"'),
    ],
)
def test_responses_contain_only_escape_sequences(editor, shader, changes):
    buffer = shader(*(text.replace("@", CONTROLS) for text in changes))
    responses = [
        buffer.wait_for_diagnostics(),
        buffer.request_feature("documentSymbol"),
        buffer.request_feature("inlayHint", range=FULL_RANGE),
        buffer.request_feature("completion", position=buffer.find_cursor("OpStore %colour %|final")),
        editor.execute_command("spvls.showCfg", buffer.uri, buffer.find_cursor("|OpReturnValue")["line"]),
        editor.execute_command("spvls.showWgsl", buffer.uri)["code"],
        *(
            buffer.request_feature("hover", position=buffer.get_position(token.start()))
            for token in re.finditer(r'%\w+ =|Op\w+|"', buffer.text)
        ),
    ]
    strings = list(iter_strings(responses))
    assert [text for text in strings if set(text) & set(CONTROLS)] == []
    assert any(r"\u202e" in text for text in strings)


def test_dot_label_shows_the_escape_sequence(editor, shader):
    buffer = shader("OpReturnValue", 'OpName %x "a\u202eb\x1b"\nOpReturnValue')
    assert r"OpName %x \"a\\u202eb\\x1b\"\l" in editor.execute_command("spvls.showCfg", buffer.uri, 0)["dot"]
