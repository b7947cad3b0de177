"""Messages that are composed from a requirement, an actual state and advice read as sentences."""

import re

import pytest

import spvcore
from tests.support.fixtures import RULE_FIXTURES, read_fixture

MODULE = """OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
%void = OpTypeVoid
%fn = OpTypeFunction %void
%u32 = OpTypeInt 32 0
%f32 = OpTypeFloat 32
%one = OpConstant %u32 1
%half = OpConstant %f32 0.5
%main = OpFunction %void None %fn
%entry = OpLabel
{}
OpReturn
OpFunctionEnd
"""

MALFORMED_PATTERNS = {
    "advice between a requirement and its contrast": r" must [^;]*;.*, but ",
    "contrast without a complement": r", but \S+ (is|is not|is one|does|has one)($|;| \[)",
}


@pytest.mark.parametrize(
    ("instruction", "expected_suffix"),
    [
        ("%x = OpIAdd %u32 %one %half", "must be an integer scalar or vector, but %half has type %f32"),
        ("%x = OpIAdd %f32 %one %one", "must be an integer scalar or vector, but it is %f32"),
        ("%x = OpFAdd %f32 %half %one", "must have type %f32, the Result Type, but %one has type %u32"),
        ("%x = OpIAdd %u32 %one %entry", "but %entry is a label"),
    ],
    ids=["value", "result type", "exact type", "label"],
)
def test_message_states_actual_operand(instruction, expected_suffix):
    [error] = spvcore.validate(MODULE.format(instruction))
    assert error.message.endswith(expected_suffix)


def test_fixture_messages_are_well_formed():
    messages = {diagnostic.message for path in RULE_FIXTURES for diagnostic in spvcore.validate(read_fixture(path))}
    assert messages
    malformed = [
        (defect, message)
        for message in sorted(messages)
        for defect, pattern in MALFORMED_PATTERNS.items()
        if re.search(pattern, message)
    ]
    assert malformed == []
