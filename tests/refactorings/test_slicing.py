"""Keeping only what one instruction depends on."""

import pytest

TITLE = "Keep only what this OpStore depends on"


def test_unrelated_code_and_its_interface_are_deleted(make_shader):
    shader = make_shader("""
        %local = OpVariable %ptr_local Function
        %x = OpLoad %int %in
        OpStore %local %x
        OpSelectionMerge %join None
        OpBranchConditional %true %then %join
        %then = OpLabel
        OpStore %other %two
        OpBranch %join
        %join = OpLabel
        %y = OpLoad %int %local
        OpStore %out %y
        OpStore %local %one
        OpReturn
    """)
    shader.apply_action(TITLE, "OpStore %out").assert_body("""
        %local = OpVariable %ptr_local Function
        %x = OpLoad %int %in
        OpStore %local %x
        %y = OpLoad %int %local
        OpStore %out %y
        OpReturn
    """)
    assert '"main" %in %out\n' in shader.text
    assert not {"%other", "%two", "%bool"} & set(shader.text.split())
    assert TITLE not in shader.get_titles("OpStore %out")


@pytest.mark.parametrize("terminator", ["OpReturn", "OpKill"])
def test_early_exit_is_kept(make_shader, terminator):
    body = f"""
        OpSelectionMerge %join None
        OpBranchConditional %true %then %join
        %then = OpLabel
        {terminator}
        %join = OpLabel
        OpStore %out %one
        OpReturn
    """
    make_shader(body).apply_action(TITLE, "OpStore %out").assert_body(body)


def test_later_store_in_loop_and_break_are_kept(make_shader):
    body = """
        %local = OpVariable %ptr_local Function %one
        OpBranch %loop
        %loop = OpLabel
        %i = OpLoad %int %local
        OpStore %out %i
        %is_last = OpSGreaterThan %bool %i %two
        OpLoopMerge %done %step None
        OpBranch %body
        %body = OpLabel
        OpSelectionMerge %join None
        OpBranchConditional %is_last %break %join
        %break = OpLabel
        OpBranch %done
        %join = OpLabel
        OpBranch %step
        %step = OpLabel
        %next = OpIAdd %int %i %one
        OpStore %local %next
        OpBranch %loop
        %done = OpLabel
        OpReturn
    """
    make_shader(body).apply_action(TITLE, "OpStore %out").assert_body(body)


def test_store_through_parameter_is_kept(make_shader):
    declarations = """\
%fn_set = OpTypeFunction %void %ptr_local
%set = OpFunction %void None %fn_set
%target = OpFunctionParameter %ptr_local
%start = OpLabel
OpStore %target %two
OpStore %other %one
OpReturn
OpFunctionEnd
"""
    body = """
        %local = OpVariable %ptr_local Function
        %call = OpFunctionCall %void %set %local
        %y = OpLoad %int %local
        OpReturn
    """
    shader = make_shader(body, "", declarations).apply_action("Keep only what %y depends on", "%y")
    shader.assert_body(body)
    assert "OpStore %target %two\nOpReturn\n" in shader.text


def test_store_to_another_member_is_deleted(make_shader):
    declarations = "%zero = OpConstant %int 0\n%Pair = OpTypeStruct %int %int\n%ptr = OpTypePointer Function %Pair\n"
    body = """
        %pair = OpVariable %ptr Function
        %first = OpAccessChain %ptr_local %pair %zero
        OpStore %first %two{}
        %y = OpLoad %int %first
        OpReturn
    """
    unrelated = "\n        %second = OpAccessChain %ptr_local %pair %one\n        OpStore %second %one"
    shader = make_shader(body.format(unrelated), "", declarations)
    shader.apply_action("Keep only what %y depends on", "%y").assert_body(body.format(""))


@pytest.mark.parametrize("call_count", [1, 2])
def test_later_store_is_kept_only_if_function_runs_again(make_shader, call_count):
    declarations = """\
%accumulate = OpFunction %void None %fn
%start = OpLabel
%y = OpLoad %int %out
OpStore %out %two
OpReturn
OpFunctionEnd
"""
    calls = "".join(f"%call{index} = OpFunctionCall %void %accumulate\n" for index in range(call_count))
    shader = make_shader(f"{calls}OpReturn", "", declarations).apply_action("Keep only what %y depends on", "%y")
    assert ("OpStore" in shader.text) == (call_count == 2)
    assert shader.text.count("OpFunctionCall") == call_count


@pytest.mark.parametrize(("model", "is_kept"), [("Fragment", False), ("GLCompute", True)])
def test_workgroup_size_stays_only_for_a_stage_that_has_one(make_shader, model, is_kept):
    shader = make_shader(
        "%local = OpVariable %ptr_local Function\nOpStore %local %one\nOpReturn",
        "OpDecorate %size BuiltIn WorkgroupSize\n",
        "%ivec3 = OpTypeVector %int 3\n%size = OpConstantComposite %ivec3 %two %two %two\n",
    )
    if model == "GLCompute":
        shader.text = shader.text.replace("Fragment", model).replace("OpExecutionMode %main OriginUpperLeft\n", "")
    assert ("WorkgroupSize" in shader.apply_action(TITLE, "OpStore").text) == is_kept
