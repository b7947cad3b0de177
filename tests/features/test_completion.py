import pytest

from tests.support.lsp import LspClient
from tests.support.programs import run_spirv_as, run_spirv_val

STORE = "OpStore %colour %final"


def get_completions(shader, line, before=STORE):
    """The buffer, and the items in their order, for a line that is typed above another up to its ^."""
    buffer = shader(before, f"{line.replace('^', '')}\n{before}")
    offset = buffer.text.index(f"{line.replace('^', '')}\n{before}") + line.index("^")
    result = buffer.request_feature("completion", position=buffer.get_position(offset))
    return buffer, {item["label"]: item for item in sorted(result["items"], key=lambda item: item["sortText"])}


@pytest.mark.parametrize(
    ("line", "first", "absent"),
    [
        ("%a = OpFAdd %^", {"%float", "%v4float"}, {"%u", "%main"}),
        ("%a = OpIAdd %int %^", {"%i", "%int_0", "%int_1"}, {"%int", "%x", "%loop", "%a"}),
        ("%a = OpLoad %float ^", {"%where", "%colour", "%uv"}, {"%float"}),
        ("OpStore %colour %^", {"%final", "%20", "%u", "%power", "%scale", "%nothing"}, {"%root"}),
        ("%a = OpAccessChain %ptr_power %light %^", {"%i", "%int_0", "%int_1"}, set()),
        ("%a = OpConvertSToF %float %^", {"%i", "%int_0", "%int_1"}, set()),
        ("%a = OpSelect %float %^", {"%more"}, set()),
        ("%a = OpPhi %int %^", {"%next", "%i", "%int_0", "%int_1"}, set()),
        ("%a = OpFunctionCall %float %^", {"%dim"}, {"%u"}),
        ("%a = OpExtInst %float %^", {"%glsl"}, {"%u"}),
        ("OpBranch %^", {"%entry", "%loop", "%body", "%step", "%done"}, {"%start", "%u"}),
        ("%a = OpFAdd %float %pow^", {"%power"}, {"%u"}),
    ],
)
def test_ids_of_the_right_kind_in_scope_and_of_the_right_type_come_first(shader, line, first, absent):
    _, items = get_completions(shader, line)
    assert set(list(items)[: len(first)]) == first
    assert not absent & items.keys()


def test_id_that_does_not_dominate_the_cursor_comes_after_all_that_do(shader):
    labels = list(get_completions(shader, "%a = OpFAdd %float %^")[1])
    assert labels.index("%sum") > labels.index("%more")


@pytest.mark.parametrize(
    ("line", "label", "result"),
    [
        ("OpIA^", "OpIAdd", "%${1:result} = OpIAdd ${2:%result_type} ${3:%operand_1} ${4:%operand_2}"),
        ("%a = OpL^", "OpLoad", "%a = OpLoad ${1:%result_type} ${2:%pointer}"),
        ("%a = OpF^Add %float %u %u", "OpFSub", "%a = OpFSub %float %u %u"),
        ("%a = OpExtInst %float %glsl ^", "Pow", "%a = OpExtInst %float %glsl Pow ${1:%x} ${2:%y}"),
        ("%a = OpLoad %float %uv Volatile|No^", "Nontemporal", "%a = OpLoad %float %uv Volatile|Nontemporal"),
        ("OpDecorate %uv BuiltIn Fr^", "FragCoord", "OpDecorate %uv BuiltIn FragCoord"),
        ('OpExtension "SPV^"', '"SPV_KHR_multiview"', 'OpExtension "SPV_KHR_multiview"'),
        ("%a = OpFAdd %float %u %sc^", "%scale", "%a = OpFAdd %float %u %scale"),
        ("OpBranch %later\n%la^", "%later", "OpBranch %later\n%later"),
    ],
)
def test_accepting_an_item(shader, line, label, result):
    buffer, items = get_completions(shader, line)
    buffer.apply_edits([items[label]["textEdit"]])
    assert f" {result}\n{STORE}" in buffer.text


def test_opcodes_are_ranked_by_section_and_capability(shader):
    inside, outside = (list(get_completions(shader, "^", before)[1]) for before in (STORE, "%light = OpVariable"))
    assert inside.index("OpLoad") < inside.index("OpReadPipe") < inside.index("OpTypeInt")
    assert outside.index("OpTypeInt") < outside.index("OpLoad")


def test_only_opcodes_with_a_result_follow_an_equals_sign(shader):
    assert {"OpLoad", "OpStore"} & get_completions(shader, "%a = ^")[1].keys() == {"OpLoad"}


@pytest.mark.parametrize("typed", ["%", "%m", "OpExecutionMode ", "OpName %ma"])
def test_undefined_id_is_offered_for_forward_reference(shader, typed):
    buffer = shader(text=f'OpEntryPoint GLCompute %main "main"\n{typed}')
    result = buffer.request_feature("completion", position=buffer.get_position(len(buffer.text)))
    assert [item["label"] for item in result["items"]] == ["%main"]


def test_closing_a_quote_opens_no_list(shader):
    buffer = shader()
    assert buffer.request_feature("completion", position=buffer.find_cursor('"GLSL.std.450"|')) is None


def test_comment_gets_nothing(shader):
    buffer = shader()
    assert buffer.request_feature("completion", position=buffer.find_cursor("; gather |")) is None


def test_editor_without_snippets_gets_plain_names_in_an_empty_file():
    with LspClient() as plain:
        items = (
            plain.initialize()
            .open_document("")
            .request_feature("completion", position={"line": 0, "character": 0})["items"]
        )
    assert "OpCapability" in [item["textEdit"]["newText"] for item in items]


@pytest.mark.parametrize(
    ("line", "active"),
    [
        ("%a = OpFAdd %float %u ", "<Operand 2>"),
        ("%a = OpExtInst %float %glsl Pow %u ", "<y>"),
        ("%a = OpAccessChain %ptr_power %light %int_0 %int_0 ", "[Indexes]..."),
        ("%a = OpPhi %float %u %entry %u ", "[Parent]"),
        ("OpExecutionMode %main LocalSize 8 ", "<y size>"),
    ],
)
def test_signature_help_marks_the_operand_being_typed(shader, line, active):
    buffer = shader(STORE, f"{line}\n{STORE}")
    result = buffer.request_feature("signatureHelp", position=buffer.find_cursor(f"{line}|\n"))
    [signature] = result["signatures"]
    assert signature["label"][slice(*signature["parameters"][result["activeParameter"]]["label"])] == active


def test_equals_sign_before_variadic_operands_has_no_completions(shader):
    assert get_completions(shader, "%a =^ OpPhi %float")[1] == {}


def test_typing_a_name_reaches_an_id_far_above_even_a_new_one(shader):
    filler = "".join(f"%n{number} = OpUndef %float\n" for number in range(1000))
    buffer = shader(STORE, f"%far = OpUndef %float\n{filler}OpStore %colour %fa")

    def get_labels():
        return {
            item["label"]
            for item in buffer.request_feature("completion", position=buffer.find_cursor("%colour %fa|"))["items"]
        }

    assert get_labels() == {"%far"}
    buffer.replace_text("%far =", "%farther =")
    assert get_labels() == {"%farther"}


def test_basic_capability_precedes_those_that_imply_it(shader):
    labels = list(get_completions(shader, "OpCapability Sha^", "OpMemoryModel")[1])
    assert next(label for label in labels if label.startswith("Sha")) == "Shader"


@pytest.mark.parametrize("target", ["spv1.0", "vulkan1.3", "webgpu"])
@pytest.mark.parametrize(("stage", "prefix"), [("compute", ""), ("vertex", "ver"), ("fragment", "f")])
def test_empty_file_offers_valid_skeleton(editor, shader, stage, prefix, target):
    buffer = shader(text=f"; spvls: --target-env {target}\n{prefix}")
    items = buffer.request_feature("completion", position=buffer.get_position(len(buffer.text)))["items"]
    first_items = {item["label"]: item for item in sorted(items, key=lambda item: item["sortText"])[:3]}
    buffer.apply_edits([first_items[f"{stage} shader"]["textEdit"]])
    assert buffer.wait_for_diagnostics() == []
    environment = "vulkan1.1" if target == "webgpu" else target
    assert run_spirv_val(run_spirv_as(buffer.text, "--target-env", environment), "--target-env", environment) is None
    assert f"@{stage}" in editor.execute_command("spvls.showWgsl", buffer.uri)["code"]


def test_file_with_an_instruction_offers_no_skeleton(shader):
    buffer = shader(text="OpNop\n")
    items = buffer.request_feature("completion", position=buffer.get_position(len(buffer.text)))["items"]
    assert all(item["label"].startswith("Op") for item in items)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("OpDecorate %uv ", "Location"),
        ("%a = ", "OpLoad"),
        ("%a = OpExtInst %float %glsl ", "Pow"),
        ("  ", None),
        ("%a = OpLoad %float ", None),
        ("%a = OpLoad %float %uv ", None),
        ("OpReturn ", None),
    ],
)
def test_space_opens_list_only_for_required_keyword(shader, line, expected):
    buffer = shader(STORE, f"{line}\n{STORE}")
    context = {"triggerKind": 2, "triggerCharacter": " "}
    result = buffer.request_feature("completion", position=buffer.find_cursor(f"{line}|\n{STORE}"), context=context)
    assert expected in [item["label"] for item in result["items"]] if expected else result is None


def test_request_is_answered_although_typing_continues(editor, shader):
    filler = "".join(f"%n{number} = OpUndef %float\n" for number in range(2000))
    buffer = shader()
    buffer.replace_text(STORE, f"{filler}OpDecorate %uv \n{STORE}")
    params = {"textDocument": {"uri": buffer.uri}, "position": buffer.find_cursor("OpDecorate %uv |\n")}
    request_id = editor.start_request("textDocument/completion", params)
    buffer.replace_text("OpDecorate %uv \n", "OpDecorate %uv L\n")
    assert "Location" in [item["label"] for item in editor.wait_for_result(request_id)["items"]]
