"""Rejection of fences that order message passing between workgroups, and of barriers in non-uniform control flow."""

import pytest

import spvcore
from tests.execution.comparison import assert_compiles
from tests.wgsl.translation import (
    compile_to_assembly,
)

DECLARATIONS = """#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer State { uint flag; uint total; uint result; uint slots[]; };
layout(binding = 1) coherent writeonly buffer Writer { uint written; };
layout(binding = 1) coherent readonly buffer Reader { uint read; };
layout(binding = 2) coherent buffer Mixed { uint mixed; };
void publish() { memoryBarrierBuffer(); }
"""
SEND_AND_RECEIVE = (
    "if (gl_WorkGroupID.x == 0) { %s; atomicExchange(flag, 1); } else if (atomicOr(flag, 0) == 1) { %s; }"
)
MESSAGE_PASSING_BODIES = {
    "atomic": SEND_AND_RECEIVE
    % ("atomicAdd(total, 5); memoryBarrierBuffer()", "memoryBarrierBuffer(); result = atomicOr(total, 0)"),
    "aliased buffers": SEND_AND_RECEIVE
    % ("written = 5; memoryBarrierBuffer()", "memoryBarrierBuffer(); result = read"),
    "non-atomic store and atomic load": SEND_AND_RECEIVE
    % ("mixed = 5; publish()", "publish(); result = atomicOr(mixed, 0)"),
    "look-back": """
        uint index = 2 * gl_WorkGroupID.x;
        while (index > 0 && atomicOr(slots[index - 1], 0) == 0) {}
        memoryBarrierBuffer();
        atomicExchange(slots[index], index > 0 ? atomicOr(slots[index - 2], 0) + 1 : 1);
        memoryBarrierBuffer();
        atomicExchange(slots[index + 1], 1);""",
    "ordering atomics": """
        atomicAdd(total, 5);
        if (atomicAdd(flag, 1, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease) == 63)
            result = atomicOr(total, 0);""",
}
UNORDERED_BODIES = {
    "one counter": "atomicAdd(total, 1); memoryBarrierBuffer(); result = atomicAdd(total, 1);",
    "two counters": "uint index = atomicAdd(flag, 1); memoryBarrierBuffer(); slots[index] = atomicAdd(total, 1);",
    "no loads": "atomicAdd(total, 1); memoryBarrierBuffer(); atomicAdd(flag, 1);",
}


def compile_main(body, helpers=""):
    return compile_to_assembly(f"{DECLARATIONS}{helpers}void main() {{ {body} }}", "comp")


@pytest.mark.parametrize("name", MESSAGE_PASSING_BODIES)
def test_message_passing_between_workgroups_requires_flag(name):
    text = compile_main(MESSAGE_PASSING_BODIES[name])
    with pytest.raises(spvcore.Error, match="--ignore-memory-order"):
        spvcore.to_wgsl(text)
    assert_compiles(spvcore.to_wgsl(text, spvcore.Options(ignore_memory_order=True)).code)


@pytest.mark.parametrize("name", UNORDERED_BODIES)
def test_fence_without_message_passing_is_removed(name):
    assert "Barrier" not in spvcore.to_wgsl(compile_main(UNORDERED_BODIES[name])).code


DIVERGENT_BODIES = {
    "non-uniform bound": "bound = lane; wait();",
    "bound stored in a divergent branch": "if (lane == 0) bound = 2; wait();",
    "bound stored by a divergent call": "if (lane == 0) widen(); wait();",
    "copied non-uniform bound": "other = lane; bound = other; for (uint i = 0; i < limit(); i++) barrier();",
    "a barrier after a continue": "for (uint i = 0; i < 4; i++) { if (i == lane) continue; barrier(); }",
    "a break past a continue": "for (uint i = 0; i < 4; i++) { barrier(); if (i == lane) continue; if (i > 1) break; }",
    "a fence before an atomic": """
        if (lane == 0) { payload = 1; memoryBarrierShared(); atomicExchange(ready, 1); }
        else if (atomicOr(ready, 0) == 1) result = payload;
        barrier();""",
}
HELPERS = """
uint bound, other;
shared uint payload, ready;
uint limit() { return bound; }
void widen() { bound = 2; }
void wait() { for (uint i = 0; i < bound; i++) barrier(); }
"""


@pytest.mark.parametrize("name", DIVERGENT_BODIES)
def test_barrier_in_non_uniform_control_flow_is_rejected(name):
    with pytest.raises(spvcore.Error, match="wgsl-barrier"):
        spvcore.to_wgsl(compile_main(f"uint lane = gl_LocalInvocationIndex; {DIVERGENT_BODIES[name]}", HELPERS))


def test_load_stays_before_barrier():
    body = "slots[gl_LocalInvocationIndex] = mixed + (barrier(), 1u);"
    code = spvcore.to_wgsl(compile_to_assembly(DECLARATIONS + f"void main() {{ {body} }}", "comp")).code
    assert code.rindex(".mixed") < code.index("Barrier()")
