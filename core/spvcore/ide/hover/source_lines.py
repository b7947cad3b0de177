"""The line of high-level source that OpLine or DebugLine assigns to an instruction."""

from pathlib import PurePath

from ...model import Instruction, Module
from ...model.line_info import LineTable
from ..common.markdown import format_code, format_code_block

_FENCE_LANGUAGES = {"GLSL": "glsl", "ESSL": "glsl", "HLSL": "hlsl", "Slang": "slang", "WGSL": "wgsl", "OpenCL_C": "c"}


def format_source_line(module: Module, inst: Instruction) -> str | None:
    """Return the file and line number of `inst`, and the line's text if the module embeds it."""
    table = LineTable(module)
    location, file = table.find_location(inst), table.find_file(inst)
    if location is None or file is None:
        return None
    heading = f"From {format_code(PurePath(location.file).name)}, line {location.line + 1}"
    language = _FENCE_LANGUAGES.get(file.language, "")
    return f"{heading}:\n{format_code_block(location.text, language)}" if location.text else heading
