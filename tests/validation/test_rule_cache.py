"""Modules that share a rule cache get the diagnostics that they get alone."""

import random

import pytest

import spvcore
from spvcore import Analysis, Position
from spvcore.validation import SharedRuleCache, active_cache
from spvcore.validation.views import InstructionView
from tests.support.edits import generate_edit
from tests.support.fixtures import SQUARES

COPY = """\
OpCapability Shader
OpCapability Float64
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpMemberDecorate %Light 0 RelaxedPrecision
%void = OpTypeVoid
%signature = OpTypeFunction %void
%double = OpTypeFloat 64
%uint = OpTypeInt 32 0
%index = OpConstant %uint 0
%Light = OpTypeStruct %double
%Point = OpTypeStruct %double
%Size = OpTypeStruct %double
%point_pointer = OpTypePointer Function %Point
%double_pointer = OpTypePointer Function %double
%main = OpFunction %void None %signature
%entry = OpLabel
%point = OpVariable %point_pointer Function
%member = OpAccessChain %double_pointer %point %index
%copy = OpLoad %Point %point
OpReturn
OpFunctionEnd
"""


def validate_in_batch(*texts):
    with active_cache.set(SharedRuleCache()):
        return [spvcore.validate(text) for text in texts]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("OpLoad %Point", "OpLoad %Size"),
        ("OpConstant %uint 0", "OpConstant %uint 1"),
        ("OpCapability Float64\n", ""),
        ("%Light 0 RelaxedPrecision", "%Light 1 RelaxedPrecision"),
        ("OpCapability Shader", "; spvls: --target-env opencl1.2\nOpCapability Shader"),
    ],
)
def test_valid_module_does_not_hide_error_in_similar_module(old, new):
    invalid = COPY.replace(old, new)
    expected = spvcore.validate(invalid)
    assert expected
    assert validate_in_batch(COPY, invalid, COPY) == [[], expected, []]


def test_random_variants_get_same_diagnostics():
    rng = random.Random(1)
    texts = []
    for original in (COPY, SQUARES) * 40:
        start, stop, replacement = generate_edit(original, original, rng)
        texts.append(original[:start] + replacement + original[stop:])
    assert validate_in_batch(*texts) == [*map(spvcore.validate, texts)]


def test_edit_rechecks_module():
    with active_cache.set(SharedRuleCache()):
        analysis = Analysis(COPY)
    assert analysis.diagnostics() == []
    analysis.edit(Position(1, 0), Position(2, 0), "")
    assert analysis.diagnostics() == spvcore.validate(COPY.replace("OpCapability Float64\n", "")) != []


@pytest.mark.parametrize(
    ("old", "new"), [("%Point", "%Vertex"), ("OpCapability Float64", "OpCapability Float64\nOpCapability Geometry")]
)
def test_second_module_skips_cached_rules(monkeypatch, old, new):
    reads = []
    get_operands = InstructionView.operands.fget
    monkeypatch.setattr(InstructionView, "operands", property(lambda inst: reads.append(inst.op) or get_operands(inst)))
    with active_cache.set(SharedRuleCache()):
        spvcore.validate(COPY)
        assert "OpLoad" in reads
        reads.clear()
        spvcore.validate(COPY.replace(old, new))
    assert "OpLoad" not in reads
