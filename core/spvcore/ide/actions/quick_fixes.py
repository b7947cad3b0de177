"""Turns the fix hints of diagnostics into edits."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...analysis import Analysis
from ...grammar import Op
from ...model import Instruction, Module, TokenSpan, UnresolvedDiagnostic
from ...model.sections import Section
from ...model.spans import RangeResolver
from ...support.diagnostics import Diagnostic, Range
from ...support.messages import format_list
from ...syntax.strings import quote_string
from ...validation.checks.section_order import SECTION_TITLES
from ...validation.postprocessing.suggestions import add_suggestions
from ..common.edits import TextEdit, insert_text
from ..common.hazards import Hazard
from ..common.ranges import find_instructions_on_lines, get_text, get_token_range
from ..document import Document
from . import sections, settings_comments
from .declarations import DeclarationBuilder
from .literals import suggest_literals
from .source_actions import SORT_SECTIONS, SourceAction

MAX_FIXED_DIAGNOSTIC_COUNT = 20


class QuickFix(NamedTuple):
    title: str
    edits: list[TextEdit]
    diagnostic: Diagnostic
    is_preferred: bool


class _Proposal(NamedTuple):
    title: str
    edits: list[TextEdit]
    """In code points. Empty if the fix does not apply."""


def iter_quick_fixes(document: Document, span: Range) -> Iterator[QuickFix | SourceAction]:
    """Yield the fixes for the diagnostics on the lines of `span`, then any source action that also fixes them."""
    diagnostics = _find_diagnostics(document, span)
    if diagnostics and document.hazards.get_instructions(Hazard.UNCLOSED_STRING):
        # Any line, and any insertion point, may be inside that string.
        return
    resolver = RangeResolver(document.module.source, document.encoding)
    seen = set()
    for diagnostic in add_suggestions(diagnostics[:MAX_FIXED_DIAGNOSTIC_COUNT], document.module):
        resolved = resolver.resolve_diagnostic(diagnostic)
        for rank, (title, edits) in enumerate(_iter_proposals(document.analysis, diagnostic)):
            has_effect = any(get_text(document.module, edit.range) != edit.text for edit in edits)
            if has_effect and (title, *edits) not in seen and not _can_retarget_raw_ids(document, edits):
                seen.add((title, *edits))
                yield QuickFix(title, document.encode_edits(edits), resolved, is_preferred=rank == 0)
    if any(map(sections.is_misplacement, diagnostics)) and SORT_SECTIONS.is_available(document):
        yield SORT_SECTIONS


def _find_diagnostics(document: Document, span: Range) -> list[UnresolvedDiagnostic]:
    selected = set(find_instructions_on_lines(document.module, document.decode_lines(span)))
    # A diagnostic about the whole file is shown on its first instruction.
    first = next(iter(document.module.instructions), None)
    return [
        diagnostic
        for diagnostic in document.collect_diagnostics()
        if (diagnostic.span.instruction or first) in selected or _find_incomplete_entry_point(diagnostic) in selected
    ]


def _can_retarget_raw_ids(document: Document, edits: list[TextEdit]) -> bool:
    is_id_inserted = any(edit.range.start == edit.range.end and "%" in edit.text for edit in edits)
    return is_id_inserted and document.hazards.is_id_order_significant


def _iter_proposals(analysis: Analysis, diagnostic: UnresolvedDiagnostic) -> Iterator[_Proposal]:
    """Yield the most likely fix first."""
    module = analysis.module
    if entry_point := _find_incomplete_entry_point(diagnostic):
        yield _complete_interface(analysis, entry_point)
    # An id with a conventional name, such as %uint_4, is more often undeclared than a typo for %uint_3.
    for kind, value in sorted(diagnostic.fix_hints, key=lambda fix_hint: fix_hint.kind != "declare"):
        if kind in _FIXERS and (proposal := _FIXERS[kind](module, diagnostic.span, value)).edits:
            yield proposal
    yield from (_replace_tokens(module, diagnostic.span, text) for text in suggest_literals(diagnostic))


def _replace_tokens(module: Module, span: TokenSpan, text: str) -> _Proposal:
    return _Proposal(f"Change to {text}", [TextEdit(RangeResolver(module.source, "utf-32").resolve_range(span), text)])


def _add_capability(module: Module, _: TokenSpan, name: str) -> _Proposal:
    statement = f"{Op.Capability} {name}"
    return _Proposal(f"Add {statement}", [sections.add_to_section(module, Section.CAPABILITIES, [statement])])


def _add_extension(module: Module, _: TokenSpan, name: str) -> _Proposal:
    statement = f"{Op.Extension} {quote_string(name)}"
    return _Proposal(f"Add {statement}", [sections.add_to_section(module, Section.EXTENSIONS, [statement])])


def _set_version(module: Module, _: TokenSpan, version: str) -> _Proposal:
    return _Proposal(f"Set the module's version to {version}", settings_comments.set_version(module, version))


def _set_flag(module: Module, _: TokenSpan, flag: str) -> _Proposal:
    edits = settings_comments.set_flag(module, flag) if settings_comments.is_complete_flag(flag) else []
    return _Proposal(f"Use {flag} for this file", edits)


def _move_instruction(module: Module, span: TokenSpan, section_name: str) -> _Proposal:
    section = Section[section_name]
    edits = sections.move_to_section(module, span.instruction, section) if span.instruction else []
    return _Proposal(f"Move to {SECTION_TITLES[section]}", edits)


def _declare_id(module: Module, span: TokenSpan, name: str) -> _Proposal:
    builder = DeclarationBuilder(module)
    inst = span.instruction
    is_function_type = inst and inst.op == Op.Function and inst.operands[1:] == [module.symbols[name]]
    declared_name = builder.declare_function_type(name, inst) if inst and is_function_type else builder.declare_id(name)
    if declared_name and declared_name != name:
        return _replace_tokens(module, span, declared_name)
    before = sections.find_first_declaration_user(module, module.symbols[name])
    edits = [sections.add_to_section(module, Section.DECLARATIONS, builder.statements, before)] if declared_name else []
    return _Proposal(f"Declare {name}", edits)


def _find_incomplete_entry_point(diagnostic: UnresolvedDiagnostic) -> Instruction | None:
    """Return the OpEntryPoint whose interface, according to `diagnostic`, omits a variable."""
    if not any(fix_hint.kind == "interface" for fix_hint in diagnostic.fix_hints):
        return None
    related = (span.instruction for span, _ in diagnostic.related)
    return next((inst for inst in related if inst and inst.op == Op.EntryPoint), None)


def _complete_interface(analysis: Analysis, entry_point: Instruction) -> _Proposal:
    omissions = [
        diagnostic
        for diagnostic in analysis.validator.diagnostics
        if _find_incomplete_entry_point(diagnostic) is entry_point
    ]
    omissions.sort(key=lambda diagnostic: diagnostic.span.sort_key)
    names = [diagnostic.fix_hints[0].value for diagnostic in omissions]
    edit = insert_text(get_token_range(analysis.module, entry_point, entry_point).end, " " + " ".join(names))
    return _Proposal(f"Add {format_list(names, 'and')} to the entry point's interface", [edit])


# By `FixHint.kind`. Each takes the diagnostic's span and `FixHint.value`.
_FIXERS: dict[str, Callable[[Module, TokenSpan, str], _Proposal]] = {
    "replace": _replace_tokens,
    "capability": _add_capability,
    "extension": _add_extension,
    "version": _set_version,
    "flag": _set_flag,
    "move": _move_instruction,
    "declare": _declare_id,
}
