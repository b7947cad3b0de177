"""Textual forms of SPIR-V that are not assembly. Each gets one error that names it, instead of one for each line."""

import re
from collections.abc import Iterator
from functools import partial

from ...support.diagnostics import Code
from ..regions import Region, RegionKind
from ..registry import HostFormat, register_format

NOT_ASSEMBLY = Code(
    "not-assembly",
    "The file is a glslang `-H` listing or in the `.spt` format of the SPIR-V LLVM translator. "
    "Neither is the assembly syntax of spirv-as, so the module is not checked.",
)


def _iter_error(message: str, marker: str, text: str, _: int) -> Iterator[Region]:
    """Report `message` on the first match of `marker`."""
    match = re.search(marker, text)
    yield Region(*(match.span() if match else (0, 0)), RegionKind.ERROR, error=(NOT_ASSEMBLY, message))


_GLSLANG_MARKER = r"// Module Version [0-9a-f]+"
_GLSLANG_MESSAGE = (
    "This is a glslang -H listing, not SPIR-V assembly. Check the binary from `glslang -V`, or disassemble it with "
    "`spvls dis`"
)
_SPT_MESSAGE = (
    "This is the .spt text format of the SPIR-V LLVM translator, not SPIR-V assembly. Convert it to a binary with "
    "`llvm-spirv -to-binary`"
)

# glslang prints the name of the source file, and any warnings, above the listing.
register_format(
    HostFormat(
        "glslang listing",
        partial(_iter_error, _GLSLANG_MESSAGE, _GLSLANG_MARKER),
        signature=rf'(?:[^"\n]*\n)*?{_GLSLANG_MARKER}',
    )
)
register_format(HostFormat(".spt", partial(_iter_error, _SPT_MESSAGE, r"\S+"), (".spt",), signature=r"\s*119734787 \d"))
