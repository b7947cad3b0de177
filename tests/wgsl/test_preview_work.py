"""The work of the WGSL preview after a keystroke, and of translating modules with many entry points."""

import gc
import tracemalloc
from functools import cache
from statistics import median

import pytest

import spvcore
from spvcore import Analysis, Position
from tests.support.edits import get_position
from tests.support.large import generate_large_module
from tests.test_work import count_calls

_MODULE = """\
OpCapability Shader
%1 = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
{entry_points}{modes}OpName %Data "Data"
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
{decorations}%void = OpTypeVoid
%fn = OpTypeFunction %void
%float = OpTypeFloat 32
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%Data = OpTypeStruct %float
%ptr_data = OpTypePointer StorageBuffer %Data
%ptr_float = OpTypePointer StorageBuffer %float
{variables}{functions}"""
_SHADER_SECTIONS = {
    "entry_points": 'OpEntryPoint GLCompute %main# "main#" %data#\n',
    "modes": "OpExecutionMode %main# LocalSize 1 1 1\n",
    "decorations": "OpDecorate %data# DescriptorSet 0\nOpDecorate %data# Binding 0\n",
    "variables": "%data# = OpVariable %ptr_data StorageBuffer\n",
    "functions": """\
%main# = OpFunction %void None %fn
%entry# = OpLabel
%slot# = OpAccessChain %ptr_float %data# %zero
%old# = OpLoad %float %slot#
%new# = OpExtInst %float %1 Sin %old#
OpStore %slot# %new#
OpReturn
OpFunctionEnd
""",
}


def generate_linked_module(shader_count):
    """Return a module of compute shaders, each with its own buffer at the same binding."""
    return _MODULE.format_map(
        {
            name: "".join(section.replace("#", str(index)) for index in range(shader_count))
            for name, section in _SHADER_SECTIONS.items()
        }
    )


def request_preview(analysis):
    return analysis.to_wgsl(partial=True, is_read_only=True)


def count_preview_calls(analysis):
    analysis.run_pending_updates()
    return count_calls(lambda: request_preview(analysis))


@pytest.mark.parametrize(
    ("next_line", "typed"),
    [
        ("OpStore %slot3", "%square = OpFMul %float %new3 %new3"),
        ("OpStore %slot3", "OpBranch %split %split = OpLabel"),
        ("%Data =", "%scale = OpConstant %float 7.125"),
        ("OpName", 'OpName %new3 "subtotal"'),
        ("OpName", 'OpName %data3 "totals"'),
        ("OpDecorate %Data", "OpDecorate %new3 RelaxedPrecision"),
        ("OpDecorate %Data", "OpDecorate %1 RelaxedPrecision"),
        ("%1 =", "OpCapability Int64"),
    ],
)
def test_keystroke_costs_fraction_of_fresh_translation(next_line, typed):
    text = generate_linked_module(40).replace(next_line, f"\n{next_line}", 1)
    offset = text.index(next_line) - 1
    # This also fills the caches of the process, which would otherwise add to `fresh_call_count`.
    expected = spvcore.to_wgsl(text[:offset] + typed + text[offset:], partial=True)
    analysis = Analysis(text)
    fresh_call_count = count_preview_calls(analysis)
    analysis.edit(get_position(text, offset), get_position(text, offset), typed)
    # Renaming a global assigns all names again.
    assert count_preview_calls(analysis) < fresh_call_count / (4 if "%data3" in typed else 6)
    assert request_preview(analysis) == expected


# The text before which to type a line, and that line.
TYPED_LINES = {
    "instruction": ("OpStore %slot3", "%square = OpFMul %float %new3 %new3"),
    "selection": ("OpStore %slot3", "OpBranch %split\n%split = OpLabel"),
    "constant": ("%Data =", "%scale = OpConstant %float 7.125"),
    "name": ("OpName", 'OpName %new3 "subtotal"'),
    "decoration": ("OpDecorate %Data", "OpDecorate %new3 RelaxedPrecision"),
    "capability": ("%1 =", "OpCapability Int64"),
}


@cache
def open_preview(shader_count):
    text = generate_linked_module(shader_count)
    return Analysis(text), text


def count_median_keystroke_calls(next_line, typed, shader_count):
    """Type a line and delete it again, with a preview after each keystroke."""
    analysis, text = open_preview(shader_count)
    start = cursor = get_position(text, offset := text.index(next_line))
    analysis.edit(start, start, "\n")
    request_preview(analysis)
    call_counts = []
    for length, character in enumerate(typed, 1):
        analysis.edit(cursor, cursor, character)
        cursor = get_position(text[:offset] + typed, offset + length)
        call_counts.append(count_preview_calls(analysis))
    assert request_preview(analysis) == spvcore.to_wgsl(f"{text[:offset]}{typed}\n{text[offset:]}", partial=True)
    analysis.edit(start, Position(cursor.line + 1, 0), "")
    return median(call_counts)


@pytest.mark.parametrize("typed_line", TYPED_LINES.values(), ids=TYPED_LINES)
def test_keystroke_only_looks_up_unchanged_shaders(typed_line):
    """Translating, linking and describing one of these shaders takes thousands of calls."""
    small, large = (count_median_keystroke_calls(*typed_line, shader_count) for shader_count in (5, 25))
    assert (large - small) / 20 <= 30


def test_previews_of_earlier_versions_are_released():
    text = generate_large_module(300, inlined=True)
    analysis, offset = Analysis(text), text.index("OpFAdd") + len("OpF")

    def measure_memory_after_edits(edit_count):
        for opcode in ["Sub", "Mul"] * (edit_count // 2):
            analysis.edit(get_position(text, offset), get_position(text, offset + len(opcode)), opcode)
            request_preview(analysis)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    request_preview(analysis)
    tracemalloc.start()
    try:
        early, late = measure_memory_after_edits(2), measure_memory_after_edits(8)
    finally:
        tracemalloc.stop()
    assert late < early * 1.25


def test_unchanged_functions_take_no_steps():
    text = generate_linked_module(10)
    analysis, offset = Analysis(text), text.index("Sin")
    request_preview(analysis)
    analysis.edit(get_position(text, offset), get_position(text, offset + len("Sin")), "Cos")
    assert len(list(analysis.run_pending_updates().translator.iter_steps())) <= 2


def test_source_map_follows_instruction_moved_to_blank_line():
    line = "OpStore %slot0 %new0"
    text = generate_linked_module(2).replace(line, f"{line}\n")
    analysis, offset = Analysis(text), text.index(line)
    request_preview(analysis)
    analysis.edit(get_position(text, offset), get_position(text, offset + len(line) + 1), f"\n{line}")
    assert request_preview(analysis) == spvcore.to_wgsl(text.replace(f"{line}\n", f"\n{line}"), partial=True)


def test_modifying_translation_does_not_affect_later_ones():
    text = generate_linked_module(2)
    analysis = Analysis(text)
    translation = analysis.to_wgsl(partial=True)
    translation.source_map[0].append(99)
    translation.interface["entry_points"][0].clear()
    assert analysis.to_wgsl(partial=True) == spvcore.to_wgsl(text, partial=True)


def generate_shared_call_tree(size):
    """Return a module of `size` entry points that call one function, which calls `size` others."""

    def format_function(name, callees):
        calls = "".join(f"%{name}_{callee} = OpFunctionCall %void %{callee}\n" for callee in callees)
        return f"%{name} = OpFunction %void None %fn\n%{name}_entry = OpLabel\n{calls}OpReturn\nOpFunctionEnd\n"

    leaves, entries = ([f"{prefix}{index}" for index in range(size)] for prefix in ("leaf", "main"))
    callees = dict.fromkeys(leaves, ()) | {"common": leaves} | dict.fromkeys(entries, ("common",))
    return _MODULE.format(
        entry_points="".join(f'OpEntryPoint GLCompute %{name} "{name}"\n' for name in entries),
        modes="".join(f"OpExecutionMode %{name} LocalSize 1 1 1\n" for name in entries),
        decorations="",
        variables="",
        functions="".join(format_function(*item) for item in callees.items()),
    )


@pytest.mark.parametrize("generate_module", [generate_linked_module, generate_shared_call_tree])
def test_translation_cost_is_linear_in_entry_point_count(generate_module):
    small, large = (count_preview_calls(Analysis(generate_module(size))) for size in (15, 150))
    assert large <= small * 10.5


def test_functions_that_share_written_buffer_take_no_steps():
    text = generate_linked_module(10).replace(
        "OpAccessChain %ptr_float %data", "OpAccessChain %ptr_float %data0 %zero ;"
    )
    analysis, offset = Analysis(text), text.index("Sin")
    assert request_preview(analysis).code.count("data0.field0 = ") == 10
    analysis.edit(get_position(text, offset), get_position(text, offset + len("Sin")), "Cos")
    assert len(list(analysis.run_pending_updates().translator.iter_steps())) <= 2
