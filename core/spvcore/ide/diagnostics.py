"""Selects the diagnostics that an editor shows."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from ..binary.reader import BAD_BINARY, describe_excessive_bound
from ..diagnostic_filter import DiagnosticFilter
from ..embedding.checking import drop_assumed_version_errors
from ..model import Instruction, Module, ModuleSettings, Symbol, UnresolvedDiagnostic
from ..model.binary_comments import find_binary_header
from ..model.settings import BAD_SETTING
from ..model.spans import RangeResolver
from ..support.diagnostics import INTERNAL_ERROR, Diagnostic, Position, Range, make_file_error
from ..syntax.buffer import Encoding
from ..validation.registry import get_module_rules
from ..validation.unused_ids import UNUSED_ID, make_unused_id_hint
from .common.hazards import Hazard
from .common.ranges import get_line_end
from .document import Document

MAX_DIAGNOSTIC_COUNT = 200

_MIN_PENDING_COUNT_FOR_EARLY_ERRORS = 3000
SEVERITY_RANKS = {"error": 0, "warning": 1, "hint": 2}


class DiagnosticReport(NamedTuple):
    diagnostics: list[Diagnostic]
    omitted_error_count: int = 0
    omitted_warning_count: int = 0
    demoted_error_count: int = 0
    """The number of errors that are reported as warnings."""


class ModuleTarget(NamedTuple):
    environment: str
    spirv_version: str


def preload_rules() -> None:
    """Import the validation rules, which the first document would otherwise wait for."""
    get_module_rules()


def get_diagnostic_report(document: Document) -> DiagnosticReport:
    """Return the diagnostics of a fully analyzed document."""
    if error := document.analysis.input_error:
        return DiagnosticReport([*error.diagnostics])
    diagnostics = document.collect_diagnostics()
    report = _build_report(document, diagnostics)
    report.diagnostics[:0] = _find_bound_errors(document)
    report.diagnostics.extend(_find_unused_ids(document, max(0, MAX_DIAGNOSTIC_COUNT - len(diagnostics))))
    return report


def _find_bound_errors(document: Document) -> list[Diagnostic]:
    """Check the id bound of an opened binary, which no instruction holds."""
    module = document.module
    if (header := find_binary_header(module.source)) is None:
        return []
    limit = module.settings.options.max_id_bound
    if header.largest_id is not None and header.largest_id >= header.bound:
        message = (
            f"The header's id bound is {header.bound}, but must be greater than the largest id, {header.largest_id}"
        )
    elif header.bound > limit:
        message = describe_excessive_bound(header.bound, limit)
    else:
        return []
    span = document.encode_range(Range(Position(header.line, 0), get_line_end(module, header.line)))
    return [make_file_error(BAD_BINARY, message).diagnostics[0]._replace(range=span)]


def get_early_errors(document: Document) -> DiagnosticReport | None:
    """Return the diagnostics so far if they include an error and much validation is pending. Otherwise None."""
    validator = document.analysis.validator
    if document.is_fragment or validator.pending_count <= _MIN_PENDING_COUNT_FOR_EARLY_ERRORS:
        return None
    diagnostics = document.analysis.collect_early_diagnostics()
    if document.is_embedded:
        diagnostics = drop_assumed_version_errors(diagnostics, document.module)
    has_error = any(diagnostic.code.severity == "error" for diagnostic in diagnostics)
    return _build_report(document, diagnostics) if has_error else None


def get_module_target(document: Document | None) -> ModuleTarget:
    settings = document.module.settings if document else ModuleSettings()
    return ModuleTarget(settings.env.name, str(settings.version))


def count_errors(document: Document) -> int:
    return sum(diagnostic.code.severity == "error" for diagnostic in document.collect_diagnostics())


def make_internal_error(error: Exception) -> Diagnostic:
    return make_file_error(INTERNAL_ERROR, f"The analysis failed with an internal error: {error!r}").diagnostics[0]


def make_settings_error(message: str) -> Diagnostic:
    return make_file_error(BAD_SETTING, message).diagnostics[0]


def is_unused_id(diagnostic: Diagnostic) -> bool:
    return diagnostic.code == UNUSED_ID.name


class _UnusedIdResolver:
    """Resolves unused-id hints. Those of the previous call are reused, since an edit leaves nearly all unchanged."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._hints: dict[tuple[Instruction, int, str], tuple[UnresolvedDiagnostic, Diagnostic]] = {}
        """Keyed by the definition, and the number and text of its line."""

    def resolve_hints(self, symbols: list[Symbol], encoding: Encoding) -> list[Diagnostic]:
        """Return the hints for `symbols` that are not suppressed."""
        buffer = self._module.source.buffer
        resolver = RangeResolver(self._module.source, encoding)
        is_suppressed = DiagnosticFilter(self._module).is_suppressed
        previous, self._hints = self._hints, {}
        diagnostics = []
        for symbol in symbols:
            assert symbol.definition
            line = buffer.get_line_number(symbol.definition.order_key)
            key = symbol.definition, line, buffer.lines[line]
            if (hint := previous.get(key)) is None:
                unresolved = make_unused_id_hint(symbol)
                hint = unresolved, resolver.resolve_diagnostic(unresolved)
            # `key` does not cover an id on a later line of its logical line.
            if hint[1].range.start.line == line:
                self._hints[key] = hint
            if not is_suppressed(hint[0]):
                diagnostics.append(hint[1])
        return diagnostics


def _find_unused_ids(document: Document, max_count: int) -> list[Diagnostic]:
    """Return none while the module has a raw id, which may be a use of any id."""
    symbols = [] if document.is_fragment else document.unused_ids.symbols
    if not symbols or document.hazards.get_instructions(Hazard.RAW_ID):
        return []
    nearest = _select_nearest(document, symbols, max_count, lambda symbol: symbol.definition)
    return document.get_cache(_UnusedIdResolver).resolve_hints(nearest, document.encoding)


def _build_report(document: Document, diagnostics: list[UnresolvedDiagnostic]) -> DiagnosticReport:
    """Keep `MAX_DIAGNOSTIC_COUNT` of `diagnostics`, by severity and then by distance from the last edit.

    `diagnostics` must be in text order.
    """
    selected: list[UnresolvedDiagnostic] = []
    omitted_counts = {}
    for severity in SEVERITY_RANKS:
        candidates = [diagnostic for diagnostic in diagnostics if diagnostic.code.severity == severity]
        max_count = MAX_DIAGNOSTIC_COUNT - len(selected)
        nearest = _select_nearest(document, candidates, max_count, lambda diagnostic: diagnostic.span.instruction)
        # Nearest first, since only the first few get spelling suggestions.
        selected += sorted(nearest, key=lambda diagnostic: abs(_get_line_offset(document, diagnostic.span.instruction)))
        omitted_counts[severity] = max(0, len(candidates) - max_count)
    resolved = document.analysis.resolve_diagnostics(selected, document.encoding)
    return DiagnosticReport(resolved, omitted_counts["error"], omitted_counts["warning"])


def _select_nearest[Item](
    document: Document, items: list[Item], max_count: int, get_instruction: Callable[[Item], Instruction | None]
) -> list[Item]:
    """Return the `max_count` of `items`, which are in text order, that are nearest to the last edit."""

    def get_offset(index: int) -> int:
        return _get_line_offset(document, get_instruction(items[index]))

    # The slice starts at the first item that is no further from the edit than the item after the slice.
    starts = range(len(items) - max_count)
    start = bisect_left(starts, 0, key=lambda index: get_offset(index) + get_offset(index + max_count))
    return items[start : start + max_count]


def _get_line_offset(document: Document, inst: Instruction | None) -> int:
    """Return the signed number of lines from the last edit to `inst`, or to the first line if `inst` is None."""
    return (document.module.source.get_line_number(inst) if inst else 0) - document.last_edited_line
