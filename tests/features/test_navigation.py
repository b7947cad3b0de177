import pytest

import spvcore
from tests.support.large import generate_large_module
from tests.support.lsp import LspClient, ResponseError


def get_lines(buffer, locations):
    lines = buffer.text.split("\n")
    return [lines[location["range"]["start"]["line"]].split()[0] for location in locations]


@pytest.mark.parametrize(
    ("feature", "marked", "expected"),
    [
        ("definition", "OpBranch %st|ep", ["%step"]),
        ("definition", "OpBr|anch %step", []),
        ("typeDefinition", "%colour %fin|al", ["%float"]),
        ("typeDefinition", "%ptr_power %li|ght", ["%Light"]),
        ("typeDefinition", "%float %d|im", ["%fn_float"]),
    ],
)
def test_definition_and_type_definition_targets(shader, feature, marked, expected):
    buffer = shader()
    assert get_lines(buffer, buffer.request_feature(feature, position=buffer.find_cursor(marked))) == expected


def test_references_include_malformed_instructions(shader):
    buffer = shader("OpFMul %float %20", "OpFMull %float %20")
    at = buffer.find_cursor("%2|0 = ")
    result = [
        buffer.request_feature("references", position=at, context={"includeDeclaration": flag})
        for flag in (True, False)
    ]
    assert get_lines(buffer, result[0]) == ["OpName", "%20", "%sum", "%final"]
    assert get_lines(buffer, result[1]) == ["OpName", "%sum", "%final"]


def test_highlights_distinguish_definition_from_uses(shader):
    buffer = shader()
    result = buffer.request_feature("documentHighlight", position=buffer.find_cursor("%ne|xt %step"))
    assert [(buffer.get_text(each["range"]), each["kind"]) for each in result] == [("%next", 2), ("%next", 3)]


@pytest.mark.parametrize("name", ["real", "%real"])
def test_renaming_changes_only_that_id(shader, lights, name):
    buffer = shader()
    at = buffer.find_cursor("%flo|at = ")
    assert buffer.request_feature("prepareRename", position=at)["placeholder"] == "%float"
    buffer.apply_edits(buffer.request_feature("rename", position=at, newName=name)["changes"][buffer.uri])
    assert buffer.text == lights.replace("%float", "%real")


@pytest.mark.parametrize(
    ("name", "reason"), [("int", "line 26"), ("a.b", "not a valid id"), ("é", "not a valid id"), ("", "not a valid id")]
)
def test_rename_rejects_duplicate_or_invalid_name(shader, name, reason):
    buffer = shader()
    with pytest.raises(ResponseError, match=reason):
        buffer.request_feature("rename", position=buffer.find_cursor("%flo|at = "), newName=name)


def test_sliced_result_is_complete(shader):
    text = generate_large_module(5000)
    buffer = shader(text=text)
    name = max(
        spvcore.Analysis(text).run_pending_updates().module.symbols.values(), key=lambda id: len(id.occurrences)
    ).name
    result = buffer.request_feature(
        "references", position=buffer.find_cursor(f"{name}| = "), context={"includeDeclaration": True}
    )
    assert len(result) == text.split().count(name)


def test_outline_has_sections_functions_and_blocks(shader):
    buffer = shader()
    roots = {root["name"]: root for root in buffer.request_feature("documentSymbol")}
    assert list(roots)[-5:] == ["Names", "Annotations", "Declarations", "%dim", "%main"]
    assert {child["name"]: child["detail"] for child in roots["Declarations"]["children"]}["%scale"] == "f32 = 0.5"
    blocks = roots["%main"]["children"]
    assert [block["name"] for block in blocks] == ["%entry", "%loop", "%body", "%step", "%done"]
    assert buffer.get_text(blocks[-1]["range"]).endswith("OpReturn")
    assert buffer.get_text(roots["%dim"]["range"]).endswith("OpFunctionEnd")


def test_outline_is_flat_for_an_editor_that_takes_no_tree(lights):
    with LspClient() as plain:
        listed = plain.initialize().open_document(lights).request_feature("documentSymbol")
    assert {each["name"]: each["containerName"] for each in listed}["%loop"] == "%main"


def test_folds_cover_sections_functions_and_constructs(shader):
    buffer = shader()
    lines = [line.strip() for line in buffer.text.split("\n")]
    folds = {(lines[fold["startLine"]], lines[fold["endLine"]]) for fold in buffer.request_feature("foldingRange")}
    assert folds >= {
        ("OpDecorate %Light Block", "OpDecorate %uv Location 0"),
        ("%dim = OpFunction %float None %fn_float", "OpFunctionEnd"),
        ("OpLoopMerge %done %step None", "OpBranch %loop"),
    }


def test_call_hierarchy_lists_callers_and_callees(editor, shader):
    buffer = shader()
    [dim] = buffer.request_feature("prepareCallHierarchy", position=buffer.find_cursor("%float %di|m"))
    [caller] = editor.send_request("callHierarchy/incomingCalls", {"item": dim})
    assert (caller["from"]["name"], caller["from"]["detail"]) == ("%main", "Fragment entry point")
    [callee] = editor.send_request("callHierarchy/outgoingCalls", {"item": caller["from"]})
    assert callee["to"] == dim
    assert [buffer.get_text(span) for span in callee["fromRanges"]] == ["%dim"]
