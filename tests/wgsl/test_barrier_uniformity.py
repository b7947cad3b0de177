"""Barriers that WGSL's own rules cannot prove uniform: which are accepted, and which must stay rejected."""

import random

import pytest

import spvcore
from tests.execution.comparison import assert_compiles
from tests.support.edits import get_position
from tests.wgsl.translation import get_codes, translate_glsl

DECLARATIONS = """
layout(binding = 0) buffer Data { uint count; uint values[]; };
struct Ids { uint group; uint lane; };
uint bound;
void set_bound(uint value) { bound = value; }
void overwrite(inout Ids ids) { ids.group = ids.lane; }
uint pick(uint lane) { if (lane == 0) return 1; return 2; }
void wait_if(Ids ids) { if (ids.group == 0) barrier(); }
"""
PROLOGUE = "uint lane = gl_LocalInvocationIndex; Ids ids = Ids(gl_WorkGroupID.x, lane);"

DIVERGENT_BODIES = {
    "the other member": "if (ids.lane == 0) barrier();",
    "member written in a divergent branch": "if (lane == 0) ids.group = 1; wait_if(ids);",
    "member written by a callee": "overwrite(ids); wait_if(ids);",
    "member written in an earlier iteration": "for (uint i = 0; i < 2; i++) { wait_if(ids); ids.group = lane; }",
    "one of two calls": "wait_if(ids); wait_if(Ids(lane, lane));",
    "component written at a divergent index": "uvec2 pair = uvec2(0); pair[lane & 1] = 1; if (pair.x == 0) barrier();",
    "component written at a computed index": "uvec2 pair = uvec2(0); pair[count] = lane; if (pair.x == 0) barrier();",
    "component read at a computed index": "uvec2 pair = uvec2(0, lane); if (pair[count] == 0) barrier();",
    "private variable set by a callee": "set_bound(lane); if (bound == 0) barrier();",
    "private variable set by a divergent call": "if (lane == 0) set_bound(1); if (bound == 0) barrier();",
    "result of a divergent return": "if (pick(lane) == 1) barrier();",
    "value left by a divergent loop": "uint i = 0; while (i < lane) i++; if (i == 0) barrier();",
    "load from a divergent address": "if (values[lane] == 0) barrier();",
    "atomic result": "if (atomicAdd(count, 1) == 0) barrier();",
    "a dimension above 1": "if (gl_GlobalInvocationID.x >= count) return; barrier();",
    "only the start includes the index": "for (uint i = lane; i < count; i += 8) barrier();",
    "bounds with different multiples": "for (uint i = lane; i < count + 2 * lane; i += 8) barrier();",
    "a step that includes the index": "for (uint i = lane; i < count + lane; i += lane + 1) barrier();",
    "an overflow that the barrier does not forbid": """
        if (count + lane < 8 + lane) { if (count == 1) return; }
        barrier();""",
    "an overflow before a barrier after the loop": """
        uint i = lane; while (i < count + lane) i++;
        if (i == lane) barrier();""",
}
BOUND_SET_IN_CALLEE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id %bound
OpExecutionMode %main LocalSize 8 1 1
OpDecorate %id BuiltIn LocalInvocationId
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%uvec3 = OpTypeVector %uint 3
%Action = OpTypeFunction %void
%to_id = OpTypePointer Input %uvec3
%to_bound = OpTypePointer Private %uint
%workgroup = OpConstant %uint 2
%uint_7 = OpConstant %uint 7
%semantics = OpConstant %uint 0x108
%id = OpVariable %to_id Input
%bound = OpVariable %to_bound Private
%set_bound = OpFunction %void None %Action
%1 = OpLabel
%2 = OpLoad %uvec3 %id
%index = OpCompositeExtract %uint %2 0
OpStore %bound %uint_7
OpReturn
OpFunctionEnd
%main = OpFunction %void None %Action
%3 = OpLabel
%4 = OpFunctionCall %void %set_bound
%5 = OpLoad %uvec3 %id
%row = OpCompositeExtract %uint %5 1
%limit = OpLoad %uint %bound
%is_inside = OpULessThan %bool %row %limit
OpSelectionMerge %7 None
OpBranchConditional %is_inside %6 %7
%6 = OpLabel
OpControlBarrier %workgroup %workgroup %semantics
OpBranch %7
%7 = OpLabel
OpReturn
OpFunctionEnd
"""


def translate_main(body, *flags, layout="local_size_x = 8"):
    return translate_glsl(f"layout({layout}) in;{DECLARATIONS}void main() {{ {PROLOGUE} {body} }}", "comp", *flags)


@pytest.mark.parametrize("name", DIVERGENT_BODIES)
def test_divergent_barrier_is_rejected(name):
    with pytest.raises(spvcore.Error, match="wgsl-barrier"):
        translate_main(DIVERGENT_BODIES[name])


def test_dimension_that_an_override_sets_is_not_assumed_to_be_1():
    body, layout = "if (gl_GlobalInvocationID.y < count) barrier();", "local_size_x = 8, local_size_y_id = 0"
    with pytest.raises(spvcore.Error, match="wgsl-barrier"):
        translate_main(body, layout=layout)
    assert_compiles(translate_main(body, "--spec", "0=1", layout=layout).code)


def test_every_barrier_of_a_single_invocation_is_uniform():
    assert_compiles(translate_main("if (atomicAdd(count, 1) == 0) barrier();", layout="local_size_x = 1").code)


def test_only_branches_that_wgsl_cannot_prove_are_changed():
    code = translate_main("for (uint i = 0; i < gl_NumWorkGroups.x; i++) { wait_if(ids); barrier(); }").code
    assert code.count("workgroup_uniform(u32(") == 1


@pytest.mark.parametrize(
    ("accepted", "rejected"),
    [("OpStore %bound %uint_7", "OpStore %bound %index"), ("LocalSize 8 1 1", "LocalSize 8 2 1")],
)
def test_edit_outside_the_barriers_function_changes_the_result(accepted, rejected):
    analysis = spvcore.Analysis(BOUND_SET_IN_CALLEE)
    start = get_position(BOUND_SET_IN_CALLEE, BOUND_SET_IN_CALLEE.index(accepted))
    assert get_codes(analysis.to_wgsl().diagnostics) == []
    for line, expected_codes in [(rejected, ["wgsl-barrier"]), (accepted, [])]:
        analysis.edit(start, start._replace(character=100), line)
        assert get_codes(analysis.to_wgsl(partial=True).diagnostics) == expected_codes


@pytest.mark.parametrize("seed", range(12))
def test_barrier_is_accepted_exactly_if_no_index_was_copied_into_its_condition(seed):
    rng = random.Random(seed)
    is_divergent = {"ids.group": False, "ids.lane": True, "bound": False, "pair.x": True, "pair.y": False}
    statements = ["uvec2 pair = gl_LocalInvocationID.xy;"]
    for _ in range(5):
        target, source, condition = (rng.choice(list(is_divergent)) for _ in range(3))
        assignment = f"set_bound({source});" if target == "bound" else f"{target} = {source} / 2;"
        if rng.random() < 0.3:
            statements.append(f"if ({condition} > 1) {assignment}")
            is_divergent[target] |= is_divergent[source] or is_divergent[condition]
        else:
            statements.append(assignment)
            is_divergent[target] = is_divergent[source]
    tested = rng.choice(list(is_divergent))
    body = f"{' '.join(statements)} if ({tested} > 1) barrier();"
    if is_divergent[tested]:
        with pytest.raises(spvcore.Error, match="wgsl-barrier"):
            translate_main(body)
    else:
        assert_compiles(translate_main(body).code)
