"""Merges the validator's and the translator's diagnostics, so that an error which both detect is reported once.

A *translation blocker* is a validation error that prevents translation. A *validity warning* says that the module is
invalid, or may be, although spirv-val may accept it.
"""

from collections.abc import Sequence

from .model import Instruction, ModuleSettings, UnresolvedDiagnostic
from .syntax.codes import UNCHECKED_WORDS
from .validation.specification import SPECIFICATION_VIOLATION
lazy from .wgsl.errors import MALFORMED

_RAW_WORDS_MESSAGE = "Raw words cannot be translated to WGSL; write the instruction with its opcode name and operands"


def is_translation_blocker(diagnostic: UnresolvedDiagnostic, settings: ModuleSettings) -> bool:
    """Return whether `diagnostic` is an error, other than one that only an assumed SPIR-V version causes."""
    if diagnostic.code.severity != "error":
        return False
    return not (settings.is_version_assumed and any(hint.kind == "version" for hint in diagnostic.fix_hints))


def is_validity_warning(diagnostic: UnresolvedDiagnostic) -> bool:
    return diagnostic.code is SPECIFICATION_VIOLATION or diagnostic.code is UNCHECKED_WORDS


def merge_translator_diagnostics(
    from_validator: list[UnresolvedDiagnostic],
    from_translator: Sequence[UnresolvedDiagnostic],
    settings: ModuleSettings,
) -> list[UnresolvedDiagnostic]:
    """Return both lists in text order, without the diagnostics that only repeat an error from the other list."""
    raw_word_errors = [
        UnresolvedDiagnostic(MALFORMED, _RAW_WORDS_MESSAGE, diagnostic.span)
        for diagnostic in from_validator
        if diagnostic.code is UNCHECKED_WORDS
    ]
    invalid_instructions = {
        diagnostic.span.instruction
        for diagnostic in (*from_validator, *raw_word_errors)
        if is_translation_blocker(diagnostic, settings)
    }
    translation_diagnostics = raw_word_errors + [
        diagnostic
        for diagnostic in from_translator
        if not (diagnostic.code is MALFORMED and diagnostic.span.instruction in invalid_instructions)
    ]
    rejected_instructions = {
        diagnostic.span.instruction for diagnostic in translation_diagnostics if diagnostic.code.severity == "error"
    }
    retained = [diagnostic for diagnostic in from_validator if not _is_superseded(diagnostic, rejected_instructions)]
    return sorted([*retained, *translation_diagnostics], key=lambda diagnostic: diagnostic.span.sort_key)


def _is_superseded(diagnostic: UnresolvedDiagnostic, rejected_instructions: set[Instruction | None]) -> bool:
    """Return whether `diagnostic` is a validity warning about an instruction that the translator rejects."""
    spans = (diagnostic.span, *(span for span, _ in diagnostic.related))
    return is_validity_warning(diagnostic) and any(span.instruction in rejected_instructions for span in spans)
