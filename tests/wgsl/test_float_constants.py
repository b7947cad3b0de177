"""Float constants keep their exact values, and compile in every built-in function."""

import itertools
import math
import re
from fractions import Fraction

import numpy as np
import pytest

import spvcore
from tests.execution.comparison import assert_compiles, assert_same_buffers
from tests.support.gpu import BufferResource, Dispatch
from tests.support.programs import run_spirv_as

MODULE = """
               OpCapability Shader
               OpCapability Float16
               OpCapability StorageBuffer16BitAccess
       %glsl = OpExtInstImport "GLSL.std.450"
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %main "main"
               OpExecutionMode %main LocalSize 1 1 1
               OpDecorate %Values ArrayStride {stride}
               OpDecorate %Data Block
               OpMemberDecorate %Data 0 Offset 0
               OpDecorate %data DescriptorSet 0
               OpDecorate %data Binding 0
               OpDecorate %gain SpecId 0
       %void = OpTypeVoid
         %fn = OpTypeFunction %void
        %int = OpTypeInt 32 1
      %float = OpTypeFloat {width}
     %Values = OpTypeRuntimeArray %float
       %Data = OpTypeStruct %Values
   %ptr_data = OpTypePointer StorageBuffer %Data
  %ptr_float = OpTypePointer StorageBuffer %float
       %data = OpVariable %ptr_data StorageBuffer
       %zero = OpConstant %int 0
       %gain = OpSpecConstant %float 0x1.33p-2
{constants}
       %main = OpFunction %void None %fn
      %entry = OpLabel
{body}
               OpReturn
               OpFunctionEnd
"""


def build_module(width, values, results=None, instructions=()):
    """Declare each of `values` as %c0, %c1 and so on, and store each of `results`, by default those constants."""
    results = results or [f"%c{index}" for index in range(len(values))]
    constants = [f"%c{index} = OpConstant %float {value.hex()}" for index, value in enumerate(values)]
    body = list(instructions)
    for index, result in enumerate(results):
        constants.append(f"%i{index} = OpConstant %int {index}")
        body += [f"%p{index} = OpAccessChain %ptr_float %data %zero %i{index}", f"OpStore %p{index} {result}"]
    return MODULE.format(width=width, stride=width // 8, constants="\n".join(constants), body="\n".join(body))


def generate_values(width):
    """Return finite non-zero floats of `width` bits: the extremes, short decimals and random bit patterns."""
    rng = np.random.default_rng(width)
    dtype = np.dtype(f"float{width}")
    limits = np.finfo(dtype)
    extremes = [limits.max, limits.min, limits.smallest_normal, limits.smallest_subnormal, 2047 * 2.0**-24]
    decimals = np.round(rng.uniform(-10, 10, 60), 2) * 10.0 ** rng.integers(-5, 4, 60)
    values = [*np.array([*extremes, *decimals], dtype), *np.frombuffer(rng.bytes(200 * dtype.itemsize), dtype)]
    return [float(value) for value in values if math.isfinite(value) and value][:240]


def parse_literal(text):
    """Return the mathematical value that WGSL gives to a literal, before any conversion."""
    text = text.removeprefix("f16(").rstrip(")h")
    if "0x" in text:
        assert len(re.sub(r"0x|p.*|\W", "", text).strip("0")) <= 13
        return Fraction(float.fromhex(text))
    assert len(re.sub(r"e.*|\D", "", text).strip("0")) <= 20
    return Fraction(text)


@pytest.mark.parametrize("width", [16, 32])
def test_literal_is_exactly_representable(width):
    values = generate_values(width)
    code = spvcore.to_wgsl(build_module(width, values)).code
    assert [parse_literal(text) for text in re.findall(r"\] = (.*);", code)] == list(map(Fraction, values))


@pytest.mark.parametrize("width", [16, 32])
def test_literal_keeps_its_bits_on_webgpu(width):
    binary = run_spirv_as(build_module(width, generate_values(width)), "--target-env", "vulkan1.1")
    assert_same_buffers(binary, Dispatch(buffers=[BufferResource(0, bytes(1024))]))


@pytest.mark.parametrize(
    ("width", "flags", "expected"),
    [
        (16, [], "override gain: f16 = 0.2998046875h;"),
        (32, [], "override gain: f32 = 0.2998046875;"),
        (16, ["--spec", "0=0.1"], "const gain: f16 = 0.0999755859375h;"),
        (32, ["--spec", "0=0.1"], "const gain: f32 = 0x0.199999ap0;"),
        (32, ["--spec", "0=1e10"], "const gain: f32 = 10000000000.0;"),
    ],
)
def test_specialization_constant_is_exact(width, flags, expected):
    assert expected in spvcore.to_wgsl(build_module(width, [1.0]), spvcore.Options.from_flags(flags)).code


UNARY_FUNCTIONS = """
    Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Exp Log Exp2 Log2 Sqrt InverseSqrt
    Length Normalize Fract Round
"""
BOUNDARY_VALUES = {
    16: [0, 2**-24, 1, -1, 1.5703125, 11.0859375, 11.78125, 15.9921875, 255.875, 1143, 65504, -65504],
    32: [0, 2**-149, 1, -1, 1.5707964, 88.72283, 89.41598, 127.99999, 1.8446743e19, 5.9390477e36, 3.4028234e38],
}
BINARY_OPERATIONS = ["OpFAdd %float", "OpFMul %float", "OpFDiv %float", "OpFRem %float"] + [
    f"OpExtInst %float %glsl {name}" for name in ("Pow", "Atan2", "Distance")
]


@pytest.mark.parametrize("width", BOUNDARY_VALUES)
def test_builtin_function_of_constants_compiles(width):
    values = [float(value) for value in np.array(BOUNDARY_VALUES[width], f"float{width}")]
    ids = [f"%c{index}" for index in range(len(values))]
    calls = [f"OpExtInst %float %glsl {name} {x}" for name in UNARY_FUNCTIONS.split() for x in ids]
    calls += [f"{operation} {x} {y}" for operation in BINARY_OPERATIONS for x, y in itertools.product(ids, ids)]
    instructions = [f"%r{index} = {call}" for index, call in enumerate(calls)]
    assert_compiles(spvcore.to_wgsl(build_module(width, values, instructions=instructions)).code)


def test_divisor_that_may_round_to_zero_compiles():
    instructions = ["%1 = OpFAdd %float %c0 %c1", "%2 = OpFSub %float %1 %c0", "%r = OpFDiv %float %c1 %2"]
    assert_compiles(spvcore.to_wgsl(build_module(16, [1.0, 3 * 2.0**-12], ["%r"], instructions)).code)
