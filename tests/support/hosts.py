"""Builds host files around assembly, and edits them at random."""

import re

from tests.support.edits import generate_edit

MODULE = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%seven = OpConstant %uint 7
%pointer = OpTypePointer Function %uint
%main = OpFunction %void None %signature
%entry = OpLabel
%local = OpVariable %pointer Function
%before = OpLoad %uint %local
%total = OpIAdd %uint %before %seven
OpStore %local %total
OpReturn
OpFunctionEnd
"""
INVALID_MODULE = MODULE.replace("%before %seven", "%before %sevne")

_WRAPPERS = {
    "cpp": ("#include <string>\n", 'TEST(Shader, Case{index}) {{\n  auto text = R"(\n{module})";\n  Run(text);\n}}\n'),
    "amber": ("#!amber\n", "SHADER compute shader{index} SPIRV-ASM\n{module}END\n"),
    "vkscript": ("[require]\n", "[compute shader spirv]\n{module}[test]\ncompute 1 1 {index}\n"),
    "md": ("# Report\n", "Case {index}:\n\n```spirv\n{module}```\n"),
    "spvasm": ("", "; Case {index}\n; SPIR-V\n{module}"),
}
SUFFIXES = [*_WRAPPERS]


def build_host(suffix, *modules):
    header, wrapper = _WRAPPERS[suffix]
    return header + "".join(wrapper.format(index=index, module=module) for index, module in enumerate(modules))


_DELIMITERS = {
    "cpp": ['R"(', ')"', ')" + x + R"(', ')";\nauto more = R"(', "/*", "*/", "//", ";", "+", "${x}", "// spvls: --x\n",
            "// spvls: --target-env vulkan1.0\n", "{0x07230203, 0x10000, 0, 1, 0, 0x20011, 1}"],
    "amber": ["END\n", "SHADER compute new SPIRV-ASM\n", "END\nSHADER compute new SPIRV-ASM TARGET_ENV spv1.0\n", "#",
              "SHADER compute new SPIRV-HEX\n"],
    "vkscript": ["[test]\n", "[vertex shader spirv]\n", "[vertex shader binary]\n", "#"],
    "md": ["```\n", "```spirv\n", "```\n```\n", "`", "...\n"],
    "spvasm": ["; SPIR-V\n", "; SPIR-V\n", "; spvls: --target-env vulkan1.0\n", '%s = OpString "\n', '"\n',
               "#!amber\n"],
}  # fmt: skip
_BOUNDARY = re.compile(r'R"\(|\)"|^(?:END|SHADER.*|\[.*|```.*|; SPIR-V)\n', re.MULTILINE)


def generate_host_edit(suffix, text, original, rng):
    """Like `generate_edit`, but half of the edits open, close, split or join regions."""
    choice = rng.random()
    boundaries = [*_BOUNDARY.finditer(text)]
    if choice < 0.15 and boundaries:
        start, stop = rng.choice(boundaries).span()
        return start, rng.choice([start + 1, stop]), ""
    if choice < 0.5:
        offset = rng.choice([0, *(match.end() for match in re.finditer(r'\n|"\(?', text))])
        return offset, offset, rng.choice(_DELIMITERS[suffix])
    return generate_edit(text, original, rng)
