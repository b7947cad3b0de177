"""A vendor's private grammar, and a module that needs it."""

import json

_RESULT = [{"kind": "IdResultType"}, {"kind": "IdResult"}]
_EXTENSION = {"extensions": ["SPV_ACME_widgets"], "version": "None"}
_CAPABILITY = {"capabilities": ["WidgetsACME"], "version": "None"}

CORE_GRAMMAR = {
    "instructions": [
        {"opname": "OpTypeWidgetACME", "opcode": 60000, "operands": [{"kind": "IdResult"}], **_CAPABILITY},
        {
            "opname": "OpSpinACME",
            "opcode": 60001,
            "operands": [*_RESULT, {"kind": "IdRef", "name": "Widget Type"}, {"kind": "SpinDirection"}],
            **_CAPABILITY,
        },
        {"opname": "OpIdleACME", "opcode": 60002},
        {"opname": "OpNothing", "aliases": ["OpNop"], "opcode": 0},
    ],
    "operand_kinds": [
        {
            "kind": "Capability",
            "category": "ValueEnum",
            "enumerants": [{"enumerant": "WidgetsACME", "value": 60000, "capabilities": ["Shader"], **_EXTENSION}],
        },
        {"kind": "Decoration", "category": "ValueEnum", "enumerants": [{"enumerant": "ShinyACME", "value": 60000}]},
        {"kind": "FPEncoding", "category": "ValueEnum", "enumerants": [{"enumerant": "Float4E2M1EXT", "value": 4225}]},
        {"kind": "SpinDirection", "category": "ValueEnum", "enumerants": [{"enumerant": "Clockwise", "value": 0}]},
    ],
}
_EXTENDED_GRAMMAR = {"instructions": [{"opname": "Polish", "opcode": 1, "operands": [{"kind": "IdRef"}]}]}

WIDGET_MODULE = """\
OpCapability WidgetsACME
OpExtension "SPV_ACME_widgets"
%tools = OpExtInstImport "Acme.WidgetTools.2"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %turns ShinyACME
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%widget = OpTypeWidgetACME
%pointer = OpTypePointer Function %widget
%tiny = OpTypeFloat 4 Float4E2M1EXT
%half = OpConstant %tiny 0.5
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%entry = OpLabel
%turns = OpSpinACME %uint %widget Clockwise
%polished = OpExtInst %uint %tools Polish %turns
%sum = OpIAdd %uint %turns %polished
OpReturn
OpFunctionEnd
"""


def write_vendor_grammar(directory):
    directory.mkdir()
    (directory / "spirv.core.grammar.json").write_text(json.dumps(CORE_GRAMMAR))
    (directory / "extinst.acme.widget-tools.grammar.json").write_text(json.dumps(_EXTENDED_GRAMMAR))
    return directory
