"""The ordered passes that reduce the reported diagnostics to one for each mistake."""

from collections.abc import Hashable, Iterable, Iterator
from operator import itemgetter

from ...model import Module, Symbol, UnresolvedDiagnostic
from ...model.spans import merge_diagnostics
from ...syntax.codes import OPERAND_CONTEXT
from ..checks.section_order import LAYOUT_ORDER
from ..checks.undefined_ids import UNDEFINED_ID
from ..specification import SPECIFICATION_VIOLATION
from ..ssa import FORWARD_REFERENCE
from .cascading_errors import fold_cascading_errors
from .misplacement import merge_misplacement_symptoms


def deduplicate_diagnostics(diagnostics: Iterable[UnresolvedDiagnostic], module: Module) -> list[UnresolvedDiagnostic]:
    """Return the diagnostics to show, in source order."""
    distinct = fold_cascading_errors(_select_first_per_span(diagnostics))
    if module.is_up_to_date:
        distinct = merge_misplacement_symptoms(distinct, module)
    return _merge_by_cause(_link_layout_errors(distinct))


def _select_first_per_span(diagnostics: Iterable[UnresolvedDiagnostic]) -> list[UnresolvedDiagnostic]:
    """Return one diagnostic per span and severity, in source order. An error hides a specification warning."""
    kept: dict[tuple[tuple[int, int], str, bool | str], UnresolvedDiagnostic] = {}
    located = sorted([(diagnostic.span.sort_key, diagnostic) for diagnostic in diagnostics], key=itemgetter(0))
    for order, diagnostic in located:
        key = order, diagnostic.code.severity, diagnostic.span.instruction is None and diagnostic.message
        if key not in kept or _get_priority(diagnostic) < _get_priority(kept[key]):
            kept[key] = diagnostic
    return [
        diagnostic
        for (order, _, _), diagnostic in kept.items()
        if diagnostic.code is not SPECIFICATION_VIOLATION or (order, "error", False) not in kept
    ]


def _get_priority(diagnostic: UnresolvedDiagnostic) -> tuple[object, ...]:
    """Return a sort key for diagnostics at one span that is independent of the order of validation."""
    return diagnostic.rank, diagnostic.message, [span.sort_key for span, _ in diagnostic.related]


def _link_layout_errors(ordered: list[UnresolvedDiagnostic]) -> Iterator[UnresolvedDiagnostic]:
    """Give a forward reference the `cause` of the layout error on its use or its definition, if either has one."""
    causes = {
        diagnostic.span.instruction: diagnostic.cause or (LAYOUT_ORDER, diagnostic.span.instruction)
        for diagnostic in ordered
        if diagnostic.code is LAYOUT_ORDER
    }
    for diagnostic in ordered:
        inst = diagnostic.span.instruction
        if diagnostic.code is LAYOUT_ORDER:
            diagnostic = diagnostic._replace(cause=causes[inst])
        elif symbol := _get_forward_reference(diagnostic):
            diagnostic = diagnostic._replace(
                cause=causes.get(inst) or causes.get(symbol.definition) or (FORWARD_REFERENCE, symbol)
            )
        yield diagnostic


def _get_forward_reference(diagnostic: UnresolvedDiagnostic) -> Symbol | None:
    inst = diagnostic.span.instruction
    if inst and diagnostic.code is FORWARD_REFERENCE:
        return dict(inst.get_id_tokens()).get(diagnostic.span.token_index or 0)
    if inst and diagnostic.code is OPERAND_CONTEXT and inst.template.context_id_index is not None:
        symbol = inst.ids[inst.template.context_id_index]
        return symbol if symbol.definition and inst < symbol.definition else None
    return None


def _merge_by_cause(ordered: Iterable[UnresolvedDiagnostic]) -> list[UnresolvedDiagnostic]:
    groups: dict[Hashable, list[UnresolvedDiagnostic]] = {}
    for index, diagnostic in enumerate(ordered):
        groups.setdefault(index if diagnostic.cause is None else ("cause", diagnostic.cause), []).append(diagnostic)
    merged = [_merge_group(group) if len(group) > 1 else group[0] for group in groups.values()]
    return sorted(merged, key=lambda diagnostic: diagnostic.span.sort_key)


def _merge_group(group: list[UnresolvedDiagnostic]) -> UnresolvedDiagnostic:
    # A layout error is the likeliest root cause, and an undefined id the least likely.
    primary = min(group, key=lambda diagnostic: (diagnostic.code is not LAYOUT_ORDER, diagnostic.code is UNDEFINED_ID))
    return merge_diagnostics(primary, [diagnostic for diagnostic in group if diagnostic is not primary])
