from itertools import batched, count

import pytest

import spvcore
from tests.support.hosts import INVALID_MODULE, MODULE, SUFFIXES, build_host
from tests.support.lsp import FULL_RANGE, ResponseError

OTHER_MODULE = MODULE.replace("%total", "%sum").replace("%uint 7", "%uint 4242").replace("%before", "%old")
_numbers = count()


@pytest.fixture
def open_host(shader):
    def open_text(suffix, *modules, text=None):
        return shader(text=text or build_host(suffix, *modules), uri=f"untitled:host{next(_numbers)}.{suffix}")

    return open_text


def list_tokens(buffer, data):
    line = column = 0
    texts = []
    for line_delta, column_delta, length, _, _ in batched(data, 5, strict=True):
        line, column = line + line_delta, column_delta + (0 if line_delta else column)
        start, end = ({"line": line, "character": character} for character in (column, column + length))
        texts.append(buffer.get_text({"start": start, "end": end}))
    return texts


def request_actions(buffer, marked):
    cursor = buffer.find_cursor(marked)
    return buffer.request_feature("codeAction", range={"start": cursor, "end": cursor}, context={"diagnostics": []})


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_features_use_host_positions(open_host, suffix):
    buffer = open_host(suffix, MODULE, OTHER_MODULE)
    cursor = buffer.find_cursor("%local %s|um")
    definition_line = buffer.find_cursor("|%sum =")["line"]

    hover = buffer.request_feature("hover", position=cursor)
    assert "```wgsl" in hover["contents"]["value"]
    assert f"Defined on line {definition_line + 1}:" in hover["contents"]["value"]
    assert buffer.get_text(hover["range"]) == "%sum"
    (definition,) = buffer.request_feature("definition", position=cursor)
    assert definition["range"]["start"] == {"line": definition_line, "character": 0}
    labels = [item["label"] for item in buffer.request_feature("completion", position=cursor)["items"]]
    assert "%sum" in labels
    assert "%total" not in labels

    translation = buffer.editor.execute_command("spvls.showWgsl", buffer.uri, cursor["line"])
    assert "4242" in translation["code"]
    assert any(cursor["line"] in lines for lines in translation["sourceMap"])
    (block,) = buffer.editor.execute_command("spvls.showCfg", buffer.uri, cursor["line"])["blocks"]
    assert block["line"] == definition_line - 3
    assert len(buffer.request_feature("codeLens")) == 6
    assert definition_line + 1 in [h["position"]["line"] for h in buffer.request_feature("inlayHint", range=FULL_RANGE)]

    edit = buffer.request_feature("rename", position=buffer.find_cursor("%old %se|ven"), newName="large")
    buffer.apply_edits(edit["changes"][buffer.uri])
    assert buffer.text == build_host(suffix, MODULE, OTHER_MODULE.replace("%seven", "%large"))


@pytest.mark.parametrize(("suffix", "severity"), [("amber", 1), ("cpp", 2)])
def test_quick_fix_and_severity(open_host, suffix, severity):
    buffer = open_host(suffix, MODULE, INVALID_MODULE)
    (diagnostic,) = [item for item in buffer.wait_for_diagnostics() if item["code"] == "undefined-id"]
    assert (buffer.get_text(diagnostic["range"]), diagnostic["severity"]) == ("%sevne", severity)
    fix = request_actions(buffer, "%sev|ne")[0]
    assert fix["diagnostics"] == [diagnostic]
    buffer.apply_edits(fix["edit"]["changes"][buffer.uri])
    assert buffer.text == build_host(suffix, MODULE, MODULE)
    assert buffer.wait_for_diagnostics() == []

    buffer.replace_text("OpIAdd", "OpIAd")
    assert [error["code"] for error in buffer.wait_for_errors()] == ["unknown-opcode"]


def test_nothing_is_offered_outside_regions(open_host):
    buffer = open_host("cpp", MODULE)
    for marked in ("auto te|xt", 'R|"(', "Run|(text"):
        for feature in ("hover", "completion", "definition", "prepareRename", "documentHighlight", "signatureHelp"):
            assert buffer.request_feature(feature, position=buffer.find_cursor(marked)) is None
        assert request_actions(buffer, marked) is None
    options = {"tabSize": 2, "insertSpaces": True}
    assert buffer.request_feature("formatting", options=options) is None
    assert buffer.request_feature("rangeFormatting", options=options, range=FULL_RANGE) is None


def test_host_without_assembly_gets_nothing(editor):
    buffer = editor.open_document("int main() { return 0; }\n", "untitled:plain", language_id="cpp")
    assert buffer.wait_for_diagnostics() == []
    assert buffer.request_feature("semanticTokens/full")["data"] == []
    with pytest.raises(ResponseError, match="no whole SPIR-V module"):
        editor.execute_command("spvls.showWgsl", buffer.uri)


def test_fragment_has_hover_and_navigation_but_no_rename(open_host):
    buffer = open_host("cpp", "%sum = OpIAdd %uint %left %right\nOpStore ${pointer} %sum\n%a = OpNot %uint %sum\n")
    assert buffer.wait_for_diagnostics() == []
    cursor = buffer.find_cursor("%uint %s|um")
    hover = buffer.request_feature("hover", position=cursor)["contents"]["value"]
    assert "OpIAdd" in hover
    assert "wgsl" not in hover
    assert buffer.request_feature("hover", position=buffer.find_cursor("%le|ft")) is None
    (definition,) = buffer.request_feature("definition", position=cursor)
    assert definition["range"]["start"] == buffer.find_cursor("|%sum =")
    assert request_actions(buffer, "%le|ft") == []
    with pytest.raises(ResponseError, match="only part of a module"):
        buffer.request_feature("rename", position=cursor, newName="total")


def test_tokens_cover_only_assembly_even_on_a_shared_line(open_host):
    buffer = open_host("cpp", text='/* 😀 */ auto a = R"(OpNop\nOpKill )" + b + R"(OpReturn)" + R"(OpBranch %c\n)";\n')
    expected = ["OpNop", "OpKill", "OpReturn", "OpBranch", "%c"]
    assert list_tokens(buffer, buffer.request_feature("semanticTokens/range", range=FULL_RANGE)["data"]) == expected
    full = buffer.request_feature("semanticTokens/full")
    assert list_tokens(buffer, full["data"]) == expected

    buffer.replace_text("+ b +", "+ longer +")
    data = full["data"]
    for edit in reversed(
        buffer.request_feature("semanticTokens/full/delta", previousResultId=full["resultId"])["edits"]
    ):
        data[edit["start"] : edit["start"] + edit["deleteCount"]] = edit["data"]
    assert list_tokens(buffer, data) == expected


def test_file_with_several_modules_is_formatted(open_host):
    buffer = open_host("spvasm", MODULE, OTHER_MODULE)
    buffer.apply_edits(buffer.request_feature("formatting", options={"tabSize": 2, "insertSpaces": True}))
    assert buffer.text.count("\n               OpReturn\n") == 2


@pytest.mark.parametrize("suffix", ["cpp", "spvasm"])
def test_target_and_binary_belong_to_the_module_at_the_line(editor, shader, tmp_path, suffix):
    buffer = shader(text=build_host(suffix, MODULE, OTHER_MODULE), uri=(tmp_path / f"test.{suffix}").as_uri())
    write = buffer.request_feature("codeLens")[-1]["command"]
    editor.execute_command(write["command"], *write["arguments"])
    assert (tmp_path / "test.spv").read_bytes() == spvcore.assemble(OTHER_MODULE)
    with pytest.raises(ResponseError, match="was not confirmed"):
        editor.execute_command(write["command"], buffer.uri, None, 0)

    editor.unhandled_messages.clear()
    editor.execute_command("spvls.setTarget", buffer.uri, "opencl2.0", buffer.find_cursor("|%sum")["line"])
    buffer.apply_edits(editor.wait_for_method("workspace/applyEdit")["edit"]["changes"][buffer.uri])
    lines = [item["range"]["start"]["line"] for item in buffer.wait_for_diagnostics()]
    assert min(lines) > buffer.find_cursor("|OpFunctionEnd")["line"]
