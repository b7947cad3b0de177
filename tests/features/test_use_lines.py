import pytest

from tests.support.hosts import build_host

SHADER = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %depth %color
OpExecutionMode %main OriginUpperLeft
OpDecorate %depth Location 0
OpDecorate %color Location 0
%void = OpTypeVoid
%float = OpTypeFloat 32
%v2float = OpTypeVector %float 2
%fn_void = OpTypeFunction %void
%fn_float = OpTypeFunction %float %float
%ptr_in = OpTypePointer Input %float
%ptr_out = OpTypePointer Output %v2float
%ptr_local = OpTypePointer Function %float
%20 = OpConstant %float 0.25
%21 = OpConstant %float 8
%22 = OpConstantComposite %v2float %20 %21
%depth = OpVariable %ptr_in Input ; interpolated
%color = OpVariable %ptr_out Output
%square = OpFunction %float None %fn_float
%base = OpFunctionParameter %float
%30 = OpLabel
%31 = OpFMul %float %base %base
OpReturnValue %31
OpFunctionEnd
%main = OpFunction %void None %fn_void
%40 = OpLabel
%scale = OpVariable %ptr_local Function
%41 = OpLoad %float %depth
%42 = OpFunctionCall %float %square %41
OpStore %scale %42
%43 = OpLoad %float %scale
%44 = OpVectorTimesScalar %v2float %22 %43
OpStore %color %44
OpReturn
OpFunctionEnd
"""


def get_highlighted_wgsl(buffer, text):
    """Return the WGSL that a plug-in highlights for the line that has `text`."""
    line = buffer.find_cursor(f"|{text}")["line"]
    translation = buffer.editor.execute_command("spvls.showWgsl", buffer.uri, line)
    lines = {line, *buffer.editor.execute_command("spvls.findUseLines", buffer.uri, line)}
    rows = zip(translation["code"].splitlines(), translation["sourceMap"], strict=True)
    return "\n".join(code for code, sources in rows if lines.intersection(sources))


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("%20 =", "0.25"),
        ("%22 =", "0.25"),
        ("%depth =", "square(depth)"),
        ("%color =", "* scale"),
        ("%base =", "fn square(base"),
        ("%base =", "base * base"),
        ("%scale =", "scale = "),
    ],
)
def test_definition_maps_to_wgsl_of_its_uses(shader, definition, expected):
    assert expected in get_highlighted_wgsl(shader(text=SHADER), definition)


def test_type_maps_to_no_wgsl(shader):
    assert get_highlighted_wgsl(shader(text=SHADER), "%float =") == ""


def test_lines_are_those_of_the_host_file(editor):
    buffer = editor.open_document(build_host("cpp", SHADER), "untitled:uses.cpp", "cpp")
    assert get_highlighted_wgsl(buffer, "%base =").count("base") == 3
