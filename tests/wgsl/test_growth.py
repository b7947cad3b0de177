"""The work of a translation, and its source map, grow linearly along each dimension of a module."""

import sys

import pytest

import spvcore
from spvcore import Analysis
from tests.test_work import count_calls

_MODULE = """\
OpCapability Shader
OpCapability Int64
OpCapability Int16
OpCapability StorageBuffer16BitAccess
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %lane_in %data{interface}
OpExecutionMode %main LocalSize 8 1 1
OpDecorate %lane_in BuiltIn LocalInvocationIndex
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
{decorations}
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%ulong = OpTypeInt 64 0
%ushort = OpTypeInt 16 0
%zero = OpConstant %uint 0
%device = OpConstant %uint 1
%workgroup = OpConstant %uint 2
%ordered = OpConstant %uint 72
%Data = OpTypeStruct %uint
%ptr_in = OpTypePointer Input %uint
%ptr_data = OpTypePointer StorageBuffer %Data
%ptr_cell = OpTypePointer StorageBuffer %uint
%ptr_local = OpTypePointer Function %uint
%lane_in = OpVariable %ptr_in Input
%data = OpVariable %ptr_data StorageBuffer
{declarations}
%main = OpFunction %void None %fn
%start = OpLabel
%local = OpVariable %ptr_local Function
%lane = OpLoad %uint %lane_in
%cell = OpAccessChain %ptr_cell %data %zero
%is_first = OpIEqual %bool %lane %zero
{body}
OpReturn
OpFunctionEnd
{functions}
"""
BARRIER = "OpControlBarrier %workgroup %workgroup %ordered"


def repeat_text(size, text):
    """In each copy of `text`, `#` is a number and `@` is the next one."""
    return "\n".join(text.replace("#", str(1000 + n)).replace("@", str(1001 + n)) for n in range(size))


def make_module(body, interface="", decorations="", declarations="", functions=""):
    return _MODULE.format(
        body=body, interface=interface, decorations=decorations, declarations=declarations, functions=functions
    )


def make_conditional(condition, body, suffix=""):
    header = f"OpSelectionMerge %join{suffix} None\nOpBranchConditional {condition} %then{suffix} %join{suffix}"
    return f"{header}\n%then{suffix} = OpLabel\n{body}\nOpBranch %join{suffix}\n%join{suffix} = OpLabel"


def make_function(suffix, body):
    return f"%f{suffix} = OpFunction %void None %fn\n%start{suffix} = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"


def generate_pointer_copies(size):
    copies = repeat_text(size, "%p@ = OpCopyObject %ptr_cell %p#\nOpStore %p@ %lane")
    return make_module(f"%p1000 = OpCopyObject %ptr_cell %cell\n{copies}")


def generate_delayed_loads(size):
    return make_module(repeat_text(size, "%# = OpLoad %uint %local") + "\n" + repeat_text(size, "OpStore %cell %#"))


def generate_struct_members(size, stride=4):
    """With a `stride` of 8 the members are padded, and the first is not at offset 0."""
    offsets = "\n".join(f"OpMemberDecorate %Wide {n} Offset {stride * n + stride - 4}" for n in range(size))
    indexes = "\n".join(f"%k{1000 + n} = OpConstant %uint {n}" for n in range(size))
    return make_module(
        repeat_text(size, "%p# = OpAccessChain %ptr_cell %wide %k#\nOpStore %p# %lane"),
        " %wide",
        f"OpDecorate %Wide Block\nOpDecorate %wide DescriptorSet 0\nOpDecorate %wide Binding 1\n{offsets}",
        f"%Wide = OpTypeStruct{' %uint' * size}\n%ptr_wide = OpTypePointer StorageBuffer %Wide\n"
        f"%wide = OpVariable %ptr_wide StorageBuffer\n{indexes}",
    )


def generate_padded_members(size):
    return generate_struct_members(size, stride=8)


def generate_calls_to_divergent_barrier(size):
    callers = repeat_text(size, make_function("#", "%call# = OpFunctionCall %void %f@"))
    body = make_conditional("%is_first", "%call = OpFunctionCall %void %f1000")
    return make_module(body, functions=f"{callers}\n{make_function(1000 + size, BARRIER)}")


def generate_conditional_barriers(size):
    test = "%d# = OpISub %uint %lane %lane\n%c# = OpIEqual %bool %d# %zero"
    return make_module(repeat_text(size, f"{test}\n{make_conditional('%c#', BARRIER, '#')}"))


def generate_fences(size):
    step = "%# = OpAtomicIAdd %uint %cell %device %zero %lane\nOpStore %local %#\nOpMemoryBarrier %device %ordered"
    return make_module(repeat_text(size, step))


def generate_adjacent_fences(size):
    fences = repeat_text(size, "OpMemoryBarrier %workgroup %ordered")
    return make_module(f"{fences}\n{BARRIER}")


def generate_emulated_arithmetic(size, type="%ulong"):
    steps = repeat_text(size, f"%@ = OpIMul {type} %# %wide")
    tail = f"%low = OpUConvert %uint %{1000 + size}\nOpStore %cell %low"
    return make_module(f"%wide = OpUConvert {type} %lane\n%1000 = OpIAdd {type} %wide %wide\n{steps}\n{tail}")


def generate_narrow_arithmetic(size):
    return generate_emulated_arithmetic(size, "%ushort")


def generate_narrow_stores(size):
    layout = "OpDecorate %Halves Block\nOpMemberDecorate %Halves 0 Offset 0\nOpDecorate %row ArrayStride 2"
    copies = repeat_text(size, "%# = OpLoad %ushort %half\nOpStore %half %#")
    return make_module(
        f"%half = OpAccessChain %ptr_half %halves %zero %lane\n{copies}",
        " %halves",
        f"{layout}\nOpDecorate %halves DescriptorSet 0\nOpDecorate %halves Binding 1",
        "%row = OpTypeRuntimeArray %ushort\n%Halves = OpTypeStruct %row\n"
        "%ptr_half = OpTypePointer StorageBuffer %ushort\n"
        "%ptr_halves = OpTypePointer StorageBuffer %Halves\n%halves = OpVariable %ptr_halves StorageBuffer",
    )


def measure_translation(text):
    """Return the lines of Python that run, in which a comprehension counts for each item, and the source map's size."""
    analysis, line_count = Analysis(text), 0
    assert analysis.diagnostics() == []

    def count_line(_frame, event, _argument):
        nonlocal line_count
        line_count += event == "line"
        return count_line

    previous_trace = sys.gettrace()
    sys.settrace(count_line)
    try:
        translation = analysis.to_wgsl(partial=True)
    finally:
        sys.settrace(previous_trace)
    assert "Not translated" not in translation.code
    return line_count, sum(map(len, translation.source_map))


GENERATORS = [generate for name, generate in list(globals().items()) if name.startswith("generate_")]


@pytest.mark.parametrize("generate", GENERATORS)
def test_each_step_of_size_costs_the_same(generate):
    # This fills the caches of the process.
    spvcore.to_wgsl(generate(192), partial=True)
    for small, medium, large in zip(*(measure_translation(generate(size)) for size in (64, 128, 192)), strict=True):
        assert large - medium <= (medium - small) * 1.05


def test_source_map_of_value_copies_has_bounded_rows():
    copies = repeat_text(600, "%@ = OpCopyObject %uint %#\nOpStore %cell %@")
    translation = spvcore.to_wgsl(make_module(f"%1000 = OpCopyObject %uint %lane\n{copies}"))
    assert translation.code.count("data.field0 = lane;") == 600
    assert max(map(len, translation.source_map)) < 300


def test_pointer_is_copied_any_number_of_times():
    assert spvcore.to_wgsl(generate_pointer_copies(1000)).code.count("data.field0 = lane;") == 1000


def test_pointer_that_is_derived_from_itself_fails_at_its_use():
    text = make_module("%p = OpCopyObject %ptr_cell %p\nOpStore %p %lane\nOpStore %cell %lane")
    code = spvcore.to_wgsl(text, partial=True).code
    assert "%p is derived from itself" in code
    assert "data.field0 = lane;" in code


def test_module_with_only_unsupported_stages_is_rejected_untranslated():
    text = generate_emulated_arithmetic(200).replace("OpCapability Shader", "OpCapability Geometry")
    modes = "\n".join(f"OpExecutionMode %main {mode}" for mode in ("InputPoints", "OutputPoints", "OutputVertices 1"))
    text = text.replace("GLCompute", "Geometry").replace("OpExecutionMode %main LocalSize 8 1 1", modes)
    analysis, errors = Analysis(text.replace("LocalInvocationIndex", "InvocationId")).run_pending_updates(), []

    def collect_errors():
        with pytest.raises(spvcore.Error, match="execution model Geometry") as caught:
            analysis.to_wgsl()
        errors.extend(caught.value.diagnostics)

    spvcore.to_wgsl(text, partial=True)
    assert count_calls(collect_errors) < count_calls(lambda: analysis.to_wgsl(partial=True)) / 10
    assert errors == analysis.to_wgsl(partial=True).diagnostics
