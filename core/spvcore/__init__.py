"""An assembler, disassembler, validator and WGSL translator for SPIR-V."""

from . import binary
from .analysis import Analysis
from .config.options import OptionError, Options
from .support.diagnostics import Diagnostic, Error, Position
from .support.gc_control import pause_gc
lazy from .wgsl import Translation

__all__ = [
    "Analysis",
    "Diagnostic",
    "Error",
    "OptionError",
    "Options",
    "Position",
    "Translation",
    "assemble",
    "disassemble",
    "to_wgsl",
    "validate",
]


@pause_gc
def assemble(text: str, options: Options | None = None) -> bytes:
    """Return the binary module, or raise Error. A target environment in `options` sets its version."""
    return Analysis(text, options).assemble()


@pause_gc
def disassemble(data: bytes, options: Options | None = None) -> str:
    """Return assembly text, with undecodable instructions as raw words. Raise Error if `data` is not a whole module."""
    if truncation := binary.find_truncation(data):
        raise truncation
    return binary.disassemble(data, options)


@pause_gc
def validate(text: str, options: Options | None = None) -> list[Diagnostic]:
    """Return every error and warning, in text order. Never raises."""
    return Analysis(text, options).diagnostics()


@pause_gc
def to_wgsl(text: str, options: Options | None = None, partial: bool = False) -> Translation:
    """Return the WGSL translation. Raise Error if the module is invalid or uses something that WGSL does not support.

    With `partial`, mark each untranslated instruction with a comment and continue.
    """
    return Analysis(text, options).to_wgsl(partial)
