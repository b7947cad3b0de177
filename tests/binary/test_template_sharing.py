"""Binaries share decoded templates, but the meaning of a literal depends on each module's own types."""

import spvcore


def test_equal_words_are_formatted_by_each_modules_type():
    literals = {"OpTypeFloat 32": "-2", "OpTypeInt 32 0": "3221225472", "OpTypeInt 32 1": "-1073741824"}
    binaries = [spvcore.assemble(f"%1 = {type}\n%2 = OpConstant %1 {literal}") for type, literal in literals.items()]
    assert len({binary[-16:] for binary in binaries}) == 1
    assert [spvcore.disassemble(binary).split()[-1] for binary in binaries] == [*literals.values()]


def test_equal_words_are_decoded_by_each_modules_extended_set():
    names = {"GLSL.std.450": "Round", "OpenCL.std": "acosh"}
    for set_name, name in names.items():
        binary = spvcore.assemble(f'%1 = OpExtInstImport "{set_name}"\n%2 = OpExtInst %3 %1 {name} %4')
        assert spvcore.disassemble(binary).split()[-2] == name
